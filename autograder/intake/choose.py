"""Picks the file to grade from a hand-in. docs/lms.md states the rule."""

import codecs
from collections import defaultdict
from dataclasses import dataclass, field, replace

from autograder.assignment import Assignment
from autograder.intake import limits
from autograder.intake.candidates import Candidate, Contents, look_through, name_match
from autograder.intake.gather import Gatherer
from autograder.intake.kinds import Kind, kind_of
from autograder.submission import HandedFile, HandIn
from autograder.wording import joined
from autograder.work import Work

_NAMES_SHOWN = 20


@dataclass(frozen=True)
class Choice:
    """The work, or else why it is held. Every sentence is fit for the student."""

    work: Work | None
    held: str = ""
    repairs: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    is_stub: bool = False  # the work attempts no exercise


def find_work(hand_in: HandIn, assignment: Assignment, stub_text: str) -> Choice:
    if hand_in.held:
        return Choice(None, hand_in.held)
    files = Gatherer().unpack(hand_in.files)
    contents = look_through(files, assignment, stub_text)
    if held := _reason_to_hold(contents, assignment):
        return Choice(None, held, ignored=_say_left_out(contents.left_out))
    best, *others = contents.candidates
    used = {best.source.name, *(helper.name for helper in best.helpers)}
    left_out = contents.left_out | {o.source.name: _why_superseded(o, best) for o in others}
    repairs = _repairs(best, [file for file in files if file.path in used], assignment)
    repairs += _choices_made(best, [other for other in others if other.source.name not in used])
    ignored = _say_left_out({path: why for path, why in left_out.items() if path not in used})
    return Choice(
        _work(best, assignment), repairs=repairs, ignored=ignored, is_stub=not best.attempted
    )


def _work(best: Candidate, assignment: Assignment) -> Work:
    main = replace(best.source, name=best.source.name.rpartition("/")[2])
    return Work.named(assignment.name, main, best.helpers)


def _reason_to_hold(contents: Contents, assignment: Assignment) -> str:
    if contents.too_much:
        return (
            f"There are more than {limits.HAND_IN_SOURCES} Python files and notebooks, "
            f"or more than {limits.megabytes(limits.HAND_IN_CODE_BYTES)} of code in them."
        )
    best = contents.candidates[0] if contents.candidates else None
    for path in sorted(contents.unopened, key=lambda path: -name_match(path, assignment)):
        if _may_be_the_work(path, best, assignment):
            return f"{path} could not be graded, because {contents.left_out[path]}."
    if not best:
        if not contents.left_out:
            return "The hand-in has no files."
        found = " ".join(_say_left_out(contents.left_out)[:3])
        return f"No file holds the exercises of {assignment.name}.py. {found}"
    if rivals := [other.source.name for other in contents.candidates[1:] if other.rivals(best)]:
        return (
            f"It is not clear which file to grade: {_some_of([best.source.name, *rivals])}. "
            f"Hand in one, named {assignment.name}.py."
        )
    return ""


def _may_be_the_work(path: str, best: Candidate | None, assignment: Assignment) -> bool:
    """Whether a file that we could not look into might have been chosen over `best`."""
    if not best or not best.attempted:
        return True
    match = name_match(path, assignment)
    if not match or kind_of(path) is Kind.DOCUMENT:
        return False
    return match > best.name_match or len(best.attempted) < len(assignment.exercises)


def _repairs(best: Candidate, files: list[HandedFile], assignment: Assignment) -> list[str]:
    path, repairs = best.source.name, []
    folder, _, name = path.rpartition("/")
    expected = assignment.name + (".ipynb" if best.is_notebook else ".py")
    if folder:
        zipped = any(kind_of(part) is Kind.ZIP for part in folder.split("/"))
        repairs.append(f"{name} was {'unpacked from' if zipped else 'found in'} {folder}.")
    if name != expected:
        repairs.append(f"{name} was graded as {expected}.")
    for file in files:
        if file.path != path:
            repairs.append(f"Your module {file.path} was loaded, because your work imports it.")
        if file.data and file.data.startswith(codecs.BOM_UTF8):
            repairs.append(f"A byte-order mark (BOM) was removed from {file.path}.")
        if file.data and b"\r" in file.data:
            repairs.append(f"The line endings (CRLF) of {file.path} were converted.")
    return repairs


def _choices_made(best: Candidate, others: list[Candidate]) -> list[str]:
    return [
        f"Both {best.source.name} and {other.source.name} hold work, and they differ. "
        f"{best.source.name} was graded, because {best.advantage_over(other)}."
        for other in others[:_NAMES_SHOWN]
        if other.answers and not other.same_work_as(best)
    ]


def _why_superseded(other: Candidate, best: Candidate) -> str:
    if not other.attempted:
        return "no exercise in it was worked on"
    if other.same_work_as(best):
        return f"it holds the same work as {best.source.name}"
    return f"it is superseded by {best.source.name}"


def _say_left_out(left_out: dict[str, str]) -> list[str]:
    paths = defaultdict(list)
    for path, why in sorted(left_out.items()):
        paths[why].append(path)
    return [
        f"{_some_of(group)} {'was' if len(group) == 1 else 'were each'} left out, because {why}."
        for why, group in paths.items()
    ]


def _some_of(paths: list[str]) -> str:
    if len(paths) > _NAMES_SHOWN:
        paths = [*paths[:_NAMES_SHOWN], f"{len(paths) - _NAMES_SHOWN:,} more"]
    return joined(paths)
