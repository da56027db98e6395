"""Starts guests with one student's program in them, working round its top-level scratch code."""

import copy
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from autograder.judge.allowances import IMPORT_SECONDS, STATEMENT_SECONDS, Allowances
from autograder.judge.base_classes import class_behind, is_inherited, outline_of
from autograder.judge.layout import home_of, imported_sources
from autograder.judge.loading import names_in_use, statements_to_run
from autograder.judge.scripts import blame_crash, script_runners, without_accidents
from autograder.judge.top_level import Mishaps, TopLevel, are_names
from autograder.model.assignment import Assignment, ExerciseKind
from autograder.sandbox.host.connection import Host
from autograder.sandbox.host.oversight import Refused, RemoteError
from autograder.sandbox.host.restraint import restrained
from autograder.sandbox.launch.link import Budget, Link, Stopped
from autograder.sandbox.wire.proxies import is_proxy
from autograder.source.compiling import Statement
from autograder.source.program import CompiledWork
from autograder.source.statements import MAX_STATEMENTS
from autograder.suites.baseline import Baseline
from autograder.suites.check import Check
from autograder.suites.functions import runs_beside
from autograder.suites.run import Fault, Run, Subject
from autograder.suites.student import EVERY_NAME, names_asked, names_read_in

if TYPE_CHECKING:
    from autograder.judge.beside_checks import BesideRunner

_MAX_STOPPED = 20


@dataclass(frozen=True)
class GuestSetup:
    """What every submission to one assignment is given."""

    assignment: Assignment
    start: Callable[[], Link]
    reference: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    provided: Mapping[str, bytes] = field(default_factory=dict)  # the manifest's public files
    barred: tuple[str, ...] = ()
    originals: tuple[Path, ...] = ()  # where the provided files are in the course
    baselines: Mapping[str, Baseline] = field(default_factory=dict)  # by a check's pytest id
    starter: Mapping[str, str] = field(default_factory=dict)  # the stub's files, by their paths
    # The names that checks take from `student`. With None, every top-level statement runs.
    read_by_checks: frozenset[str] | None = None
    # Given the names in the code that will run, starts a guest that has its libraries loaded.
    start_for: Callable[[set[str]], Link] | None = None
    may_hold: bool = True  # False if no grade is at stake

    def for_checks(self, checks: Iterable[Check]) -> "GuestSetup":
        """Give the set-up in which a guest runs only what these checks can depend on."""
        read = map(names_read_in, {check.item.path for check in checks})
        return replace(self, read_by_checks=frozenset[str]().union(*read))

    @property
    def public_reference(self) -> dict[str, Callable[..., Any]]:
        """Give what may stand in during a public check. A variable's value would be shown."""
        variables = self.assignment.of_kind(ExerciseKind.VARIABLE)
        return {name: value for name, value in self.reference.items() if name not in variables}


@dataclass
class Guest:
    """A confined process with a student's program loaded, and what loading it found."""

    subject: Subject
    functions: dict[str, Any] = field(default_factory=dict)  # the written exercises that are called
    variables: set[str] = field(default_factory=set)  # the other written exercises
    parameters: dict[int, list[str]] = field(default_factory=dict)  # by a function's id
    served: set[str] = field(default_factory=set)  # stand-ins called since this was last cleared
    served_at_load: frozenset[str] = frozenset()
    mishaps: Mishaps = field(default_factory=Mishaps)

    @property
    def written(self) -> set[str]:
        """Name the exercises that have been written."""
        return self.variables.union(self.functions)

    @property
    def host(self) -> Host:
        """Give the connection to this guest."""
        return self.subject.host


