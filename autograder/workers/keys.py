"""The keys under which the results of an assignment's own code are cached."""

import os
import re
import sys
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

import autograder
from autograder.base.digests import digest
from autograder.course.directory import Course
from autograder.course.environment import current_environment
from autograder.course.exercise_digests import digests_by_exercise
from autograder.course.suite_files import suite_files
from autograder.model.assignment import Assignment
from autograder.workers.job import WorkerSetup


class CacheKeys:
    """Digests of all that a result depends on, as the assignment's files stand at this moment."""

    def __init__(self, setup: WorkerSetup, assignment: Assignment) -> None:
        self._assignment = assignment
        self._collected: dict[str, dict[str, set[str]]] = {}  # by file, and then by definition
        self._course = Course.open(Path(setup.root))
        self._files = files = self._course.files(setup.name)
        self._contents = contents = self._read()
        apart = (files.public_suite, files.hidden_suite, files.mistakes, files.alternatives)
        self._apart = {path: contents.get(path, b"") for path in apart}
        code = b"\n".join(data for path, data in contents.items() if path.suffix == ".py")
        # A file that another one imports may bear on any exercise.
        common = {
            str(path.relative_to(files.root)): digest(data)
            for path, data in contents.items()
            if path not in apart or _is_imported(path, code)
        }
        settings = [setup.seed, setup.barred_imports, setup.confined, setup.guest_user]
        self.common = digest([common, assignment, settings, _machinery()])

    def note_checks(self, exercises: Mapping[str, str]) -> None:
        """Take in each check's exercise, by its pytest id. Do so before asking for one's key."""
        for check, exercise in exercises.items():
            file, _, rest = check.partition("::")
            definitions = self._collected.setdefault(PurePosixPath(file).name, {})
            definitions.setdefault(re.split(r"::|\[", rest)[0], set()).add(exercise)

    def are_current(self) -> bool:
        """Say whether the files are unchanged. If not, a result may be of either version."""
        return self._read() == self._contents

    def everything(self) -> str:
        """Give the key of a result that any of the files may bear on."""
        return digest([self.common, list(self._apart.values())])

    def catalogue(self) -> str:
        """Give the key of what all the known mistakes do in the public checks."""
        files = self._files
        return digest([self.common, self._apart[files.public_suite], self._apart[files.mistakes]])

    def checks(self, exercise: str) -> str:
        """Give the key of what any given work does in one exercise's checks."""
        return digest([self.common, self._public[exercise], self._hidden[exercise]])

    def mistakes(self, exercise: str) -> str:
        """Give the key of what one exercise's known mistakes do in its public checks."""
        return digest([self.common, self._public[exercise], self._mistakes[exercise]])

    @cached_property
    def _public(self) -> dict[str, str]:
        return self._by_exercise(self._files.public_suite)

    @cached_property
    def _hidden(self) -> dict[str, str]:
        return self._by_exercise(self._files.hidden_suite)

    @cached_property
    def _mistakes(self) -> dict[str, str]:
        return self._by_exercise(self._files.mistakes)

    def _by_exercise(self, path: Path) -> dict[str, str]:
        collected = self._collected.get(path.name)
        return digests_by_exercise(self._apart[path], self._assignment.exercises, collected)

    def _read(self) -> dict[Path, bytes]:
        files = self._files
        found = suite_files(self._course, self._assignment)
        contents = {files.root / name: data for name, data in found.items()}
        if files.alternatives.is_file():
            contents[files.alternatives] = files.alternatives.read_bytes()
        return contents


def _is_imported(module: Path, code: bytes) -> bool:
    return bool(re.search(rf"(?m)^[ \t]*(from|import) .*\b{module.stem}\b".encode(), code))


@cache
def _machinery() -> str:
    """Digest Python, the libraries and gradekit's code, which can change within a version."""
    stamps = []
    for folder, _, names in os.walk(Path(autograder.__file__).parent):
        for name in names:
            if name.endswith(".py"):
                facts = Path(folder, name).stat()
                stamps.append((name, facts.st_size, facts.st_mtime_ns))
    return digest([sorted(stamps), sys.version, current_environment()])
