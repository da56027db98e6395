"""`python check.py`: parses, starts a guest, and only then makes the slow imports."""

import argparse
import contextlib
import io
import sys
from pathlib import Path

from autograder.base.errors import GraderError
from autograder.sandbox.launch.spawned import Spawner


def main(path: Path, preload: tuple[str, ...]) -> int:
    """Run `check.py` for the release at `path`, and give its exit status."""
    parser = argparse.ArgumentParser(description="Check your work against the public checks.")
    parser.add_argument("exercise", nargs="?", help="check this exercise alone")
    actions = parser.add_mutually_exclusive_group()
    for action, does in (
        ("watch", "check again whenever you save"),
        ("hint", "give the next hint"),
        ("zip", "make the file to hand in"),
    ):
        actions.add_argument(
            f"--{action}", dest="action", action="store_const", const=action, help=does
        )
    options = parser.parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    try:
        with contextlib.closing(Spawner(preload)) as spawner:
            spawner.warm()
            from autograder.student.terminal import run

            return run(path, spawner, options.action or "once", options.exercise)
    except (GraderError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 0 if options.action == "watch" else 1
