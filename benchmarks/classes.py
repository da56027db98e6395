"""Generated classes in which no two submissions are the same text."""

import random
from itertools import cycle
from pathlib import Path

from autograder.course.directory import Course
from autograder.source.catalogue import read_catalogue

COURSE = Course.open(Path(__file__).resolve().parents[1])


def correct(name: str, size: int) -> dict[str, str]:
    """Give copies of the reference, which is the quickest work and so shows overhead most."""
    reference = COURSE.files(name).reference.read_text()
    return {f"s{number:05}": f"{reference}\nCOPY = {number}\n" for number in range(size)}


def styled(name: str, size: int) -> dict[str, str]:
    """Give right work, in the reference's style and each of `alternatives.py` in turn."""
    others = read_catalogue(COURSE.files(name).alternatives, COURSE.assignment(name))
    styles = [None, *dict.fromkeys(entry.style for entry in others.entries)]
    return {
        student: others.submission(source, [e for e in others.entries if e.style == style])
        for (student, source), style in zip(correct(name, size).items(), cycle(styles))
    }


def mixed(name: str, size: int, looping: float = 0.02) -> dict[str, str]:
    """Give a class in which a third have a known mistake, and a share have an endless loop."""
    assignment, chance = COURSE.assignment(name), random.Random(0)
    mistakes = read_catalogue(COURSE.files(name).mistakes, assignment)
    work = correct(name, size)
    for number, student in enumerate(work):
        if looping and number % round(1 / looping) == 1:
            exercise = chance.choice(list(assignment.exercises))
            work[student] += f"def {exercise}(*args):\n    while True:\n        pass\n"
        elif number % 3 == 0:
            work[student] = mistakes.submission(work[student], [chance.choice(mistakes.entries)])
    return work


def write_folder(folder: Path, name: str, work: dict[str, str]) -> Path:
    """Write the class into `folder`, with a subfolder for each student."""
    for student, source in work.items():
        (folder / student).mkdir(parents=True)
        (folder / student / f"{name}.py").write_text(source)
    return folder
