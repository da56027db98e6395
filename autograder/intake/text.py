"""The bytes of a module or a notebook, as source text."""

import io
import json
import re
import tokenize
from typing import Any

from autograder.intake import limits
from autograder.intake.entries import Unreadable
from autograder.intake.kinds import Kind, kind_of
from autograder.intake.magics import plain_python
from autograder.submission import HandedFile
from autograder.work import SourceFile

_NOTEBOOK_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"(cells|metadata|nbformat)"\s*:')
_NOT_IN_SOURCE = re.compile(r"[\x00\ud800-\udfff]")
_PLAIN = "# +-\\n\n"


def is_notebook(file: HandedFile) -> bool:
    return kind_of(file.path) is Kind.NOTEBOOK or bool(_NOTEBOOK_START.match(file.data or b""))


def read_text(file: HandedFile, module: str) -> SourceFile:
    if file.data is None:
        raise Unreadable(file.unread)
    text, cells = _join_cells(file.data) if is_notebook(file) else (_decode(file.data), ())
    return SourceFile(file.path, module, _NOT_IN_SOURCE.sub("\ufffd", text), cells)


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


def _join_cells(data: bytes) -> tuple[str, tuple[tuple[int, int], ...]]:
    pieces, offsets, line, size = [], [], 1, 0
    for number, cell in enumerate(notebook_cells(data), start=1):
        if code := _code(cell):
            size += len(code)
            _require_within_limit(size)
            pieces.append(plain_python(code.removesuffix("\n")) + "\n")
            offsets.append((line, number))
            line += pieces[-1].count("\n")
    return "".join(pieces), tuple(offsets)


def notebook_cells(data: bytes) -> list[Any]:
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


def _code(cell: Any) -> str:
    if not isinstance(cell, dict) or cell.get("cell_type") != "code":
        return ""
    source = cell.get("source") or ""
    lines = source if isinstance(source, list) else [source]
    if not all(isinstance(line, str) for line in lines):
        raise Unreadable("one of its code cells is damaged")
    return re.sub(r"\r\n?", "\n", "".join(lines))
