"""Writes the grader's versions down, for a release and for a hosted grader."""

import json
from collections.abc import Iterable
from importlib import metadata

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from autograder.base.packages import installed_version
from autograder.course.environment import read_requirement
from autograder.judge.portability.runtime import this_python
from autograder.model.assignment import Assignment

# Students use these unasked. What earns marks here must do so wherever else the work is run.
_COMMON = ("scipy", "matplotlib", "pandas")


def requirements_of(
    assignment: Assignment, engine_needs: Iterable[str], barred: tuple[str, ...]
) -> list[Requirement]:
    """List what the engine and the assignment need, and the common libraries that we have."""
    common = [name for name in _COMMON if name not in barred and installed_version(name)]
    asked = [*engine_needs, *assignment.requirements, *common]
    declared = (Requirement(line) for line in metadata.requires("gradekit") or [])
    ours = {each.name: each for each in declared if "extra" not in str(each.marker)}
    merged: dict[str, Requirement] = {}
    for requirement in map(read_requirement, asked):
        name = canonicalize_name(requirement.name)
        known = merged.setdefault(name, ours.get(name, requirement))
        known.specifier &= requirement.specifier
        known.extras |= requirement.extras
    return list(merged.values())


def requirements_txt(requirements: list[Requirement]) -> str:
    """Write a `requirements.txt` that pins each version on the grader's Python.

    Any other Python gets whatever it can install.
    """
    lines, python = [], this_python()
    for requirement in requirements:
        pin = _pinned(requirement)
        if pin == requirement:
            lines.append(requirement)
        else:
            lines.append(_only_where(pin, f'python_version == "{python}"'))
            lines.append(_only_where(requirement, f'python_version != "{python}"'))
    return "".join(f"{line}\n" for line in lines)


def script_metadata(requirements: list[Requirement]) -> str:
    """Give the comment from which `uv run` makes the grader's environment."""
    lines = [
        "/// script",
        f'requires-python = "=={this_python()}.*"',
        "dependencies = [",
        *(f"    {json.dumps(str(_pinned(requirement)))}," for requirement in requirements),
        "]",
        "///",
    ]
    return "\n".join(f"# {line}" for line in lines)


def _pinned(requirement: Requirement) -> Requirement:
    version = installed_version(requirement.name)
    if requirement.url or not version:
        return requirement
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    # A local label, such as `+cpu`, names a build that the student's index does not have.
    pin = Requirement(f"{requirement.name}{extras}=={Version(version).public}")
    pin.marker = requirement.marker
    return pin


def _only_where(requirement: Requirement, condition: str) -> Requirement:
    narrowed = Requirement(str(requirement))
    before = f"({requirement.marker}) and " if requirement.marker else ""
    narrowed.marker = Marker(before + condition)
    return narrowed
