"""What Moodle's grading worksheet says of a submission, in the user's language."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from autograder.base.dates import read_time
from autograder.base.errors import GraderError
from autograder.lms.sheets.sheet import Sheet

_DRAFT = re.compile(
    r"(?i)(draft|entwurf|brouillon|borrador|esborrany|bozza|concept|rascunho|utkast|kladde|luonnos"
    r"|wersja robocza|черновик|taslak|초안|임시 ?저장|下書き|草稿)\b"
)
_EXTENDED = re.compile(r"Extension granted until: (.+?)(?: - |$)")
_STATUS = ("status", "statut", "estado", "estat", "stato", "статус", "상태", "状態", "状态")


def time_column(sheet: Sheet) -> int | None:
    """Find `Last modified (submission)`, which follows `Grade can be changed` in any language."""
    named = sheet.column("last modified submission")
    if named is not None or sheet.moodle_maximum is None or sheet.column("identifier") is not None:
        return named
    column = sheet.moodle_maximum + 2
    return column if column < len(sheet.headings) else None


def status_of(sheet: Sheet, row: int) -> list[str]:
    """Give a row's `Status`, or where that heading is unknown, each cell that could be it."""
    column = sheet.column(*_STATUS)
    if column is not None:
        return [sheet.cell(row, column)]
    cells = sheet.table.rows[row][: sheet.moodle_maximum or 0]
    return [cell for cell in cells if re.search(r"[(（]", cell)]


def is_draft(status: list[str]) -> bool:
    """Say whether the student saved the work and never submitted it."""
    return any(_DRAFT.match(cell) for cell in status)


def extended_until(status: list[str], zone: ZoneInfo, where: str) -> datetime | None:
    """Give the end of an extension that was granted on Moodle."""
    found = _EXTENDED.search(" - ".join(status))
    return moodle_time(found[1], zone, where) if found else None


def moodle_time(cell: str, zone: ZoneInfo, where: str) -> datetime:
    """Read a time that Moodle wrote. It names the month, so no order of numbers is guessed."""
    try:
        return read_time(cell, zone, where)
    except GraderError:
        if re.search(r"\d[-/.]\d+[-/.]\d", cell) or not re.search(r"\d{4}.*\d[:.]\d\d", cell):
            raise
        import dateparser  # slow to import, and English does without it

        settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
        moment = dateparser.parse(cell, settings=settings)
        if moment is None:
            raise
        return read_time(moment.isoformat(), zone, where)
