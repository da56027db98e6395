"""Keeps an imported assignment's listing and public files up to date with its own files."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.base.digests import digest
from autograder.base.errors import GraderError
from autograder.base.files import write_atomically
from autograder.base.tomlfile import read_toml
from autograder.course.directory import Course
from autograder.course.listing import BUILT, LISTING, Listing, listing_json, read_listing
from autograder.course.suite_files import private_files
from autograder.model.assignment import Assignment
from autograder.model.patterns import matches

if TYPE_CHECKING:
    from autograder.authoring.importing.importer import Generated

_KEYS_THAT_SHAPE_IT = ("format", "solution", "stub", "public", "left_out", "files")


@dataclass(frozen=True)
class Rebuilt:
    """What making an imported assignment's files again came to."""

    changed: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def is_stale(course: Course, assignment: Assignment) -> bool:
    """Say whether an imported assignment has been edited since its listing was made."""
    public = course.files(assignment.name).public
    listing = read_listing(public)
    is_whole = all((public / name).is_file() for name in released_paths(assignment, listing))
    return not is_whole or listing.sources != _sources(course, assignment)


def refresh(course: Course, name: str) -> Rebuilt:
    """Make an assignment's listing and public files again, if it is imported and was edited."""
    assignment = course.assignment(name)
    if not assignment.imported or not is_stale(course, assignment):
        return Rebuilt()
    return write_generated(course, assignment, generate(course, assignment))


def generate(course: Course, assignment: Assignment) -> "Generated":
    """Make the listing and the public files, and write nothing."""
    from autograder.authoring.importing.formats import importer_of

    return importer_of(assignment).generate(course.files(assignment.name), assignment)


def write_generated(course: Course, assignment: Assignment, generated: "Generated") -> Rebuilt:
    """Write the listing and the public files, in place of the last ones."""
    files = course.files(assignment.name)
    manifest = read_toml(files.manifest)
    left_out = manifest.get("left_out", ())
    for test, why in generated.failing.items():
        if not matches(test, left_out):
            raise GraderError(
                f"In {files.private}, the solution fails {test}: {why.rstrip('.')}. Correct one of "
                f"them, or list the test under `left_out` in {files.manifest}."
            )
    listing = replace(_without(generated.listing, left_out), sources=_sources(course, assignment))
    own = (name for name in manifest.get("files", ()) if (files.private / name).is_file())
    contents = {name: (files.private / name).read_bytes() for name in own} | generated.public
    contents[LISTING] = listing_json(listing)
    before = read_listing(files.public)
    for name in (
        {*before.files, *before.public_tests} - contents.keys() - {*manifest.get("files", ())}
    ):
        (files.public / name).unlink(missing_ok=True)
    targets = {files.public / name: data for name, data in contents.items()}
    if generated.built:
        targets[files.private / BUILT] = generated.built
    changed = [p for p, data in targets.items() if not p.is_file() or p.read_bytes() != data]
    for path in changed:
        write_atomically(path, targets[path])
    return Rebuilt(changed, generated.notes)


def released_paths(assignment: Assignment, listing: Listing) -> list[str]:
    """List the files of an imported assignment's public folder that students get."""
    return list(dict.fromkeys((*assignment.handed_in, *assignment.files, *listing.public_tests)))


def _without(listing: Listing, patterns: list[str]) -> Listing:
    exercises = []
    for exercise in listing.exercises:
        if tests := tuple(test for test in exercise.tests if not matches(test.id, patterns)):
            exercises.append(replace(exercise, tests=tests, points=sum(t.points for t in tests)))
    return replace(listing, exercises=tuple(exercises))


def _sources(course: Course, assignment: Assignment) -> str:
    files = course.files(assignment.name)
    manifest = read_toml(files.manifest)
    paths = sorted(private_files(course, assignment) - {files.private / BUILT, files.waivers})
    digests = {p.relative_to(files.private).as_posix(): digest(p.read_bytes()) for p in paths}
    return digest([digests, [manifest.get(key) for key in _KEYS_THAT_SHAPE_IT]])
