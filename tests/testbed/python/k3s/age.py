"""Has the running k3s issue its leaves again, to end in the given number of days."""

import os
import sys
import time

from k3s.common import AGE_REQUEST, remove, save

save(AGE_REQUEST, sys.argv[1])
for _ in range(900):
    if not os.path.exists(AGE_REQUEST):
        sys.exit()
    time.sleep(0.1)
remove(AGE_REQUEST)
sys.exit("k3s is not running, or cannot reach a server")
