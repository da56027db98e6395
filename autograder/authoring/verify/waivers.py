"""`waivers.toml`: the mutants that are as right as the reference, each with the reason why."""

import ast
import json
from pathlib import Path
from typing import Any

from msgspec import Struct

from autograder.authoring.verify.mutants import Mutation
from autograder.base.errors import GraderError
from autograder.base.tomlfile import convert, read_toml
from autograder.course.directory import AssignmentFiles


class _Waiver(Struct):
    function: str
    original: str
    mutant: str
    reason: str


class _File(Struct):
    waiver: list[dict[str, Any]] = []


def waivers_path(files: AssignmentFiles) -> Path:
    return files.private / "waivers.toml"


def read_waivers(path: Path) -> set[Mutation]:
    waived = set()
    for table in convert(read_toml(path), _File, path).waiver if path.exists() else ():
        waiver = convert(table, _Waiver, path, "[waiver]")
        if not waiver.reason.strip():
            raise GraderError(
                f"{path}: the waiver of `{waiver.mutant}` has an empty `reason`. "
                "Say why that code is as right as the original."
            )
        waived.add(
            Mutation(waiver.function, _canonical(waiver.original), _canonical(waiver.mutant))
        )
    return waived


def waiver_text(change: Mutation) -> str:
    keys = (f"{key} = {json.dumps(text, ensure_ascii=False)}" for key, text in vars(change).items())
    return "\n".join(["[[waiver]]", *keys, 'reason = ""'])


def _canonical(code: str) -> str:
    """Versions of Python write the same code with different quotes and brackets."""
    try:
        statement = ast.parse(code).body[0]
    except (SyntaxError, IndexError):
        return code  # it matches no mutant, and is reported as stale
    return ast.unparse(statement.value if isinstance(statement, ast.Expr) else statement)
