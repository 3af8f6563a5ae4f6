"""The files of the cloud-init stand-in."""

from system.layout import TESTBED

# What the cloud's metadata service would say. Only cloud machines have it.
SEED = f"{TESTBED}/seed.json"
STATE = "/run/cloud-init"
ERRORS = f"{STATE}/errors"
REFUSALS = f"{STATE}/refusals"
GUEST_AGENT_RUNS = "/run/testbed/guest-agent"
FINISHED = f"{STATE}/finished"
