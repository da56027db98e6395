"""Starts guests with one student's program in them, working round its top-level scratch code."""

import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from autograder.judge.allowances import IMPORT_SECONDS, STATEMENT_SECONDS, Allowances
from autograder.judge.top_level import Mishaps, TopLevel, are_names
from autograder.model.assignment import Assignment
from autograder.sandbox.host.connection import Host, Serving
from autograder.sandbox.host.oversight import RemoteError
from autograder.sandbox.host.restraint import restrained
from autograder.sandbox.launch.link import Budget, Link, Stopped
from autograder.sandbox.wire.proxies import is_proxy
from autograder.source.program import CompiledWork
from autograder.source.statements import MAX_STATEMENTS
from autograder.suites.baseline import Baseline
from autograder.suites.run import Fault, Subject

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


@dataclass
class Guest:
    """A confined process with a student's program loaded, and what loading it found."""

    subject: Subject
    functions: dict[str, Any] = field(default_factory=dict)  # the exercises that are written
    parameters: dict[int, list[str]] = field(default_factory=dict)  # by a function's id
    served: set[str] = field(default_factory=set)  # stand-ins called since this was last cleared
    served_at_load: frozenset[str] = frozenset()
    mishaps: Mishaps = field(default_factory=Mishaps)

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
        self._top_level = TopLevel(program, Allowances(setup.assignment, program))

    def get(self, stand_ins: frozenset[str] = frozenset()) -> Guest:
        """Give a live guest with these stand-ins, starting one if need be, or raise Fault."""
        if self._program.is_too_long:
            raise Fault(f"It has over {MAX_STATEMENTS:,} top-level statements.")
        while stand_ins not in self._live or self._live[stand_ins].host.stopped:
            if len(self._top_level.stopped) > _MAX_STOPPED:
                raise Fault(f"Over {_MAX_STOPPED} of its top-level statements hang or crash.")
            self._live[stand_ins] = guest = self._start(stand_ins)
            try:
                self._begin(guest, stand_ins)
                mishaps = self._top_level.run(guest.host)
                if mishaps:
                    guest.mishaps = mishaps
                    # Not with stand-ins, or a class that fails to inherit one would seem to load.
                    if not stand_ins:
                        self._top_level.stand_for_failed(guest.host, mishaps)
                    self._find_functions(guest)
            except (RemoteError, Stopped) as error:
                raise Fault(f"The submission could not be loaded in the sandbox: {error}") from None
        return self._live[stand_ins]

    def close(self) -> None:
        """End every guest."""
        with ExitStack() as stack:
            for guest in self._live.values():
                stack.callback(guest.subject.close)

    def _start(self, stand_ins: frozenset[str]) -> Guest:
        link, served = self._setup.start(), set[str]()
        for name, content in self._setup.provided.items():
            file = link.folder / name
            if file.parent != link.folder:
                file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        serving = _serving(self._setup, stand_ins, link.folder, served) if stand_ins else None
        return Guest(Subject(Host(link, serving)), served=served)

    def _begin(self, guest: Guest, stand_ins: frozenset[str]) -> None:
        setup, program = self._setup, self._program
        modules = [(source.name, [source.module]) for source in program.sources]
        # A helper may import the main file by the name that the student gave it.
        stem, helpers = PurePosixPath(program.sources[-1].name).stem, program.sources[:-1]
        if any(stem in helper.text for helper in helpers) and stem.isidentifier():
            taken = {*sys.stdlib_module_names, *(source.module for source in program.sources)}
            modules[-1][1].extend({stem} - taken)
        served = {n: (setup.reference[n], program.homes(n)) for n in sorted(stand_ins)}
        exercises = list(setup.assignment.exercises)
        guest.host.meter.budget = Budget(IMPORT_SECONDS)
        guest.host.command("begin", modules, exercises, program.called, served, setup.barred)

    def _find_functions(self, guest: Guest) -> None:
        guest.host.meter.budget = Budget(STATEMENT_SECONDS)
        written = guest.host.command("written")
        for name in self._setup.assignment.exercises:
            match written.get(name) if isinstance(written, dict) else None:
                case (function, parameters) if are_names(parameters):
                    guest.functions[name] = function
                    if is_proxy(function):
                        guest.parameters[id(function)] = parameters
        guest.subject.offer(guest.functions)
        guest.served_at_load = frozenset(guest.served)


def _serving(
    setup: GuestSetup, stand_ins: frozenset[str], folder: Path, served: set[str]
) -> Serving:
    """Note each use of a stand-in in `served`, and hold it to the student's own limits."""
    names = {id(setup.reference[name]): name for name in stand_ins}

    def serve(target: object) -> AbstractContextManager[None]:
        if name := names.get(id(target)) or names.get(id(type(target))):
            served.add(name)
        return restrained(setup.assignment.seconds, folder, setup.originals)

    return serve
