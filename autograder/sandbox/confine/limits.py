"""Limits that a Linux process puts on itself."""

import ctypes
import os
import resource
import signal
from pathlib import Path

_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_MAX_PROCESSES = 256
_prctl = ctypes.CDLL(None).prctl


def die_with_parent() -> None:
    """Have the kernel kill this process when its parent ends."""
    _prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL), 0, 0, 0)


def give_up_new_privileges() -> None:
    """Make sure that this process can never gain a right, as through a setuid program."""
    _prctl(_PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def become(user: int, home: Path) -> None:
    """Turn from root into this user, who is given the folder `home`."""
    os.chown(home, user, user)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    lower(resource.RLIMIT_NPROC, _MAX_PROCESSES)
    give_up_new_privileges()
    die_with_parent()  # a change of user clears it


def address_space() -> int:
    """Give the bytes of memory that this process has mapped."""
    return int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()


def lower(which: int, limit: int) -> None:
    """Lower one of this process's resource limits for good."""
    hard = resource.getrlimit(which)[1]
    limit = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
    resource.setrlimit(which, (limit, limit))
