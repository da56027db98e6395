"""Says whether two versions of some work hold the same answer to an exercise or question."""

import ast
import warnings
from collections.abc import Container
from functools import lru_cache
from typing import TYPE_CHECKING

from autograder.model.work import Work
from autograder.records.answers import answers_of
from autograder.records.arrivals import contents_digest
from autograder.records.formats import Version
from autograder.source.nodes import Definition, bound_by, top_level_nodes

if TYPE_CHECKING:
    from autograder.records.record import Record


def is_unchanged(record: "Record", version: Version, item: str | None) -> bool:
    """Compare `version` with the work that counts: in one item, or with None in all of them."""
    if version.files == record.version.files:
        return True
    other = record.store.judgement(version.folder, version.judgement_key)
    if not (other and record.attempt):
        return False
    exercises, questions = record.assignment.exercises, record.assignment.questions
    # An imported suite's exercise is a test, which may call any of the code.
    is_by_name = not record.assignment.imported or (other.work.steps and record.attempt.work.steps)
    for name in exercises.keys() if item is None else exercises.keys() & {item}:
        then, today = (
            code_of(work, name, exercises) if is_by_name else _all_code(work)
            for work in (other.work, record.attempt.work)
        )
        if then != today:
            return False
    asked = questions.keys() if item is None else questions.keys() & {item}
    if not asked:
        return True
    before, now = _answers(record, version), _answers(record, record.version)
    if item is not None and not now.get(item):
        return False  # what was marked may be in a file that we cannot read
    return all(before.get(name) == now.get(name) for name in asked)


def _answers(record: "Record", version: Version) -> dict[str, set[object]]:
    """Give what was typed and drawn for each question. Printed output changes with each run."""
    for submission in record.store.submissions(version.folder):
        if contents_digest(submission) == version.files:
            return {
                name: {(a.text, *(p for cell in a.cells for p in cell.pictures)) for a in answers}
                for name, answers in answers_of(record, submission, as_saved=True).items()
            }
    return {}


def code_of(work: Work, exercise: str, exercises: Container[str]) -> list[str]:
    """Give an exercise and the helpers that it reaches. Another exercise is marked on its own."""
    helpers = sorted(helper.text for helper in work.helpers)
    if work.steps:
        return [step.text for step in work.cells_for(exercise)] or [work.main.text, *helpers]
    statements = _parsed(work.main.text)
    if statements is None:
        return [work.main.text, *helpers]
    bound = {statement: _binds(statement) for statement in statements}
    names, reached = {exercise, "*"}, set()
    while more := [s for s in statements if s not in reached and bound[s] & names]:
        reached.update(more)
        names |= {name for s in more for name in _uses(s) if name not in exercises}
    return [ast.dump(s) for s in statements if s in reached] + helpers


@lru_cache(maxsize=8)
def _dumped(text: str) -> str:
    """Give a module without its comments and layout, or as it is if it cannot be parsed."""
    statements = _parsed(text)
    return text if statements is None else "\n".join(map(ast.dump, statements))


def _all_code(work: Work) -> list[str]:
    return sorted(f"{file.module}: {_dumped(file.text)}" for file in (work.main, *work.helpers))


@lru_cache(maxsize=8)
def _parsed(text: str) -> list[ast.stmt] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
        ast.dump(tree)  # which is recursive, and so may fail where parsing did not
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return tree.body


def _binds(statement: ast.stmt) -> set[str]:
    """Give the names that a statement binds, and all those in what it assigns to or deletes."""
    names = bound_by(statement)
    for node in top_level_nodes(statement):
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            names |= {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}
    return names


def _uses(statement: ast.stmt) -> set[str]:
    nodes = list(ast.walk(statement))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    used = {name.id for name in names}
    if isinstance(statement, Definition):
        used -= {node.arg for node in nodes if isinstance(node, ast.arg)}
        used -= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return used
