"""The Python and the libraries that student code runs on."""

import platform
import re
from dataclasses import dataclass
from functools import cache
from importlib import metadata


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
        facts = distribution.metadata
        if facts and "Name" in facts:  # an interrupted install leaves a folder with no name in it
            libraries.setdefault(package_name(facts["Name"]), facts["Version"])
    return Environment(platform.python_version(), dict(sorted(libraries.items())))


def package_name(requirement: str) -> str:
    """Give the name in a requirement as pip compares it: `scikit-learn` for `Scikit_Learn>=1`."""
    name = re.split(r"[^\w.-]", requirement.strip())[0]
    return re.sub(r"[-_.]+", "-", name).lower()
