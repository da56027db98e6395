"""How a guest's interpreter is started: afresh, with libraries and nothing else of ours."""

import importlib.util
import os
import sys
from pathlib import Path

_PACKAGE_PARENT = Path(__file__).resolve().parents[3]
_LIBRARY_FOLDER_NAMES = {"site-packages", "dist-packages", "lib-dynload", "DLLs"}
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT")
_BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")


def library_folders() -> list[str]:
    """Give the entries of `sys.path` that hold the standard library and installed packages."""
    homes = {Path(os.__file__).parent}
    for package in ("numpy", "scipy", "matplotlib"):  # some systems keep each in its own place
        if (spec := importlib.util.find_spec(package)) and spec.origin:
            homes.add(Path(spec.origin).parents[1])
    folders = [Path(entry) for entry in dict.fromkeys(sys.path) if Path(entry).is_dir()]
    return [str(path) for path in folders if path in homes or path.name in _LIBRARY_FOLDER_NAMES]


def one_blas_thread() -> dict[str, str]:
    """Give the environment variables that keep numerical libraries to one thread."""
    return dict.fromkeys((*_BLAS_THREADS, "VECLIB_MAXIMUM_THREADS"), "1")


def command(module: str, *arguments: str) -> list[str]:
    """Give a command that calls `main(*arguments)` of a module of ours.

    The new process can import the libraries, and nothing else. Its garbage collector is off,
    which makes imports quicker, until `main` enables it.
    """
    script = (
        f"import gc, sys; gc.disable(); sys.path[:] = [{str(_PACKAGE_PARENT)!r}]; "
        f"import autograder; sys.path[:] = {library_folders()!r}; "
        f"from {module} import main; main(*sys.argv[1:])"
    )
    return [sys.executable, "-s", "-P", "-X", "utf8", "-c", script, *arguments]


def clean_environment() -> dict[str, str]:
    """Give the environment of a guest, which holds nothing of the grader's own."""
    kept = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
    if core := os.environ.get("OPENBLAS_CORETYPE"):  # some processors compute wrongly without it
        kept["OPENBLAS_CORETYPE"] = core
    return {
        **kept,
        **one_blas_thread(),
        "PYTHONHASHSEED": "0",
        "PYTHONBREAKPOINT": "0",
        "MALLOC_ARENA_MAX": "1",  # each arena would take 64 MB of the memory limit
        "MPLBACKEND": "Agg",
        "MPLCONFIGDIR": str(Path("~/.cache/gradekit/matplotlib").expanduser()),
    }
