"""What student code finds in one installation of Python."""

import platform
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from autograder.base.packages import installed_version
from autograder.sandbox.launch.interpreter import library_folders

PYTHON = "Python"


@dataclass(frozen=True)
class VersionChange:
    """The release of Python or of a library that brought a feature, or took one away."""

    library: str
    version: str  # "2.4"
    added: bool

    def __str__(self) -> str:
        if self.added:
            return f"needs {self.library} {self.version}"
        return f"was removed in {self.library} {self.version}"


@dataclass(frozen=True)
class Runtime:
    """The versions that matter to student code, and the modules that it can import."""

    versions: dict[str, str]  # {"Python": "3.12.1", "numpy": "2.1.3"}
    modules: list[str]

    @classmethod
    def here(cls, packages: Iterable[str] = ()) -> Self:
        """Describe this installation, with the versions of numpy, scipy and these packages."""
        found = {name: installed_version(name) for name in ("numpy", "scipy", *packages)}
        versions = {name: version for name, version in found.items() if version}
        return cls({PYTHON: platform.python_version(), **versions}, _importable_modules())

    def lacks(self, change: VersionChange) -> bool:
        """Say whether this installation is on the wrong side of a change."""
        if change.library not in self.versions:
            return False
        has_happened = minor_version(self.versions[change.library]) >= minor_version(change.version)
        return has_happened != change.added


def this_python() -> str:
    """Give this Python's version as its command and a marker name it: `3.12`."""
    return f"{sys.version_info.major}.{sys.version_info.minor}"


def minor_version(version: str) -> list[int]:
    """Give the first two numbers of a version: `[2, 4]` for `2.4.6`."""
    return [int(number) for number in re.findall(r"\d+", version)[:2]]


@cache
def _importable_modules() -> list[str]:
    """List the guest's folders, since this process can import more than a guest can."""
    entries = (entry.name for folder in library_folders() for entry in Path(folder).iterdir())
    names = {name.partition(".")[0] for name in entries}
    names |= {"autograder", "__main__", *sys.builtin_module_names}
    return sorted(filter(str.isidentifier, names))
