"""The assignments that come with gradekit, and the note of which versions a course was given."""

import hashlib
from importlib import resources
from pathlib import Path

import msgspec

import autograder
from autograder.authoring.release.bundling import files_under
from autograder.base.errors import GraderError
from autograder.base.files import write_atomically
from autograder.course.directory import AssignmentFiles

# It is among the sources, so that it goes with them into git and into the next term.
NOTE = "assignments/.bundled.json"
Fingerprints = dict[str, str]  # by a file's path in the course


def bundled() -> list[AssignmentFiles]:
    """List the assignments that come with gradekit.

    They are package data in a wheel, and the checkout's own in an editable install.
    """
    package = Path(autograder.__file__).parent
    root = package / "bundled" if (package / "bundled").is_dir() else package.parent
    manifests = sorted(root.glob("assignments/*/assignment.toml"))
    if not manifests:
        raise GraderError(f"The bundled assignments are not in {package}. Reinstall gradekit.")
    return [AssignmentFiles(root, manifest.parent.name) for manifest in manifests]


def contents_of(files: AssignmentFiles) -> dict[str, bytes]:
    """Read a bundled assignment's files, by their paths in a course."""
    found = [*files_under(files.public), *files_under(files.private)]
    paths = {path.relative_to(files.root).as_posix(): path for path in found}
    return {inside: path.read_bytes() for inside, path in paths.items() if "/." not in inside}


def fingerprint(data: bytes) -> str:
    """Digest a file, whichever line ends git or an editor has given it."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def fingerprints_of(files: AssignmentFiles) -> Fingerprints:
    """Digest each of a bundled assignment's files."""
    return {path: fingerprint(data) for path, data in contents_of(files).items()}


def given_versions(root: Path) -> list[dict[str, Fingerprints]]:
    """List what a course may have been given, each time by assignment.

    That is what its note says. A course with no note had one of the earlier bundles.
    """
    path = root / NOTE
    if not path.is_file():
        earlier = resources.files("autograder.authoring") / "earlier_bundles.json"
        return msgspec.json.decode(earlier.read_bytes(), type=list[dict[str, Fingerprints]])
    try:
        return [msgspec.json.decode(path.read_bytes(), type=dict[str, Fingerprints])]
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise GraderError(f"{path} is damaged. Restore it from git or a backup.") from None


def note_given(root: Path, given: dict[str, Fingerprints]) -> None:
    """Note which version of each bundled file a course was given."""
    text = msgspec.json.format(msgspec.json.encode(given, order="sorted")) + b"\n"
    if not ((root / NOTE).is_file() and (root / NOTE).read_bytes() == text):
        write_atomically(root / NOTE, text, durable=True)
