"""Runs tests beside the student's code, in a guest of their own. Only their verdicts leave it."""

import itertools
import math
import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from autograder.model.judgement import Verdict
from autograder.sandbox.guest import modules, scripts
from autograder.sandbox.host.connection import Host
from autograder.sandbox.host.oversight import RemoteError
from autograder.sandbox.launch.link import Budget, Link, Stopped
from autograder.suites.foreign.layout import write_files
from autograder.suites.foreign.processes import ScriptRunner, running_scripts
from autograder.suites.foreign.session import collecting, function_id, run_plainly, share_earned

PRELOAD = (__name__,)  # what the guest's warm process must import
_LOADING_SECONDS = 20


@dataclass(frozen=True)
class BesideJob:
    """A folder for pytest to run in a guest. It must hold no solution."""

    name: str  # of the folder
    files: Mapping[str, Path | bytes]  # the work, the tests and their data, by relative path
    doctests: Mapping[str, str]  # for each of the student's files, the source of any doctests
    tests: Mapping[str, int]  # how many cases each test to run has, by its id without parameters
    seconds: float  # for each case
    barred: tuple[str, ...] = ()


@dataclass(frozen=True)
class BesideResult:
    """How one case ended."""

    share: float  # of its points
    verdict: Verdict
    reason: str = ""  # always our own words
    is_skipped: bool = False


def run_beside(start: Callable[[], Link], job: BesideJob) -> dict[str, BesideResult]:
    """Run the job's tests, and give each case that was reached, by its id."""
    tally = _Tally(job)
    while True:
        host = tally.host = Host(start())
        try:
            write_files(host.folder / job.name, job.files)
            host.meter.budget = Budget(job.seconds + _LOADING_SECONDS)
            host.run_ours(modules.begin, [], job.barred)
            wanted = list(job.tests), list(tally.results)
            host.run_ours(run_here, job.name, dict(job.doctests), *wanted, tally.begin, tally.end)
        except RemoteError:
            return tally.results
        except Stopped as stop:
            if tally.running:
                tally.results[tally.running] = BesideResult(0, stop.verdict, stop.reason)
                tally.running = ""
                continue
        finally:
            host.close()
        return tally.results


class _Tally:
    """Takes the guest's word for each case, but for no more cases than there are."""

    host: Host

    def __init__(self, job: BesideJob) -> None:
        self._seconds, self._left = job.seconds, dict(job.tests)
        self.results: dict[str, BesideResult] = {}
        self.running = ""

    def begin(self, case: str) -> None:
        test = function_id(case) if type(case) is str else ""
        if self._left.get(test, 0) > 0:
            self._left[test] -= 1
            self.running, self.host.meter.budget = case, Budget(self._seconds)

    def end(self, share: float, is_skipped: bool) -> None:
        share = min(max(share, 0.0), 1.0) if type(share) is float and math.isfinite(share) else 0.0
        passed = BesideResult(1.0, Verdict.PASSED)
        failed = BesideResult(share, Verdict.WRONG, "The test fails.", is_skipped is True)
        if self.running:
            self.results[self.running], self.running = passed if share == 1 else failed, ""


def run_here(
    name: str,
    doctests: Mapping[str, str],
    tests: Collection[str],
    done: Collection[str],
    begin: Callable[[str], None],
    end: Callable[[float, bool], None],
) -> None:
    """Inside the guest, run these tests but for the cases that are done, and report on each."""
    root = Path(name).resolve()
    os.chdir(root)
    with (
        running_scripts(ScriptRunner(scripts.run_script, Path, _cannot)),
        collecting(root, doctests) as found,
    ):
        chosen = [i for i in found.items if function_id(i.nodeid) in tests and i.nodeid not in done]
        for item, following in itertools.zip_longest(chosen, chosen[1:]):
            begin(item.nodeid)
            ending = run_plainly(item, following)
            end(share_earned(item, ending.error is None and not ending.skipped), ending.skipped)


def _cannot(what: str) -> NoReturn:
    raise PermissionError(f"the test {what}")
