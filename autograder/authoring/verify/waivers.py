"""`waivers.toml`: the mutants that are as right as the reference, each with the reason why."""

import ast
import json
from pathlib import Path
from typing import Any

from msgspec import Struct

from autograder.authoring.verify.mutants import Mutation
from autograder.authoring.verify.report import Problem
from autograder.base.errors import GraderError
from autograder.base.tomlfile import convert, read_toml


class _Waiver(Struct):
    function: str
    original: str
    mutant: str
    reason: str


class _File(Struct):
    waiver: list[dict[str, Any]] = []


def read_waivers(path: Path) -> set[Mutation]:
    """Read the mutations that are waived. With no file, there are none."""
    waived = set()
    for table in convert(read_toml(path), _File, path).waiver if path.exists() else ():
        waiver = convert(table, _Waiver, path, "[waiver]")
        if not waiver.reason.strip():
            raise GraderError(
                f"{path}: the waiver of `{waiver.mutant}` has an empty `reason`. "
                "Say why that code is as right as the original."
            )
        original, mutant = _canonical(waiver.original), _canonical(waiver.mutant)
        waived.add(Mutation(waiver.function, original, mutant))
    return waived


def waiver_text(change: Mutation) -> str:
    """Write a waiver for the author to paste, with its reason left empty."""
    keys = (f"{key} = {json.dumps(text, ensure_ascii=False)}" for key, text in vars(change).items())
    return "\n".join(["[[waiver]]", *keys, 'reason = ""'])


def _canonical(code: str) -> str:
    """Respell code as this Python does, since versions differ in quotes and brackets."""
    try:
        statement = ast.parse(code).body[0]
    except (SyntaxError, IndexError):
        return code  # it matches no mutant, and is reported as stale
    return ast.unparse(statement.value if isinstance(statement, ast.Expr) else statement)


def diff_of(change: Mutation) -> str:
    """Show a mutant's change as two lines of a diff."""
    return f"- {change.original}\n+ {change.mutant}"


def survivor(change: Mutation, where: str, row: str, waivers_file: str) -> Problem:
    """Report a mutant that gets full marks, with the waiver that would excuse it."""
    says = (
        "A mutant gets full marks. Add a scored check that it fails. If it is as "
        f"right as your own solution, paste the waiver into {waivers_file} and give the reason."
    )
    return Problem(says, row, f"@@ {where}\n{diff_of(change)}\n\n{waiver_text(change)}")
