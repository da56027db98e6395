"""CSV with any separator. Filling it in leaves every other byte as it was."""

import codecs
import csv
import io
import itertools
import re
from dataclasses import dataclass
from functools import partial

import charset_normalizer

from autograder.intake import limits
from autograder.intake.entries import Unreadable
from autograder.lms.sheets.headings import TITLE_ROWS, find_headings

_reader = partial(csv.reader, skipinitialspace=True)
_SEPARATORS = ",;\t|"
# Excel saves CSV in the system's code page. A longer list would misread short rosters.
_ENCODINGS = ["utf_8", "cp1252"]
# An accent and the letter after it are valid Korean too, but a Korean name has such bytes in a row.
_MAY_BE_KOREAN = re.compile(rb"[\x81-\xfe]{3}")
# Blackboard's tab-separated download is UTF-16. The mark stays in the text, to be written back.
_BYTE_ORDERS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True)
class Delimited:
    """A CSV file's cells, with the text that they were read from."""

    rows: list[list[str]]
    separator: str
    _records: list[str]  # the text of each row
    _start: str
    _codec: str
    title: str = ""

    def formula_rows(self, column: int) -> set[int]:
        """Give no rows, since in CSV a formula is text, and text is left alone anyway."""
        return set()  # here a formula is text, and any text is left alone

    def filled(self, column: int, values: dict[int, str]) -> bytes:
        """Give the file with `values`, which are by row, written into one column."""
        records = [
            self._with_cell(record, column, values[index]) if index in values else record
            for index, record in enumerate(self._records)
        ]
        return "".join([self._start, *records]).encode(self._codec, "surrogateescape")

    def _with_cell(self, record: str, column: int, value: str) -> str:
        line, separator = record.rstrip("\r\n"), re.escape(self.separator)
        cell = rf'(?: *"(?:[^"]++|"")*+")?[^{separator}]*'
        cells = re.findall(f"({cell}){separator}", line + self.separator)
        all_quoted = all(cell.startswith('"') for cell in cells if cell)
        cells += [""] * (column + 1 - len(cells))
        quote = all_quoted or cells[column].startswith('"') or self.separator in value
        cells[column] = f'"{value}"' if quote else value
        return self.separator.join(cells) + record[len(line) :]


def read_delimited(data: bytes) -> Delimited:
    """Read CSV, working out its encoding and its separator."""
    codec = _BYTE_ORDERS.get(data[:2]) or _encoding(data)
    try:
        text = data.decode(codec, "surrogateescape")
    except UnicodeDecodeError:
        raise Unreadable("it is cut short. Download it again") from None
    if "\0" in text:
        raise Unreadable("it is neither CSV nor xlsx. Save it as CSV UTF-8 or xlsx")
    require_few_cells(sum(map(text.count, _SEPARATORS + "\n")))
    start = "\ufeff" * text.startswith("\ufeff")
    lines = io.StringIO(text.removeprefix(start), newline="").readlines()
    separator = max(_SEPARATORS, key=lambda separator: _fit(lines, separator))
    rows, records = [], []
    # Strict, since a quotation mark left open would silently swallow the students below it.
    reader, done = _reader(lines, delimiter=separator, strict=True), 0
    try:
        for row in reader:
            rows.append([cell.strip() for cell in row])
            records.append("".join(lines[done : reader.line_num]))
            done = reader.line_num
    except csv.Error as error:
        raise Unreadable(
            f"line {done + 1} is not valid CSV ({error}). Correct its quotation marks"
        ) from None
    return Delimited(rows, separator, records, start, codec)


def _encoding(data: bytes) -> str:
    """Guess the encoding from the lines that are not ASCII, as the library reads only a sample."""
    telling = b"\n".join(line for line in data.splitlines() if not line.isascii())
    possible = _ENCODINGS + ["cp949"] * bool(_MAY_BE_KOREAN.search(telling))
    # A list of names has more accents than prose, which the default threshold takes for noise.
    matches = charset_normalizer.from_bytes(telling, threshold=0.5, cp_isolation=possible)
    fits = [match.encoding for match in matches]
    return fits[0] if fits and "utf_8" not in fits else "utf_8"


def require_few_cells(count: int) -> None:
    """Refuse a sheet that has more cells than the limit."""
    if count > limits.SHEET_CELLS:
        raise Unreadable(f"it has more than {limits.SHEET_CELLS:,} cells. Save a part of it")


def _fit(lines: list[str], separator: str) -> tuple[int, int]:
    """Rate a separator by how strong the headings that it gives are, and then by their number."""
    try:
        rows = list(itertools.islice(_reader(lines, delimiter=separator), TITLE_ROWS + 4))
    except csv.Error:
        return 0, 0
    strength, index = find_headings(rows)
    return strength, len(rows[index]) if rows else 0
