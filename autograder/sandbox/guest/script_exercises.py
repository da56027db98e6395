"""Inside the guest: the function through which a check runs an exercise that is a script."""

import os
import shutil
import sys
import tempfile
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from autograder.sandbox.guest.scripts import run_script

STAND_INS: dict[str, Callable[..., Any]] = {}  # which the files of a run look up here


def runner(
    name: str, path: str, work: dict[str, str], provided: list[str]
) -> Callable[..., SimpleNamespace]:
    """Make the function that runs the script at `path`, each time in a new folder.

    The folder gets the `work`, by its paths, and the `provided` files of the guest's own folder.
    """
    home = Path.cwd()
    # A file inside a package can use relative imports only if it is run as a module.
    command = ["-m", path.removesuffix(".py").replace("/", ".")] if "/" in path else [path]

    def run(
        *arguments: object, typed: str = "", files: Mapping[str, str | bytes] | None = None
    ) -> SimpleNamespace:
        given = {file: (home / file).read_bytes() for file in provided}
        given |= {file: text.encode() for file, text in work.items()}
        folder = Path(tempfile.mkdtemp(dir=home))
        vars(sys).pop("last_value", None)
        try:
            for file, content in {**given, **(files or {})}.items():
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                (folder / file).write_bytes(
                    content.encode() if isinstance(content, str) else content
                )
            words = [*command, *map(str, arguments)]
            status, output, errors = run_script(words, typed.encode(), str(folder), {}, False)
            made = _files_in(folder, given)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
        return SimpleNamespace(
            output=_text(output), errors=_text(errors), status=status, files=made
        )

    run.__name__ = name
    return run


def raise_last_crash(work: list[str]) -> None:
    """Raise the exception that ended the last run, if one did, from its line in these files."""
    error = vars(sys).get("last_value")
    if not isinstance(error, Exception):
        return
    frames = traceback.walk_tb(error.__traceback__)
    places = [(frame.f_code.co_filename, line) for frame, line in frames]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 1))
    # The run's folder is in the names of its files, and is gone now.
    for file, line in reversed(places):
        ours = [path for path in work if f"/{file}".replace(os.sep, "/").endswith(f"/{path}")]
        if ours:
            code = compile("\n" * (line - 1) + "raise error", max(ours, key=len), "exec")
            exec(code, {"error": error.with_traceback(None)})
    raise error


def _files_in(folder: Path, given: dict[str, bytes]) -> dict[str, str]:
    """Give the text of each file, except those of `given` that are as they were."""
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    found = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    return {name: _text(data) for name, data in found.items() if data != given.get(name)}


def _text(data: bytes) -> str:
    return data.decode(errors="replace").replace("\r\n", "\n")
