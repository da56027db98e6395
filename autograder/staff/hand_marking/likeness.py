"""Says what each of a student's answers is like, so that like answers can be marked together."""

import re
from dataclasses import dataclass
from enum import StrEnum

from autograder.base.digests import digest
from autograder.intake.gather import Gatherer
from autograder.intake.kinds import SOURCES, kind_of, plain_name, released_names
from autograder.model.answer import Answer
from autograder.model.judgement import CheckResult, ExerciseResult, Verdict
from autograder.model.submission import SubmittedFile
from autograder.pages.report.clusters import behaviour_key
from autograder.records.answers import answers_of
from autograder.records.formats import StoredSubmission
from autograder.records.record import Record

_QUOTED = 200  # characters of an answer that a list shows
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")  # in an object's repr, and different in every run


class AnswerKind(StrEnum):
    """The kinds of thing that can be marked."""

    WRITTEN = "written"
    FAILED = "failed"
    PASSED = "passed"
    UNWRITTEN = "unwritten"  # an exercise that was not attempted


@dataclass(frozen=True)
class Likeness:
    """What one answer has in common with others. Answers with equal keys share a mark."""

    kind: AnswerKind
    key: str
    title: str
    mistakes: tuple[str, ...] = ()


def short_digest(*parts: object) -> str:
    """Give a digest that is short enough for an address."""
    return digest(parts)[:16]


def likenesses(record: Record) -> dict[str, Likeness]:
    """Describe each answer of the work that counts, by exercise or question."""
    answers = answers_of(record, record.counted) if record.counted else {}
    written = {name: _of_answers(record, name, each) for name, each in answers.items()}
    return {result.name: of_result(record, result) for result in results_of(record)} | written


def results_of(record: Record) -> list[ExerciseResult]:
    """List the automatic results of the work that counts, for the exercises that still exist."""
    results = record.attempt.judgement.exercises if record.attempt else []
    return [result for result in results if result.name in record.assignment.exercises]


def files_in(record: Record, submission: StoredSubmission | None) -> list[SubmittedFile]:
    """Read the files of a submission, with any archive unpacked."""
    return Gatherer().unpack(record.store.submission(submission).files) if submission else []


def own_key(record: Record, item: str) -> str:
    """Give a key that only this student and their partners have."""
    return short_digest("own", item, min(member.id for member in record.group.everyone))


def of_result(record: Record, result: ExerciseResult) -> Likeness:
    """Describe the answer to one exercise."""
    name = result.name
    if result.verdict is Verdict.NOT_ATTEMPTED:
        return Likeness(AnswerKind.UNWRITTEN, short_digest(name, result.score), "Not written")
    if result.verdict is Verdict.PASSED and result.score >= result.max_score:
        return Likeness(AnswerKind.PASSED, own_key(record, name), "Passes the checks")
    # The score is in each key, so that one mark never raises some members and lowers others.
    if result.diagnosis and result.mistakes:
        title = " ".join(each.says for each in result.diagnosis.named)
        key = short_digest(name, sorted(result.mistakes), result.score)
        return Likeness(AnswerKind.FAILED, key, title, tuple(result.mistakes))
    outcomes = [[check.ok, _unobserved_value(check)] for check in result.checks]
    key = short_digest(behaviour_key(result).hex(), outcomes, result.score)
    title = result.diagnosis.says if result.diagnosis else result.shared_cause
    return Likeness(AnswerKind.FAILED, key, title or _how_it_fails(result.first_failure))


def _unobserved_value(check: CheckResult) -> str:
    """Give a wrong value that only the check's example holds, as with a notebook's tests."""
    if check.ok or check.observed or not check.example:
        return ""
    return _ADDRESS.sub("", check.example.actual or "")


def _how_it_fails(check: CheckResult | None) -> str:
    if check is None:
        return "It fails."
    if check.verdict is not Verdict.WRONG:
        return check.reason[:_QUOTED]
    if not check.public:
        return f"A hidden check fails: {check.title}"
    actual = " ".join((check.example.actual or "").split()) if check.example else ""
    if check.example and actual and len(check.example.call + actual) < _QUOTED // 2:
        return f"`{check.example.call}` gives `{actual}`, and fails a check."
    return f"A check fails: {check.title}" if check.title else check.reason[:_QUOTED]


def _of_answers(record: Record, name: str, answers: list[Answer]) -> Likeness:
    if answers:
        cells = [cell for answer in answers for cell in answer.cells]
        texts = [cell.source if cell.is_code else cell.source.split() for cell in cells]
        outputs = [
            [_ADDRESS.sub("", c.printed), [digest(p.data) for p in c.pictures]] for c in cells
        ]
        quoted = " ".join(" ".join(cell.source for cell in cells)[: 2 * _QUOTED].split())
        key = short_digest(name, texts, outputs)
        return Likeness(AnswerKind.WRITTEN, key, quoted[:_QUOTED] or "A picture")
    if _has_unsearched_files(record):
        title = "No answer was found, but it may be in another file"
        return Likeness(AnswerKind.WRITTEN, own_key(record, name), title)
    return Likeness(AnswerKind.WRITTEN, short_digest(name), "No answer was found")


def _has_unsearched_files(record: Record) -> bool:
    """Say whether the student handed in a file in which no answer is looked for, such as a PDF."""
    released, files = released_names(record.assignment), files_in(record, record.counted)
    unsearched = (file for file in files if kind_of(file.path) not in SOURCES or file.data is None)
    return any(plain_name(file.path) not in released for file in unsearched)
