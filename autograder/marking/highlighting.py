"""Divides lines of Python into pieces that the page colours."""

from collections.abc import Callable
from dataclasses import dataclass

from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String

from autograder.staff.hand_marking.passages import CodeLine

_LEXER = PythonLexer(stripnl=False)
_STYLES = {
    Comment: "remark",
    String.Doc: "remark",
    String: "text",
    Number: "text",
    Keyword: "keyword",
    Operator.Word: "keyword",
    Name.Function: "defined",
    Name.Class: "defined",
}
_MOST_CHARACTERS = 30_000  # more is shown plain, since lexing it could take seconds
_LONGEST_LINE = 500


@dataclass(frozen=True)
class StyledText:
    """A stretch of one line, with the name of its style if it has one."""

    text: str
    style: str = ""


def highlighted(code: list[CodeLine], mask: Callable[[str], str]) -> list[list[StyledText]]:
    """Give the pieces of each line, once `mask` has hidden what it must."""
    lines = [mask(line.code) for line in code]
    text = "\n".join(lines)
    if len(text) > _MOST_CHARACTERS or any(len(line) > _LONGEST_LINE for line in lines):
        return [[StyledText(line)] for line in lines]
    pieces: list[list[StyledText]] = [[]]
    for _, token, value in _LEXER.get_tokens_unprocessed(text):
        style = next((style for kind, style in _STYLES.items() if token in kind), "")
        for place, part in enumerate(value.split("\n")):
            if place:
                pieces.append([])
            line = pieces[-1]
            joins = line and line[-1].style == style
            line.append(StyledText(line.pop().text + part if joins else part, style))
    return pieces
