"""Finds parameters that are in the wrong order, which needs no entry in a catalogue."""

import ast
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase

from autograder.base.wording import listed
from autograder.model.assignment import Assignment
from autograder.model.judgement import Diagnosis
from autograder.model.work import Work
from autograder.source.excerpts import Excerpt, excerpts

SWAPPED = "swapped-parameters"


def swapped_parameters(
    name: str, own_code: list[Excerpt], work: Work, starter: tuple[str, ...], assignment: Assignment
) -> Diagnosis | None:
    """Say so if an exercise takes its parameters, or passes a prerequisite's, in another order."""
    right = _signatures(starter)
    needs = assignment.prerequisites(name)
    for node in (excerpt.node for excerpt in own_code if excerpt.name == name):
        if isinstance(node, ast.FunctionDef) and _is_reordered(node, right.get(name, [])):
            return Diagnosis(
                "Its parameters are not in the order in which its callers pass them.",
                f"The starter file has `{name}({', '.join(right[name])})`.",
                SWAPPED,
            )
    for call in (node for excerpt in own_code for node in ast.walk(excerpt.node)):
        match call:
            case ast.Call(ast.Name(callee), arguments) if callee in needs & right.keys():
                given = [each.id if isinstance(each, ast.Name) else "" for each in arguments]
                misplaced = _misplaced(given, right[callee])
                if len(misplaced) > 1 and _keeps_order(callee, work, right[callee]):
                    return Diagnosis(
                        f"It passes {listed(misplaced)} to `{callee}` in the wrong places.",
                        "Arguments are matched by position, not by their variables' names.",
                        SWAPPED,
                    )
    return None


def _is_reordered(function: ast.FunctionDef, right: list[str]) -> bool:
    given = _parameters(function)
    is_as_long = len(given) - len(function.args.defaults) <= len(right) <= len(given)
    misplaced = _misplaced(given[: len(right)], right)
    # One small letter out of place is likelier a new name, as in `(b, c)` for `(a, b)`.
    is_renaming = len(misplaced) == 1 and misplaced[0] in set(ascii_lowercase)
    return is_as_long and bool(misplaced) and not is_renaming


def _keeps_order(name: str, work: Work, right: list[str]) -> bool:
    """Say whether the student's own function has the order that a caller is to be held to."""
    nodes = (excerpt.node for excerpt in excerpts(work, [name]) if excerpt.name == name)
    return not any(isinstance(n, ast.FunctionDef) and _is_reordered(n, right) for n in nodes)


def _misplaced(given: Sequence[str], right: list[str]) -> list[str]:
    return [name for at, name in enumerate(given) if name in right and right.index(name) != at]


def _parameters(function: ast.FunctionDef) -> list[str]:
    return [each.arg for each in (*function.args.posonlyargs, *function.args.args)]


@lru_cache(maxsize=1)
def _signatures(sources: tuple[str, ...]) -> dict[str, list[str]]:
    nodes = (node for source in sources for node in ast.parse(source).body)
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef))
    return {function.name: _parameters(function) for function in functions}
