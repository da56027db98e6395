"""Sets a guest up to run the exercises that are scripts."""

import ast
import re
from collections.abc import Collection, Mapping

from autograder.judge.layout import home_of
from autograder.model.assignment import Assignment, ExerciseKind
from autograder.model.work import SourceFile
from autograder.sandbox.guest import script_exercises
from autograder.sandbox.host.connection import Host
from autograder.sandbox.host.oversight import RemoteError
from autograder.sandbox.launch.link import Budget, Stopped
from autograder.source.compiling import Statement
from autograder.source.edits import with_lines
from autograder.source.nodes import Definition, Import, lines_of
from autograder.source.statements import Unparsed, parsed, split
from autograder.suites.run import Run

_ENCODING = re.compile(r"\A((?:.*\n)?)[ \t]*#.*coding[:=].*")  # each file is written in UTF-8
_STAND_IN = "{0} = __import__('sys').modules[{1!r}].STAND_INS[{0!r}]"


def script_runners(
    host: Host,
    sources: list[SourceFile],
    assignment: Assignment,
    starter: Mapping[str, str],
    stand_ins: Collection[str],
    skipped: Collection[Statement],
) -> dict[str, object]:
    """Give the function that runs each script which has been worked on.

    The modules that it imports lack the `skipped` statements, as they do for every other exercise.
    """
    runners = {}
    for name in assignment.of_kind(ExerciseKind.SCRIPT):
        script = sources[home_of(name, sources, assignment)]
        given = SourceFile(script.name, "", starter.get(script.name, ""))
        code = _own_code(script, assignment)
        if code != _own_code(given, assignment) or "NotImplementedError" not in "".join(code):
            mended = (
                s if s is script else without_accidents(s, at, skipped)
                for at, s in enumerate(sources)
            )
            texts = {s.name: _with_stand_ins(s, stand_ins, assignment) for s in mended}
            work = {path: _ENCODING.sub(r"\1", text) for path, text in texts.items()}
            files = [file for file in assignment.files if (host.folder / file).exists()]
            runners[name] = host.run_ours(script_exercises.runner, name, script.name, work, files)
    return runners


def blame_crash(run: Run, host: Host, sources: list[SourceFile]) -> None:
    """If a check failed after its script crashed, make that crash the reason."""
    if run.error is None or host.stopped or not run.calls:
        return
    host.meter.budget = Budget(1)
    try:
        host.run_ours(script_exercises.raise_last_crash, [source.name for source in sources])
    except (RemoteError, Stopped) as crash:
        run.error, run.calls[-1].returned = crash, False


def _own_code(script: SourceFile, assignment: Assignment) -> list[str]:
    """Describe a script's statements, apart from its imports and the other exercises."""
    others = assignment.of_kind(ExerciseKind.DEFINITION)
    return [
        piece.message if isinstance(piece, Unparsed) else ast.dump(piece)
        for piece in split(script, ())
        if getattr(piece, "name", "") not in others and not isinstance(piece, Import)
    ]


def without_accidents(
    source: SourceFile, module: int, skipped: Collection[Statement]
) -> SourceFile:
    """Blank the lines of a module that are not Python, or that could not run."""
    gone = {statement.node for statement in skipped if statement.module == module}
    # Of `import missing, numpy`, only a part failed.
    starts = {node.lineno for node in gone if node}
    starts -= {n.lineno for n in parsed(source, ()) if isinstance(n, Import) and n.names[1:]}
    kept = {n for node in parsed(source, ()) if node.lineno not in starts for n in lines_of(node)}
    lines = enumerate(source.text.split("\n"), 1)
    return with_lines(source, (line if number in kept else "" for number, line in lines))


def _with_stand_ins(source: SourceFile, stand_ins: Collection[str], assignment: Assignment) -> str:
    """Give a file's text with each stand-in bound right after the student's own definition."""
    names = [name for name in assignment.of_kind(ExerciseKind.DEFINITION) if name in stand_ins]
    names = [name for name in names if assignment.file_of(name) == source.name]
    if not names:
        return source.text
    lines = [*source.text.split("\n"), ""]
    ends = {n.name: n.end_lineno or 0 for n in parsed(source, ()) if isinstance(n, Definition)}
    for end, name in sorted(((ends.get(name, 0), name) for name in names), reverse=True):
        is_blank = not lines[end].strip()  # as it nearly always is, so lines keep their numbers
        lines[end : end + is_blank] = [_STAND_IN.format(name, script_exercises.__name__)]
    return "\n".join(lines)
