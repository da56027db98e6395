"""The listing: what `grader build` found in an imported assignment's own files.

It is stored so that a command such as `status` knows the exercises without running any test.
"""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder.base.errors import GraderError
from autograder.model.assignment import Exercise, Question
from autograder.model.notebook_plan import WHOLE_PLAN

LISTING = "listing.json"  # beside the manifest
BUILT = WHOLE_PLAN  # in the private folder: hidden tests, where they must be generated


@dataclass(frozen=True)
class Listing:
    """An imported assignment's exercises and files, as its own tests and notebooks give them."""

    exercises: tuple[Exercise, ...] = ()
    questions: tuple[Question, ...] = ()
    files: tuple[str, ...] = ()  # that students get and that their work may read
    inputs: tuple[str, ...] = ()  # that their work may read only while it is graded
    public_tests: tuple[str, ...] = ()  # files that students get for `check.py` alone
    sources: str = ""  # a digest of all that this was made from


def read_listing(folder: Path) -> Listing:
    """Read the listing in an assignment's public folder. It is empty until the first build."""
    path = folder / LISTING
    try:
        return msgspec.json.decode(path.read_bytes(), type=Listing)
    except FileNotFoundError:
        return Listing()
    except msgspec.DecodeError:
        fix = f"Delete it, and run `grader build {folder.name}`."
        raise GraderError(f"{path} is damaged. {fix}") from None


def listing_json(listing: Listing) -> bytes:
    """Give the contents of a listing's file."""
    return msgspec.json.format(msgspec.json.encode(listing)) + b"\n"
