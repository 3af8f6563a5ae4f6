"""PyYAML, the library that cloud-init reads with. Only cloud machines are sure to have it."""

import site
import sys


def library():
    # The testbed's Python starts without the system's packages.
    sys.path += [folder for folder in site.getsitepackages() if folder not in sys.path]
    import yaml

    return yaml
