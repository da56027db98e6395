"""Puts the modules of a work in the order in which Python would finish importing them."""

from collections.abc import Iterable, Sequence

from autograder.model.work import SourceFile
from autograder.source.scanning import imports


def import_order(sources: Sequence[SourceFile], first: Iterable[SourceFile]) -> list[SourceFile]:
    """List the modules in `first` and all that they import, each after those that it imports."""
    by_name = {source.module: source for source in sources}
    begun: set[str] = set()
    ordered: list[SourceFile] = []

    def load(parts: list[str]) -> None:
        for count in range(1, len(parts) + 1):  # a package is begun before what is in it
            source = by_name.get(".".join(parts[:count]))
            if source and source.module not in begun:
                begun.add(source.module)
                for name in imports(source):
                    bare = name.lstrip(".")
                    load([*package_of(source, len(name) - len(bare)), *bare.split(".")])
                ordered.append(source)

    for source in first:
        load(source.module.split("."))
    return ordered


def package_of(source: SourceFile, level: int) -> list[str]:
    """Give the parts of the name of the package that a relative import with `level` dots means."""
    own = source.module.split(".") + ["__init__"] * source.name.endswith("__init__.py")
    return own[:-level] if level else []
