"""Times `grader grade` on right work, against another installation of gradekit.

python -m benchmarks.against_release OTHER_GRADER [CLASS_SIZE] [ROUNDS]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import classes
from benchmarks.measure import as_newly_installed

OURS = Path(sys.executable).with_name("grader")


def seconds_to_grade(grader: Path, name: str, inbox: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        course = Path(folder, "course")
        subprocess.run([grader, "init", course], capture_output=True, check=True)
        start = time.monotonic()
        done = subprocess.run([grader, "-C", course, "grade", name, inbox], capture_output=True)
        seconds = time.monotonic() - start
    assert b"Mean 100 of 100" in done.stdout, done
    return seconds


def main(other: str, size: str = "100", rounds: str = "4") -> None:
    print("| assignment | work | the other | this | ratio |\n|---|---|--:|--:|--:|")
    for name in classes.COURSE.assignment_names():
        for label, make in (("the reference", classes.correct), ("mixed styles", classes.styled)):
            totals = {Path(other): 0.0, OURS: 0.0}
            with tempfile.TemporaryDirectory() as folder:
                inbox = classes.write_folder(Path(folder), name, make(name, int(size)))
                for turn in range(int(rounds)):
                    for grader in list(totals)[:: 1 if turn % 2 else -1]:
                        totals[grader] += seconds_to_grade(grader, name, inbox) / int(rounds)
            theirs, ours = totals.values()
            row = f"| {name} | {label} | {theirs:.1f} s | {ours:.1f} s | {ours / theirs:.2f} |"
            print(row, flush=True)


if __name__ == "__main__":
    with as_newly_installed():
        main(*sys.argv[1:])
