"""Finds where a work may use an array as a number, which only running it can tell."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.judge.portability.guest_side import HOOKS
from autograder.judge.portability.survey import Piece, Survey
from autograder.source.edits import TextEdit, wrapped

_NUMBER_TYPES = {"builtins.float", "builtins.int", "builtins.complex"}
_TAKE_SEQUENCES = {"math.dist", "math.fsum", "math.prod", "math.sumprod"}


@dataclass(frozen=True)
class Conversion:
    """A place that needs a number: `float(x)`, `math.log(x)`, `array[i] = x` or `"%f" % x`."""

    piece: Piece
    node: ast.expr
    operand: ast.expr  # the function, the array or the template
    hook: str  # the method of `guest_side.Hooks` that takes the operand

    @property
    def edits(self) -> list[TextEdit]:
        """Give the edits that put the hook in."""
        return wrapped(self.piece.module, self.operand, f"{HOOKS}.{self.hook}")


def find_conversions(survey: Survey) -> list[Conversion]:
    """List every conversion in a work."""
    return [found for piece in survey.pieces for found in _in_piece(piece, survey)]


def _in_piece(piece: Piece, survey: Survey) -> Iterator[Conversion]:
    # Python 3.11 misplaces what is inside an f-string of several lines.
    misplaced = {
        inner
        for node in piece.inside
        if isinstance(node, ast.JoinedStr) and node.lineno != node.end_lineno
        for inner in ast.walk(node)
    }
    for node in piece.inside:
        if node in misplaced:
            continue
        match node:
            case ast.Call(function, [_, *_]) if _converts(function, survey):
                yield Conversion(piece, node, function, "function")
            case ast.Call(ast.Name("map"), [function, *_]) if _converts(function, survey):
                yield Conversion(piece, node, function, "function")
            case ast.Subscript(array, _, ast.Store()):
                yield Conversion(piece, node, array, "target")
            case ast.BinOp(ast.Constant(str()) as template, ast.Mod()):
                yield Conversion(piece, node, template, "template")


def _converts(function: ast.expr, survey: Survey) -> bool:
    names = survey.meanings(function) - _TAKE_SEQUENCES
    if isinstance(function, ast.Name) and f"builtins.{function.id}" in names:
        return bool(names & _NUMBER_TYPES)
    return bool(names) and all(name.startswith("math.") for name in names)
