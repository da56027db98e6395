"""Takes doctests from the solution's docstrings, since a student may change their own."""

import ast
import doctest
import importlib
import re
from collections.abc import Generator, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pytest

from autograder.source.nodes import Definition

_FLAGS = doctest.OPTIONFLAGS_BY_NAME


class SolutionDoctests:
    """A pytest plugin that collects doctests in place of each of the student's files."""

    def __init__(self, root: Path, sources: Mapping[str, str], *, is_all: bool) -> None:
        """With `is_all`, the suite has no other tests, so these count without being asked for."""
        self._sources = {
            root / path: source for path, source in sources.items() if path.endswith(".py")
        }
        self._is_all = is_all

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, Sequence[pytest.Collector], Sequence[pytest.Collector]]:
        """Replace whatever pytest would collect from a file of the student's."""
        found = yield
        if file_path not in self._sources:
            return found
        if not (self._is_all or parent.config.option.doctestmodules):
            return []
        file = _Docstrings.from_parent(parent, path=file_path)
        file.source = self._sources[file_path]
        return [file]


def docstrings(node: ast.Module | Definition, name: str) -> Iterator[tuple[str, str]]:
    """Give each docstring that has examples, after the dotted name of its owner."""
    if ">>>" in (text := ast.get_docstring(node, clean=False) or ""):
        yield name, text
    for inner in node.body if isinstance(node, ast.Module | ast.ClassDef) else ():
        if isinstance(inner, Definition):
            yield from docstrings(inner, f"{name}.{inner.name}")


def docstrings_alone(source: str) -> str:
    """Give a module with its definitions and their docstrings, and none of its code."""

    def hollow(node: ast.Module | Definition) -> list[ast.stmt]:
        body: list[ast.stmt] = [ast.Expr(ast.Constant(ast.get_docstring(node, clean=False) or ""))]
        for inner in node.body if isinstance(node, ast.Module | ast.ClassDef) else ():
            if isinstance(inner, Definition):
                shell: Any = ast.parse(f"class {inner.name}: pass").body[0]
                shell.body = hollow(inner)
                body.append(shell)
        return body

    return ast.unparse(ast.Module(hollow(ast.parse(source)), []))


class _Docstrings(pytest.File):
    source: str

    def collect(self) -> Iterator[pytest.Item]:
        parts = self.path.relative_to(self.config.rootpath).with_suffix("").parts
        module = ".".join(parts).removesuffix(".__init__")
        for name, text in sorted(dict(docstrings(ast.parse(self.source), module)).items()):
            item = _Examples.from_parent(self, name=name)
            item.module_name, item.text = module, text
            yield item


class _Examples(pytest.Item):
    module_name: str
    text: str

    def runtest(self) -> None:
        module = importlib.import_module(self.module_name)
        used = set(re.findall(r"\w+", self.text)).intersection(dir(module))
        names = {name: getattr(module, name) for name in sorted(used)}
        names |= {"__name__": self.module_name}
        test = doctest.DocTestParser().get_doctest(self.text, names, self.name, None, None)
        flags = sum({_FLAGS.get(name, 0) for name in self.config.getini("doctest_optionflags")})
        doctest.DebugRunner(verbose=False, optionflags=flags).run(test)

    def repr_failure(self, excinfo: Any, style: Any = None) -> str:
        return "A doctest fails."


def plain_failure(error: BaseException | None) -> BaseException | None:
    """Give the error that a doctest's failure amounts to. Any other error is left as it is."""
    match getattr(error, "failures", [error])[0]:
        case doctest.UnexpectedException(exc_info=(_, raised, _)):
            return raised
        case doctest.DocTestFailure(example=example, got=got):
            gives, wanted = (text.strip() or "nothing" for text in (got, example.want))
            said = f"`{example.source.strip()}` gives {gives}, but should give {wanted}."
            return AssertionError(" ".join(said.split()))
    return error
