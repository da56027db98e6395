"""Finds the work for a native assignment that lists `modules`, or has a script."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from autograder.intake.choice import Choice
from autograder.intake.entries import Unreadable
from autograder.intake.mending import mend_typing
from autograder.intake.module_files import find_modules
from autograder.intake.sifting import FileRole, sift
from autograder.intake.stub import read_stub
from autograder.intake.text import read_text
from autograder.model.assignment import Assignment, ExerciseKind
from autograder.model.submission import SubmittedFile
from autograder.model.work import Sighting, SourceFile, Work


def find_several_files(
    files: list[SubmittedFile], assignment: Assignment, starter: Mapping[str, str]
) -> Choice:
    """Find each file of the work, mend its typing, and note any exercise that is in another."""
    choice = find_modules(files, assignment, starter)
    if not choice.work:
        return choice
    sightings = tuple(_sightings(files, choice.work, assignment, starter))
    main, *helpers = mended = [
        mend_typing(source, read_stub(starter.get(source.name, ""), assignment.exercises))
        for source in (choice.work.main, *choice.work.helpers)
    ]
    work = replace(
        choice.work,
        main=main.source,
        helpers=tuple(helper.source for helper in helpers),
        notes=tuple(note for each in mended for note in each.notes),
        sightings=sightings,
    )
    return replace(choice, work=work, is_stub=choice.is_stub and not sightings)


def _sightings(
    files: list[SubmittedFile], work: Work, assignment: Assignment, starter: Mapping[str, str]
) -> Iterator[Sighting]:
    """Give each place, outside its own file, where an exercise seems to be answered."""
    graded = {source.name: source.text for source in (work.main, *work.helpers)}
    sources = list(_sources(files, assignment))
    for name, exercise in assignment.exercises.items():
        home = assignment.file_of(name)
        if exercise.kind is ExerciseKind.SCRIPT:
            # Nothing marks a script, so it could be any file that has no other part to play.
            is_missing = all(source.text != graded[home] for source in sources)
            found = [s for s in sources if is_missing and s.text not in graded.values()]
        else:
            stub = read_stub(starter[home], assignment.exercises)
            found = [
                s for s in sources if s.text != graded[home] and name in stub.answers_in(s.text)
            ]
        yield from (Sighting(name, source.name) for source in found[:1])


def _sources(files: list[SubmittedFile], assignment: Assignment) -> Iterator[SourceFile]:
    for file, role in sift(files, assignment).roles.items():
        if role is FileRole.SOURCE:
            with suppress(Unreadable):
                yield read_text(file, "")
