"""Starts pytest on a foreign suite, in the same way wherever the student's code is."""

import contextlib
import importlib.util
import io
import os
import random
import re
import sys
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest
from _pytest.config import _prepareconfig

from autograder.sandbox.guest.modules import displace_libraries
from autograder.sandbox.host.oversight import Refused
from autograder.sandbox.launch.link import Stopped
from autograder.suites import plugin
from autograder.suites.foreign.doctests import SolutionDoctests
from autograder.suites.plugin import Ending

# Other plugins on this machine are not loaded, so that they cannot change a grade.
_PLUGINS_BY_SIGN = {b"mocker": "pytest_mock", b"mark.asyncio": "pytest_asyncio.plugin"}
_SETTINGS = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": ""}
_UNUSED_PLUGINS = (
    "pastebin",
    "stepwise",
    "setuponly",
    "setupplan",
    "cacheprovider",
    "faulthandler",
    "threadexception",
    "unraisableexception",
)
_SEED = 7_390_851  # not the guest's, or its draws would be the tests' own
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


@dataclass
class FoundTests:
    """The tests that pytest found in a suite, and its words on whatever did not load."""

    items: list[pytest.Item] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@contextlib.contextmanager
def collecting(
    root: Path, doctests: Mapping[str, str], plugins: Sequence[object] = ()
) -> Iterator[FoundTests]:
    """Collect the suite in `root`. Its tests can be run for as long as the body lasts.

    `doctests` has the source whose docstrings are the doctests of each of the student's files.
    The folder above `root` must be ours.
    """
    (root.parent / "pytest.ini").touch()  # or pytest would look further up for its settings
    paths = {path.relative_to(root).as_posix(): path for path in root.rglob("*.py")}
    files = {name: path.read_bytes() for name, path in paths.items() if name not in doctests}
    test_files = [paths[name].name for name, data in files.items() if is_test_file(name, data)]
    found = FoundTests()
    random.seed(_SEED)  # so that tests which draw at random give the same work the same grade
    np.random.seed(_SEED)
    ours = [
        plugin,
        _Settings(test_files, found),
        SolutionDoctests(root, doctests, is_all=not test_files),
    ]
    with contextlib.ExitStack() as stack:
        stack.enter_context(_importing_from(root, paths))
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        try:
            # `pytest.main` would end the session before it returned.
            config = _prepareconfig(_options(root, b"\n".join(files.values())), [*ours, *plugins])
            stack.callback(config._ensure_unconfigure)
            session = pytest.Session.from_config(config)
            config._do_configure()
            config.hook.pytest_sessionstart(session=session)
            config.hook.pytest_collection(session=session)
            found.items = session.items
            config.option.tbstyle = "no"  # nobody reads them, and they are slow to make
        except (Exception, SystemExit, Stopped, Refused) as error:  # as in a conftest.py
            found.problems.append(f"pytest cannot start: {str(error).replace(f'{root}/', '')}")
        if checker := sys.modules.get("gradescope_utils.autograder_utils.files"):
            checker.check_submitted_files.__defaults__ = (".",)  # not Gradescope's own folder
        yield found


def _options(root: Path, code: bytes) -> list[str]:
    options = ["--capture=no", "--tb=line", f"--rootdir={root}", f"--confcutdir={root}"]
    options += [f"-pno:{name}" for name in _UNUSED_PLUGINS]
    for sign, name in _PLUGINS_BY_SIGN.items():
        if sign in code and importlib.util.find_spec(name.partition(".")[0]):
            options += ["-p", name]
    return [*options, str(root)]


@contextlib.contextmanager
def _importing_from(root: Path, files: Iterable[str]) -> Iterator[None]:
    """Put `root` and its `src` on the path, and afterwards forget the modules from there."""
    path, displaced = list(sys.path), displace_libraries(files)
    before = set(sys.modules)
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
        sys.modules.update(displaced)


class _Settings:
    """Overrules those of the suite's own settings that would stop a run or spoil it."""

    def __init__(self, test_files: list[str], found: FoundTests) -> None:
        self._test_files, self._found = test_files, found

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(
        self, parser: pytest.Parser, args: list[str]
    ) -> Generator[None, None, None]:
        yield
        # The settings may ask for a plugin's report, such as `--cov`.
        unknown = parser.parse_known_and_unknown_args(args)[1]
        for option in (option for option in unknown if option.startswith("-")):
            at = args.index(option)
            has_value = "=" not in option and not args[at + 1].startswith("-")
            del args[at : at + 1 + has_value]

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        vars(config.option).update(maxfail=0, usepdb=False, strict_markers=False)
        config.addinivalue_line("markers", "timeout: left to the assignment's own limit")
        for name in self._test_files:
            config.addinivalue_line("python_files", name)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            lines = report.longreprtext.strip().splitlines()
            cause = [line[1:].strip() for line in lines if line.startswith("E ")] or lines
            self._found.problems.append(f"{report.fspath} cannot be loaded: {cause[-1]}")
