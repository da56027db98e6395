"""Otter's markup within cells: its blocks, its solution marks and its tests."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import nbformat
import yaml

from autograder.authoring.importing.notebooks.prepared import Notebook

_FENCED = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)\n[ \t]*```[ \t]*$")
_BOUNDARY = re.compile(r"#\s+(begin|end)\s+(question|prompt|solution|tests)", re.IGNORECASE)
_CONFIG = re.compile(r"#\s+assignment\s+config", re.IGNORECASE)
_IGNORED_CELL = re.compile(r"##\s*ignore\s*##|#\s*ignore", re.IGNORECASE)
_TEST_CONFIG = re.compile(
    r"""(?:.\s*=\s*)?"{1,3}\s*#\s*BEGIN\s*TEST\s*CONFIG.*\n((?:.*\n)*?)"{1,3}\s*#\s*END\s*TEST.*\n?""",
    re.IGNORECASE,
)
_MARKED_LINE = re.compile(r"(?P<indent>\s*)(?P<code>.*)# ?SOLUTION")
_TARGET = re.compile(r"(?:[\w.]+(?:\[.*?\])*(?:,\s*)?)+\s*=(?!=)")
_DROPPED_LINES = ("# SOLUTION NO PROMPT", "# BEGIN PROMPT", "# END PROMPT", "# SEED")


class MarkupError(Exception):
    """A cell breaks Otter's rules. The message ends the sentence "The cell ..."."""


@dataclass(frozen=True)
class Boundary:
    """A raw cell that begins or ends a block."""

    block: str  # "question", "prompt", "solution" or "tests"
    is_end: bool


@dataclass(frozen=True)
class MarkedTest:
    """One cell of a block of tests."""

    source: str
    output: str  # as the master notebook has it saved
    is_hidden: bool
    points: float | None
    advice: str


def numbered_cells(notebook: Notebook) -> Iterator[tuple[int, Notebook]]:
    """Give the cells that count, with any ```otter block in Markdown as a raw cell of its own."""
    for number, cell in enumerate(notebook.cells, 1):
        pieces = _FENCED.split(cell.source) if cell.cell_type == "markdown" else [cell.source]
        if len(pieces) == 1:
            if not _IGNORED_CELL.match(cell.source):
                yield number, cell
            continue
        for at, text in enumerate(pieces):
            if text.strip():
                kind = "raw" if at % 2 else "markdown"
                piece: dict[str, Any] = {
                    "cell_type": kind,
                    "metadata": {},
                    "source": text.strip("\n"),
                }
                yield number, nbformat.from_dict(piece)


def boundary_of(cell: Notebook) -> Boundary | None:
    """Say which block a cell begins or ends, if any."""
    found = _BOUNDARY.match(cell.source) if cell.cell_type == "raw" else None
    return Boundary(found[2].lower(), found[1].lower() == "end") if found else None


def is_config(cell: Notebook) -> bool:
    """Say whether a cell holds the settings of the whole assignment."""
    return cell.cell_type == "raw" and bool(_CONFIG.match(cell.source))


def settings_in(text: str) -> dict[str, Any]:
    """Read a block of Otter's settings."""
    try:
        settings = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        raise MarkupError(f"is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict):
        raise MarkupError("must hold settings, as in `name: q1`")
    return settings


def without_ignored(source: str) -> str:
    """Leave out the lines that are for the master notebook alone."""
    kept, is_inside = [], False
    for line in source.split("\n"):
        if re.match(r"\s*#\s*BEGIN\s*IGNORE", line, re.IGNORECASE):
            is_inside = True
        elif line.rstrip().endswith("# END IGNORE"):
            is_inside = False
        elif not is_inside and not line.rstrip().endswith("# IGNORE"):
            kept.append(line)
    if is_inside:
        raise MarkupError("has `# BEGIN IGNORE` without `# END IGNORE`")
    return "\n".join(kept)


def without_solutions(source: str) -> str:
    """Put `...` in place of each solution in a cell of code."""
    kept, is_inside = [], False
    for line in source.split("\n"):
        if line.rstrip().endswith("# END SOLUTION"):
            if not is_inside:
                raise MarkupError("has `# END SOLUTION` without `# BEGIN SOLUTION`")
            is_inside = False
        elif is_inside or line.rstrip().endswith(_DROPPED_LINES):
            continue
        elif opening := re.match(r"(\s*)# BEGIN SOLUTION( NO PROMPT)?", line):
            is_inside = True
            kept += [] if opening[2] else [f"{opening[1]}..."]
        elif marked := _MARKED_LINE.match(line):
            target = _TARGET.match(marked["code"])
            kept.append(marked["indent"] + (f"{target[0]} ..." if target else "..."))
        else:
            kept.append(line)
    if is_inside:
        raise MarkupError("has `# BEGIN SOLUTION` without `# END SOLUTION`")
    return "\n".join(kept)


def read_test(cell: Notebook, *, is_function: bool) -> MarkedTest:
    """Read a test's cell. A function is given without the call that may follow it."""
    first, _, rest = cell.source.partition("\n")
    is_hidden = bool(re.match(r"\s*#.*\bhidden\b", first, re.IGNORECASE))
    header = _TEST_CONFIG.match(cell.source)
    settings = settings_in(header[1]) if header else {}
    source = cell.source[header.end() :] if header else rest if is_hidden else cell.source
    try:
        body = ast.parse(source).body
    except SyntaxError as error:
        raise MarkupError(f"is a test that is not valid Python: {error.msg}") from None
    if is_function:
        if not (0 < len(body) <= 2 and isinstance(body[0], ast.FunctionDef)):
            raise MarkupError("must define one function and may call it, as `ok_format` is false")
        source = "\n".join(source.split("\n")[: body[0].end_lineno])
    outputs = cell.get("outputs", ())
    output = "".join(o.get("text", "") + o.get("data", {}).get("text/plain", "") for o in outputs)
    return MarkedTest(
        source if body else "pass",
        "" if is_function else output,
        bool(settings.get("hidden", is_hidden)),
        _points(settings.get("points")),
        str(settings.get("failure_message") or ""),
    )


def points_of(total: object, tests: list[MarkedTest]) -> list[float]:
    """Share a question's points among its tests, by Otter's rules."""
    if isinstance(total, dict):
        total = (_points(total.get("each", 1)) or 0) * len(tests)
    own = [test.points for test in tests]
    if isinstance(total, list):
        if len(total) != len(tests):
            raise MarkupError(f"lists {len(total)} points for {len(tests)} tests")
        own, total = [_points(points) for points in total], None
    fixed, whole = sum(points or 0 for points in own), _points(total)
    if whole is not None and fixed > whole:
        raise MarkupError("gives its question fewer points than its tests have")
    rest = (0 if fixed else 1) if whole is None else whole - fixed
    return [rest / own.count(None) if points is None else points for points in own]


def question_points(total: object) -> float:
    """Give the points of a question that a person marks."""
    return _points(total) or 0


def _points(value: object) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1e6:
        raise MarkupError(f"has `points: {value}`, which must be a number")
    return float(value)
