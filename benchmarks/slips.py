"""Times `grader grade` on a class in which a third have a slip, against another installation.

python -m benchmarks.slips OTHER_GRADER [CLASS_SIZE] [FOLDER]

The slips are the catalogue's, unless FOLDER has a class for each assignment, as FOLDER/NAME/.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks import classes
from benchmarks.measure import Cost, as_newly_installed, measured, run

OURS = Path(sys.executable).with_name("grader")


def cost_to_grade(grader: Path, name: str, inbox: Path) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        course = Path(folder, "course")
        run(grader, "init", course)
        with measured() as cost:
            run(grader, "-C", course, "grade", name, inbox)
    return cost


def main(other: str, size: str = "100", given: str = "") -> None:
    print("| assignment | wall: the other; this | ratio | CPU: the other; this | ratio |")
    print("|---|--:|--:|--:|--:|")
    for name in classes.COURSE.assignment_names():
        with tempfile.TemporaryDirectory() as folder:
            made = classes.write_folder(Path(folder), name, classes.mixed(name, int(size), 0))
            inbox = Path(given, name) if given else made
            theirs, ours = (cost_to_grade(grader, name, inbox) for grader in (Path(other), OURS))
        pairs = ((theirs.wall, ours.wall), (theirs.cpu, ours.cpu))
        cells = (f"{before:.1f} s; {now:.1f} s | {now / before:.2f}" for before, now in pairs)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with as_newly_installed():
        main(*sys.argv[1:])
