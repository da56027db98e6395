"""Reads Python source with patterns alone, which is quick and works on any text.

That is enough to choose among a submission's files. `statements.py` splits the one that is graded.
"""

import re
from collections.abc import Container, Iterator

from autograder.model.work import SourceFile

# A string that is never closed ends with its line, or with the text, so no search backs up.
TEXT_OR_COMMENT = re.compile(
    r"""
      \#[^\n]*
    | \"\"\"(?:[^"\\]++|\\.?|"(?!""))*+(?:\"\"\")?
    | '''(?:[^'\\]++|\\.?|'(?!''))*+(?:''')?
    | "(?:[^"\\\n]++|\\.?)*+"?
    | '(?:[^'\\\n]++|\\.?)*+'?
    """,
    re.VERBOSE | re.DOTALL,
)
_DEFINITION = re.compile(r"^(?:(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*=(?!=))", re.MULTILINE)
_ASSIGNMENT = re.compile(
    r"^[ \t]*+[(\[]?(?P<targets>[\w, *]++)[)\]]?[ \t]*+(?::[^=\n]++)?=(?!=|[ \t]*+\.\.\.)",
    re.MULTILINE,
)
_NEXT_STATEMENT = re.compile(r"\n[\w@]")
_NO_WORK = re.compile(
    r"raise NotImplementedError.*|\bpass\b|\.\.\.|\br(?=\s*$)|[\s,]", re.MULTILINE
)
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*+(?:from[ \t]++(?P<package>[\w.]++)[ \t]++)?import\b[ \t]*+"
    r"(?P<names>\([\w\s,]*+|(?:[\w., \t]|\\\n)*+)",
    re.MULTILINE,
)


def code_only(text: str) -> str:
    """Give `text` without its strings and comments."""
    return TEXT_OR_COMMENT.sub("", text)


def blanked(text: str) -> str:
    """Give `text` with a `#` for each character of a string or comment, line for line."""
    return TEXT_OR_COMMENT.sub(lambda found: re.sub(".", "#", found[0]), text)


def definitions(text: str, names: Container[str]) -> Iterator[tuple[str, str]]:
    """Give the name and code of each top-level definition of one of `names`.

    The code has no comments, strings or layout, so that it can be compared with the stub's.
    """
    starts = list(_DEFINITION.finditer(text))
    ends = [*(found.start() for found in starts[1:]), len(text)]
    for found, end in zip(starts, ends, strict=False):
        name = found[1] or found[2]
        if name in names:
            code = _NEXT_STATEMENT.split(code_only(text[found.start() : end]), maxsplit=1)[0]
            if found[1] or not re.search(rf"\b{name}\(", code):  # `cost = cost(...)` is scratch
                yield name, _NO_WORK.sub("", code)


def assigned_on(text: str) -> set[str]:
    """Give the names that the lines of `text` assign to, other than by the stub's `= ...`."""
    targets = (found["targets"] for found in _ASSIGNMENT.finditer(TEXT_OR_COMMENT.sub("''", text)))
    return {name for names in targets for name in re.findall(r"\w+", names)}


def cell_spans(source: SourceFile) -> dict[int, range]:
    """Give the lines of each of a notebook's cells, by its number. A module has none."""
    stops = [*(first for first, _ in source.cells[1:]), source.text.count("\n") + 1]
    return {n: range(first, stop) for (first, n), stop in zip(source.cells, stops, strict=False)}


def cells_of(source: SourceFile) -> Iterator[tuple[int, str]]:
    """Give the number and text of each of a notebook's cells. A module has none."""
    lines = source.text.split("\n") if source.cells else []
    for number, span in cell_spans(source).items():
        yield number, "\n".join(lines[span.start - 1 : span.stop - 1]) + "\n"


def imports(source: SourceFile) -> Iterator[str]:
    """Give every dotted name that `source` may import. A relative one keeps its leading dots."""
    for text in [text for _, text in cells_of(source)] or [source.text]:
        for found in _IMPORT.finditer(code_only(text)):
            package = found["package"] or ""
            if package.strip("."):
                yield package
                package += "."
            for item in found["names"].split(","):
                if name := re.search(r"[\w.]+", item):
                    yield package + name[0]


def imports_by_name(source: SourceFile) -> set[str]:
    """Give each name that `source` takes out of a module, and "*" if it takes them all."""
    names = {name.rpartition(".")[2] for name in imports(source)}
    return names | {"*"} if re.search(r"\bimport[ \t]*\*", source.text) else names
