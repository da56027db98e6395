"""Benchmarks. Importing this compiles the engine, as an install does, and gives it a new cache."""

import compileall
import os
import tempfile
from pathlib import Path

for _package in ("autograder", "grader_cli"):
    compileall.compile_dir(Path(__file__).resolve().parents[1] / _package, quiet=2)

_CACHE = tempfile.TemporaryDirectory()
os.environ["XDG_CACHE_HOME"] = _CACHE.name
