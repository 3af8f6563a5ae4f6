"""The first process of a node's namespaces. All else in them ends with it."""

import os
import subprocess
import sys
import time

from node import doors, image, settings, walls

if os.getpid() != 1:
    sys.exit("this changes mounts, so it runs only as the first process of new namespaces")

given, program, name, image_name = sys.argv[1:5]
api_port, kubelet_port = map(int, sys.argv[5:])
os.environ.update(PATH=f"{os.environ['PATH']}:/usr/sbin:/sbin", TMPDIR="/run", GOMAXPROCS="2")

outside = doors.Side()
walls.leave_network()
inside = doors.Side()
walls.leave_files(given, program)
doors.relay(api_port, inside, outside)
doors.relay(kubelet_port, outside, inside)

settings.write(image_name, kubelet_port)
containerd = subprocess.Popen(["containerd", "--config=containerd.toml", "--log-level=warn"])
image.write(image_name, "image.tar")
while not os.path.exists(settings.SOCKET):
    if containerd.poll() is not None:
        sys.exit("containerd has ended")
    time.sleep(0.05)
ctr = ["ctr", f"--address={settings.SOCKET}", "--namespace=k8s.io"]
# It is unpacked on first use, by the snapshotter in the settings.
walls.run(*ctr, "images", "import", "--no-unpack", "image.tar")

flags = ["--config=kubelet.json", "--kubeconfig=kubeconfig", f"--hostname-override={name}"]
kubelet = subprocess.Popen([f"{walls.HOME}/kubelet", *flags, f"--node-ip={walls.ADDRESS}"])
while os.wait()[0] not in (containerd.pid, kubelet.pid):
    pass
sys.exit("containerd or the kubelet has ended")
