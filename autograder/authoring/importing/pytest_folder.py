"""Imports a folder of pytest or unittest files."""

import ast
import re
import sys
from collections.abc import Iterator
from importlib.metadata import packages_distributions
from pathlib import Path

from autograder.authoring.importing.importer import (
    Copied,
    Files,
    Generated,
    ImportRequest,
    MutantFiles,
)
from autograder.authoring.importing.originals import read_originals
from autograder.authoring.importing.probe import PlainRun, run_plain_pytest
from autograder.authoring.importing.pytest_listing import SuiteSurvey, plain_shares
from autograder.authoring.importing.roles import SuiteFolder
from autograder.authoring.reference import Reference, Region
from autograder.authoring.verify.mutants import mutants
from autograder.base.errors import GraderError
from autograder.base.files import read_text
from autograder.course.directory import AssignmentFiles
from autograder.judge.imported.pytest_files import files_in
from autograder.model.assignment import Assignment, Origins, SuiteFormat
from autograder.source.catalogue import read_source_file
from autograder.source.nodes import Definition
from autograder.suites.foreign.session import is_test_file
from autograder.suites.foreign.trimming import file_of

_IMPORT = re.compile(rb"(?m)^\s*(?:from|import) +([A-Za-z]\w*)")
_ALWAYS_THERE = {"pytest", "_pytest", "numpy"}
_SOLUTION_SECONDS = 60  # for one test
_HANDOUTS = ("README.md", "README.txt", "README.rst", "instructions.md", ".docs/instructions.md")


class PytestFolder:
    """The importer of a folder of pytest or unittest files."""

    tool = "pytest"

    def recognises(self, path: Path) -> bool:
        """Say whether a path is a folder. Those of other formats have been ruled out before."""
        return path.is_dir()

    def copy(self, request: ImportRequest) -> Copied:
        """Read the folder, with any solution and stub from elsewhere, and say what each file is."""
        files = read_originals(request.path)
        solutions = _take_in(request.solution, request.path, "solution", files)
        stubs = _take_in(request.stub, request.path, "stub", files)
        if request.solution and request.solution.resolve() == request.path.resolve():
            solutions = []
        folder = SuiteFolder(files, solutions, stubs)
        roles = folder.roles(str(request.path))
        files |= {place: files[path] for place, path in roles.data.items()}
        code = [files[name] for name in (*folder.tests, *roles.solution.values())]
        own = {Path(name).stem for name in (*files, *roles.solution)}
        imported = {name.decode() for text in code for name in _IMPORT.findall(text)}
        wanted = sorted(imported - own - sys.stdlib_module_names - _ALWAYS_THERE)
        homes = packages_distributions() if wanted else {}
        libraries = [name for name in wanted if name in homes]
        manifest = {
            "format": SuiteFormat.PYTEST.value,
            "public": list(request.public),
            "requirements": sorted({homes[name][0] for name in libraries}),
            "preload": [name for name in libraries if name != "gradescope_utils"],
            "solution": roles.solution,
            "stub": roles.stub,
        }
        return Copied(files, manifest)

    def generate(self, files: AssignmentFiles, assignment: Assignment) -> Generated:
        """Run the solution under plain pytest, to list the tests and see which files they use."""
        run = self._run(files, assignment, self.solution(files, assignment))
        survey = SuiteSurvey(files.private, assignment, run)
        handout = next((name for name in _HANDOUTS if (files.private / name).is_file()), None)
        return survey.generated(handout)

    def solution(self, files: AssignmentFiles, assignment: Assignment) -> Files:
        """Give the solution's files under the names that the tests import."""
        paths = _origins(assignment).solution.items()
        return {name: read_text(files.private / path).encode() for name, path in paths}

    def mutants(self, files: AssignmentFiles, assignment: Assignment) -> Iterator[MutantFiles]:
        """Give the solution with one small change in any of its files."""
        solution = self.solution(files, assignment)
        for name, path in _origins(assignment).solution.items():
            if not name.endswith(".py"):
                continue
            text, tree = read_source_file(files.private / path)
            imported = [node for node in tree.body if not _is_main_block(node)]
            is_script = not any(isinstance(node, Definition) for node in imported)
            whole = Region(0, 0, tree.body if is_script else imported, ())
            for mutant in mutants(Reference(text, tree, [whole])):
                changed = solution | {name: mutant.source.encode()}
                yield MutantFiles(mutant.change, f"{path}, line {mutant.line}", changed)

    def original_shares(
        self, files: AssignmentFiles, assignment: Assignment, handed_in: Files
    ) -> dict[str, float]:
        """Run plain pytest on these files, and give the share that each test earns."""
        return plain_shares(self._run(files, assignment, handed_in), assignment)

    def secrets(self, files: AssignmentFiles, assignment: Assignment) -> dict[str, str]:
        """Give the solution's functions and the hidden tests, by their places."""
        tests = assignment.tests
        hidden = {(file_of(t.id), t.id.rpartition("::")[2]) for t in tests if not t.public}
        hidden -= {(file_of(t.id), t.id.rpartition("::")[2]) for t in tests if t.public}
        found = {}
        solutions = _origins(assignment).solution.values()
        for path in {*solutions, *(file for file, _ in hidden)}:
            if not (path.endswith(".py") and (files.private / path).is_file()):
                continue
            text, tree = read_source_file(files.private / path)
            for node in ast.walk(tree):
                if isinstance(node, ast.FunctionDef) and (
                    path in solutions or (path, node.name) in hidden
                ):
                    found[f"{path}, line {node.lineno}"] = ast.get_source_segment(text, node) or ""
        return found

    def _run(self, files: AssignmentFiles, assignment: Assignment, handed_in: Files) -> PlainRun:
        solution = {name: text.decode() for name, text in self.solution(files, assignment).items()}
        is_solution = handed_in == self.solution(files, assignment)
        seconds = _SOLUTION_SECONDS if is_solution else assignment.seconds / 4
        return run_plain_pytest(
            assignment.name, {**files_in(files.private), **handed_in}, solution, seconds
        )


def _origins(assignment: Assignment) -> Origins:
    assert assignment.imported
    return assignment.imported


def _is_main_block(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and "__name__" in ast.unparse(node.test)


def _take_in(path: Path | None, folder: Path, role: str, files: Files) -> list[str]:
    """Give the Python files at `path`, after adding them to `files` if they lie elsewhere."""
    if path is None:
        return []
    if not path.exists() and (folder / path).exists():
        path = folder / path
    if not path.exists():
        raise GraderError(f"--{role}: there is no {path}. Name a Python file, or a folder of them.")
    found = read_originals(path) if path.is_dir() else {"": path.read_bytes()}
    if path.resolve().is_relative_to(folder.resolve()):
        home = path.resolve().relative_to(folder.resolve())
    else:
        while any(name.startswith(f"{role}/") for name in files):
            role += "_"
        is_package = "__init__.py" in found
        home = Path(role, path.resolve().name) if path.is_file() or is_package else Path(role)
    home = home if path.is_dir() or home.suffix == ".py" else home.with_name(f"{home.name}.py")
    placed = {(home / name).as_posix(): data for name, data in found.items()}
    files |= placed
    return [
        name
        for name, data in placed.items()
        if name.endswith(".py") and not (path.is_dir() and is_test_file(name, data))
    ]
