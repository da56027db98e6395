"""Says how long each top-level statement of a student's program may run."""

from collections import defaultdict
from functools import cached_property

from autograder.model.assignment import Assignment
from autograder.source.compiling import Statement, StatementKind
from autograder.source.program import CompiledWork
from autograder.suites.run import Fault

STATEMENT_SECONDS = 2.0
IMPORT_SECONDS = 20.0
_REPEATED_LOOP_SECONDS = 0.3
_TOP_LEVEL_SECONDS = 60.0
_NOTICEABLE_SECONDS = 0.01
_NO_EXERCISE = ""  # the account of statements that an exercise may need, though none plainly does


class Allowances:
    """Gives what an exercise needs that exercise's time, and an experiment only a moment.

    Each exercise has an account of `seconds`, which the statements that it needs share.
    """

    def __init__(self, assignment: Assignment, program: CompiledWork) -> None:
        self._assignment, self._program = assignment, program
        self._accounts: dict[str, dict[Statement, float]] = defaultdict(dict)
        self._uncovered: dict[Statement, float] = {}
        self._stopped: set[Statement] = set()
        self._looping: set[str] = set()

    def seconds_for(self, statement: Statement) -> float:
        """Give the time that a statement may take now."""
        if statement.kind is StatementKind.IMPORT:
            return IMPORT_SECONDS
        left = {name: self._left(name, statement) for name in self._accounts_for(statement)}
        seconds = max([STATEMENT_SECONDS, *left.values()])
        is_needed = any(name != _NO_EXERCISE and rest > 0 for name, rest in left.items())
        if not is_needed and self._looping and self._looping & self._program.reach(statement.uses):
            return _REPEATED_LOOP_SECONDS
        return seconds

    def charge(self, statement: Statement, seconds: float) -> None:
        """Record what a statement took. One that runs again in another guest is charged once."""
        if seconds <= _NOTICEABLE_SECONDS:
            return
        names = [] if statement.kind is StatementKind.IMPORT else self._accounts_for(statement)
        covered = max([0, *(self._left(name, statement) for name in names)])
        for name in names:
            self._accounts[name][statement] = seconds
        self._uncovered[statement] = max(seconds - covered, 0)
        if sum(self._uncovered.values()) > _TOP_LEVEL_SECONDS:
            raise Fault(f"Its top-level code runs for over {_TOP_LEVEL_SECONDS:g} seconds.")

    def note_stopped(self, statement: Statement) -> None:
        """Record that a statement hung or crashed, so that the same loop is paid for once."""
        self._stopped.add(statement)
        self._looping |= self._program.reach(statement.uses) & self._program.functions

    def _left(self, account: str, statement: Statement) -> float:
        """Give the seconds left in an account. One statement that hung is not held against it."""
        spent = {s: took for s, took in self._accounts[account].items() if s != statement}
        lost = sum(took for s, took in spent.items() if s in self._stopped)
        seconds = self._assignment.seconds
        return seconds - sum(spent.values()) + min(lost, seconds)

    def _accounts_for(self, statement: Statement) -> list[str]:
        made = {*statement.defines, *statement.changes}
        # A line such as `cost = cost(...)` or `np.seterr(...)` makes no variable.
        if statement.kind is StatementKind.OTHER:
            made &= self._variables
        if needing := [name for name, needs in self._needs.items() if made & needs]:
            return needing
        # A check may read a variable itself, and `train()` may fill one that an exercise reads.
        reached = self._program.reach(statement.uses.difference(statement.defines))
        may_matter = statement.kind is StatementKind.OTHER and (
            made or reached & self._variables & self._program.needed
        )
        return [_NO_EXERCISE] if may_matter else []

    @cached_property
    def _needs(self) -> dict[str, set[str]]:
        return {name: self._program.reach([name]) for name in self._assignment.exercises}

    @cached_property
    def _variables(self) -> set[str]:
        assigned = self._program.defined_by(StatementKind.OTHER) | self._program.made_global
        return assigned - self._program.functions - self._program.defined_by(StatementKind.IMPORT)
