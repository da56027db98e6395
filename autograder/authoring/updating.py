"""Brings newer bundled assignments into a course, and leaves alone what the course has edited."""

import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import tomlkit

from autograder.authoring.build import build_and_try
from autograder.authoring.bundle import (
    Fingerprints,
    bundled,
    contents_of,
    fingerprint,
    given_versions,
    note_given,
)
from autograder.base.errors import GraderError
from autograder.base.files import write_atomically
from autograder.course.directory import FORMAT, AssignmentFiles, Course
from autograder.nbgrader.opening import open_records
from autograder.records.store import now


@dataclass
class AssignmentUpdate:
    """What an update does to one bundled assignment. Paths are from the course's folder."""

    name: str
    given: Fingerprints  # the versions that the course was given, before the update
    newest: dict[str, bytes]
    is_new: bool = False
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)  # or deleted, by the course
    clash: str = ""  # why the new files cannot go with the edited ones, so that none is written

    @property
    def changes_files(self) -> bool:
        """Whether any file is written or removed."""
        return bool(self.written or self.removed) and not self.clash

    def has_newer(self, path: str) -> bool:
        """Say whether the bundle's file differs from the version that the course edited."""
        return path in self.newest and fingerprint(self.newest[path]) != self.given.get(path)

    def given_after(self) -> Fingerprints:
        """Give the versions to note. An edited file keeps the one that it was edited from."""
        if self.clash:
            return self.given
        newest = {p: fingerprint(data) for p, data in self.newest.items() if p not in self.edited}
        return newest | {path: self.given[path] for path in self.edited if path in self.given}


@dataclass(frozen=True)
class CourseUpdate:
    """What `update` did, or would do."""

    assignments: list[AssignmentUpdate]
    bundle: Path  # where the newest files are, to compare edited ones with
    backup: Path | None  # where the files that were replaced are kept


def update_course(course: Course, name: str | None, *, dry_run: bool) -> CourseUpdate:
    """Update one bundled assignment, or all of them."""
    bundle, versions = bundled(), given_versions(course.root)
    names = [files.name for files in bundle]
    if name and name not in names:
        raise GraderError(f"`{name}` is not a bundled assignment. They are: {', '.join(names)}.")
    given = {each: _likeliest(course.root, each, versions) for each in names}
    if name and not course.files(name).public.exists():
        given[name] = {}  # asking for it by name brings back one that was removed
    plans = (
        _plan(course, files, given[files.name]) for files in bundle if name in (None, files.name)
    )
    updates = [update for update in plans if update]
    for update in updates:
        if update.changes_files and update.edited:
            update.clash = _clash(course, update)
    if dry_run:
        return CourseUpdate(updates, bundle[0].root, None)
    if course.settings.seed != "":
        open_records(course)  # an older format is migrated against the files that graded it
    backup = course.root / "replaced" / f"{now().astimezone(course.zone):%Y-%m-%d-%H%M%S}"
    for update in updates:
        if update.changes_files:
            _keep_a_copy(course.root, update, backup)
            _apply(course.root, update)
        given[update.name] = update.given_after()
    note_given(course.root, {each: files for each, files in given.items() if files})
    return CourseUpdate(updates, bundle[0].root, backup if backup.exists() else None)


def _likeliest(root: Path, name: str, versions: list[dict[str, Fingerprints]]) -> Fingerprints:
    """Choose the version of an assignment that has the most files in common with the course's."""

    def in_common(files: Fingerprints) -> int:
        return sum(_found(root / path) == wanted for path, wanted in files.items())

    return max((version.get(name, {}) for version in versions), key=in_common)


def _plan(course: Course, files: AssignmentFiles, given: Fingerprints) -> AssignmentUpdate | None:
    """Sort an assignment's files. Give None if the course removed or replaced it."""
    own, newest = course.files(files.name), contents_of(files)
    if not (given or own.public.exists() or own.private.exists()):
        return AssignmentUpdate(files.name, given, newest, is_new=True, written=sorted(newest))
    update, is_ours = AssignmentUpdate(files.name, given, newest), False
    for path in sorted(given.keys() | newest.keys()):
        found = _found(course.root / path)
        wanted = fingerprint(newest[path]) if path in newest else None
        is_ours |= found is not None and found in (wanted, given.get(path))
        if found == wanted:
            continue
        if found != given.get(path):
            update.edited.append(path)
        else:
            (update.written if wanted else update.removed).append(path)
    is_native = own.manifest.is_file() and not course.assignment(files.name).imported
    return update if is_ours and is_native else None


def _found(path: Path) -> str | None:
    """Fingerprint what is at a path. A link or a folder is the course's own doing."""
    if path.is_symlink() or path.is_dir():
        return "the course's own"
    return fingerprint(path.read_bytes()) if path.exists() else None


def _clash(course: Course, update: AssignmentUpdate) -> str:
    """Try the new files beside the edited ones, in a copy, and say what goes wrong."""
    if not any(path.endswith((".py", ".toml", ".csv")) for path in update.edited):
        return ""
    own = course.files(update.name)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        for source in (own.public, own.private):
            shutil.copytree(source, root / source.relative_to(course.root))
        _apply(root, update)
        barred = list(course.settings.barred_imports)
        settings = {"format": FORMAT, "seed": "a trial", "barred_imports": barred}
        write_atomically(root / "course.toml", tomlkit.dumps(settings))
        try:
            build_and_try(Course.open(root), update.name)
        except GraderError as error:
            return str(error).replace(f"{root}/", "")
    return ""


def _keep_a_copy(root: Path, update: AssignmentUpdate, backup: Path) -> None:
    for path in (*update.written, *update.removed):
        if (root / path).exists():
            write_atomically(backup / path, (root / path).read_bytes())


def _apply(root: Path, update: AssignmentUpdate) -> None:
    for path in update.written:
        write_atomically(root / path, update.newest[path])
    for path in update.removed:
        (root / path).unlink()
