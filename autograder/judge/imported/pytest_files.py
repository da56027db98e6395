"""Reads what judging needs to know from the files of an imported pytest suite."""

import os
import re
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path

from autograder.base.files import read_text
from autograder.intake.module_files import work_of
from autograder.judge.imported.suite import SuitePlace
from autograder.model.assignment import Exercise, ImportedTest
from autograder.model.work import Work
from autograder.source.nodes import Definition, bound_by, imported_by
from autograder.source.statements import parsed
from autograder.suites.foreign.layout import SuiteFiles
from autograder.suites.foreign.trimming import code_reached, file_of, only_these_tests, words_in

_NEVER_TESTS = re.compile(r"\..*|__pycache__|autograder|venv|site-packages|node_modules")
_IS_CODE = re.compile(r"\.(py|ipynb|zip)$")


def files_in(folder: Path) -> dict[str, Path]:
    """Give the files at any depth in a suite's folder, by relative path, without tools' folders."""
    found: dict[str, Path] = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not _NEVER_TESTS.fullmatch(name)]
        found |= {Path(parent, n).relative_to(folder).as_posix(): Path(parent, n) for n in names}
    return found


class PytestFiles:
    """An imported suite's files: the whole of it, and its public part.

    A student has only the public part, and their own files stand where the stub and solution would.
    """

    def __init__(self, place: SuitePlace, tests: Mapping[str, ImportedTest]) -> None:
        assignment, private = place.assignment, place.private
        assert assignment.imported
        self._tests, self._origins = tests, assignment.imported
        given = {n: place.public / n for n in assignment.files if (place.public / n).is_file()}
        stub = self._texts({name: place.public / name for name in assignment.handed_in})
        released = files_in(place.public)
        if not private:  # a student's folder may hold any code, such as tests of their own
            needed = only_these_tests(released, tests, ())
            released = {n: p for n, p in released.items() if n in needed or not _IS_CODE.search(n)}
        self.public = SuiteFiles(assignment.name, released, given, stub)
        self.whole = self.public
        if private:
            solution = self._texts(
                {n: private / path for n, path in self._origins.solution.items()}
            )
            shared = given | {name: private / name for name in self._origins.inputs}
            self.whole = SuiteFiles(assignment.name, files_in(private), shared, solution)

    @property
    def solution(self) -> Work:
        """Give the solution, under the names that students hand in."""
        return work_of(self.whole.doctests)

    @property
    def stub(self) -> Work:
        """Give what students start from."""
        return work_of(self.public.doctests)

    def for_beside(self, tests: Collection[str]) -> dict[str, Path | bytes]:
        """Give these tests and all that they need, with no other test and no solution."""
        suite = self.public if all(self._tests[name].public for name in tests) else self.whole
        answers = set(self._origins.solution.values())
        files = {name: path for name, path in suite.private.items() if name not in answers}
        return {**only_these_tests(files, tests, self._tests.keys() - tests), **suite.shared}

    @cached_property
    def tested_names(self) -> dict[str, dict[str, bool]]:
        """Give the names that the tests take from each file, and whether each is a definition."""
        homes = set(map(file_of, self._tests))
        files = self.whole.private.items()
        paths = (path for name, path in files if name in homes or name.endswith("conftest.py"))
        words = words_in("\n".join(path.read_text(errors="replace") for path in paths))
        sources = (*self.solution.helpers, self.solution.main) if self.whole.doctests else ()
        return {
            source.name: {
                name: isinstance(node, Definition)
                for node in parsed(source, ())
                for name in (bound_by(node) - imported_by(node)) & words
            }
            for source in sources
            if source.name.endswith(".py")
        }

    def names_reached(self, exercise: Exercise) -> set[str]:
        """Give the names and scripts through which an exercise's tests may enter the work."""
        names: set[str] = set()
        for test in exercise.tests:
            home = file_of(test.id)
            if home in self.whole.doctests or home not in self.whole.private:
                names |= words_in(test.id)
                continue
            text = read_text(self.whole.private[home])
            names |= words_in(code_reached(text, test.id) if home.endswith(".py") else text)
            names |= {path for path in self.whole.doctests if path.rpartition("/")[2] in text}
        return names

    @staticmethod
    def _texts(paths: Mapping[str, Path]) -> dict[str, str]:
        present = {name: path for name, path in paths.items() if path.is_file()}
        return {n: path.read_text("utf-8-sig", errors="replace") for n, path in present.items()}
