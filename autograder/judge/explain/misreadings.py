"""Finds faults that the text alone shows: unreadable code, and names that were not meant."""

import ast
import difflib
import re
from collections.abc import Collection, Sequence

from autograder.judge.explain.blame import Blame
from autograder.judge.explain.traces import Spot, TracedRun
from autograder.sandbox.host.oversight import RemoteError
from autograder.source.compiling import StatementKind
from autograder.source.program import CompiledWork
from autograder.source.routines import Routine, set_by
from autograder.source.statements import Unparsed
from autograder.source.tweaks.vocabulary import Vocabulary

_NEARLY = 0.8
_UNDEFINED = re.compile(r"name '(\w+)' is not defined")


def near_miss(name: str, program: CompiledWork, exercises: Collection[str]) -> Blame | None:
    """Blame a definition whose name is nearly that of an exercise which is not written."""

    def plain(text: str) -> str:
        return text.lower().replace("_", "")

    definitions = (s for s in program.statements if s.kind is StatementKind.DEFINITION)
    spare = {s.defines[0]: s for s in definitions if s.defines[0] not in exercises}
    meant = {plain(exercise): exercise for exercise in exercises}
    for written, statement in reversed(spare.items()):
        closest = difflib.get_close_matches(plain(written), meant, 1, _NEARLY)
        is_jumbled = sorted(plain(written)) == sorted(plain(name))
        is_unused = not program.users_of(written) & set(exercises) or plain(written) == plain(name)
        if (is_jumbled or closest == [plain(name)]) and is_unused:
            says = f"This defines `{written}`, but the checks look for `{name}`, spelt exactly so."
            return Blame(Spot(statement.module, statement.line), says)
    return None


def undefined_name(example: TracedRun) -> str:
    """Give the name that a NameError is about, or ""."""
    error = example.run.error
    is_name_error = isinstance(error, RemoteError) and error.builtin == "NameError"
    found = _UNDEFINED.match(str(error)) if is_name_error else None
    return found[1] if found else ""


def skipped_statement(name: str, program: CompiledWork, notes: Sequence[str]) -> Blame | None:
    """Blame a top-level statement that should have defined a name, but was skipped."""
    spots = [Spot(s.module, s.line) for s in program.statements if name in s.defines]
    for module, piece in program.unparsed:
        if _would_define(name, piece, program.sources[module].text):
            spots.append(Spot(module, piece.line))
    spots += [Spot(s.module, s.line) for s in program.statements if "*" in s.defines]
    for spot in spots:
        opening = f"{program.sources[spot.module].label(spot.line)}: skipped "
        for note in notes:
            if note.startswith(opening):
                why = note.removeprefix(opening).partition(". ")[2]
                return Blame(spot, f"This statement was skipped, so there is no `{name}`. {why}")
    return None


def _would_define(name: str, piece: Unparsed, text: str) -> bool:
    lines = "\n".join(text.split("\n")[piece.first_line - 1 : piece.line])
    return bool(
        re.search(
            rf"^\s*(?:(?:import|from)\b.*\b{name}\b|(?:\w+, *)*{name}\b[\w, ]*=)", lines, re.M
        )
    )


def stray_global(
    routines: Collection[Routine], program: CompiledWork, vocabulary: Vocabulary
) -> Blame | None:
    """Blame a function that reads a variable from outside, where it seems to mean a parameter."""
    variables = program.defined_by(StatementKind.OTHER) - program.functions
    for routine in routines:
        reads = [name for name in routine.names if isinstance(name.ctx, ast.Load)]
        unread = [p for p in routine.parameters if all(name.id != p for name in reads)]
        meant = vocabulary.signature(routine)
        pairs = zip(meant, routine.parameters, strict=False)
        renamed = {theirs: ours for theirs, ours in pairs if theirs not in routine.variables}
        for name in reads:
            if name.id not in renamed or name.id in program.functions:
                continue
            given = renamed[name.id]
            is_global = name.id in variables
            what = "the global variable" if is_global else "the undefined name"
            says = (
                f"`{routine.node.name}` reads {what} `{name.id}`, but its parameter is `{given}`."
            )
            return Blame(
                Spot(routine.module, routine.node.lineno if given in unread else name.lineno), says
            )
    return None


def shared_default(routines: Collection[Routine]) -> Blame | None:
    """Blame a `def` whose default list or dictionary is changed, and so grows from call to call."""
    for routine in routines:
        given = routine.node.args
        changed = {name for statement in routine.statements for name in set_by(statement)}
        for parameter, default in zip(reversed(given.args), reversed(given.defaults), strict=False):
            if isinstance(default, ast.List | ast.Dict) and parameter.arg in changed:
                says = f"The default for `{parameter.arg}` is made once, and every call shares it."
                return Blame(Spot(routine.module, routine.node.lineno), says)
    return None


def globals_on(spot: Spot, routines: Collection[Routine], program: CompiledWork) -> list[str]:
    """List the variables from outside its function that a line reads, apart from constants."""
    variables = program.defined_by(StatementKind.OTHER) - program.functions
    return sorted(
        {
            name.id
            for routine in routines
            for name in routine.names
            if Spot(routine.module, name.lineno) == spot and name.id not in routine.variables
            if name.id in variables and not (name.id.isupper() and len(name.id) > 1)
        }
    )
