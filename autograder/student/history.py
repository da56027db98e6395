"""Turns the cells that a notebook's kernel has run into work to check."""

from dataclasses import replace
from typing import Any

from autograder.intake.helpers import Modules
from autograder.intake.kinds import FileKind, is_checkpoint, kind_of
from autograder.intake.mending import mend
from autograder.intake.text import NotebookCell, read_text, source_of_cells
from autograder.model.assignment import ExerciseKind
from autograder.model.submission import SubmittedFile
from autograder.model.work import Work
from autograder.source.compiling import StatementKind
from autograder.source.edits import with_lines
from autograder.source.program import CompiledWork
from autograder.student.folder import Folder


def running_shell() -> Any:
    """Give the IPython shell that this runs in, or None."""
    try:
        from IPython.core.getipython import get_ipython
    except ImportError:
        return None
    shell = get_ipython()
    return shell if shell and shell.history_manager else None


def student_modules(folder: Folder) -> list[SubmittedFile]:
    """List the modules in the folder that a notebook may import and hand in."""
    ours = {"check.py", "conftest.py", "test_public.py", *folder.assignment.files}
    files = (file for file in folder.sources() if file.data is not None and file.path not in ours)
    return [f for f in files if kind_of(f.path) is FileKind.MODULE and not is_checkpoint(f.path)]


def work_so_far(folder: Folder, name: str | None) -> Work:
    """Give the cells run so far that exercise `name` draws on.

    Outside a notebook, or if the work is several files, give the work in the folder.
    """
    shell = running_shell()
    if not shell or folder.assignment.modules:
        return folder.work()
    history = enumerate(shell.history_manager.input_hist_raw)
    cells = (NotebookCell(number, text, is_code=True) for number, text in history)
    as_run = source_of_cells("the notebook as run", "", cells)
    mended = mend(as_run, folder.assignment, folder.stub)
    modules = Modules(read_text(file, "") for file in student_modules(folder))
    helpers = tuple(modules.imported_by(mended.source))
    work = Work.named(folder.assignment.name, mended.source, helpers)
    return without_experiments(replace(work, notes=mended.notes), folder, name)


def without_experiments(work: Work, folder: Folder, name: str | None) -> Work:
    """Blank the statements that the exercises do not draw on: plots, training runs, checks."""
    if folder.assignment.modules or folder.assignment.of_kind(ExerciseKind.VARIABLE):
        return work  # whose top level is no experiment
    names = [name] if name else [*folder.assignment.exercises]
    program = CompiledWork(work, folder.assignment.exercises)
    statements = [s for s in program.statements if s.module == len(work.helpers)]
    others = [statement for statement in statements if statement.kind is StatementKind.OTHER]
    values = {name for statement in others for name in statement.defines} - program.functions
    needed = program.reach(names)
    # A loop that fills a table defines nothing, and is known by the table that it uses.
    fillers = [statement for statement in others if statement.uses & values & needed]
    needed = program.reach(needed.union(*(statement.uses for statement in fillers)))
    kept = {
        line
        for statement in statements
        if statement.kind is not StatementKind.OTHER
        or statement in fillers
        or needed.intersection(statement.defines)
        for line in statement.lines
    }
    dropped = {line for statement in others for line in statement.lines} - kept
    lines = enumerate(work.main.text.split("\n"), 1)
    trimmed = ("" if number in dropped else line for number, line in lines)
    return replace(work, main=with_lines(work.main, trimmed))
