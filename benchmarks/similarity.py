"""False alarms and recall of the class report's leads, on generated classes.

python -m benchmarks.similarity [--sizes 30 200] [--seed 100] [NAME ...]
"""

import argparse
from collections import Counter
from pathlib import Path

from autograder.course.directory import Course
from autograder.model.work import Work
from autograder.pages.report.fingerprints import Fingerprinter
from autograder.pages.report.similarity import Index
from benchmarks.similarity_class import DISGUISES, generate

STUDENTS_PER_ROW = 200  # small classes are repeated until they add up to about this
VARIETIES = (0.1, 0.3)


def pairs_found(course, name, sources):
    """Give the students of each lead in a class."""
    starter = Work.of(name, course.files(name).stub.read_text(encoding="utf-8"))
    fingerprinter, index = Fingerprinter(course.assignment(name).exercises, starter), Index()
    for student, text in sources.items():
        index.add(student, fingerprinter.passages(Work.of(name, text)))
    return {frozenset(lead.students) for lead in index.leads()}


def measure(course, name, size, variety, seed):
    """Give one row of the table: the false alarms, and the copies found of each disguise."""
    classes, planted, caught, alarms = -(-STUDENTS_PER_ROW // size), Counter(), Counter(), 0
    for number in range(classes):
        copies = min(size // 30, 20) * len(DISGUISES)
        made = generate(course, name, size, copies=copies, variety=variety, seed=seed + number)
        found = pairs_found(course, name, made.sources)
        planted.update(made.planted.values())
        caught.update(how for pair, how in made.planted.items() if any(pair <= f for f in found))
        alarms += len(found - made.planted.keys())
    recall = [f"{caught[how]}/{planted[how]}" for how in DISGUISES]
    return [name, f"{classes} x {size}", variety, alarms, *recall]


def main():
    """Print the table for the assignments and sizes on the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--sizes", nargs="+", type=int, default=[30, 200])
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    course = Course.open(Path(__file__).parents[1])
    print("assignment", "classes", "variety", "false alarms", *DISGUISES, sep=" | ")
    for name in options.names or course.assignment_names():
        for size in options.sizes:
            for variety in VARIETIES:
                print(*measure(course, name, size, variety, options.seed), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
