"""Gives an exercise's hints one at a time, remembering how many have been seen."""

import textwrap
from collections.abc import Callable

from autograder.model.judgement import Judgement
from autograder.student.folder import Folder


def next_hint(folder: Folder, name: str | None, judge: Callable[[], Judgement]) -> str:
    """Give the hints so far and one more, for the exercise named or else the one to fix first."""
    if not name:
        failing = judge().to_fix_first(folder.assignment)
        if not failing:
            return "Every public check passes. For hints on one exercise, give its name."
        name = failing.name
    exercise = folder.exercise(name)
    if not exercise.hints:
        return f"`{exercise.name}` has no hints. Read its part of the handout again."
    log = folder.path / ".hints"
    seen = log.read_text(encoding="utf-8").split().count(exercise.name) if log.exists() else 0
    with log.open("a", encoding="utf-8") as file:
        file.write(f"{exercise.name}\n")
    total = len(exercise.hints)
    return "\n\n".join(
        textwrap.fill(f"Hint {number} of {total} for `{exercise.name}`: {hint}", 88)
        for number, hint in enumerate(exercise.hints[: seen + 1], 1)
    )
