"""Lays a suite's one folder out as two: the tests' own, and the one that the guest may use."""

import os
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os.path import abspath, islink  # a test may patch `os.path`
from pathlib import Path, PurePosixPath


@dataclass(frozen=True)
class SuiteFiles:
    """All that is in a suite's folder apart from the work, by relative path."""

    name: str  # of the folder, which the tests may import as a package
    private: Mapping[str, Path]  # tests, and whatever they alone may read
    shared: Mapping[str, Path]  # data and modules that the work may use
    doctests: Mapping[str, str] = field(default_factory=dict)  # source, by the student's file


def write_files(folder: Path, files: Mapping[str, Path | bytes]) -> None:
    """Put these files in a folder, each from another file or from its contents."""
    for name, source in files.items():
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(source, bytes):
            target.write_bytes(source)
        else:
            shutil.copyfile(source, target)


class Layout:
    """The two folders of one run, which look alike to the tests.

    Each has links to what only the other holds. A guest cannot follow its links, or make any.
    """

    def __init__(
        self, parent: Path, guest: Path, files: SuiteFiles, work: Mapping[str, str]
    ) -> None:
        """`parent` is an empty folder of ours, and `work` has the text of each student's file."""
        self.tests, self.guest = parent / files.name, guest
        self._modules = {name for name in (*work, *files.shared) if name.endswith(".py")}
        private = {
            n: p for n, p in files.private.items() if n not in work and n not in files.shared
        }
        write_files(guest, {**files.shared, **{name: text.encode() for name, text in work.items()}})
        self.tests.mkdir()
        # Importing one of these empty files gives the guest's module.
        write_files(self.tests, {**private, **dict.fromkeys(self._modules, b"")})
        for name in {*work, *files.shared} - self._modules:
            _link(self.tests / name, guest / name)
        # A guest that has a user of its own may pass through to its links, and read nothing.
        for path in (parent, *parent.rglob("*")):
            if not path.is_symlink():
                path.chmod(0o711 if path.is_dir() else 0o600)
        data = (name for name in private if not name.endswith(".py"))
        tops = {self._outermost_missing(name) for name in data}
        self._links = [str(guest / top) for top in tops if _link(guest / top, self.tests / top)]

    @property
    def is_intact(self) -> bool:
        """Whether the tests still find their own files, and not some that the guest has made."""
        return all(map(islink, self._links))

    def in_guest(self, path: str | os.PathLike[str]) -> Path | None:
        """Give the guest's copy of a file, if the file is the guest's to run."""
        file = Path(abspath(path))  # noqa: PTH100
        if file.is_relative_to(self.guest):
            return file
        name = file.relative_to(self.tests).as_posix() if file.is_relative_to(self.tests) else ""
        return self.guest / name if name in self._modules else None

    def in_tests(self, path: str) -> Path | None:
        """Give the place in the tests' folder that matches one in the guest's."""
        place = Path(abspath(path))  # noqa: PTH100
        is_guests = place.is_relative_to(self.guest)
        return self.tests / place.relative_to(self.guest) if is_guests else None

    def guest_folders(self, entries: Iterable[str]) -> list[str]:
        """Give the guest's match for each entry of `sys.path` that is within the suite."""
        places = (self.in_tests(entry) or Path(abspath(entry)) for entry in entries)  # noqa: PTH100
        inside = (place for place in places if place.is_relative_to(self.tests))
        return [str(self.guest / place.relative_to(self.tests)) for place in inside]

    def _outermost_missing(self, name: str) -> PurePosixPath:
        path = PurePosixPath(name)
        return next((p for p in reversed(path.parents) if not (self.guest / p).exists()), path)


def _link(link: Path, target: Path) -> bool:
    """Make a link, and say so. Windows lets few users do that, and confines nobody, so copy."""
    link.parent.mkdir(parents=True, exist_ok=True)
    if os.name != "nt":
        link.symlink_to(target)
    elif target.is_dir():
        shutil.copytree(target, link)
    else:
        shutil.copyfile(target, link)
    return os.name != "nt"
