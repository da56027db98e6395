"""What confinement this machine gives."""

import platform
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from autograder.base.errors import GraderError

WAYS_FORWARD = (
    "Grade on Linux 5.13 or newer (a virtual machine, Docker or WSL 2 will do), send the work to "
    "such a machine with --scheduler, or, if you trust every submission, pass --no-sandbox."
)


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    says: str


@cache
def requirements() -> list[Finding]:
    if sys.platform != "linux":
        return [Finding("System", False, f"{platform.system()} has no Landlock or seccomp")]
    return [Finding("System", True, f"Linux {platform.release()}"), _landlock(), seccomp()]


def can_confine() -> bool:
    return all(finding.ok for finding in requirements())


def require_confinement() -> None:
    if missing := "; ".join(finding.says for finding in requirements() if not finding.ok):
        raise GraderError(f"Student code cannot be confined here: {missing}. {WAYS_FORWARD}")


def _landlock() -> Finding:
    import landlockpy

    try:
        version = landlockpy.abi_version()
    except OSError:
        version = 0
    if version < 1:
        return Finding("Landlock", False, "Landlock is missing from this kernel, or switched off")
    return Finding("Landlock", True, f"version {version}")


def seccomp() -> Finding:
    if "Seccomp:" not in Path("/proc/self/status").read_text():
        return Finding("seccomp", False, "this kernel was built without seccomp")
    try:
        import pyseccomp  # noqa: F401
    except (OSError, RuntimeError):
        return Finding("seccomp", False, "libseccomp is not installed (Debian: libseccomp2)")
    return Finding("seccomp", True, "available, through libseccomp")
