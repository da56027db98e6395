"""Decides between rival versions of one student's work, by the public checks alone."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import NamedTuple

from autograder.base.wording import joined, listed
from autograder.judge.explain.naming import NO_MISTAKES, MistakeBook
from autograder.judge.guests import GuestSetup
from autograder.judge.judging import Judge
from autograder.judge.readings import judge_fairest_reading
from autograder.model.assignment import Assignment
from autograder.model.judgement import Doubt, Judgement, Verdict
from autograder.model.work import Rival, Work
from autograder.sandbox.describe import printable
from autograder.source.experiments import readings_of
from autograder.suites.check import Check
from autograder.suites.plugin import PUBLIC_SEED

MAX_COMPARED = 12


class _Item(NamedTuple):
    """Something that a rival got right."""

    exercise: str
    which: str | int = ""  # a part's name, a check's number, or "" for the whole exercise


@dataclass(frozen=True)
class _Showing:
    """How one rival did on the public checks."""

    number: int
    rival: Rival
    parts: set[_Item]
    checks: set[_Item]
    is_flawless: bool
    is_known: bool  # False if it could not be judged

    @property
    def rank(self) -> list[int]:
        return list(self.rival.merits.values())

    def beats(self, other: "_Showing") -> bool:
        if self.parts != other.parts:
            return self.parts > other.parts
        if self.checks != other.checks:
            return self.checks > other.checks
        return self.rank > other.rank


def judge_best(
    work: Work,
    setup: GuestSetup,
    checks: Sequence[Check],
    known: MistakeBook = NO_MISTAKES,
    *,
    seed: str = PUBLIC_SEED,
    seconds: float | None = None,
    only: Collection[str] = (),
) -> Judgement:
    """Judge the version of `work` that plainly does best, and add a doubt if none does.

    With `only`, just those exercises are judged. All the public checks still pick the version.
    """
    setup = setup.for_checks(checks)
    assignment, judge = setup.assignment, Judge(setup, known, seed, seconds)
    wanted = [check for check in checks if not only or check.exercise in only]
    showings = _try_each(work, judge, checks)
    leaders = _leaders(showings)
    chosen = leaders[0].number if leaders else 0
    version = work.versions[chosen]
    judgement = judge_fairest_reading(judge, version, wanted)
    if judgement.fault:
        return judgement
    notes, doubts = list(version.notes), list(_unread(work, judgement, assignment))
    if leaders and _is_settled(leaders, judgement, judge, wanted):
        notes += _say_why(work, leaders[0], showings)
    elif work.rivals:
        doubts.append(_unclear(work, leaders, assignment))
    repairs = [*map(printable, notes), *judgement.repairs]
    return replace(judgement, chosen=chosen, repairs=repairs, doubts=judgement.doubts + doubts)


def best_work(work: Work, setup: GuestSetup, checks: Sequence[Check]) -> Work:
    """Give the version of `work` that would be graded, less any experiment that spoils it."""
    version = work.as_graded(judge_best(work, setup, checks)) if work.rivals else work
    readings = readings_of(version, setup.assignment.exercises)
    if not readings:
        return version
    return max([version, *readings], key=lambda reading: Judge(setup)(reading, checks).score)


def _try_each(work: Work, judge: Judge, checks: Sequence[Check]) -> list[_Showing]:
    """Run the public checks on each rival that could win, or on none if they are too many."""
    public = [check for check in checks if check.public]
    showings: list[_Showing] = []
    for number, rival in enumerate(work.rivals):
        rank = list(rival.merits.values())
        if any(showing.is_flawless and showing.rank > rank for showing in showings):
            break  # the rest can at best do as well, and the higher rank wins a tie
        if number == MAX_COMPARED:
            return []
        judgement = judge_fairest_reading(judge, rival.work, public)
        showings.append(_showing(number, rival, judgement, judge.setup))
    return showings


def _leaders(showings: list[_Showing]) -> list[_Showing]:
    """List the showings that no other beats, the likeliest first."""
    unknown = [showing for showing in showings if not showing.is_known]
    leaders = [showing for showing in showings if showing.is_known]
    leaders = [one for one in leaders if not any(other.beats(one) for other in leaders)]
    return leaders if any(leader.is_flawless for leader in leaders) else leaders + unknown


def _showing(number: int, rival: Rival, judgement: Judgement, setup: GuestSetup) -> _Showing:
    assignment = setup.assignment
    # Of an exercise that has no public check, all that can be seen is whether it is attempted.
    unchecked = assignment.exercises.keys() - {result.name for result in judgement.exercises}
    parts = {_Item(name) for name in rival.attempted if name in unchecked}
    checks: set[_Item] = set()
    for result in judgement.exercises:
        passed = [at for at, check in enumerate(result.checks) if check.ok]
        checks |= {_Item(result.name, at) for at in passed}
        parts |= {_Item(result.name, part.name) for part in result.parts if part.score and passed}
        if result.verdict is Verdict.PASSED:
            parts.add(_Item(result.name))
        elif result.caused_by and not setup.reference:
            # It may pass at the grader, which has stand-ins. Count it as passing, so that the
            # student hears now of a doubt that would hold the grade.
            every_part = ("", *assignment.exercises[result.name].parts)
            parts |= {_Item(result.name, part) for part in every_part}
    is_known = not judgement.fault
    is_flawless = is_known and all(_Item(name) in parts for name in assignment.exercises)
    return _Showing(number, rival, parts, checks, is_flawless, is_known)


def _is_settled(
    leaders: list[_Showing], judgement: Judgement, judge: Judge, checks: Sequence[Check]
) -> bool:
    """Say whether the leaders earn the same for every exercise, so that nobody need choose."""
    first, *others = leaders
    if any(other.parts != first.parts or not other.is_known for other in others):
        return False
    hidden = [check for check in checks if not check.public]
    scores = {result.name: result.score for result in judgement.exercises}
    for other in others if hidden else ():
        theirs = judge_fairest_reading(judge, other.rival.work, hidden)
        if theirs.fault or any(r.score != scores[r.name] for r in theirs.exercises):
            return False
    return True


def _say_why(work: Work, best: _Showing, showings: list[_Showing]) -> Iterator[str]:
    beaten = {s.number for s in showings if (s.parts, s.checks) != (best.parts, best.checks)}
    for number, other in enumerate(work.rivals[:MAX_COMPARED]):
        if number == best.number:
            continue
        merits = [why for why, much in best.rival.merits.items() if much > other.merits[why]]
        why = " and ".join(["it does as well on the public checks", *merits[:1]])
        yield (
            f"Both {best.rival.label} and {other.label} hold work, and they differ. "
            f"{best.rival.label} was graded, because "
            f"{'it does better on the public checks' if number in beaten else why}."
        )


def _unclear(work: Work, leaders: list[_Showing], assignment: Assignment) -> Doubt:
    rivals = [leader.rival for leader in leaders] or work.rivals
    differences = ""
    for one, other in permutations(leaders[:2], 2):
        if names := sorted({item.exercise for item in one.parts - other.parts}):
            differences += f"{one.rival.label} does better on {listed(names)}. "
    labels = [rival.label for rival in rivals[:MAX_COMPARED]]
    labels += [f"{len(rivals) - MAX_COMPARED} more"] * (len(rivals) > MAX_COMPARED)
    return Doubt(
        printable(
            f"It is not clear which to grade: {joined(labels)}. They differ, and none is plainly "
            f"the best on the public checks. {differences}"
            f"Hand in one version, as {assignment.name}.py."
        ),
        f"Put the version that should count {_regrade(assignment)}",
    )


def _unread(work: Work, judgement: Judgement, assignment: Assignment) -> Iterator[Doubt]:
    unwritten = {r.name for r in judgement.exercises if r.verdict is Verdict.NOT_ATTEMPTED}
    sightings = (sighting for version in work.versions for sighting in version.sightings)
    if seen := [sighting for sighting in sightings if sighting.exercise in unwritten]:
        names = list(dict.fromkeys(sighting.exercise for sighting in seen))
        file = assignment.file_of(names[0])
        place = f"Define each exercise at the left margin of {file}, or of a code cell."
        move = "Move that code to the top level of a copy."
        if assignment.modules:
            place, move = (
                f"`{names[0]}` belongs in {file}.",
                f"In a copy, move that code to {file}.",
            )
        yield Doubt(
            printable(
                f"There seems to be work on {listed(names)} that could not be graded where it "
                f"stands: see {seen[0].where}. {place}"
            ),
            f"{move} Put the copy {_regrade(assignment)}",
        )


def _regrade(assignment: Assignment) -> str:
    return f"alone in FOLDER/STUDENT/, and run `grader grade {assignment.name} FOLDER`."
