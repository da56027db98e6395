"""Tweaks of the top-level constants that a function reads."""

import ast
from collections.abc import Iterator

from autograder.source.excerpts import Excerpt
from autograder.source.routines import is_text
from autograder.source.tweaks.draft import Draft, Tweak

_BORROWED, _GUESSED = 1.0, 1.6


def literal_of(excerpt: Excerpt) -> ast.expr | None:
    """Give the value of an assignment that names and calls nothing."""
    value = excerpt.node.value if isinstance(excerpt.node, ast.Assign | ast.AnnAssign) else None
    return value if value and not any(isinstance(n, ast.Name) for n in ast.walk(value)) else None


def of_constants(draft: Draft) -> Iterator[Tweak]:
    """Give the tweaks that try another value for a constant, by hiding it inside the function."""
    routine, borrowed = draft.routine, draft.vocabulary
    first = next((statement for statement in routine.node.body if not is_text(statement)), None)
    margin = draft.margin(first) if first else None
    read = {name.id for name in routine.names}.difference(routine.variables)
    for constant in draft.constants:
        if (
            not first
            or not margin
            or constant.name not in read
            or constant.source != routine.source
        ):
            continue
        options: dict[str, float] = {}
        match literal_of(constant):
            case ast.Constant(int() | float() as number):
                guesses = (number + 1, number - 1, number * 10, number / 10, -number, 1e-12)
                options = dict.fromkeys(map(repr, guesses), _GUESSED)
                options |= dict.fromkeys(map(repr, borrowed.numbers), _BORROWED)
            case _:
                options = dict.fromkeys(map(repr, borrowed.strings), _BORROWED)
        for text, cost in (options | dict.fromkeys(borrowed.literals, _BORROWED)).items():
            hidden = draft.before(first, f"{margin}{constant.name} = {text}\n")
            yield Tweak(cost, constant.node.lineno, (hidden,))
