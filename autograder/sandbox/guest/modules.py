"""Inside the guest: imports the student's files from its folder, as plain Python does."""

import importlib
import importlib.util
import runpy
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.sandbox.guest.namespace import Barred
from autograder.sandbox.guest.student_files import STUDENT_FILES


def begin(files: list[str], barred: tuple[str, ...]) -> None:
    """Note which files in the working folder are the student's, and bar these imports."""
    STUDENT_FILES[:] = [str(Path.cwd() / file) for file in files]
    sys.meta_path.insert(0, Barred(barred))
    displace_libraries(files)


def displace_libraries(files: Iterable[str]) -> dict[str, ModuleType]:
    """Unload, and give, any library that has the name of one of these files, such as `queue`.

    We load more libraries than plain pytest does, and those must not hide the student's modules.
    """
    names = {file.removeprefix("src/").removesuffix(".py") for file in files}
    return {
        name: sys.modules.pop(name) for name in sorted(names - {"__main__"}) if name in sys.modules
    }


def load(name: str, file: str, folders: list[str], afresh: bool) -> ModuleType:
    """Import a file under a name, with these folders first on the path.

    If the student's own code has imported it already, it is run again only if `afresh`.
    """
    sys.path[:0] = [folder for folder in folders if folder not in sys.path]
    importlib.invalidate_caches()
    parent, _, child = name.rpartition(".")
    package = importlib.import_module(parent) if parent else None
    known = sys.modules.get(name)
    if known and vars(known).get("__file__") == file and not afresh:
        return known
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        sys.modules.pop(name, None)
        raise
    if package:
        setattr(package, child, module)
    return module


def reload(module: ModuleType) -> None:
    """Run a module's file again, in the module as it stands."""
    assert module.__spec__ and module.__spec__.loader
    module.__spec__.loader.exec_module(module)


def names_in_module(module: ModuleType) -> list[str]:
    """List the names that a module has, without sending their values."""
    return list(vars(module))


def run_file(file: str, given: dict[str, Any], name: str | None) -> dict[str, Any]:
    """Do `runpy.run_path`, and give the names that the file defines."""
    found = runpy.run_path(file, given, name)
    return {name: value for name, value in found.items() if not name.startswith("__")}
