"""The cells that a notebook's kernel has run, as work to check."""

from dataclasses import replace

from autograder.desk.folder import Folder
from autograder.intake.helpers import Modules
from autograder.intake.kinds import Kind as FileKind
from autograder.intake.kinds import kind_of
from autograder.intake.magics import plain_python
from autograder.intake.program import Kind, Program
from autograder.intake.text import read_text
from autograder.work import SourceFile, Work


def work_so_far(folder: Folder, name: str | None) -> Work:
    """All that exercise `name` draws on. Outside a notebook, it is the work in the folder."""
    try:
        from IPython.core.getipython import get_ipython
    except ImportError:
        return folder.work()
    if not (shell := get_ipython()) or not shell.history_manager:
        return folder.work()
    cells, offsets, line = [], [], 1
    for number, cell in enumerate(shell.history_manager.input_hist_raw):
        cells.append(plain_python(cell) + "\n")
        offsets.append((line, number))
        line += cells[-1].count("\n")
    main = SourceFile("the notebook as run", "", "".join(cells), tuple(offsets))
    ours = {"check.py", "conftest.py", "test_public.py", *folder.assignment.files}
    files = [f for f in folder.sources() if f.data is not None and f.path not in ours]
    modules = [read_text(file, "") for file in files if kind_of(file.path) is FileKind.MODULE]
    work = Work.named(folder.assignment.name, main, tuple(Modules(modules).imported_by(main)))
    return _without_experiments(work, folder, [name] if name else [*folder.assignment.exercises])


def _without_experiments(work: Work, folder: Folder, names: list[str]) -> Work:
    """Blank the statements that the exercises do not draw on: plots, training runs, checks."""
    program = Program(work, folder.assignment.exercises)
    statements = [s for s in program.statements if s.module == len(work.helpers)]
    others = [statement for statement in statements if statement.kind is Kind.OTHER]
    values = {name for statement in others for name in statement.defines} - program.functions
    needed = program.reach(names)
    # A loop that fills a table defines nothing, and is known by the table that it uses.
    fillers = [statement for statement in others if statement.uses & values & needed]
    needed = program.reach(needed.union(*(statement.uses for statement in fillers)))
    kept = {
        line
        for statement in statements
        if statement.kind is not Kind.OTHER
        or statement in fillers
        or needed.intersection(statement.defines)
        for line in statement.lines
    }
    dropped = {line for statement in others for line in statement.lines} - kept
    lines = enumerate(work.main.text.split("\n"), 1)
    trimmed = "\n".join("" if number in dropped else line for number, line in lines)
    return replace(work, main=replace(work.main, text=trimmed))
