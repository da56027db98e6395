"""Checks work as the grader's Python and libraries would take it, and says where they differ."""

from dataclasses import replace

from autograder.base.wording import joined
from autograder.judge.portability.gaps import Gap, find_gaps
from autograder.judge.portability.imitation import as_at_the_grader
from autograder.judge.portability.runtime import PYTHON, Runtime, minor_version
from autograder.judge.portability.survey import Survey
from autograder.judge.portability.unused import without_unused_imports
from autograder.model.judgement import CheckResult, ExerciseResult, Judgement, Place
from autograder.model.work import Work
from autograder.source.program import CompiledWork
from autograder.student.folder import Folder

_MOST_NOTES = 10


class Preview:
    """Holds `work`, a copy that fails here wherever the student's would at the grader."""

    def __init__(self, folder: Folder, work: Work) -> None:
        grader, here, barred = folder.grader, Runtime.here(), folder.barred
        tidied = without_unused_imports(work, folder.assignment, barred, grader)
        survey = Survey(tidied.work, folder.assignment)
        gaps = find_gaps(survey, grader, barred)
        self.work = as_at_the_grader(survey, gaps, grader, here)
        self._written, self._exercises = work, folder.assignment.exercises
        self._labels = {gap.label for gap in gaps}
        self._unreadable = {g.label: g.says(grader, "the grader") for g in gaps if not g.name}
        only_here = [g for g in find_gaps(survey, here, barred) if g.label not in self._labels]
        self.notes = [
            *tidied.notes,
            *(gap.says(grader, "the grader") for gap in _first_of_each(gaps)),
            *(
                f"{gap.says(here, 'this computer')} The grader has it, so it costs no marks."
                for gap in _first_of_each(only_here)
            ),
        ]

    @property
    def written(self) -> Work:
        """The student's own text, with its modules in the same places as in `work`."""
        added = len(self.work.helpers) - len(self._written.helpers)
        helpers = (*self.work.helpers[:added], *self._written.helpers)
        return replace(self._written, helpers=helpers)

    def restored(self, judgement: Judgement) -> Judgement:
        """Give a judgement of the copy in terms of the student's own text, with the notes."""
        exercises = [self._restored_result(result) for result in judgement.exercises]
        repeats = tuple(f"{label}: skipped this" for label in self._labels)
        repairs = [repair for repair in judgement.repairs if not repair.startswith(repeats)]
        return replace(judgement, exercises=exercises, repairs=[*self.notes, *repairs])

    def _restored_result(self, result: ExerciseResult) -> ExerciseResult:
        walkthrough = result.walkthrough
        if walkthrough:
            walkthrough = replace(walkthrough, check=self.restored_check(walkthrough.check))
        checks = [self.restored_check(check) for check in result.checks]
        return replace(result, checks=checks, walkthrough=walkthrough)

    def restored_check(self, check: CheckResult) -> CheckResult:
        """Give one check of the copy in terms of the student's own text."""
        if not check.place or self.work is self._written:
            return check
        reason = self._unreadable.get(check.place.label, check.reason)
        return replace(check, reason=reason, place=self._as_written(check.place))

    def _as_written(self, place: Place) -> Place:
        program = CompiledWork(self._written, self._exercises)
        for module, source in enumerate(program.sources):
            for line in range(1, source.text.count("\n") + 2):
                if source.label(line) == place.label:
                    return program.place((module, line)) or place
        return place


def _first_of_each(gaps: list[Gap]) -> list[Gap]:
    firsts: dict[str, Gap] = {}
    for gap in gaps:
        firsts.setdefault(gap.name or gap.label, gap)
    return list(firsts.values())[:_MOST_NOTES]


def version_notice(folder: Folder, *, advise: bool = True) -> str:
    """Say which versions differ from the grader's, or give "" if none does."""
    theirs, ours = folder.grader.versions, Runtime.here(folder.grader.versions).versions
    shared = [name for name in theirs if name in ours and name != "pytest"]
    differing = [n for n in shared if minor_version(ours[n]) != minor_version(theirs[n])]
    if not differing:
        return ""
    notice = (
        f"You have {joined(f'{name} {ours[name]}' for name in differing)}, and the grader has "
        f"{joined(f'{name} {theirs[name]}' for name in differing)}. "
        "These checks allow for the differences that they know of."
    )
    pip = "python -m pip install -r requirements.txt"
    command = "uv run check.py" if PYTHON in differing else pip
    return f"{notice} To get the grader's versions: {command}" if advise else notice
