"""Grades the same submissions with the same checks by gradekit and by its peers.

Each grader runs a small class and a larger one. The difference gives the cost of a further
submission, and the rest is start-up. Run `python -m benchmarks.compare`, or with `--quick` only the
headline, which is the class of notebooks and takes under five minutes.
"""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks import classes, graders
from benchmarks.bare import NAME
from benchmarks.measure import Cost, as_newly_installed, measured

# A shared machine's speed drifts, so the graders that the headline compares take turns.
ROUNDS = 3
# Multiples of the number of styles, so that each difference holds all of them equally.
SMALL, FEW_MORE, MANY_MORE = 6, 12, 198
# Slips in exercises that nothing builds on, which every grader should charge alike.
SLIPS = {
    "s00000": ("predict", "def predict(theta, X):\n    return X @ theta > 0.5\n"),
    "s00001": ("predict_one_vs_all", "def predict_one_vs_all(t, X):\n    return X @ t[0]\n"),
}


def with_slips(size: int) -> dict[str, str]:
    """Give a class of right work in which two students have a slip."""
    work = classes.styled(NAME, size)
    return work | {student: work[student] + code for student, (_, code) in SLIPS.items()}


@dataclass
class Trial:
    """One grader on one class, with its costs in each round."""

    title: str
    prepare: Callable[..., graders.Run]
    cores: int
    further: int = MANY_MORE
    make: Callable[[int], dict[str, str]] = with_slips
    rounds: int = 1
    small: list[Cost] = field(default_factory=list)
    large: list[Cost] = field(default_factory=list)

    def run_round(self) -> None:
        """Grade the small class and the large one, once each."""
        self.small.append(self._grade(SMALL))
        self.large.append(self._grade(SMALL + self.further))

    def each(self, clock: str) -> np.ndarray:
        """Give the seconds of "wall" or "cpu" that a further submission costs, by round."""
        pairs = zip(self.small, self.large, strict=True)
        return np.array([getattr(b, clock) - getattr(a, clock) for a, b in pairs]) / self.further

    def row(self) -> str:
        """Write this trial's row of the table."""
        wall, cpu = self.each("wall").mean(), self.each("cpu").mean()
        start_up = max(mean(cost.wall for cost in self.small) - SMALL * wall, 0)
        return (
            f"| {self.title} | {self.rounds} | {SMALL + self.further} "
            f"| {mean(cost.wall for cost in self.large):.1f} s | {start_up:.1f} s "
            f"| {wall * 1000:.0f} ms | {cpu * 1000:.0f} ms "
            f"| {max(cost.megabytes for cost in self.large):.0f} MB |"
        )

    def _grade(self, size: int) -> Cost:
        with tempfile.TemporaryDirectory() as folder:
            grade = self.prepare(Path(folder), work := self.make(size), self.cores)
            with measured() as cost:
                scores = grade()
        if self.make is with_slips:
            lost = {student: graders.POINTS[name] for student, (name, _) in SLIPS.items()}
            if scores != {student: 100 - lost.get(student, 0) for student in work}:
                sys.exit(f"{self.title} gives other scores: {scores}")
        return cost


def ratio(top: np.ndarray, bottom: np.ndarray) -> str:
    """Write the ratio of the means, and its range if both were measured in several rounds."""
    text = f"{top.mean() / bottom.mean():.1f}x"
    if len(top) == len(bottom) > 1:
        text += f" ({min(top / bottom):.1f} to {max(top / bottom):.1f})"
    return text


def further_trials() -> list[Trial]:
    """Give the trials that `--quick` leaves out. Their classes are of modules."""
    mixed = partial(classes.mixed, NAME)
    trials = [
        Trial("gradekit, modules with mistakes and loops", graders.gradekit, 2, make=mixed),
        Trial("the bare checks, modules", graders.bare_checks, 2),
        Trial("nbgrader, no scratch cells", graders.nbgrader, 2, FEW_MORE),
        Trial("a pytest process each, modules", graders.pytest_each, 2, FEW_MORE),
        *([Trial("Otter, no scratch cells", graders.otter, 2, FEW_MORE)] if graders.OTTER else []),
    ]
    for name in sorted(set(classes.COURSE.assignment_names()) - {NAME}):
        grader, make = partial(graders.gradekit, name=name), partial(classes.styled, name)
        trials.append(Trial(f"gradekit, modules of {name}", grader, 2, make=make))
    return trials


def main(*options: str) -> None:
    """Run the trials, and print the table."""
    is_quick = "--quick" in options
    rounds = 2 if is_quick else ROUNDS
    ours = Trial("gradekit, notebooks", graders.gradekit_notebooks, 2, rounds=rounds)
    theirs = Trial("nbgrader, notebooks", graders.nbgrader_notebooks, 2, FEW_MORE, rounds=rounds)
    trials = [ours, theirs, Trial("gradekit, modules", graders.gradekit, 2, rounds=rounds)]
    trials += [] if is_quick else further_trials()
    for number in range(rounds):
        print(f"Round {number + 1} of {rounds}", file=sys.stderr)
        for trial in trials:
            if number < trial.rounds:
                trial.run_round()

    print("| Grader and class | Rounds | Class | In all | Start-up ", end="")
    print("| Further, wall | Further, CPU | Memory |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|", *(trial.row() for trial in trials), sep="\n")
    times = ratio(theirs.each("wall"), ours.each("wall"))
    print(f"\nThe scores agree. A further notebook is graded {times} as fast as by nbgrader.")


if __name__ == "__main__":
    with as_newly_installed():
        main(*sys.argv[1:])
