"""An assignment as the engine knows it. `manifest` reads one from `assignment.toml`."""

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
    """A written question, marked by a person. Worth 0, it is unscored reflection."""

    name: str
    prompt: str
    points: float = 0


@dataclass(frozen=True)
class Assignment:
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
    def max_score(self) -> float:
        items: list[Exercise | Question] = [*self.exercises.values(), *self.questions.values()]
        return float(sum(item.points for item in items))

    def prerequisites(self, name: str) -> set[str]:
        """Every exercise that `name` needs, directly or not."""
        found: set[str] = set()
        waiting = list(self.exercises[name].needs)
        while waiting:
            if (need := waiting.pop()) not in found:
                found.add(need)
                waiting += self.exercises[need].needs
        return found

    def in_prerequisite_order(self) -> list[Exercise]:
        graph = {name: exercise.needs for name, exercise in self.exercises.items()}
        return [self.exercises[name] for name in TopologicalSorter(graph).static_order()]
