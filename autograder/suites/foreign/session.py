"""Starts pytest on a foreign suite, in the same way wherever the student's code is."""

import contextlib
import importlib.util
import io
import os
import re
import sys
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from pathlib import Path

import pytest

from autograder.suites import plugin
from autograder.suites.foreign.doctests import SolutionDoctests
from autograder.suites.plugin import Ending

# Other plugins on this machine are not loaded, so that they cannot change a grade.
_PLUGINS_BY_SIGN = {b"mocker": "pytest_mock", b"mark.asyncio": "pytest_asyncio.plugin"}
_SETTINGS = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": ""}
_UNUSED_PLUGINS = ("cacheprovider", "faulthandler", "threadexception", "unraisableexception")
_HAS_TESTS = re.compile(rb"^\s*(async +)?def +test", re.MULTILINE)


def is_test_file(path: str, data: bytes) -> bool:
    """Say whether pytest or unittest would be pointed at a file for its tests."""
    name = path.rpartition("/")[2]
    if re.fullmatch(r"test_.*\.py|.*_test\.py", name):
        return True
    is_likely = name.endswith(".py") and ("test" in name.lower() or b"TestCase" in data)
    return is_likely and name != "conftest.py" and bool(_HAS_TESTS.search(data))


def function_id(case_id: str) -> str:
    """Give a test's id without the parameters of its case."""
    file, colons, rest = case_id.partition("::")
    return file + colons + rest.partition("[")[0]


def share_earned(item: pytest.Item, has_passed: bool) -> float:
    """Give the share of its points that a test has just earned, which `@partial_credit` may set."""
    marks = getattr(getattr(item, "function", None), "__dict__", {})
    score, weight = marks.pop("__score__", None), marks.get("__weight__")
    if score is None or not weight:
        return float(has_passed)
    return min(max(float(score) / float(weight), 0.0), 1.0)


def run_plainly(item: pytest.Item, following: pytest.Item | None) -> Ending:
    """Run a test as pytest's own loop does, and say how it ended."""
    item.stash[plugin.ENDING] = ending = Ending()
    item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
    return ending


def run_pytest(
    root: Path,
    doctests: Mapping[str, str],
    run_tests: Callable[[list[pytest.Item]], None],
    plugins: Sequence[object] = (),
) -> list[str]:
    """Collect the suite in `root`, and give its tests to `run_tests`. Say what did not load.

    `doctests` has the source whose docstrings are the doctests of each of the student's files.
    The folder above `root` must be ours.
    """
    (root.parent / "pytest.ini").touch()  # or pytest would look further up for its settings
    files = {
        p: p.read_bytes()
        for p in root.rglob("*.py")
        if not p.is_symlink() and not _is_among(p, root, doctests)
    }
    text = b"\n".join(files.values())
    options = ["--capture=no", "--tb=line", "--continue-on-collection-errors"]
    options += [f"--rootdir={root}", f"--confcutdir={root}"]
    options += [f"-pno:{name}" for name in _UNUSED_PLUGINS]
    for sign, name in _PLUGINS_BY_SIGN.items():
        if sign in text and importlib.util.find_spec(name.partition(".")[0]):
            options += ["-p", name]
    test_files = [path.name for path, data in files.items() if is_test_file(path.name, data)]
    session = _Session(test_files, run_tests)
    ours = [plugin, session, SolutionDoctests(root, doctests, is_all=not test_files), *plugins]
    with (
        _importing_from(root),
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()) as complaints,
    ):
        pytest.main([*options, str(root)], plugins=ours)
    if session.error:
        raise session.error
    return session.problems if session.has_collected else [complaints.getvalue().strip()]


def _is_among(path: Path, root: Path, names: Mapping[str, str]) -> bool:
    return path.relative_to(root).as_posix() in names


@contextlib.contextmanager
def _importing_from(root: Path) -> Iterator[None]:
    """Put `root` and its `src` on the path, and afterwards forget the modules from there."""
    path, before = list(sys.path), set(sys.modules)
    sys.path[:0] = [str(folder) for folder in (root, root / "src") if folder.is_dir()]
    os.environ.update(_SETTINGS)
    try:
        yield
    finally:
        sys.path[:] = path
        sys.path_importer_cache.clear()
        for name in sys.modules.keys() - before:
            spec = getattr(sys.modules[name], "__spec__", None)
            if not spec or not spec.origin or spec.origin.startswith(str(root)):
                del sys.modules[name]


class _Session:
    def __init__(self, files: list[str], run_tests: Callable[[list[pytest.Item]], None]) -> None:
        self._files, self._run_tests = files, run_tests
        self.problems: list[str] = []
        self.has_collected = False
        self.error: BaseException | None = None

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(
        self, parser: pytest.Parser, args: list[str]
    ) -> Generator[None, None, None]:
        yield
        # The suite's own settings may ask for a plugin's report, such as `--cov`.
        unknown = parser.parse_known_and_unknown_args(args)[1]
        for option in (option for option in unknown if option.startswith("-")):
            at = args.index(option)
            has_value = "=" not in option and not args[at + 1].startswith("-")
            del args[at : at + 1 + has_value]

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        vars(config.option).update(maxfail=0, usepdb=False, strict_markers=False)
        config.addinivalue_line("markers", "timeout: left to the assignment's own limit")
        for name in self._files:
            config.addinivalue_line("python_files", name)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            lines = report.longreprtext.strip().splitlines()
            cause = [line[1:].strip() for line in lines if line.startswith("E ")] or lines
            self.problems.append(f"{report.fspath} cannot be loaded: {cause[-1]}")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self.has_collected = True
        session.config.option.tbstyle = "no"  # nobody reads them, and they are slow to make
        if checker := sys.modules.get("gradescope_utils.autograder_utils.files"):
            checker.check_submitted_files.__defaults__ = (".",)  # not Gradescope's own folder
        try:
            self._run_tests(session.items)
        except BaseException as error:
            self.error = error
        return True
