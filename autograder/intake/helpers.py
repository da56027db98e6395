"""Finds the student's own modules that a file imports."""

import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from autograder.base.names import without_copy_marks
from autograder.intake.kinds import stem_of
from autograder.intake.limits import SUBMISSION_SOURCES
from autograder.model.work import SourceFile
from autograder.source.scanning import imports

_LIBRARIES = {*sys.stdlib_module_names, "numpy", "scipy", "matplotlib"}
_PACKAGE_DEPTH = 10


class Modules:
    """The modules of one submission, by the names under which they could be imported."""

    def __init__(self, sources: Iterable[SourceFile]) -> None:
        # dotted name -> the folder that it is imported from -> the module
        self._places: dict[str, dict[str, SourceFile]] = defaultdict(dict)
        self._imports: dict[tuple[str, str], list[str]] = {}
        sources = sorted(sources, key=lambda source: source.name)
        for source in sources:
            self._add(source, stem_of(source.name))
        for source in sources:  # Canvas and browsers rename a repeated `helpers.py`
            self._add(source, without_copy_marks(stem_of(source.name)))

    def imported_by(self, main: SourceFile) -> list[SourceFile]:
        """List the modules that `main` imports, directly or not, with dependencies first."""
        folder = main.name.rpartition("/")[0]
        seen: set[str] = set()
        ordered: list[SourceFile] = []

        def visit(importer: SourceFile, package: str) -> None:
            for name in self._names(importer, package):
                is_new = name not in seen and len(seen) < SUBMISSION_SOURCES
                source = self._find(name, folder) if is_new else None
                if source and source.name != main.name:
                    seen.add(name)
                    is_package = stem_of(source.name) == "__init__"
                    visit(source, name if is_package else name.rpartition(".")[0])
                    ordered.append(replace(source, module=name))

        if any(s.name != main.name for places in self._places.values() for s in places.values()):
            visit(main, "")
        parents = {parent for name in seen for parent in _lineage(name)} - seen
        bare = (SourceFile(f"{p.replace('.', '/')}/__init__.py", p, "") for p in sorted(parents))
        return [*bare, *ordered]

    def _add(self, source: SourceFile, stem: str) -> None:
        parts = source.name.split("/")[:-1] + ([] if stem == "__init__" else [stem])
        for start in reversed(range(len(parts))):
            if not parts[start].isidentifier():
                break
            self._places[".".join(parts[start:])].setdefault("/".join(parts[:start]), source)

    def _names(self, importer: SourceFile, package: str) -> list[str]:
        """List the submission's modules that `importer` names."""
        key = importer.name, package
        if key not in self._imports:
            names = (part for name in imports(importer) for part in _lineage(name, package))
            self._imports[key] = list(dict.fromkeys(n for n in names if n in self._places))
        return self._imports[key]

    def _find(self, name: str, folder: str) -> SourceFile | None:
        """Find the module beside the main file, or else the only one of that name.

        The student may have added its folder to `sys.path`.
        """
        places = self._places[name]
        if folder in places:
            return places[folder]
        if len(places) == 1 and name.partition(".")[0] not in _LIBRARIES:
            return next(iter(places.values()))
        return None


def _lineage(name: str, package: str = "") -> list[str]:
    """List what importing a name loads: `a`, `a.b` and `a.b.c` for `a.b.c`.

    A relative name starts from `package`.
    """
    dots = len(name) - len(name.lstrip("."))
    above = package.split(".") if dots and package else []
    parts = [*above[: max(0, len(above) - dots + 1)], *name[dots:].split(".")][:_PACKAGE_DEPTH]
    return [".".join(parts[: count + 1]) for count in range(len(parts))]
