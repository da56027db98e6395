"""Turns a notebook cell into plain Python, line for line.

IPython's own transformer moves lines about and hides the body of `%%time` in a string.
"""

import re

from autograder.source.scanning import TEXT_OR_COMMENT

_CELL_MAGIC = re.compile(r"(?:[ \t]*+(?:#.*)?\n)*+[ \t]*+%%(?P<magic>.*)")
_PYTHON_BODY = re.compile(r"(time|capture|prun|debug)\b|(writefile|file)\b.*\.py\b")
_MAY_HOLD_MAGIC = re.compile(r"^[ \t]*+[%!?]|=[ \t]*+[%!]|\?[ \t]*+$", re.MULTILINE)
_MAGIC = re.compile(
    r"(?P<indent>[ \t]*+)"
    r"(?:(?P<target>[\w., ]++=[ \t]*+)?(?P<command>[%!].*)|\?.*|[\w.*]++\?\??\s*)"
)
_BRACKET_TEXT_OR_BREAK = re.compile(
    rf"(?P<open>[(\[{{])|(?P<close>[)\]}}])|\\\n|(?P<end>\n)|{TEXT_OR_COMMENT.pattern}",
    TEXT_OR_COMMENT.flags,
)
_LINE = re.compile(r".*\n?")
_CONTINUED_LINE = re.compile(r"(?:.*\\\n)*+.*\n?")
_TIMED = re.compile(r"%time\s+(\S.*)")


def plain_python(cell: str) -> str:
    """Give a cell's text as plain Python, with each line where it was."""
    if found := _CELL_MAGIC.match(cell):
        if not _PYTHON_BODY.match(found["magic"]):
            return _commented(cell)
        cell = _commented(found[0]) + cell[found.end() :]
    cell = _without_margin(cell)
    if not _MAY_HOLD_MAGIC.search(cell):
        return cell
    pieces, start = [], 0
    while start < len(cell):
        end = _end_of(_LINE, cell, start)
        if magic := _MAGIC.fullmatch(cell[start:end].removesuffix("\n")):
            end = _end_of(_CONTINUED_LINE, cell, start)
            rest = cell[start + magic.end() : end]
            kept = rest if _TIMED.match(magic["command"] or "") else "\n" * rest.count("\n")
            pieces.append(magic["indent"] + _replacement(magic) + kept)
        else:
            end = _end_of_statement(cell, start)
            pieces.append(cell[start:end])
        start = end
    return "".join(pieces)


def written_module(plain_cell: str) -> str | None:
    """Name the module that a `%%writefile` cell saves. The cell is as `plain_python` left it."""
    found = re.match(r"(?:#.*\n)*?# *%%(?:write)?file +(\w+)\.py\b", plain_cell)
    return found[1] if found else None


def _commented(text: str) -> str:
    return "\n".join(f"# {line}" for line in text.split("\n"))


def _without_margin(cell: str) -> str:
    """Remove an indent or `>>>` prompts from the whole cell, as Jupyter does."""
    first = re.search(r"^([ \t]*+(?:>>> )?+)[^#\n]", cell, re.MULTILINE)
    if not first or not first[1]:
        return cell
    if ">" in first[1]:
        return re.sub(r"(?m)^[ \t]*+(?:>>>|\.\.\.) ?", "", cell)
    return "\n".join(line.removeprefix(first[1]) for line in cell.split("\n"))


def _replacement(magic: re.Match[str]) -> str:
    command = magic["command"] or ""
    if timed := _TIMED.match(command):
        return f"{magic['target'] or ''}{timed[1]}"
    if run := re.fullmatch(r"%run\s+(?:-i\s+)?(?:\./)?(\w+)(?:\.py)?\s*", command):
        return "pass" if magic["indent"] else f"from {run[1]} import *"
    return f"pass  # {magic[0].strip()}"


def _end_of(line: re.Pattern[str], cell: str, start: int) -> int:
    found = line.match(cell, start)
    return found.end() if found else len(cell)


def _end_of_statement(cell: str, start: int) -> int:
    """Find where the next logical line begins. A `%` inside brackets or a string is no magic."""
    depth = 0
    for found in _BRACKET_TEXT_OR_BREAK.finditer(cell, start):
        depth += bool(found["open"]) - bool(found["close"])
        if found["end"] and depth <= 0:
            return found.end()
    return len(cell)
