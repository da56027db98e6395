"""Runs an assignment's known mistakes on its public checks, to learn what each one does."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from itertools import combinations, islice

from autograder.judge.explain.derived import recognisable
from autograder.judge.explain.diagnosis import KnownMistake, behaviour
from autograder.judge.explain.symptoms import Symptom
from autograder.judge.explain.topics import CATALOGUE, inline_in, pairs_in
from autograder.judge.guests import Guests
from autograder.judge.solution import with_entries, with_text
from autograder.model.assignment import Assignment
from autograder.model.work import Work
from autograder.source.catalogue import Catalogue, CatalogueEntry
from autograder.source.excerpts import excerpts
from autograder.source.merging import Spelling, merged
from autograder.source.nodes import Definition
from autograder.suites.check import Check
from autograder.suites.disclosure import disclose
from autograder.suites.fixtures import end_fixtures
from autograder.suites.run import Fault, Run
from autograder.workers.lessons import Topics

_MOST_DERIVED = 200  # in one topic
_DERIVED_SHARE = 0.2  # of the time limit. Nobody has checked that derived code ends


@dataclass(frozen=True)
class _Trial:
    """One wrong function to try. It takes the place of the exercise that its entry is for."""

    entry: CatalogueEntry
    exercise: str  # whose checks are run
    beside: str = ""  # the id of a second mistake that is made with it
    caller: CatalogueEntry | None = None  # that second mistake, if `entry` is a prerequisite's

    @property
    def entries(self) -> list[CatalogueEntry]:
        """List the entries whose code is run."""
        return [self.entry, self.caller] if self.caller else [self.entry]


@dataclass(frozen=True)
class MistakeTrials:
    """Learns the topics of one assignment's known mistakes."""

    assignment: Assignment
    solution: Work
    catalogue: Catalogue
    checks: Sequence[Check]
    load: Callable[[Work], AbstractContextManager[Guests]]  # gives guests that hold this work
    run: Callable[[Guests, Check, float], Run]  # within this many seconds

    def learn(self, wanted: Sequence[str], known: Topics, entries: Topics) -> Topics:
        """Add the catalogue and the `wanted` topics to those that are `known`.

        `entries` has, for some exercises, what their own entries are known to do already.
        """
        known = dict(known)
        if CATALOGUE not in known:
            known[CATALOGUE] = self._learn_entries(entries)
        catalogue = known[CATALOGUE]
        for name in self.assignment.exercises:
            pairs, inline = pairs_in(name), inline_in(name)
            if pairs not in known and pairs in wanted:
                known[pairs] = self._learn_derived(self._pairs(name), catalogue)
            if inline not in known and inline in wanted:
                alone = self._learn_derived(self._inline(name), catalogue)
                known[inline] = alone + self._learn_derived(self._looped(name, alone), catalogue)
        return known

    def _learn_entries(self, kept: Topics) -> list[KnownMistake]:
        spelt = [
            CatalogueEntry(name, definition, "")
            for name, definitions in self.catalogue.spellings.items()
            for definition in definitions
            if name not in kept
        ]
        new = [entry for entry in self.catalogue.entries if entry.exercise not in kept]
        trials = [_Trial(entry, entry.exercise) for entry in (*spelt, *new)]
        learnt = [
            self._try(guests, trial, self.assignment.seconds)
            for guests, trial in self._loaded(trials)
        ]
        for entry, known in zip(spelt, learnt, strict=False):
            if any(known.behaviour):
                raise Fault(
                    f"`{entry.name}` in mistakes.py is marked as a right spelling of "
                    f"`{entry.exercise}`, but fails a public check. Correct it."
                )
        fresh, old = iter(learnt[len(spelt) :]), {name: iter(kept[name]) for name in kept}
        return [next(old.get(entry.exercise, fresh)) for entry in self.catalogue.entries]

    def _learn_derived(
        self, trials: Iterator[_Trial], catalogue: list[KnownMistake]
    ) -> list[KnownMistake]:
        learnt = []
        for guests, trial in self._loaded(list(islice(trials, _MOST_DERIVED))):
            with suppress(Fault):  # no author wrote this code, so it must hold no grade
                learnt.append(self._try(guests, trial, self.assignment.seconds * _DERIVED_SHARE))
        return recognisable(learnt, catalogue)

    def _loaded(self, trials: list[_Trial]) -> Iterator[tuple[Guests, _Trial]]:
        """Give each trial with guests that hold its code."""
        solution, catalogue = self.solution, self.catalogue
        if trials and self.assignment.has_only_definitions:  # so one guest can hold them all
            entries = {entry.name: entry for trial in trials for entry in trial.entries}
            text = catalogue.beside(solution.main.text, entries.values())
            with self.load(with_text(solution, solution.main.name, text)) as guests:
                yield from ((guests, trial) for trial in trials)
            return
        for trial in trials:
            work = with_entries(solution, self.assignment, catalogue, trial.entries)
            with self.load(work) as guests:
                yield guests, trial

    def _inline(self, name: str) -> Iterator[_Trial]:
        """Give the entries of each other exercise that the reference's `name` calls."""
        called = {each.name for each in excerpts(self.solution, [name])} - {name}
        return (_Trial(e, name) for e in self.catalogue.entries if e.exercise in called)

    def _looped(self, name: str, inline: list[KnownMistake]) -> Iterator[_Trial]:
        """Pair an exercise's entries with the `inline` mistakes of what it calls in a loop.

        There one round's error feeds the next, so what a pair does cannot be worked out.
        """
        nodes = (
            n for e in excerpts(self.solution, [name]) if e.name == name for n in ast.walk(e.node)
        )
        in_loops = (
            n for loop in nodes if isinstance(loop, ast.For | ast.While) for n in ast.walk(loop)
        )
        called = {node.id for node in in_loops if isinstance(node, ast.Name)}
        # An error that shows only in a later comparison stays hidden behind the other mistake's.
        early = (m for m in inline if any(Symptom.of(how).step == 1 for how in m.behaviour))
        shown = {(mistake.inline, mistake.id) for mistake in early if mistake.inline in called}
        first_forms = [entry for entry in self.catalogue.entries if not entry.same_as]
        for entry in (entry for entry in first_forms if (entry.exercise, entry.id) in shown):
            callers = (caller for caller in first_forms if caller.exercise == name)
            yield from (_Trial(entry, name, caller.id, caller) for caller in callers)

    def _pairs(self, name: str) -> Iterator[_Trial]:
        """Merge each two of an exercise's entries that change different places."""
        entries = [entry for entry in self.catalogue.entries if entry.exercise == name]
        spellings = [Spelling.of(entry.definition) for entry in entries]
        right = [each.node for each in excerpts(self.solution, [name]) if each.name == name]
        right = [*self.catalogue.spellings.get(name, []), *right]
        bases = [Spelling.of(node) for node in right if isinstance(node, Definition)]
        made = {None, *spellings, *bases}

        for one, other in combinations(range(len(entries)), 2):
            if entries[one].same_as and entries[other].same_as:  # too rare to be worth the time
                continue
            if entries[one].id == entries[other].id:
                continue
            both = merged(bases, spellings[one], spellings[other])
            definition = both and both not in made and both.definition(f"_pair_{one}_{other}")
            made.add(both)
            if definition:
                entry = replace(entries[one], definition=definition, same_as=entries[one].id)
                yield _Trial(replace(entry, says="", nudge=""), name, entries[other].id)

    def _try(self, guests: Guests, trial: _Trial, seconds: float) -> KnownMistake:
        entry, exercise = trial.entry, trial.exercise
        inline = "" if entry.exercise == exercise else entry.exercise
        runs, guest, must_swap = [], None, self.assignment.has_only_definitions
        for check in (c for c in self.checks if c.public and c.exercise == exercise):
            if must_swap and guest is not guests.get():  # a check may have stopped the last one
                guest = guests.get()
                wrong = {e.exercise: guest.host.command("get", e.name) for e in trial.entries}
                guest.subject.offer(guest.functions | wrong)
                if inline:
                    guest.host.command("put", inline, wrong[inline])
            runs.append(self.run(guests, check, seconds))
        guest = guests.get()
        if must_swap and inline:
            guest.host.command("put", inline, guest.functions[inline])
        end_fixtures(self.checks[0].item.session)
        guest.subject.keep_changes(False)
        seen = behaviour([disclose(run, lambda _: None, {}) for run in runs if not run.skipped])
        return KnownMistake(exercise, entry.id, entry.says, entry.nudge, seen, inline, trial.beside)
