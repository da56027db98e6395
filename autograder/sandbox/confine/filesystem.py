"""Landlock: a guest reads the libraries, writes one scratch folder, and opens nothing else."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from landlockpy import AccessFS, Ruleset, Scope

# landlockpy needs this, and a Python that was built against an old libc lacks it.
vars(os).setdefault("O_PATH", 0o10000000)

_READ = AccessFS.READ_FILE | AccessFS.READ_DIR
_WRITE = (
    _READ
    | AccessFS.WRITE_FILE
    | AccessFS.TRUNCATE
    | AccessFS.MAKE_REG
    | AccessFS.MAKE_DIR
    | AccessFS.REMOVE_FILE
    | AccessFS.REMOVE_DIR
    | AccessFS.REFER
)
_SYSTEM_DATA = (
    "/dev/urandom",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/sys/devices/system/cpu",
    "/usr/share/fonts",
    "/usr/share/matplotlib",
    "/usr/share/zoneinfo",
)


class FileRules:
    """The files that a guest may read and write.

    The rules are built once in the warm process, and applied in each guest.
    """

    def __init__(
        self, scratch_root: Path, secrets: list[str], barred: list[str], readable: list[str]
    ) -> None:
        """`readable` names single files that may be read, though they lie among the secrets."""
        importable = [Path(entry).resolve() for entry in sys.path]
        roots = {*importable, *_shared_library_folders(), *map(Path, _SYSTEM_DATA)}
        roots = {root.resolve() for root in roots if root.exists()}
        hidden = {Path(secret).resolve() for secret in secrets}
        # An installed copy of this package holds the bundled solutions.
        for package in ("autograder", *(name for name in barred if name.isidentifier())):
            for pattern in (package, f"*-packages/{package}", f"python*/*-packages/{package}"):
                hidden.update(path.resolve() for root in roots for path in root.glob(pattern))

        # Landlock only grants, so a folder that holds a secret is granted entry by entry.
        self._shared = _ruleset(scratch_root)
        granted = {path for root in roots for path in _without(root, hidden)}
        granted |= {Path(file).resolve() for file in readable}
        for path in granted:
            self._shared.allow_path(path, _reading(path))
        for folder in importable:
            self._shared.allow_path(folder, AccessFS.READ_DIR)  # imports list their folders
        everything = roots | granted
        self._roots = {
            str(path): _reading(path) for path in everything if everything.isdisjoint(path.parents)
        }

    def apply(self, scratch: Path) -> None:
        """Put this process under the rules for good.

        There are two layers, which must both allow a path: the long shared one, and this guest's.
        """
        with _ruleset(scratch) as own, self._shared:
            for root, access in self._roots.items():
                own.allow_path(root, access)
            own.restrict()
            self._shared.restrict()


def _ruleset(writable: Path) -> Ruleset:
    ruleset = Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
    ruleset.allow_path(writable, _WRITE)
    ruleset.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
    return ruleset


def _reading(path: Path) -> AccessFS:
    return _READ if path.is_dir() else AccessFS.READ_FILE


def _shared_library_folders() -> set[Path]:
    lines = Path("/proc/self/maps").read_text().splitlines()
    mapped = {Path(line.split(maxsplit=5)[-1]) for line in lines}
    return {file.parent for file in mapped if ".so" in file.suffixes}


def _without(path: Path, hidden: set[Path]) -> Iterator[Path]:
    if path in hidden:
        return
    if not any(secret.is_relative_to(path) for secret in hidden):
        yield path
        return
    for entry in path.iterdir():
        if not entry.is_symlink():
            yield from _without(entry, hidden)
        elif entry.exists():
            target = entry.resolve()
            if not any(s.is_relative_to(target) or target.is_relative_to(s) for s in hidden):
                yield target
