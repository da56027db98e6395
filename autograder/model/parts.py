"""Why an exercise's parts were lost: for a fault of their own, or along with another part."""

from autograder.model.assignment import ARGUMENTS_PART
from autograder.model.judgement import ExerciseResult


def lost_parts(result: ExerciseResult) -> list[str]:
    """Return the names of the parts that earned nothing."""
    return [part.name for part in result.parts if part.score < part.max_score]


def faulty_parts(result: ExerciseResult) -> list[str]:
    """Return the names of the parts that were lost for a fault of their own.

    Code that does nothing also leaves its arguments alone, so that part counts only beside a
    right result. It can be lost although no argument was changed.
    """
    changed = any(check.changed_arguments for check in result.checks)
    return [name for name in lost_parts(result) if changed or name != ARGUMENTS_PART]
