"""What importing nbgrader's notebooks and Otter's have in common."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import nbformat

from autograder.authoring.importing.importer import Files, Generated, MutantFiles
from autograder.authoring.importing.notebooks import regions
from autograder.authoring.importing.notebooks.name_sources import plan_of
from autograder.authoring.importing.notebooks.original import OriginalResult, run_original
from autograder.authoring.importing.notebooks.prepared import (
    Notebook,
    PreparedNotebook,
    notebook_text,
    read_notebook,
    statements_of,
    title_of,
)
from autograder.authoring.importing.notebooks.settings import libraries_among
from autograder.base.errors import GraderError
from autograder.base.wording import listed
from autograder.course.directory import AssignmentFiles
from autograder.course.listing import BUILT, Listing
from autograder.intake.notebooks.release import qualified_name
from autograder.judge.imported.notebooks.suite import read_plans, solution_files
from autograder.model.assignment import Assignment, Exercise, ImportedTest
from autograder.model.notebook_plan import (
    PUBLIC_PLAN,
    CellTest,
    FixedCell,
    NotebookPlan,
    Plans,
    Sources,
)
from autograder.source.nodes import bound_by, imported_by
from autograder.suites.foreign.trimming import words_in


@dataclass(frozen=True)
class Unpacked:
    """All of an assignment's own files, by what they are for."""

    notebooks: dict[str, PreparedNotebook]
    files: Files  # that students get
    inputs: Files = field(default_factory=dict)  # that their work may read only while it is graded
    own: Files = field(default_factory=dict)  # that the solution hands in beside its notebooks
    notes: list[str] = field(default_factory=list)


class NotebookImporter(ABC):
    """Builds an assignment from its notebooks, once a subclass has taken them apart."""

    leniency: str  # says why the solution passes some `tests` here, though not under its own tool

    @abstractmethod
    def unpack(self, folder: Path, names: tuple[str, ...]) -> Unpacked:
        """Take apart these notebooks in an assignment's private folder."""

    def generate(self, files: AssignmentFiles, assignment: Assignment) -> Generated:
        """Make the students' notebooks, the plans and the listing, and try the solution."""
        unpacked = self.unpack(files.private, assignment.handed_in)
        notebooks = _with_distinct_names(unpacked.notebooks)
        plans = {name: _plan(name, notebooks, unpacked) for name in notebooks}
        cells = {
            key: cell for plan in plans.values() for key, cell in plan.cells.items() if cell.tests
        }
        questions = tuple(q for prepared in notebooks.values() for q in prepared.questions)
        if not (cells or questions):
            raise GraderError(
                f"{listed(notebooks)}: no cell is a test, or has points to be marked."
            )
        tried: dict[str, OriginalResult] = {}
        for name, each in notebooks.items():
            readable = (
                {name: plans[name].solution.encode()}
                | unpacked.own
                | unpacked.files
                | unpacked.inputs
            )
            tried |= run_original(each.solution, each.cells, each.before_each_cell, readable)
        public = {name: notebook_text(each.released).encode() for name, each in notebooks.items()}
        public[PUBLIC_PLAN] = _json({name: _public_part(plan) for name, plan in plans.items()})
        exercises = tuple(_exercise(key, cell) for key, cell in cells.items())
        listing = Listing(
            exercises, questions, (*unpacked.files,), (*unpacked.inputs,), (PUBLIC_PLAN,)
        )
        notes = list(unpacked.notes)
        excused = [name for name, result in tried.items() if result.is_excused and result.share]
        if excused:
            notes.append(self.leniency.format(tests=listed(excused)))
        failing = {name: result.why for name, result in tried.items() if result.share < 1}
        return Generated(
            listing,
            public | unpacked.files,
            notes,
            failing=failing,
            built=_json(plans, (*unpacked.own,)),
        )

    def solution(self, files: AssignmentFiles, assignment: Assignment) -> Files:
        """Give the notebooks with their answers in them."""
        return solution_files(files.private)

    def mutants(self, files: AssignmentFiles, assignment: Assignment) -> Iterator[MutantFiles]:
        """Give the solution with one small change in any of its answers."""
        right = self.solution(files, assignment)
        for name, plan in _plans(files).items():
            released = read_notebook(files.public / name)
            for mutant in (
                regions.mutants_of(name, _parsed(plan.solution), released) if plan.tests else ()
            ):
                yield replace(mutant, files=right | mutant.files)

    def original_shares(
        self, files: AssignmentFiles, assignment: Assignment, handed_in: Files
    ) -> dict[str, float]:
        """Run these notebooks in a Jupyter kernel, and give the share that each test earns."""
        assert assignment.imported
        readable = handed_in | {n: (files.public / n).read_bytes() for n in assignment.files}
        readable |= {n: (files.private / n).read_bytes() for n in assignment.imported.inputs}
        counted = {test.id for test in assignment.tests}
        shares = {}
        for name, plan in _plans(files).items():
            prefix = qualified_name(name, "")
            cells = plan.cells | {key.removeprefix(prefix): c for key, c in plan.cells.items()}
            tried = run_original(
                _parsed(handed_in[name].decode()), cells, plan.before_each_cell, readable
            )
            for test in (test for test in plan.tests if test.id in tried):
                needed = counted.intersection(test.together) | {test.id}
                shares[test.id] = min(tried[other].share for other in needed)
        return shares

    def secrets(self, files: AssignmentFiles, assignment: Assignment) -> dict[str, str]:
        """Give the answers and the hidden tests, by their places."""
        found: dict[str, str] = {}
        for name, plan in _plans(files).items():
            released = read_notebook(files.public / name)
            found |= regions.secrets_of(name, plan, _parsed(plan.solution), released)
        return found


