"""Reads a folder's Python files, to see what each defines and which others it asks for."""

import ast
import re
import warnings
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from autograder.source.nodes import bound_by
from autograder.suites.foreign.trimming import SETTINGS_FILES, words_in

_BY_NAME = re.compile(
    r"""(?:import_module|__import__|importorskip|run_module)\(\s*["']([\w.]+)["']"""
)
_AS_MODULE = re.compile(r"""-m["', ]+([\w.]+)["' ]""")
_RUNS_FILES = re.compile(r"subprocess|os\.system|runpy|_location|open\(")
_SCRIPT = re.compile(r"""["' /]([\w./-]*\w\.py)["' ]""")
_SETS_PATH = re.compile(rb"(?m)^.*(?:sys\.path|pythonpath *=|__file__).*(?:\n[ \t]+\S.*){0,2}")
_IMPORT_EXAMPLE = re.compile(r"(?m)^\s*>>> ((?:from|import) .*)")


def as_package(path: str) -> str:
    """Give the file that an import of the same name would find if the module were a package."""
    return f"{path.removesuffix('.py')}/__init__.py"


class PythonFiles:
    """The files of a folder, by relative path."""

    def __init__(self, contents: Mapping[str, bytes]) -> None:
        self.contents = contents
        texts = (data for name, data in contents.items() if name.endswith((".py", *SETTINGS_FILES)))
        settings = b"\n".join(line for data in texts for line in _SETS_PATH.findall(data))
        named = {"src", *words_in(settings.decode(errors="replace"))}
        folders = {PurePosixPath(name).parent for name in contents if name.endswith(".py")}
        self._on_path = sorted(
            {f for folder in folders for f in (folder, *folder.parents) if f.name in named}
        )

    def text(self, name: str) -> str:
        """Give a file's text."""
        return self.contents[name].decode(errors="replace")

    def defined_in(self, name: str) -> set[str]:
        """Give the names that a module binds at its top level."""
        return {word for node in self._tree(name).body for word in bound_by(node)}

    def imported_by(self, name: str) -> Iterator[str]:
        """Give the path that each import of a file names, such as `shop/cart.py`."""
        parents = PurePosixPath(name).parts[:-1]
        for node in ast.walk(self._tree(name)):
            if isinstance(node, ast.Import):
                yield from (_path(alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                home = parents[: len(parents) + 1 - node.level] if node.level else ()
                package = ".".join(filter(None, [*home, node.module]))
                if node.module:
                    yield _path(package)
                for path in (_path(f"{package}.{alias.name}") for alias in node.names):
                    if not node.module or self.ending_with(path):
                        yield path
        yield from map(_path, _BY_NAME.findall(self.text(name)))

    def run_by(self, name: str) -> Iterator[str]:
        """Give the path of each script that a test seems to run."""
        text = self.text(name)
        if _RUNS_FILES.search(text):
            for script in map(PurePosixPath, _SCRIPT.findall(text)):
                yield "/".join(part for part in script.parts if part not in ("..", "/"))
            yield from map(_path, _AS_MODULE.findall(text))

    def ending_with(self, path: str) -> list[str]:
        """List the files that would be this module if their folder were on the path."""
        forms = (f"/{path}", f"/{as_package(path)}")
        return sorted((name for name in self.contents if f"/{name}".endswith(forms)), key=len)

    def found_by(self, importer: str, path: str) -> str | None:
        """Give the file that an import finds, with the folder as it stands."""
        homes = [*PurePosixPath(importer).parents, *self._on_path]
        places = ((home / form).as_posix() for home in homes for form in (path, as_package(path)))
        return next((place for place in places if place in self.contents), None)

    def _tree(self, name: str) -> ast.Module:
        is_doctest = not name.endswith(".py")
        code = (
            "\n".join(_IMPORT_EXAMPLE.findall(self.text(name)))
            if is_doctest
            else self.contents[name]
        )
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(code)
        except (SyntaxError, ValueError):  # pytest will say so, if the file matters
            return ast.Module([], [])


def _path(module: str) -> str:
    return f"{module.strip('.').replace('.', '/')}.py"
