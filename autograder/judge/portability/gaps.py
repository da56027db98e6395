"""Finds the places where a work asks for something that a runtime lacks."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.judge.portability.changes import CHANGES
from autograder.judge.portability.runtime import Runtime, VersionChange
from autograder.judge.portability.survey import Piece, Survey


@dataclass(frozen=True)
class Gap:
    """A library, a name or a piece of syntax that a work uses and a runtime lacks."""

    piece: Piece
    line: int
    name: str  # "seaborn" or "numpy.trapz"; "" for syntax
    change: VersionChange | None  # None for a library that is not installed
    binds: str = ""  # the name that an import would have bound

    @property
    def label(self) -> str:
        """Give where the student finds it."""
        return self.piece.source.label(self.line)

    def says(self, runtime: Runtime, who: str) -> str:
        """Describe the gap in the student's own words and ours. `who` names the runtime."""
        if not self.change:
            return f"{self.label} imports `{self.name}`, which {who} does not have."
        what = f"`{self.name}`" if self.name else self.piece.later[self.line].what
        has = f"{self.change.library} {runtime.versions[self.change.library]}"
        return f"{self.label} uses {what}, which {self.change}, and {who} has {has}."


def find_gaps(survey: Survey, runtime: Runtime, barred: tuple[str, ...]) -> list[Gap]:
    """List the gaps in the order of the source. What the course bars is no gap."""
    gaps = [*_in_imports(survey, runtime), *_in_code(survey, runtime)]
    prefixes = tuple(f"{name}." for name in barred)
    allowed = (gap for gap in gaps if not f"{gap.name}.".startswith(prefixes))
    return sorted(allowed, key=lambda gap: (gap.piece.module, gap.line))


def _in_imports(survey: Survey, runtime: Runtime) -> Iterator[Gap]:
    for imported in survey.imports:
        piece, line = imported.piece, imported.node.lineno
        parts = imported.path.split(".")
        lacking = _lacking({".".join(parts[:end]) for end in (1, 2, 3)}, runtime)
        if imported.library in survey.own_modules:
            continue
        if lacking:
            yield Gap(piece, line, lacking, CHANGES[lacking], imported.name)
        elif imported.library not in runtime.modules:
            yield Gap(piece, line, imported.library, None, imported.name)


def _in_code(survey: Survey, runtime: Runtime) -> Iterator[Gap]:
    imported = {each.name for each in survey.imports}
    for piece in survey.pieces:
        for line, use in piece.later.items():
            if runtime.lacks(use.change):
                yield Gap(piece, line, "", use.change)
        for node in piece.inside:
            if isinstance(node, ast.Call):
                library = _imported_by_call(node, survey)
                if library and library not in (*runtime.modules, *survey.own_modules):
                    yield Gap(piece, node.lineno, library, None)
                names = _ways_of_calling(node, survey)
            elif isinstance(node, ast.Attribute):
                names = survey.meanings(node)
            elif isinstance(node, ast.Name) and node.id not in imported:
                names = survey.meanings(node)
                if f"builtins.{node.id}" in names:  # `import *` brings no `float`
                    continue
            else:
                continue
            if lacking := _lacking(names, runtime):
                yield Gap(piece, node.lineno, lacking, CHANGES[lacking])


def _imported_by_call(call: ast.Call, survey: Survey) -> str | None:
    if survey.meanings(call.func) & {"importlib.import_module", "builtins.__import__"}:
        match call.args:
            case [ast.Constant(str(module)), *_] if module.partition(".")[0].isidentifier():
                return module.partition(".")[0]
    return None


def _ways_of_calling(call: ast.Call, survey: Survey) -> set[str]:
    functions = survey.meanings(call.func)
    if isinstance(call.func, ast.Attribute) and not functions:
        return {f"numpy.ndarray.{call.func.attr}"}
    ways = [f"{keyword.arg}=" for keyword in call.keywords]
    if call.args and isinstance(call.args[0], ast.GeneratorExp):
        ways.append("generator")
    return {f"{function}({way})" for function in functions for way in ways}


def _lacking(names: set[str], runtime: Runtime) -> str | None:
    lacking = (name for name in names & CHANGES.keys() if runtime.lacks(CHANGES[name]))
    return min(lacking, default=None)
