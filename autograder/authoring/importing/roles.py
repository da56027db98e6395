"""Works out which files of a folder of tests are the solution, and what students must call them."""

import ast
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import PurePosixPath

from autograder.base.errors import GraderError
from autograder.base.wording import joined
from autograder.intake.module_files import module_name
from autograder.source.nodes import bound_by
from autograder.suites.foreign.session import is_test_file
from autograder.suites.foreign.trimming import words_in

_SOLUTION = re.compile(
    r"(?i)(^|[^a-z])(solutions?|soln?|solved|answers?|reference|ref|model|example|exemplar|correct)([^a-z]|$)"
)
_STUB = re.compile(r"(?i)(^|[^a-z])(stubs?|starter|skeleton|template|handout|framework)([^a-z]|$)")
_TEST_SIDE = re.compile(rb"(?m)^\s*(import|from) +(pytest|unittest|gradescope_utils)\b")
_SCRIPT = re.compile(r"""["' /]([\w./-]*\w\.py)["' ]""")


@dataclass(frozen=True)
class Roles:
    """Says where the solution and any stub are, for each file that students hand in."""

    solution: dict[str, str]
    stub: dict[str, str]


class SuiteFolder:
    """The files of a folder of tests, and what the tests ask for."""

    def __init__(self, files: Mapping[str, bytes], solutions: list[str], stubs: list[str]) -> None:
        """`solutions` and `stubs` are those that the instructor has named, if any."""
        self._files, self._solutions, self._stubs = files, solutions, stubs
        named = {*solutions, *stubs}
        python = [name for name in files if name.endswith(".py")]
        self.tests = [
            n for n in python if n not in named and _is_visible(n) and is_test_file(n, files[n])
        ]
        doctests = [name for name in files if re.search(r"(^|/)test.*\.(txt|rst)$", name)]
        self._test_side = [
            *self.tests,
            *doctests,
            *(n for n in python if n.endswith("conftest.py")),
        ]
        self._others = [name for name in python if name not in self._test_side]
        self._asked = self._asked_for()
        self._words = words_in("\n".join(map(self._text, self._test_side)))

    def roles(self, folder: str) -> Roles:
        """Pair each file that the tests ask for with its solution. `folder` is for errors."""
        candidates = self._solutions or self._likely_solutions()
        solution = self._paired(candidates, {})
        if not solution and not self._test_side:  # doctests alone
            solution = {PurePosixPath(n).name: n for n in candidates if b">>>" in self._files[n]}
        if not solution:
            raise GraderError(self._why_no_solution(folder, candidates))
        solution |= self._imported_by(solution, candidates)
        stubs = self._stubs or [
            n for n in self._others if _STUB.search(n) and n not in solution.values()
        ]
        in_place = {
            name: name for name, path in solution.items() if name != path and name in self._files
        }
        stub = in_place | {
            n: path
            for n, path in self._paired(stubs, solution).items()
            if self._stubs or n not in in_place
        }
        # A file that the stub has just as the solution does is given to students.
        given = {
            n
            for n, path in stub.items()
            if self._files[path] == self._files[solution[n]] and n in self._files
        }
        if given < solution.keys():
            solution, stub = (
                {n: p for n, p in each.items() if n not in given} for each in (solution, stub)
            )
        return Roles(solution, stub)

    def _text(self, name: str) -> str:
        return self._files[name].decode(errors="replace")

    def _asked_for(self) -> list[str]:
        """List the files that the tests import or run, directly or through helpers of their own."""
        asked: list[str] = []
        for name in self._test_side:
            for path in self._imports_of(name):
                found = self._local(path, name)
                if found in self._test_side:
                    continue
                if found and found not in self._solutions and self._is_test_helper(found):
                    self._test_side.append(found)
                elif found or self._may_be_missing(path):
                    asked.append(found or path)
        return list(dict.fromkeys(asked))

    def _imports_of(self, name: str) -> Iterator[str]:
        """Give the path of each module and script that a file names, from the suite's top."""
        text, folder = self._text(name), PurePosixPath(name).parent
        for dots, base, names in re.findall(
            r"(?m)^[ \t>]*from +(\.*)([\w.]*) +import +(\([^)]*\)|.*)", text
        ):
            home = (
                PurePosixPath(*folder.parts[: len(folder.parts) + 1 - len(dots)])
                if dots
                else PurePosixPath()
            )
            stem = home / base.replace(".", "/")
            if base:
                yield f"{stem}.py"
            inner = (f"{stem / word}.py" for word in re.findall(r"(?<!as )\b\w+", names))
            yield from (path for path in inner if not base or self._ending_with(path))
        for names in re.findall(r"(?m)^[ \t>]*import +([\w., ]+)", text):
            yield from (
                f"{part.split()[0].replace('.', '/')}.py"
                for part in names.split(",")
                if part.strip()
            )
        for module in re.findall(
            r"""(?:import_module|__import__|importorskip|run_module)\(\s*["']([\w.]+)["']""", text
        ):
            yield f"{module.replace('.', '/')}.py"
        if name in self._test_side and re.search(
            r"subprocess|os\.system|runpy|_location|open\(", text
        ):
            scripts = (PurePosixPath(path) for path in _SCRIPT.findall(text))
            yield from ("/".join(p for p in s.parts if p not in ("..", "/")) for s in scripts)

    def _ending_with(self, path: str) -> list[str]:
        forms = (f"/{path}", f"/{path.removesuffix('.py')}/__init__.py")
        return sorted((name for name in self._files if f"/{name}".endswith(forms)), key=len)

    def _local(self, path: str, importer: str) -> str | None:
        """Give the file that an import finds with the folder as it stands."""
        homes = [*PurePosixPath(importer).parents, PurePosixPath("src")]
        forms = (path, f"{path.removesuffix('.py')}/__init__.py")
        places = ((home / form).as_posix() for home in homes for form in forms)
        return next((place for place in places if place in self._files), None)

    def _is_test_helper(self, name: str) -> bool:
        is_with_tests = re.search(r"(?i)(^|[/_])test", name)
        uses_framework = (
            _TEST_SIDE.search(self._files[name]) and b"__main__" not in self._files[name]
        )
        return name not in self._stubs and bool(is_with_tests or uses_framework)

    def _may_be_missing(self, path: str) -> bool:
        top = module_name(path).partition(".")[0]
        is_supplied = any(
            PurePosixPath(n).name == PurePosixPath(path).name for n in self._solutions
        )
        if is_supplied or not top.isidentifier():
            return True
        return top not in sys.stdlib_module_names and top not in sys.modules and not find_spec(top)

    def _likely_solutions(self) -> list[str]:
        """Give the files that are named as solutions, or else whichever the tests ask for."""
        named = [
            name for name in self._others if _SOLUTION.search(name) and name not in self._asked
        ]
        return named or [n for n in self._others if _is_visible(n) and n not in self._stubs]

    def _paired(self, candidates: list[str], solution: Mapping[str, str]) -> dict[str, str]:
        """Give a candidate to each file that is asked for: by its path, or by what it defines."""
        wanted = list(solution or self._asked)
        pairs: dict[str, str] = {}
        for name in wanted:
            tail = name.removeprefix("src/")
            alike = [
                c
                for c in self._ending_with(tail) or self._ending_with(PurePosixPath(tail).name)
                if c in candidates
            ]
            alike = alike or [
                c
                for c in candidates
                if PurePosixPath(c).name == PurePosixPath(name).name != "__init__.py"
            ]
            if alike:
                is_package = alike[0].endswith("/__init__.py") and not name.endswith("/__init__.py")
                pairs[f"{name.removesuffix('.py')}/__init__.py" if is_package else name] = alike[0]
        spare = [c for c in candidates if c not in pairs.values() and not c.endswith("__init__.py")]
        unpaired = [
            n
            for n in wanted
            if n not in pairs and f"{n.removesuffix('.py')}/__init__.py" not in pairs
        ]
        guesses = [
            (self._fit(name, path), name, path) for name in unpaired for path in sorted(spare)
        ]
        is_sure = not pairs and len(spare) >= 1
        for fit, name, path in sorted(guesses, key=lambda guess: -guess[0]):
            is_named = bool(solution or self._solutions or _SOLUTION.search(path))
            if (
                name not in pairs
                and path not in pairs.values()
                and is_named
                and (fit >= 1 or (is_sure and not pairs))
            ):
                pairs[name] = path
        return pairs

    def _fit(self, name: str, candidate: str) -> float:
        """Say how well a file supplies what the tests expect of `name`."""
        module = re.escape(module_name(name).rpartition(".")[2])
        tests = "\n".join(map(self._text, self._test_side))
        taken = re.findall(
            rf"from +[\w.]*\b{module} +import +(\([^)]*\)|.*)|\b{module}\.(\w+)", tests
        )
        expected = words_in(" ".join(map(" ".join, taken)))
        expected |= self._defined(name) & self._words if name in self._files else set()
        is_akin = PurePosixPath(name).stem in PurePosixPath(candidate).stem
        return len(expected & self._defined(candidate)) + is_akin + (name not in self._files) / 2

    def _defined(self, name: str) -> set[str]:
        try:
            return {word for node in ast.parse(self._files[name]).body for word in bound_by(node)}
        except (SyntaxError, ValueError):
            return set()

    def _imported_by(self, solution: dict[str, str], candidates: list[str]) -> dict[str, str]:
        """Give the solution's further files: those that it imports, and its packages' own."""
        more: dict[str, str] = {}
        waiting = list(solution.items())
        while waiting:
            name, path = waiting.pop()
            theirs, ours = PurePosixPath(path).parent, PurePosixPath(name).parent
            packages = [
                f"{folder}/__init__.py" for folder in PurePosixPath(path).parents if folder.name
            ]
            while ours.name and ours.name == theirs.name:
                theirs, ours = theirs.parent, ours.parent
            imported = (self._local(module, path) for module in self._imports_of(path))
            for found in (*imported, *packages):
                is_new = found in candidates and found not in (*solution.values(), *more.values())
                if (
                    found
                    and is_new
                    and PurePosixPath(found).is_relative_to(theirs)
                    and self._files[found].strip()
                ):
                    place = (ours / PurePosixPath(found).relative_to(theirs)).as_posix()
                    if place != "__init__.py" and (
                        theirs != ours or self._solutions or "/" in place
                    ):
                        more[place] = found
                        waiting.append((place, found))
        return more

    def _why_no_solution(self, folder: str, candidates: list[str]) -> str:
        if not self._test_side:
            return (
                f"{folder} has no tests. `import` takes a folder with files such as test_*.py, "
                "an nbgrader source folder, or an Otter master notebook."
            )
        if not self._asked:
            return f"The tests in {folder} import only libraries, so nothing is the student's."
        found = f", and none of {joined(candidates[:5])} supplies that" if candidates else ""
        return (
            f"The tests in {folder} need {joined(self._asked[:5])}{found}. "
            "Name the solution with --solution PATH."
        )


def _is_visible(name: str) -> bool:
    return not any(part.startswith(".") for part in name.split("/"))