class Guests:
    """One live guest for each set of stand-ins that has been asked for."""

    def __init__(self, setup: GuestSetup, program: CompiledWork) -> None:
        self._setup = setup
        self._program = program
        self._live: dict[frozenset[str], Guest] = {}
        self._started: list[Guest] = []
        self._statements = self._to_run(setup.read_by_checks)
        self._top_level = TopLevel(program, self._statements, Allowances(setup.assignment, program))

    @property
    def left_out_too_much(self) -> bool:
        """Say whether a check has asked for a name that a statement left out may affect."""
        expected = self._setup.read_by_checks
        asked = {name for guest in self._started for name in names_asked(guest.subject.student)}
        if expected is None or asked <= expected.union(self._setup.assignment.exercises):
            return False
        return self._to_run(None if EVERY_NAME in asked else expected | asked) != self._statements

    def _to_run(self, read: frozenset[str] | None) -> list[Statement]:
        return statements_to_run(self._program, self._setup.assignment, self._setup.barred, read)

    def get(self, stand_ins: frozenset[str] = frozenset()) -> Guest:
        """Give a live guest with these stand-ins, starting one if need be, or raise Fault."""
        if self._program.is_too_long:
            raise Fault(f"It has over {MAX_STATEMENTS:,} top-level statements.")
        while stand_ins not in self._live or self._live[stand_ins].host.stopped:
            if len(self._top_level.stopped) > _MAX_STOPPED:
                raise Fault(f"Over {_MAX_STOPPED} of its top-level statements hang or crash.")
            self._live[stand_ins] = guest = self._start(stand_ins)
            self._started.append(guest)
            try:
                self._begin(guest, stand_ins)
                mishaps = self._top_level.run(guest.host)
                if mishaps:
                    guest.mishaps = mishaps
                    # Not with stand-ins, or what fails with one would seem to load.
                    if not stand_ins:
                        self._top_level.stand_for_failed(guest.host, mishaps)
                    self._find_functions(guest)
                    if not self._setup.assignment.has_only_definitions:
                        self._find_other_kinds(guest, stand_ins)
                    guest.subject.offer(guest.functions)
                    guest.served_at_load = frozenset(guest.served)
            except (RemoteError, Stopped, Refused) as error:
                raise Fault(f"The submission could not be loaded in the sandbox: {error}") from None
        return self._live[stand_ins]

    def run(self, guest: Guest, check: Check, seed: str, baseline: Baseline) -> Run:
        """Run one check against one of these guests."""
        if runs_beside(check.item, self._setup.assignment):
            return self._beside.run(check, seed)
        exercise = self._setup.assignment.exercises[check.exercise]
        run = guest.subject.run(check, exercise, seed, baseline)
        if exercise.kind is ExerciseKind.SCRIPT:
            blame_crash(run, guest.host, self._program.sources)
        return run

    @cached_property
    def _beside(self) -> "BesideRunner":
        from autograder.judge.beside_checks import BesideRunner  # which few assignments need

        setup, sources = self._setup, self._program.sources
        left_out = set(self._program.statements).difference(self._statements)
        skipped = [*self.get().mishaps.failed, *left_out]
        modules = [
            without_accidents(source, sources.index(source), skipped)
            for source in imported_sources(sources, setup.assignment)
        ]
        return BesideRunner(setup.assignment, self._link, setup.barred, setup.provided, modules)

    def _link(self) -> Link:
        setup = self._setup
        if not setup.start_for:
            return setup.start()
        return setup.start_for(names_in_use(self._program, setup.assignment, self._statements))

    def close(self) -> None:
        """End every guest."""
        with ExitStack() as stack:
            for guest in self._live.values():
                stack.callback(guest.subject.close)

    def _start(self, stand_ins: frozenset[str]) -> Guest:
        setup, link, served = self._setup, self._link(), set[str]()
        for name, content in self._setup.provided.items():
            file = link.folder / name
            if file.parent != link.folder:
                file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        names = {id(setup.reference[name]): name for name in stand_ins}

        @contextmanager
        def serve(target: object) -> Iterator[None]:
            """Note each use of a stand-in, and hold it to the student's own limits."""
            name = names.get(id(target)) or names.get(id(class_behind(target)))
            served.update([name] if name else [])
            oversight, before = host.oversight, host.oversight.may_show_values
            oversight.may_show_values |= bool(name)  # a stand-in knows no expected value
            try:
                with restrained(setup.assignment.seconds, link.folder, setup.originals):
                    yield
            finally:
                oversight.may_show_values = before

        host = Host(link, serve if stand_ins else None)
        return Guest(Subject(host), served=served)

    def _begin(self, guest: Guest, stand_ins: frozenset[str]) -> None:
        setup, program = self._setup, self._program
        modules = [(source.name, [source.module]) for source in program.sources]
        # A helper may import the main file by the name that the student gave it.
        stem, helpers = PurePosixPath(program.sources[-1].name).stem, program.sources[:-1]
        if any(stem in helper.text for helper in helpers) and stem.isidentifier():
            taken = {*sys.stdlib_module_names, *(source.module for source in program.sources)}
            modules[-1][1].extend({stem} - taken)
        assignment, exercises = setup.assignment, setup.assignment.of_kind(ExerciseKind.DEFINITION)
        homes = {name: home_of(name, program.sources, assignment) for name in assignment.exercises}
        served = {
            name: (
                setup.reference[name],
                [homes[name]] if assignment.modules else program.homes(name),
            )
            for name in sorted(stand_ins.intersection(exercises))
        }
        classes = [name for name, (value, _) in served.items() if isinstance(value, type)]
        bases = {name: served.pop(name) for name in classes if is_inherited(name, program)}
        guest.host.meter.budget = Budget(IMPORT_SECONDS)
        guest.subject.begin()
        guest.host.command("begin", modules, exercises, program.called, served, setup.barred)
        if bases:
            outlines = {name: (outline_of(kind), homes) for name, (kind, homes) in bases.items()}
            guest.host.command("expect_bases", outlines)
            guest.served.update(bases)
        if assignment.modules:
            guest.host.command("spread", homes)
        if variables := assignment.of_kind(ExerciseKind.VARIABLE):
            values = {n: copy.deepcopy(setup.reference[n]) for n in variables if n in stand_ins}
            guest.host.command("expect_variables", variables, values)
            guest.served.update(values)

    def _find_functions(self, guest: Guest) -> None:
        guest.host.meter.budget = Budget(STATEMENT_SECONDS)
        written = guest.host.command("written")
        for name in self._setup.assignment.of_kind(ExerciseKind.DEFINITION):
            match written.get(name) if isinstance(written, dict) else None:
                case (function, parameters) if are_names(parameters):
                    guest.functions[name] = function
                    if is_proxy(function):
                        guest.parameters[id(function)] = parameters

    def _find_other_kinds(self, guest: Guest, stand_ins: frozenset[str]) -> None:
        setup, host, sources = self._setup, guest.host, self._program.sources
        guest.functions |= script_runners(
            host, sources, setup.assignment, setup.starter, stand_ins, guest.mishaps.failed
        )
        variables = set(setup.assignment.of_kind(ExerciseKind.VARIABLE))

        def assigned() -> set[str]:
            names = host.command("assigned")
            return variables.intersection(names if are_names(names) else ())

        self._top_level.stand_for_unmade(host, sorted(variables - assigned()))
        guest.variables = assigned()
