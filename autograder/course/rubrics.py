"""Reads the rubrics in `assignment.toml`.

A rubric gives answers away and moves no automatic score. So it is no part of an Assignment, which
keeps it out of every release and out of what makes a regrade due.
"""

from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from autograder.base.errors import GraderError
from autograder.base.tomlfile import convert
from autograder.model.rubric import Criterion, Rubric, Start

_EXAMPLE = 'rubric.names_cause = { points = 2, says = "Names the cause." }'


class _CriterionTable(Struct):
    points: Annotated[float, Meta(ge=-1e6, le=1e6)]
    says: Annotated[str, Meta(pattern=r"\S")]


def take_rubrics(manifest: dict[str, Any], path: Path) -> dict[str, Rubric]:
    """Remove the rubrics from the contents of the manifest at `path`, check them and give them."""
    rubrics = {}
    for kind in ("exercises", "questions"):
        tables = manifest.get(kind)
        for name, table in tables.items() if isinstance(tables, dict) else ():
            if isinstance(table, dict) and table.keys() & {"rubric", "rubric_from"}:
                section = f"{kind}.{name}"
                criteria = _criteria(table.pop("rubric", {}), path, section)
                usual = usual_start(criteria, is_exercise=kind == "exercises")
                start = table.pop("rubric_from", usual)
                allowed = starts(is_exercise=kind == "exercises")
                if start not in allowed:
                    words = " or ".join(f'"{each}"' for each in allowed)
                    raise GraderError(f"{path}, [{section}], key `rubric_from`: use {words}.")
                rubrics[name] = Rubric(Start(start), criteria)
    return rubrics


def starts(*, is_exercise: bool) -> list[Start]:
    """List the scores that a rubric may start from. A question has no checks."""
    return [start for start in Start if is_exercise or start is not Start.CHECKS]


def usual_start(criteria: tuple[Criterion, ...], *, is_exercise: bool) -> Start:
    """Give the start that nobody need choose. A question's follows its first item with points."""
    if is_exercise:
        return Start.CHECKS
    first = next((each.points for each in criteria if each.points), 0)
    return Start.FULL if first < 0 else Start.ZERO


def _criteria(tables: object, path: Path, section: str) -> tuple[Criterion, ...]:
    if not isinstance(tables, dict) or not all(isinstance(t, dict) for t in tables.values()):
        raise GraderError(
            f"{path}, [{section}], key `rubric`: give each item a name, as in `{_EXAMPLE}`."
        )
    criteria = []
    for name, table in tables.items():
        read = convert(table, _CriterionTable, path, f"{section}.rubric.{name}")
        criteria.append(Criterion(name, read.points, read.says.strip()))
    return tuple(criteria)
