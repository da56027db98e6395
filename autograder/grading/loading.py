"""Starts guests with one student's program in them, working round its top-level scratch code."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import Any

from autograder.assignment import Assignment
from autograder.checks.baseline import Baseline
from autograder.checks.describe import printable
from autograder.checks.run import Fault, Subject
from autograder.intake.program import MAX_STATEMENTS, Kind, Program, Statement
from autograder.sandbox.host import Host, Serving
from autograder.sandbox.link import Budget, Link, Stopped
from autograder.sandbox.oversight import RemoteError
from autograder.sandbox.restraint import restrained
from autograder.sandbox.wire.proxies import is_proxy

_STATEMENT_SECONDS = 2.0
_REPEATED_LOOP_SECONDS = 0.3
_IMPORT_SECONDS = 20.0
_TOP_LEVEL_SECONDS = 60.0
_MAX_STOPPED = 20
_RETRY_PASSES = 5
_MAX_REPAIRS = 20
_UNDEFINED = ("NameError", "UnboundLocalError", "ImportError", "ModuleNotFoundError")


@dataclass(frozen=True)
class Facilities:
    """What every submission to one assignment is given."""

    assignment: Assignment
    start: Callable[[], Link]
    reference: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    provided: Mapping[str, bytes] = field(default_factory=dict)  # the manifest's public files
    barred: tuple[str, ...] = ()
    originals: tuple[Path, ...] = ()  # where the provided files are in the course
    baselines: Mapping[str, Baseline] = field(default_factory=dict)  # by a check's pytest id


@dataclass
class Loaded:
    subject: Subject
    functions: dict[str, Any] = field(default_factory=dict)  # the exercises that are written
    parameters: dict[int, list[str]] = field(default_factory=dict)  # by a function's id
    served: set[str] = field(default_factory=set)  # stand-ins called since this was last cleared
    served_at_load: frozenset[str] = frozenset()
    failed: dict[Statement, str] = field(default_factory=dict)
    undone: dict[Statement, list[str]] = field(default_factory=dict)

    @property
    def host(self) -> Host:
        """The connection to this guest."""
        return self.subject.host


class Guests:
    """One live guest for each set of stand-ins that has been asked for."""

    def __init__(self, facilities: Facilities, program: Program) -> None:
        self._facilities = facilities
        self._program = program
        self._live: dict[frozenset[str], Loaded] = {}
        self._stopped: dict[Statement, str] = {}
        self._looping: set[str] = set()
        self._seconds: dict[Statement, float] = {}

    def get(self, stand_ins: frozenset[str] = frozenset()) -> Loaded:
        if self._program.is_too_long:
            raise Fault(f"It has over {MAX_STATEMENTS:,} top-level statements.")
        while stand_ins not in self._live or self._live[stand_ins].host.stopped:
            if len(self._stopped) > _MAX_STOPPED:
                raise Fault(f"Over {_MAX_STOPPED} of its top-level statements hang or crash.")
            self._live[stand_ins] = loaded = self._start(stand_ins)
            try:
                self._begin(loaded, stand_ins)
                if self._run_top_level(loaded):
                    self._find_functions(loaded)
            except (RemoteError, Stopped) as error:
                raise Fault(f"The submission could not be loaded in the sandbox: {error}") from None
        return self._live[stand_ins]

    def close(self) -> None:
        with ExitStack() as stack:
            for loaded in self._live.values():
                stack.callback(loaded.subject.close)

    def repairs(self, loaded: Loaded) -> list[str]:
        notes = sorted(self._repairs(loaded))
        more = len(notes) - _MAX_REPAIRS
        return [note for _, note in notes[:_MAX_REPAIRS]] + [f"And {more} more."] * (more > 0)

    def _repairs(self, loaded: Loaded) -> Iterator[tuple[tuple[int, int], str]]:
        def at(module: int, line: int, says: str) -> tuple[tuple[int, int], str]:
            return (module, line), printable(f"{self._program.sources[module].label(line)}: {says}")

        for module, piece in self._program.unparsed:
            what = f"this definition of `{piece.name}`" if piece.name else "this statement"
            yield at(module, piece.line, f"skipped {what}. {piece.kind}: {piece.message}.")
        for statement, why in loaded.failed.items():
            yield at(statement.module, statement.line, f"skipped this statement. {why}")
        for statement, names in loaded.undone.items():
            says = f"this overwrote the function `{names[0]}`, which was put back."
            yield at(statement.module, statement.line, says)

    def _start(self, stand_ins: frozenset[str]) -> Loaded:
        link, served = self._facilities.start(), set[str]()
        for name, content in self._facilities.provided.items():
            file = link.folder / name
            if file.parent != link.folder:
                file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        serving = _serving(self._facilities, stand_ins, link.folder, served) if stand_ins else None
        return Loaded(Subject(Host(link, serving)), served=served)

    def _begin(self, loaded: Loaded, stand_ins: frozenset[str]) -> None:
        facilities, program = self._facilities, self._program
        modules = [(source.name, [source.module]) for source in program.sources]
        # A helper may import the main file by the name that the student gave it.
        stem, helpers = PurePosixPath(program.sources[-1].name).stem, program.sources[:-1]
        if any(stem in helper.text for helper in helpers) and stem.isidentifier():
            taken = {*sys.stdlib_module_names, *(source.module for source in program.sources)}
            modules[-1][1].extend({stem} - taken)
        served = {n: (facilities.reference[n], program.homes(n)) for n in sorted(stand_ins)}
        exercises = list(facilities.assignment.exercises)
        loaded.host.meter.budget = Budget(_IMPORT_SECONDS)
        loaded.host.command("begin", modules, exercises, program.called, served, facilities.barred)

    def _run_top_level(self, loaded: Loaded) -> bool:
        """False if a statement took the guest down. That one is skipped from then on."""
        statements = self._program.statements
        loaded.failed = dict(self._stopped)
        waiting = [statement for statement in statements if statement not in self._stopped]
        for _ in range(_RETRY_PASSES):
            undefined = []
            for statement in self._after_plain_definitions(loaded, waiting):
                try:
                    self._run(loaded, statement)
                except Stopped as stop:
                    self._stopped[statement] = stop.reason
                    self._looping |= self._program.reach(statement.uses) & self._program.functions
                    return False
                except RemoteError as error:
                    loaded.failed[statement] = f"It raised {error.name}: {error!s:.200}"
                    if error.builtin in _UNDEFINED:
                        undefined.append(statement)
            if len(undefined) == len(waiting):
                break
            # What they lacked may be defined further down; but the last definition still wins.
            final = {
                name: (s.module, s.line)
                for s in statements
                if s not in loaded.failed and s.kind is not Kind.FALLBACK
                for name in s.defines
            }
            waiting = [s for s in undefined if not _is_superseded(s, final)]
        return True

    def _after_plain_definitions(
        self, loaded: Loaded, statements: list[Statement]
    ) -> Iterator[Statement]:
        """The rest, each once the plain definitions above it have gone in one message."""
        for (module, is_plain), run in groupby(statements, lambda s: (s.module, s.is_plain)):
            if is_plain:
                loaded.host.meter.budget = Budget(_STATEMENT_SECONDS)
                loaded.host.command("define", module, [statement.code for statement in run])
            else:
                yield from run

    def _run(self, loaded: Loaded, statement: Statement) -> None:
        if statement.kind is Kind.IMPORT:
            seconds = _IMPORT_SECONDS
        elif self._looping and self._looping & self._program.reach(statement.uses):
            seconds = _REPEATED_LOOP_SECONDS
        else:
            seconds = _STATEMENT_SECONDS
        loaded.host.meter.budget = budget = Budget(seconds)
        request = (statement.module, statement.code, statement.kind.value, list(statement.defines))
        try:
            undone = loaded.host.command("run", *request)
        finally:
            if budget.own > 0.01:
                self._seconds[statement] = budget.own
                if sum(self._seconds.values()) > _TOP_LEVEL_SECONDS:
                    raise Fault(f"Its top-level code runs for over {_TOP_LEVEL_SECONDS:g} seconds.")
        loaded.failed.pop(statement, None)
        if _are_names(undone) and undone:
            loaded.undone[statement] = undone

    def _find_functions(self, loaded: Loaded) -> None:
        loaded.host.meter.budget = Budget(_STATEMENT_SECONDS)
        written = loaded.host.command("written")
        for name in self._facilities.assignment.exercises:
            match written.get(name) if isinstance(written, dict) else None:
                case (function, parameters) if _are_names(parameters):
                    loaded.functions[name] = function
                    if is_proxy(function):
                        loaded.parameters[id(function)] = parameters
        loaded.subject.offer(loaded.functions)
        loaded.served_at_load = frozenset(loaded.served)


def _serving(
    facilities: Facilities, stand_ins: frozenset[str], folder: Path, served: set[str]
) -> Serving:
    """Notes each use of a stand-in in `served`, and holds it to the student's own limits."""
    names = {id(facilities.reference[name]): name for name in stand_ins}

    def serve(target: object) -> AbstractContextManager[None]:
        if name := names.get(id(target)) or names.get(id(type(target))):
            served.add(name)
        return restrained(facilities.assignment.seconds, folder, facilities.originals)

    return serve


def _is_superseded(statement: Statement, final: dict[str, tuple[int, int]]) -> bool:
    here = statement.module, statement.line
    later = [final.get(name, here) for name in statement.defines]
    return bool(later) and all(there[0] == here[0] and there > here for there in later)


def _are_names(value: object) -> bool:
    return isinstance(value, list) and all(type(name) is str and len(name) < 200 for name in value)
