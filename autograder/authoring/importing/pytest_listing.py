"""Makes the listing and the students' files of a pytest suite, from its run on the solution."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from autograder.authoring.importing.importer import Files, Generated
from autograder.authoring.importing.probe import PlainCase, PlainRun
from autograder.authoring.importing.stubs import stub_of
from autograder.base.errors import GraderError
from autograder.base.files import read_text
from autograder.course.listing import Listing
from autograder.judge.imported.pytest_files import files_in
from autograder.model.assignment import Assignment, Exercise, ImportedTest
from autograder.model.patterns import matches
from autograder.suites.foreign.session import function_id
from autograder.suites.foreign.trimming import file_of, mentioned, only_these_tests, words_in

_MAX_NAME, _MAX_REASON = 100, 200


def plain_shares(run: PlainRun, assignment: Assignment) -> dict[str, float]:
    """Give the share of each of an assignment's tests that a run under plain pytest earns."""
    cases = _by_test(run.cases)
    tests = assignment.tests
    return {t.id: min(sum(c.share for c in cases.get(t.id, [])) / t.cases, 1) for t in tests}


def _by_test(cases: Iterable[PlainCase]) -> dict[str, list[PlainCase]]:
    tests = defaultdict(list)
    for case in cases:
        tests[function_id(case.id)].append(case)
    return tests


