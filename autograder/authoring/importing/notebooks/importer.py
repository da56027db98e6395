"""What importing nbgrader's notebooks and Otter's have in common."""

import importlib.util
import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import packages_distributions
from pathlib import Path
from typing import Any

import nbformat

from autograder.authoring.importing.importer import Files, Generated, ImportRequest, MutantFiles
from autograder.authoring.importing.notebooks import regions
from autograder.authoring.importing.notebooks.name_sources import modules_in, plan_of
from autograder.authoring.importing.notebooks.original import OriginalResult, run_original
from autograder.authoring.importing.notebooks.prepared import (
    Notebook,
    PreparedNotebook,
    notebook_text,
    read_notebook,
    statements_of,
    title_of,
)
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

# nbgrader's own limit for a cell, and room for the tables and plots that notebooks keep.
_LIMITS = {"seconds": 30, "memory_mb": 2048}
_ALWAYS_THERE = {"numpy", "pytest"}
_NOT_PRELOADED = ("otter", "__main__", "__future__", "antigravity", "this")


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
        for each in notebooks.values():
            readable = unpacked.own | unpacked.files | unpacked.inputs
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
        counted = {test.id for e in assignment.exercises.values() for test in e.tests}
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


def shared_settings(notebooks: Iterable[Notebook], files: Iterable[str]) -> dict[str, Any]:
    """Give the keys of the manifest that are the same for both tools: limits and libraries."""
    cells = (cell for notebook in notebooks for cell in notebook.cells if cell.cell_type == "code")
    nodes = (node for cell in cells for node in statements_of(cell.source))
    packages = _libraries({module for node in nodes for module in modules_in(node)}, files)
    homes = packages_distributions() if packages - _ALWAYS_THERE else {}
    wanted = {homes[name][0] for name in packages - _ALWAYS_THERE if name in homes}
    return {**_LIMITS, "requirements": sorted(wanted)}


def _libraries(modules: Iterable[str], files: Iterable[str]) -> set[str]:
    """Give the installed packages that these modules are in, apart from the assignment's own."""
    own = {path.partition("/")[0].removesuffix(".py") for path in files}
    packages = {module.partition(".")[0] for module in modules} - own - {*_NOT_PRELOADED}
    return {package for package in packages if importlib.util.find_spec(package)}


def refuse_options(request: ImportRequest) -> None:
    """Refuse the options that only a folder of test files can use."""
    given = {"--solution": request.solution, "--stub": request.stub, "--public": request.public}
    if option := next((name for name, value in given.items() if value), None):
        raise GraderError(
            f"{request.path} marks its own solutions and hidden tests. Import it without {option}."
        )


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
    installed = _libraries(plan.imports, unpacked.own | unpacked.files | unpacked.inputs)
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
