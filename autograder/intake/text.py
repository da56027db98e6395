"""Turns the bytes of a module or a notebook into source text."""

import io
import json
import re
import tokenize
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from autograder.intake import limits
from autograder.intake.entries import Unreadable
from autograder.intake.kinds import FileKind, kind_of
from autograder.model.submission import SubmittedFile
from autograder.model.work import SourceFile
from autograder.source.magics import plain_python

_NOTEBOOK_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"(cells|metadata|nbformat)"\s*:')
_NOT_IN_SOURCE = re.compile(r"[\x00\ud800-\udfff]")
_PLAIN = "# +-\\n\n"


def is_notebook(file: SubmittedFile) -> bool:
    """Say whether a file is a notebook, by its name or by how it begins."""
    return kind_of(file.path) is FileKind.NOTEBOOK or bool(_NOTEBOOK_START.match(file.data or b""))


@dataclass(frozen=True)
class NotebookCell:
    """Holds the text of one cell, as it was saved."""

    number: int  # counting every cell from 1
    text: str
    is_code: bool
    ran: int = 0  # its execution count, or 0 if it was not run


def read_text(file: SubmittedFile, module: str) -> SourceFile:
    """Read a module, or a notebook's code cells."""
    if file.data is None:
        raise Unreadable(file.unread)
    if is_notebook(file):
        return join_cells(file.path, module, [c for c in read_cells(file.data) if c.is_code])
    return SourceFile(file.path, module, _NOT_IN_SOURCE.sub("\ufffd", _decode(file.data)))


def _require_within_limit(size: int) -> None:
    if size > limits.CODE_BYTES:
        raise Unreadable(f"it has more than {limits.megabytes(limits.CODE_BYTES)} of code")


def _decode(data: bytes) -> str:
    _require_within_limit(len(data))
    if b"\0" in data or data.startswith((b"%PDF", b"{\\rtf")):
        raise Unreadable("it is not plain text in an encoding that Python reads, such as UTF-8")
    try:
        # Python's own rule, except that a stray byte spoils only the character where it stands.
        head = io.BytesIO(data[:1000].decode(errors="replace").encode())
        encoding, _ = tokenize.detect_encoding(head.readline)
        if _PLAIN.encode().decode(encoding) == _PLAIN:
            return io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace").read()
    except (SyntaxError, LookupError, ValueError):
        pass
    raise Unreadable("its `coding` line does not name an encoding for source code")


def join_cells(path: str, module: str, cells: list[NotebookCell]) -> SourceFile:
    """Make one source file of these cells, each read as code. Raise Unreadable if it is too big."""
    _require_within_limit(sum(len(cell.text) for cell in cells))
    return source_of_cells(path, module, cells)


def source_of_cells(path: str, module: str, cells: Iterable[NotebookCell]) -> SourceFile:
    """Make one source file of these cells, whatever their size."""
    pieces, offsets, line = [], [], 1
    for cell in cells:
        pieces.append(plain_python(cell.text.removesuffix("\n")) + "\n")
        offsets.append((line, cell.number))
        line += pieces[-1].count("\n")
    return SourceFile(path, module, _NOT_IN_SOURCE.sub("\ufffd", "".join(pieces)), tuple(offsets))


def read_cells(data: bytes) -> list[NotebookCell]:
    """Give each cell of a notebook that has any text."""
    cells = (_cell(number, cell) for number, cell in enumerate(notebook_cells(data), start=1))
    return [cell for cell in cells if cell]


def notebook_cells(data: bytes) -> list[Any]:
    """Give a notebook's cells as its JSON has them, or raise Unreadable."""
    if sum(map(data.count, (b",", b"[", b"{"))) > limits.NOTEBOOK_VALUES:
        raise Unreadable(f"it holds more than {limits.NOTEBOOK_VALUES:,} values")
    try:
        notebook = json.loads(data.decode("utf-8-sig", errors="replace"), strict=False)
    except (ValueError, RecursionError):
        raise Unreadable("it is cut short or damaged") from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise Unreadable("it is not a notebook in Jupyter's format 4")
    return cells


def _cell(number: int, cell: Any) -> NotebookCell | None:
    if not isinstance(cell, dict):
        return None
    is_code, source = cell.get("cell_type") == "code", cell.get("source") or ""
    lines = source if isinstance(source, list) else [source]
    if not all(isinstance(line, str) for line in lines):
        if is_code:
            raise Unreadable("one of its code cells is damaged")
        return None
    text, ran = re.sub(r"\r\n?", "\n", "".join(lines)), cell.get("execution_count")
    return NotebookCell(number, text, is_code, ran if type(ran) is int else 0) if text else None