def tests_that_prepare(files: AssignmentFiles, tests: Collection[str]) -> set[str]:
    """Give the earlier tests that make a value which one of these tests uses."""
    found = set()
    for plan in _plans(files).values():
        used: set[str] = set()
        for test in reversed(plan.tests):
            made = (bound_by(node) - imported_by(node) for node in statements_of(test.source))
            if test.id not in tests and used.intersection(name for names in made for name in names):
                found.add(test.id)
            if test.id in tests or test.id in found:
                used |= words_in(test.source)
    return found


def _plans(files: AssignmentFiles) -> dict[str, NotebookPlan]:
    return read_plans(files.private / BUILT).notebooks


def _parsed(text: str) -> Notebook:
    return nbformat.reader.reads(text)


def _json(plans: dict[str, NotebookPlan], own_files: tuple[str, ...] = ()) -> bytes:
    return json.dumps(asdict(Plans(plans, own_files)), indent=1).encode() + b"\n"


def _with_distinct_names(notebooks: dict[str, PreparedNotebook]) -> dict[str, PreparedNotebook]:
    """Put its notebook's name before the id of each test or question that is not the only one."""
    uses = Counter(
        name
        for each in notebooks.values()
        for name in (
            *(k for k, c in each.cells.items() if c.tests),
            *(q.name for q in each.questions),
        )
    )

    def renamed(notebook: str, prepared: PreparedNotebook) -> PreparedNotebook:
        def name(old: str) -> str:
            return qualified_name(notebook, old) if uses[old] > 1 else old

        cells = {
            key: replace(cell, tests=tuple(replace(test, id=name(test.id)) for test in cell.tests))
            for key, cell in prepared.cells.items()
        }
        questions = [replace(question, name=name(question.name)) for question in prepared.questions]
        return replace(prepared, cells=cells, questions=questions)

    return {name: renamed(name, prepared) for name, prepared in notebooks.items()}


def _plan(name: str, notebooks: dict[str, PreparedNotebook], unpacked: Unpacked) -> NotebookPlan:
    """Make a notebook's plan, with each cell under the name that a Step has for it."""
    plan = plan_of(notebooks[name])
    cells = {
        cell.tests[0].id.partition("/")[0] if cell.tests else key: cell
        for key, cell in plan.cells.items()
    }
    installed = libraries_among(plan.imports, unpacked.own | unpacked.files | unpacked.inputs)
    imports = tuple(module for module in plan.imports if module.partition(".")[0] in installed)
    return replace(plan, cells=cells, imports=imports)


def _public_part(plan: NotebookPlan) -> NotebookPlan:
    def public(test: CellTest) -> CellTest:
        points = test.points if test.is_public else 0  # partial credit is the whole cell's
        return replace(test, source=test.public_source, points=points, sources=Sources())

    cells = {
        key: FixedCell(cell.code, tuple(public(test) for test in cell.tests if test.public_source))
        for key, cell in plan.cells.items()
    }
    return NotebookPlan(cells)  # the grader's seed is secret too


def _exercise(name: str, cell: FixedCell) -> Exercise:
    titles = [title_of(test.public_source) for test in cell.tests]
    is_single = cell.tests[0].id == name
    tests = tuple(
        ImportedTest(
            test.id,
            title or (name if is_single else f"{name}, test {number}"),
            test.points,
            bool(test.public_source),
        )
        for number, (test, title) in enumerate(zip(cell.tests, titles, strict=True), 1)
    )
    return Exercise(name, name, round(sum(test.points for test in tests), 9), tests=tests)
