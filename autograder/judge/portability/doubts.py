"""Finds the lost marks that are owed to the grader's installation, and not to the work.

A doubt is worded from our own tables and the student's source. Of a check it uses the verdict,
the exception's type and the line, which the student sees anyway.
"""

import ast
import shlex
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from autograder.base.wording import listed
from autograder.judge.guests import GuestSetup
from autograder.judge.portability.changes import ONE_ELEMENT_ARRAYS
from autograder.judge.portability.conversions import find_conversions
from autograder.judge.portability.gaps import Gap, find_gaps
from autograder.judge.portability.imitation import as_on_older_numpy
from autograder.judge.portability.libraries import is_well_known, package_of
from autograder.judge.portability.runtime import PYTHON, Runtime, VersionChange, minor_version
from autograder.judge.portability.survey import Piece, Survey, assigned_in
from autograder.model.judgement import Doubt, ExerciseResult, Judgement, Verdict
from autograder.model.work import Work
from autograder.sandbox.describe import printable
from autograder.source.compiling import Statement
from autograder.source.nodes import Definition, lines_of, replaces_a_definition
from autograder.source.program import CompiledWork

_MOST_DOUBTS = 5
_OLDEST_NUMPY = [2, 0]  # that gradekit itself runs on

Rejudge = Callable[[Work, Collection[str]], Judgement]


@dataclass
class _Fallout:
    """What one gap breaks."""

    labels: set[str]  # of the lines that cannot run
    names: set[str] = field(default_factory=set)  # that are left undefined
    definitions: set[str] = field(default_factory=set)  # functions and classes among those


@dataclass(frozen=True)
class Scored:
    """A judgement before any doubt about the installation, with the program that earned it."""

    judgement: Judgement
    program: CompiledWork
    skipped: Collection[Statement]  # the top-level statements that did not run as written


def environment_doubts(scored: Scored, setup: GuestSetup, rejudge: Rejudge) -> list[Doubt]:
    """List the failures that point at a version, or at a real library that is missing.

    `rejudge` scores some exercises of a changed copy of the work.
    """
    short = [result for result in scored.judgement.exercises if result.score < result.max_score]
    has_errors = scored.skipped or scored.program.unparsed or any(map(_error_labels, short))
    if not short or not has_errors:
        return []
    inquiry = _Inquiry(scored, setup)
    return (inquiry.from_gaps(short) + inquiry.from_conversions(short, rejudge))[:_MOST_DOUBTS]


def _error_labels(result: ExerciseResult, kinds: tuple[str, ...] = ("",)) -> set[str]:
    errors = (check for check in result.checks if check.verdict is Verdict.ERROR)
    return {c.place.label for c in errors if c.place and any(k in c.reason for k in kinds)}


def _redefines(piece: Piece) -> bool:
    return replaces_a_definition(piece.node, piece.source.text.split("\n"))


