"""Runs a program's top-level statements in one guest, working round those that fail."""

import builtins
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from autograder.judge.allowances import STATEMENT_SECONDS, Allowances
from autograder.sandbox.describe import printable
from autograder.sandbox.host.connection import Host
from autograder.sandbox.host.oversight import RemoteError
from autograder.sandbox.launch.link import Budget, Stopped
from autograder.source.compiling import Statement, StatementKind
from autograder.source.program import CompiledWork
from autograder.source.scanning import assigned_on

_RETRY_PASSES = 5
_MAX_REPAIRS = 20
_UNDEFINED = ("NameError", "UnboundLocalError", "ImportError", "ModuleNotFoundError")
_FROM_PROFILERS = {"profile"}  # a decorator that the tool supplies, with no import


@dataclass
class Mishaps:
    """Records what went amiss while one guest ran the top level."""

    failed: dict[Statement, str] = field(default_factory=dict)
    undone: dict[Statement, list[str]] = field(default_factory=dict)
    undecorated: list[Statement] = field(default_factory=list)

    def notes(self, program: CompiledWork) -> list[str]:
        """Say what was skipped or undone, in the order of the work."""
        notes = sorted(self._notes(program))
        more = len(notes) - _MAX_REPAIRS
        return [note for _, note in notes[:_MAX_REPAIRS]] + [f"And {more} more."] * (more > 0)

    def _notes(self, program: CompiledWork) -> Iterator[tuple[tuple[int, int], str]]:
        def at(module: int, line: int, says: str) -> tuple[tuple[int, int], str]:
            return (module, line), printable(f"{program.sources[module].label(line)}: {says}")

        for module, piece in program.unparsed:
            what = f"this definition of `{piece.name}`" if piece.name else "this statement"
            yield at(module, piece.line, f"skipped {what}. {piece.kind}: {piece.message}.")
        for statement, why in self.failed.items():
            yield at(statement.module, statement.line, f"skipped this statement. {why}")
        for statement, names in self.undone.items():
            says = f"this overwrote the function `{names[0]}`, which was put back."
            yield at(statement.module, statement.line, says)
        for statement in self.undecorated:
            says = f"ran `{statement.defines[0]}` without a decorator that could not be imported."
            yield at(statement.module, statement.line, says)


