"""Numbers as spreadsheets write them, with a decimal point or a decimal comma."""

import re
import unicodedata

NUMBER = r"\d+(?:[.,]\d+)*"


def is_number(cell: str) -> bool:
    """Say whether a cell holds a number, even one that could be read in two ways."""
    return bool(re.fullmatch(rf"[-+]?(?:{NUMBER}|[.,]\d+)(?:[Ee][-+]?\d+)?", _plain(cell)))


def read_number(cell: str, *, below_1000: bool = False) -> float | None:
    """Read a cell's number. Text gives None, and so does 1.000 if it could be a thousand."""
    if not is_number(cell) or re.search(r"[.,].*[.,]", _plain(cell)):
        return None
    if not below_1000 and re.search(r"[.,]\d{3}$", _plain(cell)):
        return None
    return float(_plain(cell).replace(",", "."))


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell)
