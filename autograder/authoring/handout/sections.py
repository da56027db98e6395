"""The handout's marks: the blocks that are generated between them, and the sections they cut."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

from autograder.base.errors import GraderError
from autograder.base.files import read_text
from autograder.course.directory import AssignmentFiles
from autograder.model.assignment import Assignment, Exercise, Question

_MARK = re.compile(r"\s*<!--\s*(?:(exercise|question)\s*:\s*(\S+?)|end)\s*-->\s*", re.IGNORECASE)
_END = "<!-- end -->"


@dataclass(frozen=True)
class Section:
    """The author's Markdown up to a mark, and what that mark is for. The last has no mark."""

    text: str
    item: Exercise | Question | None

    @property
    def block(self) -> str:
        """Give the Markdown that is generated at the mark."""
        if isinstance(self.item, Exercise):
            return _exercise_block(self.item)
        return _question_block(self.item) if self.item else ""


def sections(files: AssignmentFiles, assignment: Assignment) -> list[Section]:
    """Cut the handout at its marks. Every exercise and question ends exactly one section."""
    path = files.handout
    lines = read_text(path).split("\n")
    waiting = {(_kind(item), item.name): item for item in assignment.items.values()}
    found, start = [], 0
    for kind, name, first, last in _mark_pairs(lines, path):
        if (kind, name) not in waiting:
            raise GraderError(
                f"{path}, line {first + 1}: `{name}` is marked twice, or assignment.toml has no "
                f"[{kind}s.{name}]. Correct the name or remove the mark."
            )
        text = "".join(f"{line}\n" for line in lines[start:first])
        found.append(Section(text, waiting.pop((kind, name))))
        start = last + 1
    for kind, name in waiting:
        raise GraderError(
            f"{path} has no mark for the {kind} `{name}`. End its section with the two lines "
            f"`<!-- {kind}: {name} -->` and `{_END}`."
        )
    return [*found, Section("\n".join(lines[start:]), None)]


def handout_text(files: AssignmentFiles, assignment: Assignment) -> str:
    """Give the handout with every generated block up to date."""
    pieces = []
    for section in sections(files, assignment):
        pieces.append(section.text)
        if item := section.item:
            pieces.append(f"<!-- {_kind(item)}: {item.name} -->\n\n{section.block}\n\n{_END}\n")
    return "".join(pieces)


def _kind(item: Exercise | Question) -> str:
    return type(item).__name__.lower()


def _mark_pairs(lines: list[str], path: Path) -> Iterator[tuple[str, str, int, int]]:
    """Give the kind, name, first line and last line of each pair of marks outside code blocks."""
    fences = [token.map for token in MarkdownIt().parse("\n".join(lines)) if token.type == "fence"]
    quoted = {number for fence in fences if fence for number in range(*fence)}
    opened: tuple[str, str, int] | None = None
    for number, line in enumerate(lines):
        mark = _MARK.fullmatch(line)
        if number in quoted or not mark:
            continue
        if mark[1] and opened:
            break
        if mark[1]:
            opened = mark[1].lower(), mark[2], number
        elif opened:
            yield *opened, number
            opened = None
        else:
            raise GraderError(
                f"{path}, line {number + 1}: `{_END}` closes nothing. "
                "Put `<!-- exercise: NAME -->` on the line above, or remove it."
            )
    if opened:
        raise GraderError(
            f"{path}, line {opened[2] + 1}: this mark is never closed. Put `{_END}` below it."
        )


def _points(points: float) -> str:
    return f"{points:g} point{'s' * (points != 1)}"


def _exercise_block(exercise: Exercise) -> str:
    worth = f"**`{exercise.name}` is worth {_points(exercise.points)}.**"
    if not exercise.points:
        worth = f"**`{exercise.name}` is practice, and earns no points.**"
    if exercise.parts:
        parts = "; ".join(f"{name}, {points:g}" for name, points in exercise.parts.items())
        worth += f" Its parts: {parts}."
    if exercise.needs:
        worth += f" It may build on {', '.join(f'`{name}`' for name in exercise.needs)}."
    if exercise.rule:
        worth += f" {exercise.rule}"
    hints = [
        f"<details>\n<summary>Hint {number}</summary>\n\n{hint.strip()}\n\n</details>"
        for number, hint in enumerate(exercise.hints, 1)
    ]
    return "\n\n".join([worth, *hints])


def _question_block(question: Question) -> str:
    worth = f"{_points(question.points)}, marked by staff" if question.points else "not scored"
    return (
        f"**Question ({worth}).** {question.prompt.strip()}\n\n"
        f"Answer in `{question.name}` at the end of your file, or in the notebook's answer cell."
    )
