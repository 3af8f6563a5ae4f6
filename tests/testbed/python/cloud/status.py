"""The stand-in for the cloud-init program, which has only `status [--wait] [--long]`."""

import os
import sys
import time

from cloud.layout import ERRORS, FINISHED


def main(command="", *flags):
    if command != "status" or not set(flags) <= {"--wait", "-w", "--long", "-l"}:
        sys.exit(f"the stand-in cannot: cloud-init {command} {' '.join(flags)}")
    while {"--wait", "-w"} & set(flags) and not os.path.exists(FINISHED):
        time.sleep(0.1)
    with open(ERRORS) as file:
        errors = file.read()
    print("status:", "running" if not os.path.exists(FINISHED) else "error" if errors else "done")
    if errors and {"--long", "-l"} & set(flags):
        print(f"errors:\n{errors}", end="")
    sys.exit(1 if errors else 0)


main(*sys.argv[1:])
