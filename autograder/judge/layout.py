"""Says which of a work's modules holds each exercise, and which modules are imported."""

from autograder.model.assignment import Assignment, ExerciseKind
from autograder.model.work import SourceFile
from autograder.source.import_order import import_order


def home_of(name: str, sources: list[SourceFile], assignment: Assignment) -> int:
    """Give the place among `sources`, whose last is the main one, of an exercise's module."""
    file = assignment.exercises[name].file
    return next((at for at, s in enumerate(sources) if s.name == file), len(sources) - 1)


def imported_sources(sources: list[SourceFile], assignment: Assignment) -> list[SourceFile]:
    """List the modules to import, in order. A file that is only a script is not one of them."""
    if not assignment.modules:
        return sources
    exercises = assignment.exercises.values()
    scripts = {e.file for e in exercises if e.kind is ExerciseKind.SCRIPT}
    scripts -= {e.file for e in exercises if e.kind is not ExerciseKind.SCRIPT}
    wanted = [s for s in sources if s.name in assignment.modules and s.name not in scripts]
    return import_order(sources, wanted)
