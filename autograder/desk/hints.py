"""Gives an exercise's hints one at a time, remembering how many have been seen."""

import textwrap
from pathlib import Path

from autograder.assignment import Exercise


def next_hint(folder: Path, exercise: Exercise) -> str:
    """The hints so far and one more."""
    if not exercise.hints:
        return f"`{exercise.name}` has no hints. Read its part of the handout again."
    log = folder / ".hints"
    seen = log.read_text(encoding="utf-8").split().count(exercise.name) if log.exists() else 0
    with log.open("a", encoding="utf-8") as file:
        file.write(f"{exercise.name}\n")
    total = len(exercise.hints)
    return "\n\n".join(
        textwrap.fill(f"Hint {number} of {total} for `{exercise.name}`: {hint}", 88)
        for number, hint in enumerate(exercise.hints[: seen + 1], 1)
    )
