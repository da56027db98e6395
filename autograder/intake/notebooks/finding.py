"""Finds which of a submission's files is each notebook of the release, whatever it is called."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.base.wording import joined
from autograder.intake import limits
from autograder.intake.entries import Unreadable
from autograder.intake.kinds import FileKind, is_checkpoint, kind_of, plain_name, stem_of
from autograder.intake.notebooks.release import released_cells
from autograder.intake.notebooks.saved import SavedCell, saved_cells
from autograder.intake.text import is_notebook
from autograder.model.submission import SubmittedFile

_SHARE_THAT_IDENTIFIES = 0.3  # of a released notebook's cells


@dataclass(frozen=True)
class HandedIn:
    """One notebook of a submission."""

    path: str
    cells: list[SavedCell]

    @property
    def contents(self) -> list[str]:
        """List what its cells say."""
        return [cell.words for cell in self.cells if cell.words]


@dataclass
class FoundNotebooks:
    """The submission's notebooks, by the names that they were released under."""

    chosen: dict[str, HandedIn] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by path
    held: str = ""  # why a person must look


def find_notebooks(files: list[SubmittedFile], starter: Mapping[str, str]) -> FoundNotebooks:
    """Choose a file for each released notebook. One that was worked in beats one that was not."""
    found = FoundNotebooks()
    notebooks = [file for file in files if is_notebook(file) and not is_checkpoint(file.path)]
    if len(notebooks) > limits.SUBMISSION_SOURCES:
        return FoundNotebooks(held=f"There are more than {limits.SUBMISSION_SOURCES} notebooks.")
    versions: dict[str, list[HandedIn]] = {name: [] for name in starter}
    unread = {f.path: f.unread for f in files if f.unread and kind_of(f.path) is FileKind.ZIP}
    for file in notebooks:
        try:
            notebook = _read(file)
        except Unreadable as why:
            found.left_out[file.path] = unread[file.path] = str(why)
            continue
        name = _released_as(notebook, starter)
        if not name and len(notebooks) == len(starter) == 1:
            (name,) = starter
        if name:
            versions[name].append(notebook)
        else:
            found.left_out[file.path] = "it is not a notebook of this assignment"
    for name, group in versions.items():
        _choose(name, HandedIn(name, released_cells(starter[name])), group, unread, found)
    return found


def _read(file: SubmittedFile) -> HandedIn:
    if file.data is None:
        raise Unreadable(file.unread)
    cells = saved_cells(file.data)
    if sum(len(cell.text) for cell in cells if cell.is_code) > limits.CODE_BYTES:
        raise Unreadable(f"it has more than {limits.megabytes(limits.CODE_BYTES)} of code")
    return HandedIn(file.path, cells)


def _is_named(path: str, name: str) -> bool:
    return stem_of(plain_name(path)) == stem_of(plain_name(name))


def _released_as(notebook: HandedIn, starter: Mapping[str, str]) -> str:
    """Name the released notebook that this one grew from. Contents count for more than names."""
    signs = {sign for cell in notebook.cells for sign in (cell.grade_id, cell.words) if sign}

    def likeness(name: str) -> float:
        cells = [cell for cell in released_cells(starter[name]) if cell.words]
        kept = sum(cell.grade_id in signs or cell.words in signs for cell in cells)
        return kept / max(len(cells), 1) + _SHARE_THAT_IDENTIFIES * _is_named(notebook.path, name)

    best = max(starter, key=likeness)
    return best if likeness(best) >= _SHARE_THAT_IDENTIFIES else ""


def _choose(
    name: str,
    released: HandedIn,
    versions: list[HandedIn],
    unread: dict[str, str],
    found: FoundNotebooks,
) -> None:
    worked = [version for version in versions if version.contents != released.contents]
    exact = [v for v in worked if v.path.rpartition("/")[2] == name.rpartition("/")[2]]
    best = sorted(exact or worked or versions, key=lambda version: len(version.path))
    if any(version.contents != best[0].contents for version in best):
        paths = joined(version.path for version in best[:5])
        found.held = f"{paths} differ, and each could be {name}."
    for path, why in unread.items():
        if not exact and (_is_named(path, name) or not worked):
            found.held = f"{path} could not be graded, because {why}."
    if best:
        found.chosen[name] = best[0]
        others = (version.path for version in versions if version is not best[0])
        found.left_out |= dict.fromkeys(others, f"{best[0].path} was graded as {name}")