class SuiteSurvey:
    """What a pytest suite holds, as its run on the solution shows."""

    def __init__(self, folder: Path, assignment: Assignment, run: PlainRun) -> None:
        assert assignment.imported
        self._folder, self._run, self._origins = folder, run, assignment.imported
        if run.problems:
            raise GraderError(
                f"With the solution, {run.problems[0].rstrip('.')}. "
                "Correct that, or install what it needs."
            )
        passed = _by_test(case for case in run.cases if case.share)
        if not passed:
            raise GraderError(self._why_none_passes())
        is_weighted = any(case.weight is not None for case in run.cases)
        self._tests = [self._test(name, cases, is_weighted) for name, cases in passed.items()]
        self._public = [test.id for test in self._tests if test.public]
        answers = {
            *self._origins.solution,
            *self._origins.solution.values(),
            *self._origins.stub.values(),
        }
        self._files = {name: path for name, path in files_in(folder).items() if name not in answers}

    def generated(self, handout: str | None) -> Generated:
        """Give the listing and the files for students, with this file as their handout."""
        stubs, cases = self._stubs(), self._run.cases
        given, inputs = self._for_the_work(stubs)
        tests = self._public_tests(given)
        public = {**{name: self._files[name].read_bytes() for name in given}, **tests, **stubs}
        if handout:
            tests["README.md" if "/" in handout else handout] = (
                self._folder / handout
            ).read_bytes()
        names = _names([test.id for test in self._tests])
        exercises = (Exercise(names[t.id], t.title, t.points, tests=(t,)) for t in self._tests)
        listing = Listing(tuple(exercises), (), tuple(given), tuple(inputs), tuple(tests))
        skipped = [case for case in cases if case.skip_reason]
        notes = [f"{c.id} has no points, since it is skipped: {c.skip_reason}" for c in skipped]
        failed = (case for case in cases if not case.share and not case.skip_reason)
        return Generated(
            listing,
            tests | public,
            notes,
            slowest=max(case.seconds for case in cases if case.share),
            failing={case.id: _reason(case) for case in failed},
        )

    def _why_none_passes(self) -> str:
        if not self._run.cases:
            return f"pytest finds no test in {self._folder.name}."
        first, solution = self._run.cases[0], ", ".join(self._origins.solution.values())
        return (
            f"The solution, {solution}, passes none of the {len(self._run.cases)} tests. "
            f"{first.id} gives {first.skip_reason or _reason(first)}. "
            "Name another with --solution PATH."
        )

    def _test(self, name: str, cases: list[PlainCase], is_weighted: bool) -> ImportedTest:
        first = cases[0]
        title = " ".join(first.docstring.split("\n\n")[0].split()) or name.rpartition("::")[2]
        # Gradescope gives nothing for a test with no weight.
        points = sum(float(case.weight or 0) if is_weighted else 1 for case in cases)
        is_public = first.visibility == "visible" or (
            not first.visibility and matches(name, self._origins.public)
        )
        return ImportedTest(name, title, points, is_public, len(cases))

    def _stubs(self) -> Files:
        homes = {file_of(case.id) for case in self._run.cases}
        code = (
            path
            for name, path in self._files.items()
            if name in homes or name.endswith("conftest.py")
        )
        tested = words_in("\n".join(path.read_text(errors="replace") for path in code))
        tested |= {
            word for case in self._run.cases for word in case.id.rpartition("::")[2].split(".")
        }
        stubs = {}
        for name, path in self._origins.solution.items():
            if name in self._origins.stub:
                stubs[name] = read_text(self._folder / self._origins.stub[name])
            elif not name.endswith(".py"):
                stubs[name] = ""
            else:
                with_doctests = all(t.public for t in self._tests if file_of(t.id) == name)
                stubs[name] = stub_of(self._folder / path, tested, with_doctests=with_doctests)
        return {name: text.encode() for name, text in stubs.items()}

    def _for_the_work(self, stubs: Files) -> tuple[list[str], list[str]]:
        """List the files that students get, and those that only hidden tests show their work."""
        homes = {file_of(case.id) for case in self._run.cases}
        usable = {
            name for name in self._files if name not in homes and not name.endswith("conftest.py")
        }
        solution = [read_text(self._folder / path) for path in self._origins.solution.values()]
        code = "\n".join([*solution, *(text.decode() for text in stubs.values())])
        read = self._read(self._run.read_by_work, lambda running: True) & usable
        modules = {name for name in read if name.endswith(".py")}
        code += "\n".join(self._files[name].read_text(errors="replace") for name in modules)
        named = {
            n
            for n in mentioned(code, usable)
            if n in read or n.rpartition("/")[2] in code or n.endswith(".py")
        }
        folders = {parent for name in (*stubs, *modules) for parent in Path(name).parents}
        packages = {(folder / "__init__.py").as_posix() for folder in folders} & usable
        in_public = self._read(
            self._run.read_by_work, lambda running: function_id(running) in self._public
        )
        given = modules | named | packages | (in_public & usable)
        return sorted(given), sorted(read - given)

    def _public_tests(self, given: list[str]) -> Files:
        everything = {function_id(case.id) for case in self._run.cases}
        hidden = everything - set(self._public)
        found = only_these_tests(self._files, self._public, hidden)
        code = b"\n".join(data for name, data in found.items() if name.endswith(".py"))
        self._require_no_solution(code.decode(errors="replace"))
        wholly_public = set(map(file_of, self._public)) - set(map(file_of, hidden))
        read = self._read(
            self._run.read_by_tests,
            lambda at: at in wholly_public or function_id(at) in self._public,
        )

        def is_needed(name: str) -> bool:
            is_settings = "/" not in name and name.endswith((".ini", ".cfg", ".toml"))
            is_named = name.rpartition("/")[2].encode() in code
            return name.endswith(".py") or is_settings or is_named or name in read

        unnamed = {n: self._files[n].read_bytes() for n in read - set(map(file_of, hidden))}
        return {n: data for n, data in (unnamed | found).items() if is_needed(n) and n not in given}

    def _require_no_solution(self, public_code: str) -> None:
        def top(path: str) -> str:
            return path.partition("/")[0].removesuffix(".py")

        own = set(map(top, self._origins.solution))
        for path in self._origins.solution.values():
            if top(path) not in own and mentioned(public_code, [f"{top(path)}.py"]):
                raise GraderError(
                    f"A public test uses the solution, {path}, which students must not get. "
                    "Keep that test hidden, or write its expected values out."
                )

    def _read(self, reads: Mapping[str, set[str]], counts: Callable[[str], bool]) -> set[str]:
        """Give the files that were opened, or lie in a folder that was listed."""
        paths = {path for running, some in reads.items() if counts(running) for path in some}
        return {name for name in self._files if name in paths or name.rpartition("/")[0] in paths}


def _reason(case: PlainCase) -> str:
    return (case.error or "a score of 0").partition("\n")[0][:_MAX_REASON]


def _names(ids: list[str]) -> dict[str, str]:
    """Name each test by the shortest end of its id that is its own."""
    pieces = {name: re.split(r"::|/", name.replace(".py::", "::")) for name in ids}
    names: dict[str, str] = {}
    for length in range(1, 1 + max(map(len, pieces.values()))):
        ends = {
            n: re.sub(r"[^\w-]", "_", "-".join(p[-length:]), flags=re.ASCII)[-_MAX_NAME:]
            for n, p in pieces.items()
        }
        uses = Counter(end.lower() for end in ends.values())
        names = {name: end for name, end in ends.items() if uses[end.lower()] == 1} | names
    return {name: names.get(name) or f"test-{number}" for number, name in enumerate(ids, 1)}
