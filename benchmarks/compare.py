"""Grades the same submissions with the same checks by gradekit and by its peers.

Each grader runs a small class and a larger one. The difference gives the cost of a further
submission, and the rest is start-up. Run `python -m benchmarks.compare`.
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
from benchmarks.measure import Cost, measured, run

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
            f"| {self.title} | {self.cores} | {self.rounds} | {SMALL + self.further} "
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


def on_both_classes(title: str, prepare: Callable[..., graders.Run]) -> list[Trial]:
    """Give a grader's trials on mixed styles and on copies of the reference."""
    reference = partial(classes.correct, NAME)
    return [
        Trial(title, prepare, 2, rounds=ROUNDS),
        Trial(f"{title}, the reference", prepare, 2, make=reference, rounds=ROUNDS),
    ]


def import_seconds() -> float:
    """Measure how long a new Python takes to import what the checks need."""
    with measured() as cost:
        for _ in range(10):
            run(sys.executable, "-c", "import numpy, scipy.optimize, pytest")
    return cost.wall / 10


def ratio(top: np.ndarray, bottom: np.ndarray) -> str:
    """Write the ratio of the means, and its range if both were measured in every round."""
    text = f"{top.mean() / bottom.mean():.1f}x"
    if len(top) == len(bottom):
        text += f" ({min(top / bottom):.1f} to {max(top / bottom):.1f})"
    return text


def main() -> None:
    """Run every trial, and print the tables."""
    ours = on_both_classes("gradekit", graders.gradekit)
    floors = on_both_classes("the bare checks", graders.bare_checks)
    peers = [
        Trial("nbgrader", graders.nbgrader, 1, FEW_MORE, rounds=ROUNDS),
        Trial("nbgrader", graders.nbgrader, 2, FEW_MORE),
        *(Trial("a pytest process each", graders.pytest_each, n, FEW_MORE) for n in (1, 2)),
        *(Trial("Otter", graders.otter, n, FEW_MORE) for n in (1, 2) if graders.OTTER),
    ]
    others = [
        Trial("gradekit", graders.gradekit, 1),
        Trial("the bare checks", graders.bare_checks, 1),
        Trial(
            "gradekit, mistakes and loops", graders.gradekit, 2, make=partial(classes.mixed, NAME)
        ),
    ]
    for name in sorted(set(classes.COURSE.assignment_names()) - {NAME}):
        grader, make = partial(graders.gradekit, name=name), partial(classes.correct, name)
        others.append(Trial(f"gradekit, {name}", grader, 2, make=make))

    trials, imports = [ours[0], floors[0], ours[1], floors[1], *peers, *others], []
    for number in range(ROUNDS):
        print(f"Round {number + 1} of {ROUNDS}", file=sys.stderr)
        imports.append(import_seconds())
        for trial in trials:
            if number < trial.rounds:
                trial.run_round()

    print("| grader | cores | rounds | class | in all | start-up ", end="")
    print("| further, wall | further, CPU | memory |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|", *(trial.row() for trial in trials), sep="\n")
    print("\nEvery grader gave the same scores. A further submission on two cores, against:\n")
    print("| | mixed styles | the reference |\n|---|--:|--:|")
    walls = {f"{peer.title}, cores: {peer.cores}": peer.each("wall") for peer in peers}
    walls[f"the imports, {mean(imports):.2f} s"] = np.array(imports)
    for title, wall in walls.items():
        print(f"| {title} |", *(f"{ratio(wall, trial.each('wall'))} |" for trial in ours))
    pairs = zip(ours, floors, strict=True)
    overheads = (f"{ratio(trial.each('cpu'), floor.each('cpu'))} |" for trial, floor in pairs)
    print("| times the CPU of the bare checks |", *overheads)
    if not graders.OTTER:
        print("Otter was left out: no `otter` is on PATH.")


if __name__ == "__main__":
    main()
