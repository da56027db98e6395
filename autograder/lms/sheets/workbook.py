"""Reads and fills in xlsx workbooks.

Cells are filled in the XML itself, since saving through openpyxl would drop charts and more.
"""

import io
import re
import warnings
import zipfile
from dataclasses import dataclass
from typing import Any

import openpyxl
from openpyxl.utils import column_index_from_string, get_column_letter

from autograder.intake import limits
from autograder.intake.entries import Unreadable
from autograder.lms.sheets.delimited import require_few_cells

_ROW = re.compile(r'(<((?:\w+:)?)row\b[^>]*?\br="(\d+)"[^>]*(?<!/)>)(.*?)(?=</\2row>)', re.DOTALL)
_CELL = re.compile(r'<((?:\w+:)?c)\b[^>]*?\br="([A-Z]+)\d+"[^>]*?(?:/>|>.*?</\1>)', re.DOTALL)
_FORMULA = re.compile(rb'\br="([A-Z]+\d+)"[^>]*>\s*<(?:\w+:)?f\b')
_WORKBOOK = "xl/workbook.xml"
_UNPACKED_BYTES = 5 * limits.SHEET_BYTES


@dataclass(frozen=True)
class Tab:
    """One tab of a workbook."""

    rows: list[list[str]]
    title: str
    _data: bytes
    _part: str

    def formula_rows(self, column: int) -> set[int]:
        """Give the rows in which this column holds a formula."""
        letter = get_column_letter(column + 1)
        cells = _FORMULA.findall(zipfile.ZipFile(io.BytesIO(self._data)).read(self._part))
        numbers = (cell.decode().removeprefix(letter) for cell in cells)
        return {int(number) - 1 for number in numbers if number.isdigit()}

    def filled(self, column: int, values: dict[int, str]) -> bytes:
        """Give the workbook with `values`, which are by row, written into one column."""
        output = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(self._data)) as old, zipfile.ZipFile(output, "w") as new:
            for member in old.infolist():
                content = old.read(member)
                if member.filename == self._part:
                    content = _with_cells(content.decode(), column, values).encode()
                elif member.filename == _WORKBOOK:
                    content = _recalculating(content)
                new.writestr(member, content)
        return output.getvalue()


def read_workbook(data: bytes) -> list[Tab]:
    """Read the visible tabs of a workbook."""
    try:
        _require_within_limits(zipfile.ZipFile(io.BytesIO(data)))
        with warnings.catch_warnings(action="ignore"):  # about features that openpyxl skips
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return [
                Tab(_rows(tab), tab.title, data, tab._worksheet_path)
                for tab in book.worksheets
                if tab.sheet_state == "visible"
            ]
    except Unreadable:
        raise
    except Exception:  # openpyxl lets every kind through from a damaged file
        raise Unreadable("it is not a sound xlsx file. Save it as xlsx or CSV UTF-8") from None


def _require_within_limits(archive: zipfile.ZipFile) -> None:
    """Refuse a huge workbook at once, since openpyxl would take a minute to reach the limit."""
    if sum(member.file_size for member in archive.infolist()) > _UNPACKED_BYTES:
        size = limits.megabytes(_UNPACKED_BYTES)
        raise Unreadable(f"it unpacks to more than {size}. Save the one tab as CSV UTF-8")
    for member in archive.infolist():
        if member.filename.startswith("xl/worksheets/"):
            with archive.open(member) as tab:
                xml = tab.read(member.file_size)
            require_few_cells(xml.count(b"<c ") + xml.count(b":c "))


def _rows(tab: Any) -> list[list[str]]:
    tab.reset_dimensions()  # some programs state them wrongly
    rows, cells = [], 0
    for row in tab.iter_rows():
        cells += len(row) + 1  # with the empty ones, which the file leaves out
        require_few_cells(cells)
        rows.append([_shown(cell) for cell in row])
    return rows


def _shown(cell: Any) -> str:
    value = cell.value
    if type(value) in (int, float) and value == int(value):
        padded = re.fullmatch("0+", cell.number_format or "")  # how a number keeps leading zeros
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    return "" if value is None else str(value).strip()


def _with_cells(xml: str, column: int, values: dict[int, str]) -> str:
    waiting = dict(values)

    def fill(row: re.Match[str]) -> str:
        opening, prefix, number, cells = row.groups()
        if int(number) - 1 not in waiting or (cells and not _CELL.search(cells)):
            return row[0]
        start, end, style = _place(cells, column + 1)
        text = waiting.pop(int(number) - 1).replace(",", ".")
        value = f"<{prefix}v>{text}</{prefix}v>" if text else ""
        if text.isalpha():
            style += ' t="inlineStr"'
            value = f"<{prefix}is><{prefix}t>{text}</{prefix}t></{prefix}is>"
        cell = f'<{prefix}c r="{get_column_letter(column + 1)}{number}"{style}>{value}</{prefix}c>'
        return f"{opening}{cells[:start]}{cell}{cells[end:]}"

    xml = _ROW.sub(fill, xml)
    if waiting:
        raise Unreadable("its cells are not numbered. Open it in a spreadsheet and save it again")
    return xml


def _place(cells: str, column: int) -> tuple[int, int, str]:
    """Give the start, end and style of a row's cell in `column`. An empty cell may be absent."""
    for cell in _CELL.finditer(cells):
        index = column_index_from_string(cell[2])
        if index > column:
            return cell.start(), cell.start(), ""
        if index == column:
            style = re.search(r' s="\d+"', cell[0].partition(">")[0])
            return cell.start(), cell.end(), style[0] if style else ""
    return len(cells), len(cells), ""


def _recalculating(workbook: bytes) -> bytes:
    """Mark the workbook to be recalculated, since its totals are older than the scores."""
    workbook = re.sub(rb' fullCalcOnLoad="\w+"', b"", workbook)
    return re.sub(rb"<(\w+:)?calcPr\b", rb'\g<0> fullCalcOnLoad="1"', workbook)
