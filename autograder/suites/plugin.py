"""The pytest plugin: the `exercise` mark, the fixtures, and how a check ended."""

import hashlib
import itertools
import shutil
import sys
import tempfile
import unittest
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from autograder.suites.asserted import pytest_assertrepr_compare  # noqa: F401  # a hook
from autograder.suites.fixtures import tearing_down
from autograder.suites.patches import Patches
from autograder.suites.settings import settings_before_suites

PUBLIC_SEED = "public"


@dataclass
class Ending:
    """How pytest says that one check ended, over its fixtures, its body and any subtests."""

    error: BaseException | None = None  # the first
    skip_reason: str = ""
    passes: int = 0

    @property
    def skipped(self) -> bool:
        """Whether it was skipped or was expected to fail, and no subtest of it passed."""
        return self.error is None and bool(self.skip_reason) and self.passes < 2

    def note_raised(self, error: BaseException) -> None:
        """Take in what a check raised when it was called directly."""
        if isinstance(error, pytest.skip.Exception | pytest.xfail.Exception | unittest.SkipTest):
            self.skip_reason = str(error) or "no reason given"
        else:
            self.error = error

    def note_report(self, report: pytest.TestReport, error: BaseException | None) -> None:
        """Take in one of pytest's reports."""
        if report.failed and self.error is None:
            self.error = pytest.fail.Exception(report.longreprtext) if error is None else error
        elif report.skipped:
            is_xfail = hasattr(report, "wasxfail")
            self.skip_reason = "it is expected to fail" if is_xfail else str(error) or "no reason"
        self.passes += report.passed and report.when == "call"


STUDENT = pytest.StashKey[Any]()  # of the config
PATCHES = pytest.StashKey[Patches]()  # of the config
SEED = pytest.StashKey[str]()  # of an item
ENDING = pytest.StashKey[Ending]()  # of an item


def pytest_configure(config: pytest.Config) -> None:
    """Declare the `exercise` mark, and start watching for global seeds."""
    config.addinivalue_line("markers", "exercise(name, part=''): what this check is about")
    patches = config.stash[PATCHES] = Patches()
    patches.watch_seeds()
    settings_before_suites()
    config.add_cleanup(patches.stop)


def pytest_collection_finish(session: pytest.Session) -> None:
    """Start watching for patches."""
    patches, mentions_mock = session.config.stash[PATCHES], False
    for path, module in {i.path: getattr(i, "module", None) for i in session.items}.items():
        code = path.read_text(encoding="utf-8", errors="replace")
        patches.expect_assignments(code, getattr(module, "__dict__", {}))
        mentions_mock |= "mock" in code
    patches.watch_patches(with_mock=mentions_mock or "unittest.mock" in sys.modules)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Add each of pytest's reports to the ending of its check."""
    report = yield
    if ENDING in item.stash:
        item.stash[ENDING].note_report(report, call.excinfo.value if call.excinfo else None)
    return report


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_teardown(item: pytest.Item) -> Generator[None, None, None]:
    """End the shared fixtures that this check is the last to use."""
    with tearing_down(item):
        return (yield)


def generator(seed: str, item: pytest.Item) -> np.random.Generator:
    """Make the `rng` of one check."""
    return np.random.default_rng(generator_seed(seed, item))


def generator_seed(seed: str, item: pytest.Item) -> int:
    """Give the number that seeds one check's `rng`."""
    # Hashed, because a generator that crosses to the student carries its seed with it.
    digest = hashlib.sha256(f"{seed}\n{item.name}".encode()).digest()
    return int.from_bytes(digest[:16])


@pytest.fixture(scope="session")
def student(request: pytest.FixtureRequest) -> Any:
    """The student's module, which runs in another process."""
    return request.config.stash[STUDENT]


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    """Give a generator. Its seed is the course's secret in a hidden check, and else fixed."""
    return generator(request.node.stash.get(SEED, PUBLIC_SEED), request.node)


class SharedFolders:
    """Makes temporary folders that the student's code can use too."""

    def __init__(self) -> None:
        self._base = Path(tempfile.mkdtemp(prefix="gradekit-tmp-"))  # inside the guest's folder
        self._numbers = itertools.count()

    def getbasetemp(self) -> Path:
        """Give the folder that holds the others."""
        return self._base

    def mktemp(self, basename: str, numbered: bool = True) -> Path:
        """Make a new, empty folder."""
        folder = self._base / f"{basename}{next(self._numbers) if numbered else ''}"
        folder.mkdir()
        return folder


@pytest.fixture(scope="session")
def tmp_path_factory() -> Iterator[SharedFolders]:
    """Give a maker of shared folders, since pytest's own are out of the student's reach."""
    folders = SharedFolders()
    yield folders
    shutil.rmtree(folders.getbasetemp(), ignore_errors=True)


@pytest.fixture
def tmp_path(tmp_path_factory: SharedFolders) -> Path:
    """An empty folder that the check and the student's code share."""
    return tmp_path_factory.mktemp("tmp")
