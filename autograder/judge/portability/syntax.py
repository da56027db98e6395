"""Finds syntax of Python 3.12 and later, whichever Python this runs on."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.judge.portability.runtime import PYTHON, VersionChange

_LONGEST_FIELD = 1000  # keeps the scan linear when braces are never closed
_MOST_MALFORMED = 50
_OPENING = re.compile(r"""#.*|(?P<prefix>\b[rRbBfFuU]{1,2})?(?P<quote>'''|\"\"\"|'|")""")
_CLOSING = {
    quote: re.compile(rf"(?:\\.|(?!{quote}){character})*+(?:{quote})?", re.DOTALL)
    for quote, character in {"'": r"[^\n]", '"': r"[^\n]", "'''": ".", '"""': "."}.items()
}
_FIELD_END = re.compile(r"[}:]|![rsa]\s*(?=[}:])")
_PARAMETERS = r"\[(?:[^\[\]\n]|\[[^\[\]\n]*+\])*+\]"
_GENERIC = re.compile(rf"^[ \t]*+(?:def|class) +\w+ *({_PARAMETERS})(?= *[(:])", re.MULTILINE)
_ALIAS = re.compile(rf"^[ \t]*+(type +(\w+) *(?:{_PARAMETERS})?)(?= *=)", re.MULTILINE)
_EXCEPTIONS = re.compile(
    r"^[ \t]*+except +([\w.]+(?: *, *(?:\w+\.)*+[A-Z]\w+)++)(?= *:)", re.MULTILINE
)


@dataclass(frozen=True)
class LaterSyntax:
    """A stretch of source that only a later Python reads."""

    start: int
    end: int
    what: str
    version: str
    filler: str  # stands in its place, so that any Python can parse the code around it

    @property
    def change(self) -> VersionChange:
        """Give the release of Python that brought this syntax."""
        return VersionChange(PYTHON, self.version, added=True)


def later_syntax(text: str) -> list[LaterSyntax]:
    """Find each use of later syntax in a source text, in order."""
    found, code, position, malformed = [], [], 0, 0
    while opening := _OPENING.search(text, position):
        reader = _StringReader(text)
        try:
            end = reader.skip(opening)
        except (SyntaxError, ValueError, RecursionError, MemoryError):  # a slip in any Python
            end = text.find("\n", opening.end()) % (len(text) + 1)
            malformed += 1
            if malformed > _MOST_MALFORMED:  # then it is not Python of any version
                return []
        else:
            if reader.is_later:
                what = "the f-string's own quote, a backslash or a line break inside its braces"
                found.append(LaterSyntax(opening.start(), end, what, "3.12", '""'))
        code += [text[position : opening.start()], "#" * (end - opening.start())]
        position = end
    found += _later_statements("".join([*code, text[position:]]))
    return sorted(found, key=lambda use: use.start)


def filled_in(text: str, uses: list[LaterSyntax]) -> str:
    """Replace each use with its filler. All else keeps its line and its column in bytes."""
    pieces, position = [], 0
    for use in uses:
        blanks = [" " * len(line.encode()) for line in text[use.start : use.end].split("\n")]
        blanks[0] = use.filler + blanks[0][len(use.filler.encode()) :]
        pieces += [text[position : use.start], "\\\n".join(blanks)]
        position = use.end
    return "".join([*pieces, text[position:]])


def _later_statements(code: str) -> Iterator[LaterSyntax]:
    """Find the statements of later Pythons in code whose strings and comments are blotted out."""
    for found in _GENERIC.finditer(code):
        version = "3.13" if "=" in found[1] else "3.12"
        yield LaterSyntax(*found.span(1), "a list of type parameters", version, "")
    for found in _ALIAS.finditer(code):
        yield LaterSyntax(*found.span(1), "a `type` statement", "3.12", found[2])
    for found in _EXCEPTIONS.finditer(code):
        what = "`except` with several types and no brackets"
        yield LaterSyntax(*found.span(1), what, "3.14", "_")


class _StringReader:
    """Reads a string as Python 3.12 does. Raises SyntaxError for a malformed f-string."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.is_later = False

    def skip(self, opening: re.Match[str]) -> int:
        """Give the end of the string or comment that opens here."""
        quote, prefix = opening["quote"], (opening["prefix"] or "").lower()
        if not quote:
            return opening.end()
        if "f" in prefix:
            return self._skip_literal(opening.end(), quote, until=quote)
        rest = _CLOSING[quote].match(self._text, opening.end())
        return rest.end() if rest else opening.end()

    def _skip_literal(self, position: int, quote: str, until: str) -> int:
        """Skip the text of an f-string, or of a format such as `>{width}`, and what ends it."""
        text = self._text
        while not text.startswith(until, position):
            pair = text[position : position + 2]
            if not pair or text.startswith(quote, position) or (pair[0], len(quote)) == ("\n", 1):
                raise SyntaxError
            if text.startswith("\\N{", position):
                position = text.index("}", position, position + _LONGEST_FIELD) + 1
            elif pair in ("{{", "}}") or (pair[0] == "\\" and pair not in ("\\{", "\\}")):
                position += 2
            elif pair[0] == "{":
                position = self._skip_field(position + 1, quote)
            elif pair[0] == "}":
                raise SyntaxError
            else:
                position += 1
        return position + len(until)

    def _skip_field(self, start: int, quote: str) -> int:
        text, position, depth, expression = self._text, start, 0, ""
        while not (ending := _FIELD_END.match(text, position)) or depth:
            if position >= min(len(text), start + _LONGEST_FIELD):
                raise SyntaxError
            if opening := _OPENING.match(text, position):
                self.is_later |= not opening["quote"]
                expression += ' "" ' if opening["quote"] else ""
                position = self.skip(opening)
            else:
                depth += (text[position] in "([{") - (text[position] in ")]}")
                expression += text[position]
                position += 1
        with warnings.catch_warnings(action="ignore"):
            ast.parse(f"({expression.strip().removesuffix('=') or '?'},)")
        forbidden = [quote, "\\", "\n"] if len(quote) == 1 else [quote, "\\"]
        self.is_later |= any(mark in text[start:position] for mark in forbidden)
        if ending[0].startswith("!"):
            position = ending.end()
        if text[position] == ":":
            return self._skip_literal(position + 1, quote, until="}")
        return position + 1
