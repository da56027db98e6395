"""Collects what right solutions are written with, for tweaks to borrow."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.source.routines import Routine, own_expressions


@dataclass
class Vocabulary:
    """The parts of right solutions. None of it may be shown to a student."""

    routines: list[Routine] = field(default_factory=list)
    numbers: list[int | float] = field(default_factory=list)
    strings: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)  # "sorted", "np.log"
    methods: list[str] = field(default_factory=list)  # "lower"
    keywords: list[tuple[str, str]] = field(default_factory=list)  # ("sorted", "reverse=True")

    @classmethod
    def of(cls, routines: Iterable[Routine]) -> "Vocabulary":
        """Collect the parts of these functions."""
        found = cls(list(routines))
        for routine in found.routines:
            for statement in routine.statements:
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

    def signature(self, routine: Routine) -> list[str] | None:
        """Give the parameters that a solution gives the function of the same name."""
        same = (
            r for r in self.routines if (r.name, r.node.name) == (routine.name, routine.node.name)
        )
        return next((each.parameters for each in same), None)


def called_name(call: ast.Call) -> str:
    """Give the last name of what is called: "log" for `np.log(x)`."""
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _add(items: list, item: object) -> None:  # type: ignore[type-arg]
    if item not in items:
        items.append(item)
