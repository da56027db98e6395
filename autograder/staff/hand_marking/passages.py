"""Chooses the code and text of one answer that a marker reads, and may comment on."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from autograder.model.answer import Picture
from autograder.model.judgement import ExerciseResult, Pointer
from autograder.model.work import SourceFile, Work
from autograder.records.answers import answers_of
from autograder.records.formats import LineKey
from autograder.records.record import Record
from autograder.source.excerpts import Excerpt, excerpts
from autograder.source.nodes import Definition, Import, lines_of
from autograder.source.statements import Unparsed, split
from autograder.staff.hand_marking.likeness import short_digest

_MOST_LINES = 2000  # of one file or cell
_MOST_CELLS = 200  # of one answer
_AROUND = 2  # lines shown on each side of a blamed line that lies outside the exercise


@dataclass(frozen=True)
class CodeLine:
    """One line of a student's code."""

    spot: LineKey
    number: int  # as the student's editor counts
    label: str  # "hw1.py, line 12"
    code: str
    blame: str = ""  # why the evidence points at this line, if it does


@dataclass(frozen=True)
class AnswerPassage:
    """Lines of code that follow one another, or a piece of prose, with what they gave out."""

    label: str
    lines: list[CodeLine] = field(default_factory=list)
    text: str = ""
    printed: str = ""
    pictures: tuple[Picture, ...] = ()
    lines_left_out: int = 0


def passages_of(record: Record, item: str) -> list[AnswerPassage]:
    """Give a student's answer to a question, or an exercise's code with the helpers it uses."""
    if item in record.assignment.questions:
        return list(_answer(record, item))
    if record.attempt is None:
        return []
    result = next((r for r in record.attempt.judgement.exercises if r.name == item), None)
    return list(_exercise(record, record.attempt.work, item, result))


def whole_source(source: SourceFile) -> list[AnswerPassage]:
    """Give all the code of one file."""
    return list(_passages(source, _every_line(source), None))


def _answer(record: Record, question: str) -> Iterator[AnswerPassage]:
    for answer in answers_of(record, record.counted)[question] if record.counted else []:
        for cell in answer.cells[:_MOST_CELLS]:
            lines, text, left_out = [], cell.source, 0
            if cell.is_code:
                code, source = text.rstrip().split("\n"), short_digest(text)
                lines = [
                    CodeLine(LineKey(source, n), n, f"your answer, line {n}", line)
                    for n, line in enumerate(code[:_MOST_LINES], 1)
                ]
                text, left_out = "", len(code) - len(lines)
            yield AnswerPassage(answer.path, lines, text, cell.printed, cell.pictures, left_out)
        if rest := answer.cells[_MOST_CELLS:]:
            left_out = sum(cell.source.count("\n") + 1 for cell in rest)
            yield AnswerPassage(answer.path, lines_left_out=left_out)


def _exercise(
    record: Record, work: Work, name: str, result: ExerciseResult | None
) -> Iterator[AnswerPassage]:
    exercises, where = record.assignment.exercises, result.where if result else None
    sources = (work.main, *work.helpers)
    chosen: dict[SourceFile, set[int]] = {source: set() for source in sources}
    if work.steps:
        steps = [step for test in exercises[name].tests for step in work.cells_for(test.id)]
        for source in sources:
            own = {step.number for step in steps if step in work.steps.get(source.name, ())}
            chosen[source].update(_in_cells(source, own))
    else:
        for excerpt in excerpts(work, [name], exercises.keys() - {name}):
            if excerpt.name == name or not isinstance(excerpt.node, Import):
                given = _given_docstrings(excerpt, record.starter().values())
                chosen[excerpt.source].update(set(lines_of(excerpt.node)) - given)
        for source in sources:
            chosen[source].update(_broken_definition(source, name, set(exercises)))
    if not any(chosen.values()):  # an imported exercise may be named after its test
        chosen = {source: _every_line(source) for source in sources}
    for source, numbers in chosen.items():
        blamed = _blamed_line(source, where)
        if blamed and blamed not in numbers:
            numbers.update(range(max(blamed - _AROUND, 1), blamed + _AROUND + 1))
        yield from _passages(source, numbers, where)


def _given_docstrings(excerpt: Excerpt, starters: Collection[str]) -> set[int]:
    """Give the lines of the docstrings that came with the starter file, which nobody need read."""
    text, numbers = excerpt.source.text.split("\n"), set[int]()
    for node in ast.walk(excerpt.node):
        if isinstance(node, Definition) and ast.get_docstring(node):
            lines = lines_of(node.body[0])
            written = "\n".join(text[number - 1] for number in lines)
            if lines.start > node.lineno and any(written in starter for starter in starters):
                numbers.update(lines)
    return numbers


def _broken_definition(source: SourceFile, name: str, exercises: set[str]) -> set[int]:
    """Give the lines that set out to define `name`, and are not Python."""
    pieces = split(source, exercises)
    starts = [p.first_line if isinstance(p, Unparsed) else lines_of(p).start for p in pieces]
    ends = [*starts[1:], source.text.count("\n") + 2]
    numbers: set[int] = set()
    for piece, start, end in zip(pieces, starts, ends, strict=False):
        if isinstance(piece, Unparsed) and piece.name == name:
            numbers.update(range(start, end))
    return numbers


def _in_cells(source: SourceFile, cells: set[int]) -> set[int]:
    ends = [*(first for first, _ in source.cells[1:]), source.text.count("\n") + 2]
    spans = zip(source.cells, ends, strict=False)
    return {n for (first, cell), end in spans if cell in cells for n in range(first, end)}


def _every_line(source: SourceFile) -> set[int]:
    return set(range(1, source.text.rstrip().count("\n") + 2))


def _blamed_line(source: SourceFile, where: Pointer | None) -> int:
    """Give the line of this source's text that `where` means, or 0 if it means another file."""
    if where is None or where.file != source.name:
        return 0
    return source.line_at(where.cell, where.line)


def _passages(
    source: SourceFile, numbers: set[int], where: Pointer | None
) -> Iterator[AnswerPassage]:
    """Give the chosen lines of a file, as one passage for each cell."""
    text, name, blamed = (
        source.text.split("\n"),
        short_digest(source.text),
        _blamed_line(source, where),
    )
    wanted = sorted(number for number in numbers if number <= len(text))
    cells: dict[str, list[CodeLine]] = {}
    for number in wanted[:_MOST_LINES]:
        label = source.label(number)
        cell, _, shown = label.rpartition(", line ")
        blame = (where.says or "The mistake is here.") if where and number == blamed else ""
        line = CodeLine(LineKey(name, number), int(shown), label, text[number - 1], blame)
        cells.setdefault(cell, []).append(line)
    for place, (cell, lines) in enumerate(cells.items(), 1):
        while lines and not lines[-1].code.strip():
            lines.pop()
        left_out = len(wanted[_MOST_LINES:]) if place == len(cells) else 0
        if lines:
            yield AnswerPassage(cell, lines, lines_left_out=left_out)
