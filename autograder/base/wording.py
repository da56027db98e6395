"""Numbers and lists as they are written for people.

Releases include this module, so it uses only the standard library.
"""

from collections.abc import Iterable


def number(value: float | None, places: int = 2) -> str:
    """Write a number rounded and without trailing zeros: `100`, `65.7`. None is a dash."""
    return "-" if value is None else f"{value:z.{places}f}".rstrip("0").removesuffix(".")


def counted(count: float, noun: str, *, commas: bool = False) -> str:
    """Write a count with its noun: `1 point`, `2.5 points`, or with `commas`, `2,000 students`."""
    shown = f"{count:,}" if commas and isinstance(count, int) else number(count)
    return f"{shown} {noun}{'s' * (shown != '1')}"


def joined(words: Iterable[str]) -> str:
    """Join words as in `a, b and c`."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def listed(names: Iterable[str]) -> str:
    """Join names from code, with each in backticks."""
    return joined(f"`{name}`" for name in names)
