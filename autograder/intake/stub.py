"""Reads the stub that students start from, so that their own work can be told from it."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from autograder.model.work import SourceFile
from autograder.source.nodes import Definition, Import, left_blank, one_import_each
from autograder.source.scanning import assigned_on, definitions
from autograder.source.statements import parsed

_USUAL_IMPORTS = "import numpy as np\nimport math"
_BARE_HEADER = re.compile(r"def(?>.*?\)(?:->[^:]*+)?:)")


@dataclass(frozen=True)
class Stub:
    """Holds the facts of an assignment's stub that intake goes by."""

    exercises: tuple[str, ...]
    given: frozenset[tuple[str, str]]  # as `definitions` gives them
    parameters: dict[str, list[str]]  # of each exercise that is a function
    classes: frozenset[str]
    variables: frozenset[str]  # the exercises that it leaves as `name = ...`
    inner_names: frozenset[str]  # of methods and nested functions
    imports: dict[str, str]  # each name that work may well import, and the line that does so

    def answers_in(self, text: str) -> dict[str, str]:
        """Give the code of each exercise that `text` attempts at top level."""
        found = (each for each in definitions(text, self.exercises) if each not in self.given)
        answers = {name: code for name, code in found if not _BARE_HEADER.fullmatch(code)}
        assigned = self.variables & assigned_on(text) if self.variables else ()
        return dict.fromkeys(assigned, "") | answers


def read_stub(text: str, exercises: Iterable[str]) -> Stub:
    """Read a stub's text, once for a whole class."""
    return _read(text, tuple(exercises))


@lru_cache(maxsize=64)
def _read(text: str, exercises: tuple[str, ...]) -> Stub:
    body = parsed(SourceFile("", "", f"{_USUAL_IMPORTS}\n{text}"), exercises)
    inner = (n for top in body for n in ast.walk(top) if n is not top and isinstance(n, Definition))
    imports = (part for node in body for part in one_import_each(node) if isinstance(part, Import))
    functions = (node for node in body if isinstance(node, ast.FunctionDef))
    return Stub(
        exercises,
        given=frozenset(definitions(text, exercises)),
        parameters={node.name: parameters_of(node) for node in functions if node.name in exercises},
        classes=frozenset(node.name for node in body if isinstance(node, ast.ClassDef)),
        variables=frozenset(map(left_blank, body)).intersection(exercises),
        inner_names=frozenset(node.name for node in inner),
        imports={_name_of(n): ast.unparse(n) for n in imports if _name_of(n).isidentifier()},
    )


def parameters_of(function: ast.FunctionDef) -> list[str]:
    """Give the names of the parameters that can be passed by position."""
    return [parameter.arg for parameter in (*function.args.posonlyargs, *function.args.args)]


def _name_of(node: Import) -> str:
    return node.names[0].asname or node.names[0].name
