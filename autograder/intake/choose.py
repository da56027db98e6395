"""Picks the file to grade from a submission. docs/which-file.md states the rule."""

import codecs
from collections.abc import Mapping
from dataclasses import replace

from autograder.intake import limits
from autograder.intake.candidates import Candidate, Contents, look_through, name_match
from autograder.intake.choice import Choice, say_left_out
from autograder.intake.gather import Gatherer
from autograder.intake.imported import find_imported_work
from autograder.intake.kinds import FileKind, kind_of
from autograder.intake.several_files import find_several_files
from autograder.intake.sifting import FileRole
from autograder.model.assignment import Assignment
from autograder.model.submission import Submission, SubmittedFile
from autograder.model.work import Rival, Work


def find_work(submission: Submission, assignment: Assignment, starter: Mapping[str, str]) -> Choice:
    """Find the work in a submission. Versions that differ become its rivals, and none is run.

    `starter` has the text that students were given, for each file that they hand in.
    """
    if submission.held:
        return Choice(None, submission.held)
    files = Gatherer().unpack(submission.files)
    if assignment.imported:
        return find_imported_work(files, assignment, starter)
    if assignment.modules:
        return find_several_files(files, assignment, starter)
    contents = look_through(files, assignment, starter[f"{assignment.name}.py"])
    if held := _reason_to_hold(contents, assignment):
        return Choice(None, held, ignored=say_left_out(contents.left_out))
    versions = _versions(contents.candidates)
    best, is_stub = versions[0], not versions[0].attempted
    used = {source.name for one in versions for source in (one.source, *one.helpers)}
    superseded = {c.source.name: _why_superseded(c, versions) for c in contents.candidates}
    left_out = contents.left_out | superseded
    ignored = say_left_out({path: why for path, why in left_out.items() if path not in used})
    if len(versions) > 1:
        rivals = tuple(_rival(version, files, assignment) for version in versions)
        return Choice(replace(rivals[0].work, rivals=rivals), ignored=ignored)
    work = _work(best, assignment)
    work = replace(work, sightings=(*work.sightings, *contents.sightings))
    repairs = _repairs(best, files, assignment)
    return Choice(work, repairs=repairs, ignored=ignored, is_stub=is_stub and not work.sightings)


def _versions(candidates: list[Candidate]) -> list[Candidate]:
    """List the likeliest candidate, and each other one that holds different work."""
    best, *others = candidates
    parts_of_best = {helper.name for helper in best.helpers} if best.written else set()
    versions = [best]
    for other in others:
        is_work = other.written and (other.manner or other.source.name not in parts_of_best)
        if is_work and not any(map(other.same_work_as, versions)):
            versions.append(other)
    return versions


def _rival(version: Candidate, files: list[SubmittedFile], assignment: Assignment) -> Rival:
    work = _work(version, assignment)
    work = replace(work, notes=(*_repairs(version, files, assignment), *work.notes))
    label = f"{work.path} {version.manner}".strip()
    merits = {why: int(much) for why, much in version.merits.items()}
    return Rival(label, work, tuple(sorted(version.attempted)), merits)


def _work(version: Candidate, assignment: Assignment) -> Work:
    path, notes = version.source.name, version.mended.notes
    if version.role is not FileRole.SOURCE:
        notes = (f"Your work was found in {path}. It belongs in {assignment.name}.py.", *notes)
    main = replace(version.source, name=path.rpartition("/")[2])
    work = Work.named(assignment.name, main, version.helpers)
    return replace(work, path=path, notes=notes, sightings=version.mended.sightings)


def _reason_to_hold(contents: Contents, assignment: Assignment) -> str:
    if contents.too_much:
        return (
            f"There are more than {limits.SUBMISSION_SOURCES} Python files and notebooks, "
            f"or more than {limits.megabytes(limits.SUBMISSION_CODE_BYTES)} of code in them."
        )
    best = contents.candidates[0] if contents.candidates else None
    for path in sorted(contents.unopened, key=lambda path: -name_match(path, assignment)):
        if _may_be_the_work(path, best, assignment):
            return f"{path} could not be graded, because {contents.left_out[path]}."
    if best:
        return ""
    if not contents.left_out:
        return "The submission has no files."
    found = " ".join(say_left_out(contents.left_out)[:3])
    return f"No file holds the exercises of {assignment.name}.py. {found}"


def _may_be_the_work(path: str, best: Candidate | None, assignment: Assignment) -> bool:
    """Say whether a file that could not be opened might have been chosen over `best`."""
    if not best or not best.attempted:
        return True
    match = name_match(path, assignment)
    if not match or kind_of(path) is FileKind.DOCUMENT:
        return False
    return match > best.name_match or len(best.attempted) < len(assignment.exercises)


def _repairs(best: Candidate, files: list[SubmittedFile], assignment: Assignment) -> list[str]:
    path, repairs = best.source.name, []
    folder, _, name = path.rpartition("/")
    expected = assignment.name + (".ipynb" if best.is_notebook else ".py")
    used = {path, *(helper.name for helper in best.helpers)}
    if folder and best.role is FileRole.SOURCE:
        zipped = any(kind_of(part) is FileKind.ZIP for part in folder.split("/"))
        repairs.append(f"{name} was {'unpacked from' if zipped else 'found in'} {folder}.")
    if name != expected and best.role is FileRole.SOURCE:
        repairs.append(f"{name} was graded as {expected}.")
    for file in (file for file in files if file.path in used):
        if file.path != path:
            repairs.append(f"Your module {file.path} was loaded, because your work imports it.")
        if file.data and file.data.startswith(codecs.BOM_UTF8):
            repairs.append(f"A byte-order mark (BOM) was removed from {file.path}.")
        if file.data and b"\r" in file.data:
            repairs.append(f"The line endings (CRLF) of {file.path} were converted.")
    return repairs


def _why_superseded(other: Candidate, versions: list[Candidate]) -> str:
    if not other.attempted:
        return "no exercise in it was worked on"
    if same := next(filter(other.same_work_as, versions), None):
        return f"it holds the same work as {same.source.name}"
    return "no exercise is written in it"
