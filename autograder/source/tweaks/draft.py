"""One function as text that can be edited by offsets, with what is known of its variables."""

import ast
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from autograder.source.excerpts import Excerpt
from autograder.source.routines import Routine
from autograder.source.tweaks.vocabulary import Vocabulary

ARRAYS = ("vector", "matrix", "mask")
SEQUENCES = (*ARRAYS, "list", "tuple", "str")


class Splice(NamedTuple):
    """Text to put in place of some bytes of a draft."""

    start: int
    end: int
    text: str


def are_apart(some: Sequence[Splice], others: Sequence[Splice]) -> bool:
    """Say whether two sets of splices can both be made."""
    return all(one.end <= other.start or other.end <= one.start for one in some for other in others)


class Tweak(NamedTuple):
    """One small edit. The lower its cost, the more often students make the slip that it undoes."""

    cost: float  # from 0.5 for an everyday slip to 5 for a far-fetched one
    line: int  # on which the slip would be
    splices: tuple[Splice, ...]
    adds: bool = False  # a statement, somewhere below that line


class Draft:
    """The text of one function, which makes tweaks of itself."""

    def __init__(
        self,
        routine: Routine,
        kinds: Mapping[str, Collection[str]],  # of the values that each variable was seen to hold
        functions: Sequence[str],  # the student's other functions
        vocabulary: Vocabulary,
        constants: Sequence[Excerpt] = (),  # the top-level assignments of a literal
    ) -> None:
        self.routine, self.functions, self.vocabulary = routine, functions, vocabulary
        self.constants, self._kinds = constants, kinds
        node = routine.node
        lines = routine.source.text.split("\n")[node.lineno - 1 : node.end_lineno]
        # An indented function compiles only inside a block, and `super()` only inside a class.
        head = f"class {routine.owner or '_'}:\n" if node.col_offset else ""
        self.text = head + "\n".join(lines) + "\n"
        self._bytes = self.text.encode()
        sizes = (len(line.encode()) + 1 for line in lines)
        self._offsets = dict(enumerate(accumulate(sizes, initial=len(head.encode())), node.lineno))

    def splice(self, node: ast.expr | ast.stmt | ast.arg | ast.keyword, text: str) -> Splice:
        """Give the splice that puts text in place of a node."""
        start = self._offsets[node.lineno] + node.col_offset
        return Splice(start, self._offsets[node.end_lineno or 0] + (node.end_col_offset or 0), text)

    def put(self, node: ast.expr | ast.stmt, text: str, cost: float) -> Tweak:
        """Give the tweak that puts text in place of a node."""
        bracketed = f"({text})" if isinstance(node, ast.expr) else text
        return Tweak(cost, node.lineno, (self.splice(node, bracketed),))

    def of(self, node: ast.expr | ast.stmt | ast.keyword) -> str:
        """Give a node's text."""
        return self.replaced_by(self.splice(node, ""))

    def replaced_by(self, splice: Splice) -> str:
        """Give the text that a splice takes out."""
        return self._bytes[splice.start : splice.end].decode()

    def atom(self, node: ast.expr) -> str:
        """Give an expression's text, in brackets."""
        return f"({self.of(node)})"

    def margin(self, statement: ast.stmt) -> str | None:
        """Give a statement's indentation, or None if it shares its line with another."""
        start = self._offsets[statement.lineno]
        before = self._bytes[start : start + statement.col_offset].decode()
        return None if before.strip() else before

    def before(self, statement: ast.stmt, text: str) -> Splice:
        """Give the splice that adds lines above a statement."""
        start = self._offsets[statement.lineno]
        return Splice(start, start, text)

    def after(self, statement: ast.stmt, text: str) -> Splice:
        """Give the splice that adds lines below a statement."""
        end = self._offsets[(statement.end_lineno or 0) + 1]
        return Splice(end, end, text)

    def moved(self, statements: Sequence[ast.stmt], margin: str) -> str:
        """Give the whole lines of some statements, at another indentation."""
        old = self.margin(statements[0]) or ""
        start, end = self.before(statements[0], "").start, self.after(statements[-1], "").end
        lines = self._bytes[start:end].decode().split("\n")[:-1]
        return "".join(f"{margin}{line.removeprefix(old)}\n" for line in lines)

    def kinds(self, node: ast.expr) -> Collection[str]:
        """Give the kinds of value that an expression was seen to have. Most are not known."""
        return self._kinds.get(node.id, ()) if isinstance(node, ast.Name) else ()

    def may_be(self, node: ast.expr, *kinds: str) -> bool:
        """Say whether an expression may have one of these kinds."""
        return not self.kinds(node) or any(kind in self.kinds(node) for kind in kinds)

    def holding(self, *kinds: str) -> list[str]:
        """List the variables that were seen to hold one of these kinds."""
        seen = ((name, self._kinds.get(name, ())) for name in self.routine.variables)
        return [name for name, held in seen if any(kind in held for kind in kinds)]

    def are_alike(self, one: str, other: str) -> bool:
        """Say whether two variables held the same kind of value, as far as is known."""
        ones, others = self._kinds.get(one), self._kinds.get(other)
        return not ones or not others or not set(ones).isdisjoint(others)

    def visible(self, line: int) -> list[str]:
        """List the variables that may have a value on a line."""
        loops = self.routine.loops_round(line)
        last = (loops[0].end_lineno or line) if loops else line
        return [name for name in self.routine.variables if self._bound_at.get(name, 0) <= last]

    def distance_from_home(self, node: ast.Name) -> float:
        """Give a cost for adding a step to a variable here, when it could go where that is set."""
        names, loops = self.routine.names, self.routine.loops_round
        stores = [n.lineno for n in names if n.id == node.id and isinstance(n.ctx, ast.Store)]
        reads = [n for n in names if n.id == node.id and isinstance(n.ctx, ast.Load)]
        if not stores or node.id in self.routine.parameters or len({n.lineno for n in reads}) > 1:
            return 0
        is_assigned = isinstance(self.routine.statement_at(stores[-1]), ast.Assign)
        return 0.6 * (is_assigned and len(loops(stores[-1])) <= len(loops(node.lineno)))

    @cached_property
    def _bound_at(self) -> dict[str, int]:
        stores = (name for name in reversed(self.routine.names) if isinstance(name.ctx, ast.Store))
        return {name.id: name.lineno for name in stores if name.id not in self.routine.parameters}

    @cached_property
    def unused(self) -> list[str]:
        """List the variables that nothing reads, which often belong where the slip is."""
        read = {name.id for name in self.routine.names if isinstance(name.ctx, ast.Load)}
        return [name for name in self.routine.variables if name not in read and name != "_"]

    @cached_property
    def counts(self) -> list[str]:
        """List expressions for how many of something there are."""
        loops = (node for node in self.routine.statements if isinstance(node, ast.For))
        counters = {name.id for n in loops for name in ast.walk(n.target) if type(name) is ast.Name}
        given = [name for name in self.holding(*SEQUENCES) if name in self.routine.parameters]
        whole = [name for name in self.holding("int") if name not in counters]
        return [*whole, *(f"len({name})" for name in given)]

    @cached_property
    def has_fractions(self) -> bool:
        """Say whether the function was seen to handle floats or arrays."""
        return bool(self.holding("float", "vector", "matrix"))

    @cached_property
    def has_arrays(self) -> bool:
        """Say whether the function was seen to handle numpy arrays."""
        return bool(self.holding(*ARRAYS))
