"""Starts a new assignment from a small one that works."""

import importlib.util
import keyword
import re
import sys
from pathlib import Path

from autograder.authoring.build import build
from autograder.base.errors import GraderError
from autograder.base.files import write_atomically
from autograder.course.directory import Course

_TEMPLATES = Path(__file__).with_name("scaffold_files")
# Files that sit beside the stub or the reference, and libraries that students may have installed.
_TAKEN = {"alternatives", "check", "conftest", "explore", "mistakes", "test_hidden", "test_public"}
_TAKEN |= {"jax", "keras", "pandas", "seaborn", "sklearn", "sympy", "tensorflow", "test", "torch"}


def new_assignment(course: Course, name: str) -> list[Path]:
    """Write a small working assignment, and give the files that the author is to edit."""
    _require_free(course, name)
    files = course.files(name)
    private = [files.reference, files.hidden_suite, files.mistakes, files.alternatives]
    targets = [*private, files.public_suite, files.handout, files.manifest]
    title = name.replace("_", " ").strip().capitalize()
    for path in targets:
        template = "reference.py" if path == files.reference else path.name
        text = (_TEMPLATES / f"{template}.in").read_text(encoding="utf-8")
        write_atomically(path, text.replace("{{name}}", name).replace("{{title}}", title))
    build(course, name)
    return targets


def _require_free(course: Course, name: str) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,59}", name) or keyword.iskeyword(name):
        raise GraderError(
            f"`{name}` cannot name a Python module, which the stub is. Use up to 60 letters, "
            "digits and underscores, beginning with a letter, as in `week_1`."
        )
    files = course.files(name)
    # Some file systems do not tell cases apart.
    for path in [*files.public.parent.glob("*"), *files.private.parent.glob("*")]:
        if path.name.lower() == name.lower():
            raise GraderError(f"{path} already exists, and was left as it is. Choose another name.")
    taken = {*_TAKEN, *sys.stdlib_module_names, *course.settings.barred_imports}
    if name.lower() in taken or _is_installed(name):
        raise GraderError(
            f"{name}.py would hide a library or file of that name from `import`. "
            f"Choose another name, such as `{name}_lab`."
        )


def _is_installed(module: str) -> bool:
    return module in sys.modules or importlib.util.find_spec(module) is not None