class TopLevel:
    """Runs one program in each new guest, and remembers what took an earlier guest down."""

    def __init__(
        self, program: CompiledWork, statements: list[Statement], allowances: Allowances
    ) -> None:
        """`statements` are those of the program's that are to run, in order."""
        self._program, self._statements, self._allowances = program, statements, allowances
        self.stopped: dict[Statement, str] = {}

    def run(self, host: Host) -> Mishaps | None:
        """Run every statement in a guest, and say what went amiss.

        Give None if a statement took the guest down. That one is skipped from then on.
        """
        statements, mishaps = self._statements, Mishaps(dict(self.stopped))
        waiting = [statement for statement in statements if statement not in self.stopped]
        for _ in range(_RETRY_PASSES):
            undefined: list[Statement] = []
            for statement in self._after_plain_definitions(host, waiting):
                error = self._try(host, statement, mishaps)
                if host.stopped:
                    return None
                if error and error.builtin in _UNDEFINED:
                    undefined.append(statement)
            if len(undefined) == len(waiting):
                break
            # What they lacked may be defined further down; but the last definition still wins.
            final = {
                name: (s.module, s.line)
                for s in statements
                if s not in mishaps.failed and s.kind is not StatementKind.FALLBACK
                for name in s.defines
            }
            waiting = [s for s in undefined if not _is_superseded(s, final)]
        return mishaps

    def stand_for_failed(self, host: Host, mishaps: Mishaps) -> None:
        """Make a definition that could not run raise its error, so that it is not "unwritten"."""
        for statement, why in mishaps.failed.items():
            is_definition = statement.kind is StatementKind.DEFINITION
            if is_definition and statement.defines[0] in self._program.needed:
                self._stand_for(host, statement, statement.defines[0], "NameError", why)

    def stand_for_unmade(self, host: Host, variables: Collection[str]) -> None:
        """Make each of these variables raise an error if its line hangs, or is not Python."""
        program = self._program
        for name in variables:
            for module, piece in program.unparsed:
                line = program.sources[module].text.split("\n")[piece.first_line - 1]
                if name in assigned_on(line):
                    self._send(
                        host, program.failing(module, piece.line, name, piece.kind, piece.message)
                    )
            for statement, why in self.stopped.items():
                if name in statement.defines:
                    self._stand_for(host, statement, name, "RuntimeError", why)

    def _stand_for(self, host: Host, statement: Statement, name: str, error: str, why: str) -> None:
        says = f"`{name}` could not be defined. {why}"
        self._send(host, self._program.failing(statement.module, statement.line, name, error, says))

    def _after_plain_definitions(
        self, host: Host, statements: list[Statement]
    ) -> Iterator[Statement]:
        """Send each run of plain definitions in one message, and yield the other statements."""
        for (module, is_plain), run in groupby(statements, lambda s: (s.module, s.is_plain)):
            if is_plain:
                host.meter.budget = Budget(STATEMENT_SECONDS)
                host.command("define", module, [statement.code for statement in run])
            else:
                yield from run

    def _try(self, host: Host, statement: Statement, mishaps: Mishaps) -> RemoteError | None:
        """Run a statement, and then whatever can make up for it. Gives the error that is left."""
        error = self._run(host, statement, mishaps)
        if error and statement.decorated:
            bare = self._program.without_decorators(statement, self._lacking(statement, mishaps))
            if bare and not self._run(host, bare, Mishaps(), original=statement):
                mishaps.undecorated.append(statement)
                del mishaps.failed[statement]
                return None
        for spare in statement.spares:
            is_needed = "*" in spare.defines or self._program.needed.intersection(spare.defines)
            if is_needed and spare not in self.stopped and not host.stopped:
                self._run(host, spare, Mishaps())
        return error

    def _run(
        self, host: Host, statement: Statement, mishaps: Mishaps, original: Statement | None = None
    ) -> RemoteError | None:
        try:
            undone = self._send(host, statement)
        except Stopped as stop:
            self.stopped[original or statement] = stop.reason
            self._allowances.note_stopped(statement)
            return None
        except RemoteError as error:
            mishaps.failed[statement] = f"It raised {error.name}: {error!s:.200}"
            return error
        mishaps.failed.pop(statement, None)
        if are_names(undone) and undone:
            mishaps.undone[statement] = undone
        return None

    def _send(self, host: Host, statement: Statement) -> Any:
        host.meter.budget = budget = Budget(self._allowances.seconds_for(statement))
        request = (statement.module, statement.code, statement.kind.value, list(statement.defines))
        try:
            return host.command("run", *request)
        finally:
            self._allowances.charge(statement, budget.own)

    def _lacking(self, definition: Statement, mishaps: Mishaps) -> set[str]:
        """Give the names that a definition may have expected from a library that is missing."""
        failed = {n for s in mishaps.failed if s.kind is StatementKind.IMPORT for n in s.defines}
        others = [s for s in self._program.statements if s not in mishaps.failed]
        defined = {name for s in others for name in s.defines if name not in s.imports}
        tried = {name for statement in self._program.statements for name in statement.imports}
        unexplained = definition.uses - vars(builtins).keys() if "*" in failed | tried else set()
        return (failed | tried | unexplained | _FROM_PROFILERS) - defined


def are_names(value: object) -> bool:
    """Say whether what a guest sent is a list of short strings."""
    return isinstance(value, list) and all(type(name) is str and len(name) < 200 for name in value)


def _is_superseded(statement: Statement, final: dict[str, tuple[int, int]]) -> bool:
    here = statement.module, statement.line
    later = [final.get(name, here) for name in statement.defines]
    return bool(later) and all(there[0] == here[0] and there > here for there in later)
