"""What came of looking for the work in a submission."""

from collections import defaultdict
from dataclasses import dataclass, field

from autograder.base.wording import joined
from autograder.model.work import Work

_NAMES_SHOWN = 20


@dataclass(frozen=True)
class Choice:
    """The work that was chosen, or else why it is held. Every sentence is fit for the student."""

    work: Work | None
    held: str = ""
    repairs: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    is_stub: bool = False  # the work attempts no exercise


def say_left_out(left_out: dict[str, str]) -> list[str]:
    """Say which files were left out, given the reason for each path."""
    paths = defaultdict(list)
    for path, why in sorted(left_out.items()):
        paths[why].append(path)
    return [
        f"{_some_of(group)} {'was' if len(group) == 1 else 'were each'} left out, because {why}."
        for why, group in paths.items()
    ]


def _some_of(paths: list[str]) -> str:
    if len(paths) > _NAMES_SHOWN:
        paths = [*paths[:_NAMES_SHOWN], f"{len(paths) - _NAMES_SHOWN:,} more"]
    return joined(paths)