class _Inquiry:
    def __init__(self, scored: Scored, setup: GuestSetup) -> None:
        self._program = scored.program
        self._survey = Survey(scored.program.work, setup.assignment)
        self._name = setup.assignment.name
        self._runtime = Runtime.here()
        self._gaps = find_gaps(self._survey, self._runtime, setup.barred)
        self._skipped = {self._program.sources[s.module].label(s.line) for s in scored.skipped}

    def from_gaps(self, short: list[ExerciseResult]) -> list[Doubt]:
        doubts: dict[str, Doubt] = {}
        for gap in self._gaps:
            if len(doubts) == _MOST_DOUBTS:
                break
            remedy = self._remedy(gap)
            if not remedy or remedy in doubts:
                continue
            fallout = self._fallout(gap)
            if stopped := [result.name for result in short if self._is_hit(result, fallout)]:
                says = f"{gap.says(self._runtime, 'the grader')} That stops {listed(stopped)}."
                doubts[remedy] = Doubt(printable(says), remedy)
        return list(doubts.values())

    def from_conversions(self, short: list[ExerciseResult], rejudge: Rejudge) -> list[Doubt]:
        """Give a doubt if the work would earn more where an array of one element is a number.

        numpy refuses one element in the same words as it refuses many, which is a common slip. So
        this runs the work as an older numpy would, and compares the scores.
        """
        if not self._runtime.lacks(ONE_ELEMENT_ARRAYS):
            return []
        conversions = find_conversions(self._survey)
        labels, at_load = set(), set()
        for found in conversions:
            labels |= self._places(found.piece, [found.node.lineno])
            if self._was_skipped(found.piece):
                at_load.add(found.piece.source.label(found.node.lineno))
        places = {r.name: _error_labels(r, ("TypeError", "ValueError")) & labels for r in short}
        for result in short:
            if not places[result.name] and _error_labels(result, ("NameError",)):
                places[result.name] = at_load
        before = {result.name: result.score for result in short if places[result.name]}
        if not before:
            return []
        again = rejudge(as_on_older_numpy(self._survey.work, conversions), before)
        better = [r.name for r in again.exercises if r.score > before.get(r.name, r.max_score)]
        if not better:
            return []
        says = (
            f"{min(places[better[0]])} uses an array of one element as a number, which numpy "
            f"allowed before {ONE_ELEMENT_ARRAYS.version}, and the grader has numpy "
            f"{self._runtime.versions['numpy']}. That stops {listed(better)}."
        )
        return [Doubt(printable(says), self._other_version(ONE_ELEMENT_ARRAYS))]

    def _is_hit(self, result: ExerciseResult, fallout: _Fallout) -> bool:
        if result.verdict is Verdict.NOT_ATTEMPTED:
            return result.name in fallout.names
        # In a notebook an earlier copy stands in for a broken definition, so no error need show.
        calls_broken = fallout.definitions & self._program.reach([result.name], result.relied_on)
        return bool(calls_broken or _error_labels(result) & fallout.labels)

    def _fallout(self, gap: Gap) -> _Fallout:
        fallout = _Fallout(self._places(gap.piece, [gap.line]))
        if gap.binds and not self._has_substitute(gap):
            fallout.names.add(gap.binds)
        for piece in self._survey.pieces:
            mentions = self._mentions(piece, fallout.names)
            fallout.labels |= self._places(piece, [name.lineno for name in mentions])
            is_definition = isinstance(piece.node, Definition)
            defined = set(assigned_in([piece.node] if is_definition else piece.inside))
            is_unreadable = piece is gap.piece and not gap.name
            if is_unreadable or ((mentions or piece is gap.piece) and self._was_skipped(piece)):
                fallout.names |= defined
                fallout.definitions |= defined if is_definition else set()
            elif is_definition and defined & fallout.names and _redefines(piece):
                fallout.names -= defined
                fallout.definitions -= defined
        return fallout

    def _mentions(self, piece: Piece, names: set[str]) -> list[ast.Name]:
        found = [node for node in piece.inside if isinstance(node, ast.Name)]
        local = set(assigned_in(piece.inside)) if isinstance(piece.node, Definition) else set()
        if "*" in names:  # any name that nothing else explains may have come from there
            names = names | {node.id for node in found if self._survey.is_undefined(node.id)}
        return [node for node in found if node.id in names and node.id not in local]

    def _has_substitute(self, gap: Gap) -> bool:
        """Say whether the work binds a missing import's name in another way.

        An example is `try: import cupy as np` with `except ImportError: import numpy as np`.
        """
        failing = {other.label for other in self._gaps if other.binds == gap.binds}
        pieces = self._survey.pieces
        if any(isinstance(p.node, Definition) and p.node.name == gap.binds for p in pieces):
            return True
        return gap.binds != "*" and any(
            imported.name == gap.binds
            and imported.library not in self._survey.own_modules
            and imported.piece.source.label(imported.node.lineno) not in failing
            for imported in self._survey.imports
        )

    def _places(self, piece: Piece, lines: Iterable[int]) -> set[str]:
        """Give the labels by which a check reports an error on these lines."""
        places = (self._program.place((piece.module, line)) for line in lines)
        return {place.label for place in places if place}

    def _was_skipped(self, piece: Piece) -> bool:
        return any(piece.source.label(line) in self._skipped for line in lines_of(piece.node))

    def _remedy(self, gap: Gap) -> str | None:
        """Say what staff can do about a gap. Give None for a module that is not a real library."""
        name = gap.name
        bar = (
            f'add "{name}" to `barred_imports` in course.toml and run '
            f"`grader grade {self._name}`, which lets these scores stand for everyone"
        )
        if gap.change:
            is_too_old = gap.change.library == "numpy" and not gap.change.added
            if is_too_old and minor_version(gap.change.version) <= _OLDEST_NUMPY:
                return f"No numpy that gradekit runs on has `{name}`. Mark it by hand, or {bar}."
            install = self._other_version(gap.change)
        elif package := package_of(name, self._survey.work):
            install = self._pip_install(package)
            if not is_well_known(name):
                install = f"Only the student vouches for `{package}`, so look it up. {install}"
        else:
            return None
        return f"{install} Or {bar}." if name else install

    def _other_version(self, change: VersionChange) -> str:
        version = change.version
        if change.library != PYTHON:
            return self._pip_install(change.library + (">=" if change.added else "<") + version)
        python = f"Python {version} or newer" if change.added else f"a Python before {version}"
        return (
            f"To grade all such work, install gradekit under {python}, "
            f"and run `grader grade {self._name}` there."
        )

    def _pip_install(self, requirement: str) -> str:
        return (
            f"To grade all such work, run `python -m pip install {shlex.quote(requirement)}` "
            f"where gradekit is installed, then `grader grade {self._name}`."
        )
