"""The files of a hand-in that could be the work, best first."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from autograder.assignment import Assignment
from autograder.intake import limits
from autograder.intake.entries import Unreadable
from autograder.intake.gather import NOT_WORK, RELEASED, is_clutter
from autograder.intake.helpers import Modules
from autograder.intake.kinds import (
    SOURCES,
    Kind,
    is_named_after,
    kind_of,
    plain_name,
    released_names,
    stem_of,
)
from autograder.intake.magics import written_module
from autograder.intake.names import folded
from autograder.intake.scanning import cells_of, definitions, imports
from autograder.intake.text import is_notebook, read_text
from autograder.submission import HandedFile
from autograder.work import SourceFile

# What each place of `Candidate.rank` means, for the student.
_ADVANTAGES = (
    "it attempts more exercises",
    "it has the assignment's name",
    "more of the exercises are written in it",
    "a module comes before a notebook",
    "it is in fewer folders",
)


@dataclass(frozen=True)
class Candidate:
    source: SourceFile
    is_notebook: bool
    name_match: int
    helpers: tuple[SourceFile, ...]
    answers: dict[str, str]  # the code of each exercise that is attempted in the file itself
    attempted: frozenset[str]  # there or in a helper

    @property
    def rank(self) -> tuple[int, ...]:
        depth = self.source.name.count("/")
        return len(self.attempted), self.name_match, len(self.answers), -self.is_notebook, -depth

    def advantage_over(self, other: "Candidate") -> str:
        places = zip(_ADVANTAGES, self.rank, other.rank, strict=True)
        return next(words for words, ours, theirs in places if ours != theirs)

    def same_work_as(self, other: "Candidate") -> bool:
        if self.is_notebook != other.is_notebook:
            return self.answers == other.answers
        return self._content == other._content

    def rivals(self, best: "Candidate") -> bool:
        """Whether grading `best` and leaving this out would be a guess."""
        if not self.attempted or self.same_work_as(best):
            return False
        spread = not self.attempted <= best.attempted and self.is_notebook == best.is_notebook
        return self.rank == best.rank or (spread and self.name_match >= best.name_match)

    @cached_property
    def _content(self) -> list[str]:
        lines = [line.rstrip() for line in self.source.text.split("\n") if line.strip()]
        return ["\n".join(lines), *(helper.text for helper in self.helpers)]


@dataclass
class Contents:
    candidates: list[Candidate] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # every other path, and why
    unopened: list[str] = field(default_factory=list)  # those of them that may hide work
    too_much: bool = False


def name_match(path: str, assignment: Assignment) -> int:
    """2 for the assignment's name, 1 for that name with a mark such as `(1)`, otherwise 0."""
    exact = folded(stem_of(path)) == folded(assignment.name)
    return 2 if exact else int(is_named_after(path, assignment))


def look_through(files: list[HandedFile], assignment: Assignment, stub_text: str) -> Contents:
    contents = Contents()
    sources = _read_sources(files, assignment, contents)
    given = _given(stub_text, tuple(assignment.exercises))
    defined = {s.name: list(definitions(s.text, assignment.exercises)) for s in sources}
    answers = {
        path: dict(found for found in definition if found not in given)
        for path, definition in defined.items()
    }
    notebooks = {file.path for file in files if is_notebook(file)}
    # Imported, an untouched stub would only undo the work.
    stubs = {p for p in defined if defined[p] and not answers[p] and name_match(p, assignment)}
    modules = Modules(s for s in sources if s.name not in notebooks and s.name not in stubs)
    for source in sources:
        path, match = source.name, name_match(source.name, assignment)
        if not defined[path] and not (match and kind_of(path) in SOURCES):
            contents.left_out[path] = "it defines no exercise, and your work does not import it"
            continue
        helpers = tuple(modules.imported_by(source))
        helpers += _written_by_cells(source, {assignment.name, *(h.module for h in helpers)})
        imported = {name for helper in helpers for name in answers.get(helper.name, ())}
        attempted = frozenset(answers[path]) | (imported - dict(defined[path]).keys())
        candidate = Candidate(source, path in notebooks, match, helpers, answers[path], attempted)
        contents.candidates.append(candidate)
    contents.candidates.sort(key=lambda candidate: candidate.rank, reverse=True)
    return contents


@lru_cache(maxsize=4)
def _given(stub_text: str, exercises: tuple[str, ...]) -> set[tuple[str, str]]:
    return set(definitions(stub_text, exercises))


def _written_by_cells(notebook: SourceFile, taken: set[str]) -> tuple[SourceFile, ...]:
    """The modules that a notebook makes with `%%writefile` and then imports."""
    written = {
        module: SourceFile(notebook.name.rpartition("/")[2], module, text, ((1, number),))
        for number, text in cells_of(notebook)
        if (module := written_module(text)) and module not in taken
    }
    imported = set(imports(notebook)) if written else set()
    return tuple(source for module, source in written.items() if module in imported)


def _read_sources(
    files: list[HandedFile], assignment: Assignment, contents: Contents
) -> list[SourceFile]:
    released = released_names(assignment)
    sources: list[SourceFile] = []
    for file in sorted(files, key=lambda file: file.path):
        path, kind = file.path, kind_of(file.path)
        named = is_named_after(path, assignment)
        try:
            if file.unread == NOT_WORK or any(map(is_clutter, path.split("/"))):
                contents.left_out[path] = NOT_WORK
            elif file.unread == RELEASED or (plain_name(path) in released and not named):
                contents.left_out[path] = RELEASED
            elif kind in SOURCES or (named and path.lower().endswith(".txt")):
                if named and file.data is not None and not file.data.strip():
                    raise Unreadable("it is empty")
                sources.append(read_text(file, assignment.name))
            elif kind is Kind.OTHER_ARCHIVE:
                raise Unreadable("only archives in zip format are opened")
            elif kind is Kind.DOCUMENT:
                raise Unreadable("it is a document, not a Python file or a notebook")
            elif file.unread and (kind is Kind.ZIP or named or path.endswith("/")):
                raise Unreadable(file.unread)
            else:
                contents.left_out[path] = file.unread or "it is not a Python file or a notebook"
        except Unreadable as why:
            contents.left_out[path] = str(why)
            contents.unopened.append(path)
        size = sum(len(source.text) for source in sources) if kind in SOURCES else 0
        if len(sources) > limits.HAND_IN_SOURCES or size > limits.HAND_IN_CODE_BYTES:
            contents.too_much = True
            return []
    return sources
