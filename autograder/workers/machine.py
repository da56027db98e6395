"""What this machine offers to workers."""

import os
import sys

CAN_FORK = sys.platform == "linux"


def usable_cores() -> int:
    """Give the number of cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
