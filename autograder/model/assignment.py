"""An assignment as the engine knows it. `course.manifest` reads one from `assignment.toml`."""

from dataclasses import dataclass, field
from graphlib import TopologicalSorter

# The one part that needs no checks: the engine itself sees arguments change.
ARGUMENTS_PART = "leaves its arguments alone"
UNANSWERED = "YOUR ANSWER HERE"  # where a written question is to be answered


@dataclass(frozen=True)
class Exercise:
    """One function or class that the student writes."""

    name: str
    title: str
    points: float
    needs: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    parts: dict[str, float] = field(default_factory=dict)
    changes_arguments: bool = False


@dataclass(frozen=True)
class Question:
    """A written question, which a person marks. One that is worth 0 points is not scored."""

    name: str
    prompt: str
    points: float = 0


@dataclass(frozen=True)
class Assignment:
    """The exercises and questions that are handed in together, and the limits on their code."""

    name: str
    title: str
    exercises: dict[str, Exercise]
    questions: dict[str, Question] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()
    preload: tuple[str, ...] = ()
    seconds: float = 2.5
    memory_mb: int = 512

    @property
    def items(self) -> dict[str, Exercise | Question]:
        """Give the exercises and then the questions, by name."""
        return {**self.exercises, **self.questions}

    @property
    def max_score(self) -> float:
        """Give the points of all the exercises and questions together."""
        return float(sum(item.points for item in self.items.values()))

    def prerequisites(self, name: str) -> set[str]:
        """Give every exercise that `name` needs, directly or not."""
        found: set[str] = set()
        waiting = list(self.exercises[name].needs)
        while waiting:
            need = waiting.pop()
            if need not in found:
                found.add(need)
                waiting += self.exercises[need].needs
        return found

    def in_prerequisite_order(self) -> list[Exercise]:
        """List the exercises so that each comes after those that it needs."""
        graph = {name: exercise.needs for name, exercise in self.exercises.items()}
        return [self.exercises[name] for name in TopologicalSorter(graph).static_order()]
