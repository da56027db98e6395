"""What `import` asks of a notebook's request, and writes in its manifest, for either tool."""

import importlib.util
from collections.abc import Iterable
from importlib.metadata import packages_distributions
from typing import Any

from autograder.authoring.importing.importer import ImportRequest
from autograder.authoring.importing.notebooks.name_sources import modules_in
from autograder.authoring.importing.notebooks.prepared import (
    Notebook,
    statements_of,
)
from autograder.base.errors import GraderError

# nbgrader's own limit for a cell, and room for the tables and plots that notebooks keep.
_LIMITS = {"seconds": 30, "memory_mb": 2048}
_ALWAYS_THERE = {"numpy", "pytest"}
_NOT_PRELOADED = ("otter", "__main__", "__future__", "antigravity", "this")


def shared_settings(notebooks: Iterable[Notebook], files: Iterable[str]) -> dict[str, Any]:
    """Give the keys of the manifest that are the same for both tools: limits and libraries."""
    cells = (cell for notebook in notebooks for cell in notebook.cells if cell.cell_type == "code")
    nodes = (node for cell in cells for node in statements_of(cell.source))
    packages = libraries_among({module for node in nodes for module in modules_in(node)}, files)
    homes = packages_distributions() if packages - _ALWAYS_THERE else {}
    wanted = {homes[name][0] for name in packages - _ALWAYS_THERE if name in homes}
    return {**_LIMITS, "requirements": sorted(wanted)}


def libraries_among(modules: Iterable[str], files: Iterable[str]) -> set[str]:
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
