"""Runs the student's unedited code in a rehearsal, and reads the guest's account of each line."""

import ast
import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from autograder.judge.explain.rehearsal import Rehearsal
from autograder.sandbox.describe import printable
from autograder.sandbox.guest import tracing
from autograder.sandbox.launch.link import Budget
from autograder.source.routines import Loop, Routine, read_by, set_by
from autograder.suites.check import Check
from autograder.suites.run import Run

# Counts bound all the work of explaining, so that it repeats. This time, for one guest, is only a
# backstop for code whose steps are very slow.
BACKSTOP_SECONDS = 4.0
MAX_DEPTH = 150
_MAX_STEPS = 80_000
_MAX_TEXT = 160
_MAX_SHOWN = 8  # variables on a line, and values of each


class Spot(NamedTuple):
    """A line of one of the work's modules."""

    module: int
    line: int


@dataclass(frozen=True)
class Seen:
    """The values that one variable took on one line: the first few, and perhaps the last."""

    label: str  # its name; or "is" for a condition, "returns", or "here NAME" at an error
    times: int
    texts: list[str]


@dataclass(frozen=True)
class Visit:
    """What one function did during a check."""

    hits: dict[int, int]  # by the first line of each statement that ran
    kinds: dict[str, list[str]]
    values: dict[int, list[Seen]]


@dataclass(frozen=True)
class Trace:
    """What the student's code did, as its guest tells it. Nothing in it is to be trusted."""

    visits: dict[Routine, Visit]
    entries: list[Routine]  # those that the check itself called
    stack: list[Spot]  # at the last error or when it was stopped, the outermost first
    stopped: bool  # for taking too many steps, or going too deep
    first_nan: Spot | None
    steps: int
    own_steps: int  # outside trusted functions
    deepest: int


@dataclass(frozen=True)
class TracedRun:
    """One run of a public check on the unedited code."""

    run: Run
    trace: Trace

    @property
    def ok(self) -> bool:
        """Say whether the check passed."""
        return has_passed(self.run) and not self.trace.stopped


def has_passed(run: Run) -> bool:
    """Say whether a check passed and found its arguments unchanged."""
    return run.error is None and not run.skipped and not any(call.changed for call in run.calls)


class Tracer:
    """Traces the student's functions in one rehearsal, apart from those that are trusted."""

    def __init__(
        self, rehearsal: Rehearsal, routines: Sequence[Routine], trusted: Collection[str]
    ) -> None:
        self.rehearsal, self.routines = rehearsal, routines
        rehearsal.host.meter.budget = Budget(BACKSTOP_SECONDS)
        names = {routine.name for routine in routines}
        plan = [_plan(routine, routine.name in trusted, names) for routine in routines]
        self.ask(tracing.watch, json.dumps(plan))

    def ask(self, function: Callable[..., Any], *args: Any) -> Any:
        """Call a function of ours in the guest."""
        return self.rehearsal.host.run_ours(function, *args)

    def run_all(self, checks: Sequence[Check]) -> list[TracedRun]:
        """Trace each check that is not skipped. Once one has run on, the rest get fewer steps."""
        traced: list[TracedRun] = []
        for check in checks:
            self.start(_MAX_STEPS // (10 if any(each.trace.stopped for each in traced) else 1))
            run = self.rehearsal.run(check)
            if self.rehearsal.host.stopped:
                break
            trace = self.finish()
            traced += [] if run.skipped else [TracedRun(run, trace)]
        return traced

    def start(self, steps: int = _MAX_STEPS) -> None:
        """Trace whatever runs from now on."""
        self.ask(tracing.start, steps, MAX_DEPTH)

    def finish(self) -> Trace:
        """Give the trace since `start`."""
        told = json.loads(self.ask(tracing.report))
        return Trace(
            visits={self.routines[int(n)]: _visit(notes) for n, notes in told["notes"].items()},
            entries=[self.routines[number] for number in told["entries"]],
            stack=[Spot(int(module), int(line)) for module, line in told["stack"]],
            stopped=bool(told["stopped"]),
            first_nan=Spot(*map(int, told["first_nan"])) if told["first_nan"] else None,
            steps=int(told["steps"]),
            own_steps=int(told["own_steps"]),
            deepest=int(told["deepest"]),
        )


def _plan(routine: Routine, is_trusted: bool, functions: Collection[str]) -> dict[str, Any]:
    statements = [] if is_trusted else routine.statements
    blocks = (s for s in statements if isinstance(s, ast.If | ast.For | ast.While))
    has_loop = any(isinstance(statement, Loop) for statement in routine.statements)
    return {
        "module": routine.module,
        "first": routine.lines[0],
        "last": routine.lines[-1],
        "is_method": bool(routine.owner),
        "is_trusted": is_trusted,
        "is_costly": has_loop or any(name.id in functions for name in routine.names),
        "starts": {} if is_trusted else routine.starts,
        "sets": {statement.lineno: set_by(statement) for statement in statements},
        "reads": {statement.lineno: read_by(statement) for statement in statements},
        "bodies": {
            block.lineno: [block.body[0].lineno, block.body[-1].end_lineno]
            for block in blocks
            if block.body[0].lineno > block.lineno
        },
    }


def _visit(notes: dict[str, Any]) -> Visit:
    def short(text: object) -> str:
        return printable("".join(c if c.isprintable() else "?" for c in str(text)[:_MAX_TEXT]))

    values = {
        int(line): [
            Seen(short(label), int(times), [*map(short, texts[:_MAX_SHOWN])])
            for label, (times, *texts) in list(seen.items())[:_MAX_SHOWN]
        ]
        for line, seen in notes["values"].items()
    }
    return Visit({int(line): int(n) for line, n in notes["hits"].items()}, notes["kinds"], values)
