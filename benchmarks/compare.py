"""Grades the same submissions with the same checks by gradekit and by its peers.

Each grader runs a small class and a larger one. The difference gives the cost of a further
submission, and the rest is start-up. Run `python -m benchmarks.compare`.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import classes, graders
from benchmarks.bare import NAME
from benchmarks.measure import Cost, measured, run

# Multiples of the number of styles, so that each difference holds all of them equally.
SMALL, FEW_MORE, MANY_MORE = 6, 12, 198
# Slips in exercises that nothing builds on, which every grader should charge alike.
SLIPS = {
    "s00000": ("predict", "def predict(theta, X):\n    return X @ theta > 0.5\n"),
    "s00001": ("predict_one_vs_all", "def predict_one_vs_all(t, X):\n    return X @ t[0]\n"),
}


def with_slips(size: int) -> dict[str, str]:
    work = classes.styled(NAME, size)
    return work | {student: work[student] + code for student, (_, code) in SLIPS.items()}


def row(
    title: str,
    prepare: Callable[..., graders.Run],
    cores: int,
    further: int = MANY_MORE,
    make: Callable[[int], dict[str, str]] = with_slips,
) -> Cost:
    costs = []
    for size in (SMALL, SMALL + further):
        with tempfile.TemporaryDirectory() as folder:
            grade = prepare(Path(folder), work := make(size), cores)
            with measured() as cost:
                scores = grade()
        costs.append(cost)
        if make is with_slips:
            lost = {student: graders.POINTS[name] for student, (name, _) in SLIPS.items()}
            if scores != {student: 100 - lost.get(student, 0) for student in work}:
                sys.exit(f"{title} gives other scores: {scores}")
    small, large = costs
    each = Cost((large.wall - small.wall) / further, (large.cpu - small.cpu) / further)
    print(
        f"| {title} | {cores} | {SMALL + further} | {large.wall:.1f} s "
        f"| {max(small.wall - SMALL * each.wall, 0):.1f} s | {each.wall * 1000:.0f} ms "
        f"| {each.cpu * 1000:.0f} ms | {large.megabytes:.0f} MB |",
        flush=True,
    )
    return each


def main() -> None:
    print("| grader | cores | class | in all | start-up | further, wall | further, CPU | memory |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    ours = {cores: row("gradekit", graders.gradekit, cores) for cores in (1, 2)}
    floor = {cores: row("the bare checks", graders.bare_checks, cores) for cores in (1, 2)}
    peers = [("a pytest process each", graders.pytest_each), ("nbgrader", graders.nbgrader)]
    peers += [("Otter", graders.otter)] if graders.OTTER else []
    theirs = {
        (title, n): row(title, grader, n, FEW_MORE) for title, grader in peers for n in (1, 2)
    }

    quickest = partial(classes.correct, NAME)
    ours_quickest = row("gradekit, the reference", graders.gradekit, 2, make=quickest)
    floor_quickest = row("the bare checks, the reference", graders.bare_checks, 2, make=quickest)
    row("gradekit, mistakes and loops", graders.gradekit, 2, make=partial(classes.mixed, NAME))
    for name in sorted(set(classes.COURSE.assignment_names()) - {NAME}):
        grader = partial(graders.gradekit, name=name)
        row(f"gradekit, {name}", grader, 2, make=partial(classes.correct, name))
    with measured() as imports:
        for _ in range(10):
            run(sys.executable, "-c", "import numpy, scipy.optimize, pytest")

    print("\nEvery grader gave the same scores. A further submission on two cores, against:\n")
    print("| | mixed styles | the reference |\n|---|--:|--:|")
    walls = {f"{title}, cores: {n}": each.wall for (title, n), each in theirs.items()}
    for title, wall in {
        **walls,
        f"the imports, {imports.wall / 10:.2f} s": imports.wall / 10,
    }.items():
        print(f"| {title} | {wall / ours[2].wall:.1f}x | {wall / ours_quickest.wall:.1f}x |")
    overheads = ours[2].cpu / floor[2].cpu, ours_quickest.cpu / floor_quickest.cpu
    print("| the bare checks, in CPU time | {:.1f}x slower | {:.1f}x slower |".format(*overheads))
    if not graders.OTTER:
        print("Otter was left out: no `otter` is on PATH.")


if __name__ == "__main__":
    main()
