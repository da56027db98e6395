"""The Python and the libraries that student code runs on."""

import platform
import re
import shlex
import sys
from dataclasses import dataclass
from functools import cache
from importlib import metadata

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from autograder.base.errors import GraderError
from autograder.base.packages import installed_version
from autograder.base.wording import listed
from autograder.model.assignment import Assignment

_NAME_OR_VERSION = re.compile(r"^(Name|Version): *(\S+)", re.MULTILINE)


@dataclass(frozen=True)
class Environment:
    """A Python version and the version of each library installed in it."""

    python: str  # "3.12.1"
    libraries: dict[str, str]  # by package name: {"numpy": "2.1.3"}


@cache
def current_environment() -> Environment:
    """Describe the environment of this process.

    Every library counts, whatever the assignment requires, since a student may import any of them.
    """
    libraries: dict[str, str] = {}
    for distribution in metadata.distributions():
        # Parsing the whole of each file would take a tenth of a second.
        text = distribution.read_text("METADATA") or distribution.read_text("PKG-INFO") or ""
        facts = dict(_NAME_OR_VERSION.findall(text.partition("\n\n")[0]))
        if len(facts) == 2:  # an interrupted install leaves a folder with no name in it
            libraries.setdefault(canonicalize_name(facts["Name"]), facts["Version"])
    return Environment(platform.python_version(), dict(sorted(libraries.items())))


def missing_requirements(assignment: Assignment) -> str | None:
    """Say which of an assignment's requirements this environment does not meet, if any."""
    try:
        unmet = [line for line in assignment.requirements if not _is_met(read_requirement(line))]
    except GraderError as error:  # which must not stop a class from being graded
        return f"{assignment.name}: {error}"
    if not unmet:
        return None
    return (
        f"{assignment.name} requires {listed(unmet)}, which the grader does not have. "
        f"Run: {shlex.join([sys.executable, '-m', 'pip', 'install', *unmet])}"
    )


def read_requirement(line: str) -> Requirement:
    """Parse one of a manifest's `requirements`."""
    try:
        return Requirement(line)
    except InvalidRequirement:
        raise GraderError(
            f"assignment.toml, key `requirements`: `{line}` is not a requirement. "
            'Write it as for pip, such as "scipy" or "scipy>=1.13".'
        ) from None


def _is_met(requirement: Requirement) -> bool:
    if requirement.marker and not requirement.marker.evaluate():
        return True
    version = installed_version(requirement.name)
    return version is not None and requirement.specifier.contains(version, prereleases=True)
