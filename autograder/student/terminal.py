"""What each option of `check.py` does. Each gives the exit status."""

import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from autograder.base.errors import GraderError
from autograder.base.wording import joined
from autograder.model.judgement import Judgement
from autograder.sandbox.launch.spawned import Spawner
from autograder.student import text
from autograder.student.folder import Folder
from autograder.student.hints import next_hint
from autograder.student.judging import check_work
from autograder.student.preview import version_notice
from autograder.student.submission_zip import write_zip
from autograder.suites.check import Check

_POLL_SECONDS = 0.05
_CLEAR_SCREEN = "\x1b[2J\x1b[H"


def run(path: Path, spawner: Spawner, action: str, only: str | None) -> int:
    """Do one action of `check.py`, on the exercise `only` or on all, and give the exit status."""
    folder = Folder.open(path)
    if only:
        folder.exercise(only)

    def use(checks: list[Check]) -> int:
        status: int = getattr(_Terminal(folder, spawner, checks, only), action)()
        return status

    return folder.with_checks(use)


@dataclass(frozen=True)
class _Terminal:
    folder: Folder
    spawner: Spawner
    checks: list[Check]
    only: str | None

    def once(self) -> int:
        work = self.folder.work()
        judgement = check_work(self.folder, self.spawner, self.checks, work, self.only)
        graded = work.as_graded(judgement)
        files = joined(source.name for source in (graded.main, *graded.helpers))
        title = f"{self.folder.assignment.title}: {files}"
        blocks = [title, text.progress(judgement), *self._notes(judgement)]
        if failing := judgement.to_fix_first(self.folder.assignment):
            blocks.append(text.explain(failing))
            if self.folder.exercise(failing.name).hints:
                blocks.append(f"For a hint: python check.py {failing.name} --hint")
        elif not self.only and not judgement.doubts:
            blocks.append("To make the file to hand in: python check.py --zip")
        print("\n\n".join(filter(None, [*blocks, text.NOT_THE_GRADE])))
        return 1 if failing or judgement.doubts else 0

    def watch(self) -> NoReturn:
        while True:
            saved = self._saves()
            print(_CLEAR_SCREEN if sys.stdout.isatty() else "", end="")
            try:
                self.once()
            except GraderError as error:
                print(f"Error: {error}")
            print("\nWatching for your next save. Ctrl-C stops.\n")
            self.spawner.warm()
            while self._saves() == saved:
                time.sleep(_POLL_SECONDS)
            time.sleep(_POLL_SECONDS)  # editors save in more than one step

    def hint(self) -> int:
        print(next_hint(self.folder, self.only, self._judge))
        return 0

    def zip(self) -> int:
        work = self.folder.work()
        judgement = check_work(self.folder, self.spawner, self.checks, work, None)
        if judgement.doubts:
            reasons = " ".join(doubt.reason for doubt in judgement.doubts)
            raise GraderError(f"No zip was made, since its grade would be held. {reasons}")
        path, names = write_zip(self.folder, work.as_graded(judgement))
        print(f"Hand in {path}\nIt holds {', '.join(names)}, and the grader can read it.")
        blocks = [text.progress(judgement), *self._notes(judgement), text.NOT_THE_GRADE]
        print("\n" + "\n\n".join(filter(None, blocks)))
        return 0

    def _notes(self, judgement: Judgement) -> list[str]:
        return [text.notes(judgement), text.noted(version_notice(self.folder))]

    def _judge(self) -> Judgement:
        return check_work(self.folder, self.spawner, self.checks, self.folder.work(), None)

    def _saves(self) -> dict[Path, tuple[int, int]]:
        saves = {}
        for pattern in ("*.py", "*.ipynb", "*/*.py"):
            for file in self.folder.path.glob(pattern):
                try:
                    facts = file.stat()
                except OSError:  # in the middle of being replaced
                    continue
                saves[file] = facts.st_mtime_ns, facts.st_size
        return saves
