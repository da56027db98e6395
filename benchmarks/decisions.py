"""Counts the decisions that marking a class takes: `python -m benchmarks.decisions 200`.

The class has the demo's mix of answers. Its rates are assumed, and are not from a real class.
"""

import sys
import tempfile
from itertools import cycle
from pathlib import Path

from autograder.authoring.demo.sample_class import AnswerWriter, printing, with_body
from autograder.authoring.new_course import init_course
from autograder.course.directory import Course
from autograder.model.submission import Origin, Submission, SubmittedFile
from autograder.staff import grading
from autograder.staff.hand_marking.queue import MarkingQueue

NAME = "logistic_regression"
UNWRITTEN = "raise NotImplementedError"


def answers(course: Course, size: int) -> list[str]:
    """Write the same modules every time."""
    write = AnswerWriter(course, NAME)
    exercises = write.exercises
    kinds = cycle(
        [
            *(lambda n=n: write(n) for n in (0, 1, 2, 1, 4, 3, 3, 1, 1, 1)),
            *(lambda n=n: printing(write(n), exercises[1]) for n in (0, 1, 1)),
            lambda: with_body(write(1), exercises[-2:], UNWRITTEN),
            lambda: with_body(write(), exercises[3:], UNWRITTEN),
            write,
        ]
    )
    return [next(kinds)() for _ in range(size)]


def group_sizes(root: Path, size: int) -> list[int]:
    """Grade a class in a new course, and give the sizes of its failed groups, largest first."""
    init_course(root, "UTC", "Generated class")
    course = Course.open(root)
    submissions = [
        Submission(Origin(f"s{number:03}"), (SubmittedFile(f"{NAME}.py", text.encode()),))
        for number, text in enumerate(answers(course, size))
    ]
    grading.grade(course, NAME, submissions)
    failed = MarkingQueue(course, NAME).needed[-1]
    return [len(batch.seats) for batch in failed.part(0, len(failed))]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sizes = group_sizes(Path(folder), int(sys.argv[1]))
    print(f"{sum(sizes)} failed exercises in {len(sizes)} groups, {sizes.count(1)} of one student.")
    print(f"The 5 largest cover {sum(sizes[:5])}, and the 15 largest {sum(sizes[:15])}.")
