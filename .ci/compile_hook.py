"""Compiles the sources in an editable install, as pip does for a wheel.

Where PYTHONDONTWRITEBYTECODE is set, every command would otherwise compile them again.
"""

import compileall
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, object]) -> None:
        if version == "editable":
            for package in ("autograder", "grader_cli"):
                compileall.compile_dir(Path(self.root, package), quiet=2)
