"""The decorators of `mistakes.py` and `alternatives.py`.

Those files are read as source and run in the sandbox, so the arguments must be literals.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

Code = TypeVar("Code")


def mistake(
    exercise: str, *, nudge: str = "", same_as: str = "", part: str | Sequence[str] = ""
) -> Callable[[Code], Code]:
    """Mark a wrong answer. Its name is its id, and its docstring says what it is.

    `part` names the part of the exercise that it should cost, or gives a list of several.
    `grader verify` then checks that it loses those and no other.

    `same_as` names an earlier entry of which this is another form, and whose id it takes.
    Its words, nudge and part are the earlier entry's too, unless it has its own.
    """
    return lambda code: code


def spelling(exercise: str) -> Callable[[Code], Code]:
    """Mark a right answer in `mistakes.py`, of which that exercise's mistakes are edited copies.

    Two mistakes are merged into a pair if they change different places of it, or of the reference.
    """
    return lambda code: code


def alternative(exercise: str, *, style: str) -> Callable[[Code], Code]:
    """Mark a right answer. Entries of one style are graded together, as one submission."""
    return lambda code: code
