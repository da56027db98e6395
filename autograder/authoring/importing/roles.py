"""Works out which files of a folder of tests are the solution, and what students must call them."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import PurePosixPath

from autograder.authoring.importing.python_files import PythonFiles, as_package
from autograder.base.errors import GraderError
from autograder.base.wording import joined
from autograder.intake.module_files import matching_roots, module_name
from autograder.suites.foreign.session import is_test_file
from autograder.suites.foreign.trimming import code_reached, words_in


def _any_word(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(^|[^a-z])({words.replace(' ', '|')})([^a-z]|$)")


_PLAINLY_SOLUTION = "solutions? soln? solved answers? reference ref exemplar correct"
_REFERENCE = _any_word(_PLAINLY_SOLUTION)
_SOLUTION = _any_word(f"{_PLAINLY_SOLUTION} model example")
_STUB = _any_word("stubs? starter skeleton template handout framework")
_FOR_TESTS = _any_word("tests? testing")
_FOR_ANYONE = _any_word("helpers? utils? common fixtures? data cases checkers? support")
_WRITTEN_BY_HAND = re.compile(r"[^/]+\.(txt|md|sql|html|css|ya?ml|toml|json)")
_USES_FRAMEWORK = re.compile(r"(?m)^(import|from) +(pytest|unittest|gradescope_utils)\b")


@dataclass(frozen=True)
class Roles:
    """Says where the solution and any stub are, for each file that students hand in."""

    solution: dict[str, str]
    stub: dict[str, str]
    data: dict[str, str] = field(default_factory=dict)  # beside the solution, by where it is used


class SuiteFolder:
    """The files of a folder of tests, and what the tests ask for."""

    def __init__(self, files: Mapping[str, bytes], solutions: list[str], stubs: list[str]) -> None:
        """`solutions` and `stubs` are those that the instructor has named, if any."""
        self._files, self._solutions, self._stubs = PythonFiles(files), solutions, stubs
        unnamed = [name for name in files if name not in (*solutions, *stubs) and _is_visible(name)]
        self.tests = [name for name in unnamed if is_test_file(name, files[name])]
        self._test_side = self.tests + [
            name for name in unnamed if re.search(r"(^|/)(test.*\.(txt|rst)|conftest\.py)$", name)
        ]
        self._asked = self._asked_for()
        self._others = [n for n in files if n.endswith(".py") and n not in self._test_side]
        self._tests_text = "\n".join(map(self._files.text, self._test_side))

    def roles(self, folder: str) -> Roles:
        """Pair each file that the tests ask for with its solution. `folder` is for errors."""
        solution = self._solution()
        if not solution:
            raise GraderError(self._why_no_solution(folder))
        contents = self._files.contents
        stub = {name: name for name, path in solution.items() if name != path and name in contents}
        if self._stubs:
            stub |= self._paired(list(solution), self._stubs)
        else:
            likely = [n for n in self._others if _STUB.search(n) and n not in solution.values()]
            stub = self._paired(list(solution), likely) | stub
        # A file in place is given to students, if it is as the solution has it or has no stub.
        given = {n for n in stub if contents[stub[n]] == contents[solution[n]] and n in contents}
        if self._stubs and not self._solutions:
            given |= {name for name, path in solution.items() if name == path and name not in stub}
        if given != solution.keys():
            solution = {name: path for name, path in solution.items() if name not in given}
        roles = Roles(solution, {name: path for name, path in stub.items() if name in solution})
        self._add_other_files(roles)
        roles.solution.update({name: name for name in self._checked_by_themselves(roles)})
        return roles

    def _add_other_files(self, roles: Roles) -> None:
        """Sort the files beside the solution that are not Python into given data and answers."""
        contents, (name, path) = self._files.contents, next(iter(roles.solution.items()))
        theirs, ours = matching_roots(path, name)
        stubs = matching_roots(roles.stub[name], name)[0] if name in roles.stub else ours
        code = "\n".join(map(self._files.text, roles.solution.values()))
        for other in map(PurePosixPath, contents if theirs != ours else ()):
            is_used = other.name in self._tests_text or other.name in code
            if other.suffix == ".py" or not is_used or not other.is_relative_to(theirs):
                continue
            place, stub = ((home / other.relative_to(theirs)).as_posix() for home in (ours, stubs))
            is_given = (
                contents[stub] == contents[str(other)] if stub in contents else other.name in code
            )
            if is_given and place not in contents:
                roles.data[place] = str(other)
            elif not is_given and not _mentions_folder(self._tests_text, theirs):
                roles.solution[place] = str(other)
                roles.stub.update({place: stub} if stub in contents else {})

    def _checked_by_themselves(self, roles: Roles) -> list[str]:
        """List the files in place, such as `answers.txt`, that only tests of no code look at."""
        files = self._files
        modules = [path for path in roles.solution.values() if path.endswith(".py")]
        code = "\n".join(map(files.text, modules))
        entries = {word for path in modules for word in files.defined_in(path)}
        entries |= {PurePosixPath(name).stem for name in roles.solution}
        texts = [name for name in files.contents if _WRITTEN_BY_HAND.fullmatch(name)]
        unused = [
            n for n in texts if n in self._tests_text and n not in code and n not in roles.solution
        ]
        tests = [
            code_reached(files.text(home), test)
            for home in (self.tests if unused else ())
            for test in re.findall(r"def +(test\w*)", files.text(home))
        ]
        alone = [test for test in tests if entries.isdisjoint(words_in(test))]
        return [
            name
            for name in unused
            if 0 < sum(name in t for t in alone) == sum(name in t for t in tests)
        ]

    def _asked_for(self) -> list[str]:
        """List the files that the tests import or run, directly or through helpers of their own."""
        files, asked = self._files, list[str]()
        for name in self._test_side:  # which grows
            for path in (*files.imported_by(name), *files.run_by(name)):
                found = files.found_by(name, path)
                if found in self._test_side:
                    continue
                if found and self._is_test_helper(found):
                    self._test_side.append(found)
                elif found or self._may_be_missing(path):
                    asked.append(found or path)
        asked = list(dict.fromkeys(asked))
        # Tests may compare the work with a reference, which students must not hand in.
        own = [name for name in asked if not (_REFERENCE.search(name) and name in files.contents)]
        return own or asked

    def _is_test_helper(self, name: str) -> bool:
        text = self._files.text(name)
        uses_framework = _USES_FRAMEWORK.search(text) and "__main__" not in text
        is_named = name in self._stubs or name in self._solutions
        return not is_named and bool(_FOR_TESTS.search(name) or uses_framework)

    def _may_be_missing(self, path: str) -> bool:
        top = module_name(path).partition(".")[0]
        if not top.isidentifier() or _name(path) in map(_name, self._solutions):
            return True
        return top not in sys.stdlib_module_names and top not in sys.modules and not find_spec(top)

    def _solution(self) -> dict[str, str]:
        """Try the files that were named, then those that are named like solutions, then all."""
        like = [n for n in self._others if _SOLUTION.search(n) and n not in self._asked]
        rest = [n for n in self._others if _is_visible(n) and n not in self._stubs]
        for candidates in [self._solutions] if self._solutions else [like, rest]:
            pairs = self._paired(self._asked, candidates, by_name_alone=candidates is rest)
            if not self._test_side:  # so the tests are its doctests
                pairs = {_name(n): n for n in candidates if ">>>" in self._files.text(n)}
            if candidates is rest:
                pairs = self._without_helpers(pairs)
            if pairs:
                return pairs | self._further_files(pairs, candidates)
        return {}

    def _without_helpers(self, pairs: dict[str, str]) -> dict[str, str]:
        own = {name: path for name, path in pairs.items() if not _FOR_ANYONE.search(_name(name))}
        files = self._files
        used = {files.found_by(p, module) for p in own.values() for module in files.imported_by(p)}
        return {n: path for n, path in pairs.items() if not own or n in own or path in used}

    def _paired(
        self, wanted: list[str], candidates: list[str], *, by_name_alone: bool = False
    ) -> dict[str, str]:
        """Give a candidate to each wanted file: by its path, or else by what it defines."""
        pairs: dict[str, str] = {}
        unpaired = []
        for name in sorted(wanted, key=lambda name: name not in self._files.contents):
            tails = [name.removeprefix("src/"), *[_name(name)] * (_name(name) != "__init__.py")]
            alike = [c for tail in tails for c in self._files.ending_with(tail) if c in candidates]
            if alike and alike[0] in pairs.values():  # one file, imported under two names
                continue
            if not alike:
                unpaired.append(name)
            elif _name(alike[0]) == "__init__.py" != _name(name):
                pairs[as_package(name)] = alike[0]
            else:
                pairs[name] = alike[0]
        spare = [c for c in sorted(candidates) if _name(c) != "__init__.py" and not by_name_alone]
        fits = {(name, path): self._fit(name, path) for name in unpaired for path in spare}
        for name, path in sorted(fits, key=lambda pair: -fits[pair]):
            is_likely = fits[name, path] >= 1 or (not pairs and fits[name, path] >= 0)
            if is_likely and name not in pairs and path not in pairs.values():
                pairs[name] = path
        return pairs

    def _fit(self, name: str, candidate: str) -> float:
        """Say how well a file supplies what the tests expect of `name`. Below 0, it cannot."""
        files, module = self._files, re.escape(module_name(name).rpartition(".")[2])
        if _name(name) in map(_name, files.imported_by(candidate)):
            return -1
        taken = rf"from +[\w.]*\b{module} +import +(\([^)]*\)|.*)|\b{module}\.(?!py\b)(\w+)"
        expected = words_in(" ".join(map(" ".join, re.findall(taken, self._tests_text))))
        is_there = name in files.contents
        if is_there:
            expected |= files.defined_in(name) & words_in(self._tests_text)
        is_akin = PurePosixPath(name).stem in PurePosixPath(candidate).stem
        return len(expected & files.defined_in(candidate)) + is_akin + (not is_there) / 2

    def _further_files(self, solution: dict[str, str], candidates: list[str]) -> dict[str, str]:
        """Give the solution's other files: those that it imports, and its packages' own."""
        files, found = self._files, dict(solution)
        waiting = list(solution.items())
        for name, path in waiting:  # which grows
            theirs, ours = matching_roots(path, name)
            packages = [f"{folder}/__init__.py" for folder in PurePosixPath(path).parents]
            for other in (*(files.found_by(path, m) for m in files.imported_by(path)), *packages):
                if (
                    other not in candidates
                    or other in found.values()
                    or not files.text(other).strip()
                ):
                    continue
                if PurePosixPath(other).is_relative_to(theirs):
                    place = (ours / PurePosixPath(other).relative_to(theirs)).as_posix()
                    # A lone module in place, which no test asks for, is given to students.
                    if place != "__init__.py" and (
                        theirs != ours or self._solutions or "/" in place
                    ):
                        found[place] = other
                        waiting.append((place, other))
        return found

    def _why_no_solution(self, folder: str) -> str:
        if not self._test_side:
            return (
                f"{folder} has no tests. `import` takes a folder with files such as test_*.py, "
                "an nbgrader source folder, or an Otter master notebook."
            )
        if not self._asked:
            return f"The tests in {folder} use no module of the student's, so any work would pass."
        return (
            f"The tests in {folder} need {joined(self._asked[:5])}, and no solution supplies that. "
            "Name the solution with --solution PATH."
        )


def _mentions_folder(code: str, folder: PurePosixPath) -> bool:
    """Say whether tests read from the solution's own folder, as they may for what is expected."""
    return bool(re.search(rf"""["'/]{re.escape(folder.name)}["'/]""", code))


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _is_visible(name: str) -> bool:
    return not any(part.startswith(".") for part in name.split("/"))
