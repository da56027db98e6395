"""Reads a notebook's cells as they were saved, trusting nothing about their shape."""

import base64
import binascii
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from autograder.base.names import storable
from autograder.intake.text import notebook_cells
from autograder.model.answer import PICTURE_TYPES, AnswerCell, Picture

_TERMINAL_CODE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_ASSIGNED = re.compile(r"(?m)^(\w+) *=(?!=)")
_PLACEHOLDERS = {"", "# YOUR CODE HERE", "raise NotImplementedError()"}
_NOT_IN_SOURCE = re.compile(r"[\x00\ud800-\udfff]")


@dataclass(frozen=True)
class SavedCell:
    """One cell of a notebook."""

    number: int  # counting every cell from 1
    text: str
    is_code: bool
    id: str = ""  # Jupyter's own
    grading: dict[str, Any] = field(default_factory=dict)  # nbgrader's metadata
    outputs: list[Any] = field(default_factory=list)
    attachments: dict[str, Any] = field(default_factory=dict)

    @property
    def grade_id(self) -> str:
        """Give the name by which nbgrader knows the cell, if it has one."""
        return _text(self.grading.get("grade_id"))

    @cached_property
    def words(self) -> str:
        """Give the text without its layout, which editors change."""
        return " ".join(self.text.split())

    @cached_property
    def lines(self) -> set[str]:
        """Give its lines and the names that they assign, without the places for an answer."""
        lines = {line.strip() for line in self.text.split("\n") if not line.endswith("...")}
        return (lines - _PLACEHOLDERS) | set(_ASSIGNED.findall(self.text))

    @property
    def is_answer(self) -> bool:
        """Say whether students are to write in this cell."""
        return bool(self.grading.get("solution"))

    @property
    def is_fixed(self) -> bool:
        """Say whether this is a test or a locked cell, which students may not change."""
        is_locked = any(self.grading.get(flag) for flag in ("grade", "locked", "task"))
        return is_locked and bool(self.grade_id) and not self.is_answer

    def as_answer(self) -> AnswerCell:
        """Give the cell's text, its text outputs and its pictures."""
        outputs = [output for output in self.outputs if isinstance(output, dict)]
        bundles = [*(output.get("data") for output in outputs), *self.attachments.values()]
        pictures = tuple(picture for bundle in bundles for picture in _pictures(bundle))
        printed = _TERMINAL_CODE.sub("", "".join(map(_printed, outputs)))
        return AnswerCell(tidied(self.text), self.is_code, tidied(printed), pictures)


def saved_cells(data: bytes) -> list[SavedCell]:
    """Read every cell of a notebook, or raise Unreadable."""
    numbered = enumerate(notebook_cells(data), start=1)
    return [_cell(number, cell) for number, cell in numbered if isinstance(cell, dict)]


def tidied(text: str) -> str:
    """Make a student's text fit to store and show."""
    return "\n".join(map(storable, text.expandtabs(4).splitlines())).strip("\n").rstrip()


def _cell(number: int, cell: dict[str, Any]) -> SavedCell:
    text = _NOT_IN_SOURCE.sub("\ufffd", re.sub(r"\r\n?", "\n", _text(cell.get("source"))))
    metadata, outputs = _table(cell.get("metadata")), cell.get("outputs")
    return SavedCell(
        number,
        text,
        cell.get("cell_type") == "code",
        _text(cell.get("id") or metadata.get("id")),  # Colab keeps it in the metadata
        _table(metadata.get("nbgrader")),
        outputs if isinstance(outputs, list) else [],
        _table(cell.get("attachments")),
    )


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    lines = value if isinstance(value, list) else [value]
    return "".join(line for line in lines if isinstance(line, str))


def _printed(output: dict[str, Any]) -> str:
    if output.get("output_type") == "error":
        return f"{_text(output.get('ename'))}: {_text(output.get('evalue'))}\n"
    bundle = _table(output.get("data"))
    if "text/plain" in bundle and bundle.keys().isdisjoint(PICTURE_TYPES):
        return _text(bundle["text/plain"]) + "\n"
    return _text(output.get("text"))


def _pictures(bundle: object) -> Iterator[Picture]:
    """Give the picture in one output, which may hold it in several forms."""
    for mime in PICTURE_TYPES:
        try:
            data = base64.b64decode(_text(_table(bundle).get(mime)))
        except (binascii.Error, ValueError):
            continue
        if data:
            yield Picture(mime, data)
            return
