"""Matches the ids of tests, such as `tests/test_bank.py::Account::test_open`, with patterns."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def matches(test_id: str, patterns: Iterable[str]) -> bool:
    """Say whether a pattern, with `*` for any text, names this test, or its class, file or folder.

    A pattern may leave out the start of the id, up to any `/` or `::`.
    """
    pieces = test_id.replace("::", "/").split("/")
    spans = [
        "/".join(pieces[start:end])
        for start in range(len(pieces))
        for end in range(start + 1, len(pieces) + 1)
    ]
    plain = [pattern.replace("::", "/").removeprefix("./").rstrip("/") for pattern in patterns]
    return any(span == pattern or fnmatchcase(span, pattern) for pattern in plain for span in spans)
