"""Runs a native check that the manifest lists under `beside`, in the student's own process."""

import ast
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from autograder.model.assignment import Assignment
from autograder.model.judgement import Verdict
from autograder.model.work import SourceFile
from autograder.sandbox.host.oversight import Oversight
from autograder.sandbox.launch.link import Link, Stopped
from autograder.source.nodes import Import
from autograder.suites import plugin
from autograder.suites.check import Check
from autograder.suites.foreign.beside import BesideJob, BesideResult, run_beside
from autograder.suites.foreign.session import function_id
from autograder.suites.foreign.trimming import only_these_tests
from autograder.suites.functions import id_of
from autograder.suites.run import Run

_NEVER_SENT = ("mistakes.py", "alternatives.py", "conftest.py", "check.py")
_CONFTEST = """\
import importlib, types
import numpy as np, pytest

@pytest.fixture(scope="session")
def student():
    modules = [importlib.import_module(name) for name in {modules!r}]
    whole = types.ModuleType("student")
    for module in modules:
        vars(whole).update({{module.__name__.rpartition(".")[2]: module}} | vars(module))
    return whole if modules[1:] else modules[0]

@pytest.fixture
def rng(request):
    return np.random.default_rng({seeds!r}[request.node.name])
"""
_NOT_REACHED = BesideResult(0, Verdict.ERROR, "The check could not be started with this work.")


class BesideRunner:
    """Runs such checks for one work. A check's cases share one guest."""

    def __init__(
        self,
        assignment: Assignment,
        start: Callable[[], Link],
        barred: tuple[str, ...],
        given: Mapping[str, bytes],
        modules: list[SourceFile],
    ) -> None:
        """`given` are the manifest's files, and `modules` are the work's that get imported."""
        self._assignment, self._start, self._barred = assignment, start, barred
        self._modules = [source.module for source in modules]
        self._work = {_path_of(source): source.text.encode() for source in modules}
        self._given = given
        self._results: dict[tuple[str, str], dict[str, BesideResult]] = {}

    def run(self, check: Check, seed: str) -> Run:
        """Give the run of a check, which holds its verdict and nothing else."""
        case, seed = id_of(check.item), plugin.PUBLIC_SEED if check.public else check.seed or seed
        key = function_id(case), seed
        if key not in self._results:
            self._results[key] = run_beside(self._start, self._job(check, *key))
        result = self._results[key].get(case, _NOT_REACHED)
        run = Run(check, Path(), Oversight(), reached_student=True)
        if result.is_skipped:
            run.skip_reason = "it skips itself"
        elif result.verdict is Verdict.WRONG:
            run.error = AssertionError("The result is not right.")
        elif result.verdict is not Verdict.PASSED:
            run.error = Stopped(result.verdict, result.reason)
        return run

    def _job(self, check: Check, test: str, seed: str) -> BesideJob:
        assignment, items = self._assignment, check.item.session.items
        cases = [item for item in items if function_id(id_of(item)) == test]
        others = {function_id(id_of(item)) for item in items} - {test}
        left_out = {*assignment.handed_in, *_NEVER_SENT, *self._work, *self._given}
        nearby = {p.name: p for p in check.item.path.parent.glob("*.py") if p.name not in left_out}
        packages = {path.partition("/")[0].removesuffix(".py") for path in assignment.handed_in}
        suite = only_these_tests(nearby, [test], others)
        files = {name: _without_imports(code, packages) for name, code in suite.items()}
        # Each number is a digest of the course's seed, and tells nothing of it.
        seeds = {item.name: plugin.generator_seed(seed, item) for item in cases}
        files["conftest.py"] = _CONFTEST.format(modules=self._modules, seeds=seeds).encode()
        files |= {**self._given, **self._work}
        doctests = dict.fromkeys(self._work, "")
        return BesideJob(
            "work", files, doctests, {test: len(cases)}, assignment.seconds, self._barred
        )


def _path_of(source: SourceFile) -> str:
    ending = "/__init__.py" if source.name.endswith("__init__.py") else ".py"
    return source.module.replace(".", "/") + ending


def _without_imports(code: bytes, packages: Collection[str]) -> bytes:
    """Drop a suite's imports of the reference, which there would give the student's own code."""

    class Dropper(ast.NodeTransformer):
        def visit_Import(self, node: Import) -> ast.stmt:
            module = getattr(node, "module", None)
            node.names = [a for a in node.names if (module or a.name).split(".")[0] not in packages]
            return node if node.names else ast.Pass()

        visit_ImportFrom = visit_Import

    return ast.unparse(Dropper().visit(ast.parse(code))).encode()
