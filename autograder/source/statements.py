"""Cuts source text into top-level statements, so that a syntax error costs only its own."""

import ast
import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise

from autograder.model.work import SourceFile
from autograder.source.nodes import Definition, replaces_a_definition

MAX_STATEMENTS = 5000

# Past these a file is no attempt at an exercise, and trying on would take quadratic time.
_MAX_JOINED = 200
_MAX_PARSED_CHARACTERS = 10_000_000
_LEAST_CHARGE = 2000
_MAX_BLANK_LINES = 2000
_REMEMBERED_FILES = 4

_STARTS_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_CUT_SHORT = re.compile("never closed|unterminated triple|unexpected EOF|expected an indented")
_DEFINES = re.compile(r"^ {0,3}(?:async\s+)?(?:def|class)\s+(\w+)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Unparsed:
    """Lines that are not Python."""

    line: int  # of the error
    kind: str  # SyntaxError, IndentationError or TabError
    message: str
    name: str  # what they set out to define, if anything
    first_line: int  # where they begin

    @classmethod
    def of(cls, error: BaseException, first_line: int, offset: int, name: str) -> "Unparsed":
        """Describe an error from parsing or compiling. Its line is moved down by `offset`."""
        if not isinstance(error, SyntaxError):
            return cls(first_line, "SyntaxError", "Python cannot read this code", name, first_line)
        message = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
        line = error.lineno + offset if error.lineno else first_line
        return cls(line, type(error).__name__, message, name, first_line)


def split(source: SourceFile, exercises: Collection[str]) -> Sequence[ast.stmt | Unparsed]:
    """Give a file's top-level statements. Callers share them, so none may change one."""
    return _remembered(source, frozenset(exercises))


def split_afresh(source: SourceFile, exercises: Collection[str]) -> list[ast.stmt | Unparsed]:
    """Parse a file's top-level statements, and stop at the first that is past the limit."""
    lines = source.text.split("\n")
    cuts = sorted({0, *(first - 1 for first, _ in source.cells), len(lines)})
    splitter = _Splitter(lines, exercises)
    pieces = (piece for start, end in pairwise(cuts) for piece in splitter.cell(start, end))
    return list(islice(pieces, MAX_STATEMENTS + 1))


_remembered = lru_cache(_REMEMBERED_FILES)(split_afresh)


def parsed(source: SourceFile, exercises: Collection[str]) -> list[ast.stmt]:
    """List the top-level statements of a file that are valid Python."""
    return [piece for piece in split(source, exercises) if isinstance(piece, ast.stmt)]


def written_definitions(source: SourceFile, exercises: Collection[str]) -> list[Definition]:
    """List a file's functions and classes, without its stubs. The last of each name counts."""
    lines, nodes = source.text.split("\n"), parsed(source, exercises)
    return [n for n in nodes if isinstance(n, Definition) and replaces_a_definition(n, lines)]


class _Splitter:
    def __init__(self, lines: list[str], exercises: Collection[str]) -> None:
        self._lines = lines
        self._exercises = exercises
        self._allowance = _MAX_PARSED_CHARACTERS

    def cell(self, start: int, end: int) -> Iterator[ast.stmt | Unparsed]:
        if isinstance(whole := self._parse(start, end), list):
            yield from whole
            return
        cuts = [*self._starts(start, end), end]
        at = 0
        while at < len(cuts) - 1:
            pieces, taken = self._next_statement(cuts[at : at + _MAX_JOINED])
            yield from pieces
            at += taken

    def _starts(self, start: int, end: int) -> Iterator[int]:
        yield start
        for number in range(start + 1, end):
            line = self._lines[number]
            # An exercise's `def` that slipped a space to the right is not part of the one above.
            slipped = (found := _DEFINES.match(line)) and found[1] in self._exercises
            if slipped or _STARTS_STATEMENT.match(line):
                yield number

    def _next_statement(self, cuts: list[int]) -> tuple[list[ast.stmt] | list[Unparsed], int]:
        """Parse the statement at the first cut, and give it with the number of cuts that it took.

        Strings and brackets can run on at the left margin, so a cut may be a false one.
        """
        first = None
        for taken, end in enumerate(cuts[1:], 1):
            if isinstance(result := self._parse(cuts[0], end), list):
                return result, taken
            first = first or result
            if self._allowance < 0:
                break
            if not _CUT_SHORT.search(result.message) and not self._are_decorators(cuts[0], end):
                break
        assert first
        return [first], 1

    def _are_decorators(self, start: int, end: int) -> bool:
        return self._lines[start][:1] == "@" and type(self._parse(start, end, "def _(): 0")) is list

    def _parse(self, start: int, end: int, ending: str = "") -> list[ast.stmt] | Unparsed:
        text = "\n".join([*self._lines[start:end], ending])
        self._allowance -= max(len(text), _LEAST_CHARGE)
        # Blank lines put the nodes in their place far sooner than renumbering them does.
        blanks = start if start < _MAX_BLANK_LINES else 0
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse("\n" * blanks + text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            return Unparsed.of(error, start + 1, start - blanks, self._intended_name(text))
        return (ast.increment_lineno(tree, start) if start > blanks else tree).body

    def _intended_name(self, text: str) -> str:
        if found := _DEFINES.search(text):
            return found[1]
        # `def` left out or misspelt, above an indented body
        found = re.match(r"(?:\w+ +)?(\w+) *\(.*:\s*\n\s", text)
        return found[1] if found and found[1] in self._exercises else ""
