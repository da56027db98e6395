"""Collects what right solutions are written with, for tweaks to borrow."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from autograder.source.routines import Routine, own_expressions


@dataclass
class Vocabulary:
    """The parts of right solutions. None of it may be shown to a student."""

    routines: list[Routine] = field(default_factory=list)
    numbers: list[int | float] = field(default_factory=list)
    strings: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)  # "sorted", "np.log"
    methods: list[str] = field(default_factory=list)  # "lower"
    literals: list[str] = field(default_factory=list)  # the values of top-level constants
    attributes: list[str] = field(default_factory=list)  # "shape"
    shapes: set[tuple[str, str]] = field(default_factory=set)  # as `shapes_in` gives them
    keywords: list[tuple[str, str]] = field(default_factory=list)  # ("sorted", "reverse=True")

    @classmethod
    def of(cls, routines: Iterable[Routine], literals: Iterable[ast.expr]) -> "Vocabulary":
        """Collect the parts of these functions, and the values of the constants that they read."""
        found = cls(list(routines), literals=[*map(ast.unparse, literals)])
        for routine in found.routines:
            for statement in routine.statements:
                found.shapes |= shapes_in(statement)
                for expression in own_expressions(statement):
                    for node in ast.walk(expression):
                        found._note(node, routine)
        return found

    def _note(self, node: ast.AST, routine: Routine) -> None:
        match node:
            case ast.Constant(bool()):
                pass
            case ast.Constant(int() | float() as number):
                _add(self.numbers, number)
            case ast.Constant(str(text)):
                _add(self.strings, text)
            case ast.Attribute(ast.Name(name), attribute) if name in routine.variables:
                _add(self.attributes, attribute)
            case ast.Call(function, _, keywords):
                match function:
                    case ast.Name(name) | ast.Attribute(ast.Name(name)) if (
                        name not in routine.variables
                    ):
                        _add(self.functions, ast.unparse(function))
                    case ast.Attribute(attr=method):
                        _add(self.methods, method)
                for keyword in keywords:
                    _add(self.keywords, (called_name(node), ast.unparse(keyword)))

    def signature(self, routine: Routine) -> list[str]:
        """Give the parameters that a solution gives the function of the same name, if any."""
        namesake = self.namesake(routine)
        return namesake.parameters if namesake else []

    def namesake(self, routine: Routine) -> Routine | None:
        """Give a solution's function of the same name."""
        same = (
            r for r in self.routines if (r.name, r.node.name) == (routine.name, routine.node.name)
        )
        return next(same, None)


def shapes_in(statement: ast.stmt) -> set[tuple[str, str]]:
    """Give each pair of an operation in a statement and one directly inside it, without names."""

    def label(node: ast.AST) -> str:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            return node.func.attr
        return type(getattr(node, "op", None) or getattr(node, "ops", [node])[0]).__name__

    own = own_expressions(statement)
    pairs = [(statement, node) for node in own]
    inner = (node for expression in own for node in ast.walk(expression))
    nested = [(node, child) for node in inner for child in ast.iter_child_nodes(node)]
    return {(label(a), label(b)) for a, b in [*pairs, *nested] if isinstance(b, ast.expr)}


def called_name(call: ast.Call) -> str:
    """Give the last name of what is called: "log" for `np.log(x)`."""
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _add(items: list[Any], item: object) -> None:
    if item not in items:
        items.append(item)
