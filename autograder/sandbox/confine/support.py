"""What confinement this machine gives."""

import platform
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from autograder.base.errors import GraderError

WAYS_FORWARD = (
    "Grade on Linux 5.13 or newer where `grader doctor` passes, send the work to such a machine "
    "with --scheduler, or, if you trust every submission, pass --no-sandbox."
)


@dataclass(frozen=True)
class Finding:
    """One thing that `grader doctor` has looked at, and how it turned out."""

    subject: str
    ok: bool
    says: str


@cache
def requirements() -> list[Finding]:
    """Say which of the things that confinement needs this machine has."""
    if sys.platform != "linux":
        return [Finding("System", False, f"{platform.system()} has no Landlock or seccomp")]
    return [Finding("System", True, f"Linux {platform.release()}"), _landlock(), seccomp()]


def can_confine() -> bool:
    """Say whether this machine can confine student code."""
    return all(finding.ok for finding in requirements())


def require_confinement() -> None:
    """Raise GraderError, with the ways forward, unless this machine can confine student code."""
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
    """Say whether system calls can be filtered here."""
    if "Seccomp:" not in Path("/proc/self/status").read_text():
        return Finding("seccomp", False, "this kernel was built without seccomp")
    try:
        import pyseccomp  # noqa: F401
    except (OSError, RuntimeError):
        return Finding("seccomp", False, "libseccomp is not installed (Debian: libseccomp2)")
    return Finding("seccomp", True, "available, through libseccomp")
