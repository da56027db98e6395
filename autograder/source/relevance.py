"""Picks the top-level statements to run, leaving out slow ones that no verdict can depend on.

A statement matters if it binds a name that an exercise reaches, or touches a changeable value that
one reaches. Wherever that is unclear, it matters.
"""

import ast
import dis
import marshal
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from types import CodeType

from autograder.source.compiling import Statement, StatementKind
from autograder.source.nodes import assigned_by, top_level_nodes
from autograder.source.program import CompiledWork
from autograder.source.state import changeable_names, libraries_with_state, packages_of

# Code that has one of these may get at any name.
_DYNAMIC = frozenset(
    {"globals", "vars", "locals", "eval", "exec", "modules", "__import__", "import_module"}
    | {"__main__", "__globals__", "__builtins__", "builtins", "__subclasses__", "inspect", "gc"}
)
# What these do outlasts them: a setting, a seed or a file.
_LASTING = re.compile(
    r"seed|options|environ|chdir|mkdir|makedirs|getcontext|delattr|sys|shutil"
    r"|set(attr|locale|context|state|_state|_printoptions|_option|_config)"
    r"|save(z\w*|txt)?|dump|write\w*|tofile|to_(csv|json|pickle|excel)"
)
_GLOBAL_DRAWS = frozenset({"random", "numpy.random", "rvs", "sample"})
_NAMES_AN_ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR")


def worth_running(
    program: CompiledWork, wanted: Collection[str], slow_packages: Collection[str]
) -> list[Statement]:
    """List the statements that the `wanted` names can depend on, and every quick one.

    The quick ones, such as an `assert`, run so that the student still hears of a slip in one.
    """
    imports = [s for s in program.statements if s.kind is StatementKind.IMPORT]
    slow = {s for s in imports if packages_of(s).intersection(slow_packages)}
    slow_names = program.functions.union(*(statement.defines for statement in slow))
    others = [s for s in program.statements if s.kind is StatementKind.OTHER and s.can_run]
    trials = (s for s in others if not isinstance(s.node, ast.Assert))
    slow |= {s for s in trials if s.uses & slow_names or _has_a_loop(s)}
    # Most work has no experiments, and needs whatever it imports.
    if all(s in imports and program.needed.intersection(s.defines or s.uses) for s in slow):
        return program.statements
    graph = _Dependencies(program)
    matter = graph.statements_behind(wanted)
    chosen, spoilt = [], set[str]()
    for statement in program.statements:
        is_kept = statement.is_plain or statement in matter or not statement.can_run
        touched = set() if is_kept else graph.reach(graph.uses(statement))
        if is_kept or not (statement in slow or touched & spoilt):
            chosen.append(statement)
        else:
            spoilt |= {*statement.defines, *(touched & graph.changeable)}
    return chosen


def _has_a_loop(statement: Statement) -> bool:
    nodes = top_level_nodes(statement.node) if statement.node else ()
    return any(isinstance(node, ast.For) for node in nodes)


class _Dependencies:
    def __init__(self, program: CompiledWork) -> None:
        self._program = program
        self.changeable = changeable_names(program)
        self._variables = program.defined_by(StatementKind.OTHER) - program.functions
        self._uses: dict[Statement, frozenset[str]] = {}
        self._binders: dict[str, list[Statement]] = defaultdict(list)
        self._libraries: dict[str, set[str]] = defaultdict(set)  # the names imported from each
        for statement in program.statements:
            for part in [statement] if statement.can_run else statement.spares:
                for name in part.defines:
                    self._binders[name].append(part)
            is_import = statement.kind is StatementKind.IMPORT
            for library in libraries_with_state(statement) if is_import else ():
                self._libraries[library].update(statement.defines)

    def uses(self, statement: Statement) -> frozenset[str]:
        """Give the names that a statement uses. `X.mean()` does not use a variable `mean`."""
        if statement not in self._uses:
            uses, has_one_module = statement.uses, len(self._program.sources) == 1
            unsure = uses & self._variables
            if unsure and has_one_module and statement.kind is not StatementKind.OTHER:
                uses -= unsure.difference(_global_names(marshal.loads(statement.code), unsure))
            self._uses[statement] = uses
        return self._uses[statement]

    def reach(self, names: Iterable[str], known: Collection[str] = ()) -> set[str]:
        """Give these names and all that their values are made from, apart from the `known` ones."""
        found: set[str] = set()
        new = set(names)
        while new := {name for name in new - found if name not in known}:
            found |= new
            binders = (s for name in new & self._binders.keys() for s in self._binders[name])
            new = set().union(*map(self.uses, binders))
        return found

    def statements_behind(self, wanted: Collection[str]) -> set[Statement]:
        """Give the statements that could change what these names are or do."""
        needed, matter = self.reach([*wanted, "*"]), set[Statement]()
        waiting = {s: self._touched(s) for s in self._program.statements if s.can_run}
        while _DYNAMIC.isdisjoint(needed):
            state = self._state_in(needed, matter)
            found = [
                s for s, touched in waiting.items() if touched & state or self._binds(s, needed)
            ]
            if not found:
                return matter
            for statement in found:
                del waiting[statement]
                matter.add(statement)
                needed |= self.reach([*self.uses(statement), *statement.defines], needed)
        return set(self._program.statements)

    def _touched(self, statement: Statement) -> set[str]:
        """Give the names that running a statement may get at, with "*" if it always matters."""
        if statement.is_plain or statement.kind in (StatementKind.IMPORT, StatementKind.FALLBACK):
            return set()
        names = self.reach(self.uses(statement))
        is_lasting = names & _DYNAMIC or any(map(_LASTING.fullmatch, names))
        return names | {"*"} if is_lasting else names

    def _state_in(self, needed: set[str], matter: set[Statement]) -> set[str]:
        state = {"*", *(needed & self.changeable)}
        state.update(*(names for names in self._libraries.values() if names & needed))
        at_load = (s for s in matter if s.kind is StatementKind.OTHER and s.defines)
        if any(self.reach(self.uses(statement)) & _GLOBAL_DRAWS for statement in at_load):
            state |= _GLOBAL_DRAWS
        return state

    def _binds(self, statement: Statement, needed: set[str]) -> bool:
        if not needed.isdisjoint(statement.defines):
            return True
        if statement.node is None:  # a library that some function imports, loaded ahead
            return not needed.isdisjoint(statement.uses)
        if statement.kind is StatementKind.IMPORT:
            # `import matplotlib.pyplot as plt` also completes a plain `import matplotlib`.
            return bool(packages_of(statement) & needed & self._binders.keys())
        return bool(statement.changes & needed and assigned_by(statement.node) & needed)


def _global_names(code: CodeType, names: frozenset[str]) -> Iterator[str]:
    """Give those of these names that compiled code uses other than as an attribute."""
    if not names.isdisjoint(code.co_names):
        for step in dis.get_instructions(code):
            if step.opcode in dis.hasname and step.opname not in _NAMES_AN_ATTRIBUTE:
                yield step.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant, names)
