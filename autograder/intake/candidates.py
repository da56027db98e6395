"""Finds the files of a submission that could be the work, the likeliest first."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from autograder.base.names import folded
from autograder.intake import limits
from autograder.intake.cells import as_last_run, with_text_cells
from autograder.intake.entries import Unreadable
from autograder.intake.helpers import Modules
from autograder.intake.kinds import SOURCES, is_named_after, kind_of, stem_of
from autograder.intake.mending import Mended, mend, mend_typing
from autograder.intake.sifting import FileRole, Sifted, sift
from autograder.intake.stub import read_stub
from autograder.intake.text import NotebookCell, is_notebook, join_cells, read_cells, read_text
from autograder.model.assignment import Assignment
from autograder.model.submission import SubmittedFile
from autograder.model.work import Sighting, SourceFile
from autograder.source.magics import written_module
from autograder.source.nodes import lines_of, only_tries_out
from autograder.source.scanning import cells_of, definitions, imports, imports_by_name
from autograder.source.statements import split

_NO_EXERCISE = "it defines no exercise, and your work does not import it"


@dataclass(frozen=True)
class Candidate:
    """Holds one file, read as the main file of the work."""

    mended: Mended
    role: FileRole
    is_notebook: bool
    name_match: int
    helpers: tuple[SourceFile, ...]
    written: frozenset[str]  # the exercises that are attempted in the file itself
    attempted: frozenset[str]  # there or in a helper
    manner: str = ""  # how it is read, where a notebook can be read in two ways
    ran_last: bool = False

    @property
    def source(self) -> SourceFile:
        """Give the file's text as it would be graded."""
        return self.mended.source

    @property
    def merits(self) -> dict[str, int]:
        """Give what makes it the likelier work, the weightiest first, in words for the student."""
        return {
            "it attempts more exercises": len(self.attempted),
            "it is not in a stray file": self.role is FileRole.SOURCE,
            "it has the assignment's name": self.name_match,
            "more of the exercises are written in it": len(self.written),
            "a module comes before a notebook": not self.is_notebook,
            "it is in fewer folders": -self.source.name.count("/"),
            "that is how it was last run": self.ran_last,
        }

    def same_work_as(self, other: "Candidate") -> bool:
        """Say whether the two are copies, or a notebook and its export."""
        if [h.text for h in self.helpers] != [h.text for h in other.helpers]:
            return False
        if self.is_notebook != other.is_notebook:
            return self._lasting_lines == other._lasting_lines
        return self._lines == other._lines

    @cached_property
    def _lines(self) -> list[str]:
        return [line.rstrip() for line in self.source.text.split("\n") if line.strip()]

    @cached_property
    def _lasting_lines(self) -> list[str]:
        lines, numbers = self.source.text.split("\n"), []
        for piece in split(self.source, self.written):
            if not isinstance(piece, ast.stmt):
                return self._lines
            numbers += [] if only_tries_out(piece) else [*lines_of(piece)]
        return [lines[number - 1].rstrip() for number in numbers if lines[number - 1].strip()]


@dataclass
class Contents:
    """Holds what was found in a submission."""

    candidates: list[Candidate] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # every other path, and why
    unopened: list[str] = field(default_factory=list)  # those of them that may hide work
    sightings: list[Sighting] = field(default_factory=list)  # in the course's own modules
    too_much: bool = False


def name_match(path: str, assignment: Assignment) -> int:
    """Rate a file's name: 2 for the assignment's, 1 for that with a mark such as `(1)`, or 0."""
    exact = folded(stem_of(path)) == folded(assignment.name)
    return 2 if exact else int(is_named_after(path, assignment))


def look_through(files: list[SubmittedFile], assignment: Assignment, stub_text: str) -> Contents:
    """Read every file of a submission that could be its work."""
    sifted = sift(files, assignment)
    try:
        candidates, sightings = _Search(sifted, assignment, stub_text).run()
    except _TooMuch:
        return Contents(left_out=sifted.left_out, too_much=True)
    for candidate in candidates:
        sifted.left_out.pop(candidate.source.name, None)
    candidates.sort(key=lambda candidate: list(candidate.merits.values()), reverse=True)
    return Contents(candidates, sifted.left_out, sifted.unopened, sightings)


class _TooMuch(Exception):
    """The submission has more code than is read."""


@dataclass(frozen=True)
class _Read:
    source: SourceFile
    role: FileRole
    cells: list[NotebookCell] | None  # None for a module


class _Search:
    def __init__(self, sifted: Sifted, assignment: Assignment, stub_text: str) -> None:
        self._sifted, self._assignment, self._stub_text = sifted, assignment, stub_text
        self._stub = read_stub(stub_text, assignment.exercises)
        self._count = self._size = 0
        self._modules = Modules(())

    def run(self) -> tuple[list[Candidate], list[Sighting]]:
        sources = list(self._read(FileRole.SOURCE))
        modules = [read.source for read in sources if read.cells is None]
        # Imported, an untouched stub would only undo the work.
        self._modules = Modules(m for m in modules if len(sources) == 1 or not self._is_stub(m))
        found = [candidate for read in sources for candidate in self._candidates(read)]
        known = _attempted_in(found)
        for read in self._read(FileRole.STRAY):
            # Notes that quote one function are no version of the work.
            found += [c for c in self._candidates(read) if c.written and not c.attempted < known]
        known = _attempted_in(found)
        for read in self._read(FileRole.BACKUP) if len(known) < len(self._stub.exercises) else ():
            found += [c for c in self._candidates(read) if c.written - known]
        provided = [] if _attempted_in(found) else [r.source for r in self._read(FileRole.PROVIDED)]
        return found, [Sighting(n, s.name) for s in provided for n in self._stub.answers_in(s.text)]

    def _read(self, role: FileRole) -> Iterator[_Read]:
        for file in [file for file, its in self._sifted.roles.items() if its is role]:
            try:
                if file.data is not None and is_notebook(file):
                    cells = read_cells(file.data)
                    code = [cell for cell in cells if cell.is_code]
                    read = _Read(join_cells(file.path, self._assignment.name, code), role, cells)
                else:
                    read = _Read(read_text(file, self._assignment.name), role, None)
            except Unreadable as why:
                self._sifted.cannot_open(file.path, why)
                continue
            self._count += 1
            self._size += len(read.source.text)
            if self._count > limits.SUBMISSION_SOURCES or self._size > limits.SUBMISSION_CODE_BYTES:
                raise _TooMuch
            yield read

    def _is_stub(self, source: SourceFile) -> bool:
        is_named = name_match(source.name, self._assignment)
        return bool(is_named and self._defines(source) and not self._stub.answers_in(source.text))

    def _defines(self, source: SourceFile) -> set[str]:
        return {name for name, _ in definitions(source.text, self._stub.exercises)}

    def _candidates(self, read: _Read) -> list[Candidate]:
        path = read.source.name
        try:
            whole = with_text_cells(read.source, read.cells or [], self._stub)
        except Unreadable as why:
            self._sifted.cannot_open(path, why)
            return []
        mended = mend(whole.source, self._assignment, self._stub_text)
        candidate = self._candidate(read, mended.after(whole.notes, whole.sightings))
        is_named = candidate.name_match and kind_of(path) in SOURCES
        if not (candidate.written or is_named or self._defines(mended.source)):
            self._sifted.left_out.setdefault(path, _NO_EXERCISE)
            return []
        last = as_last_run(candidate.mended, read.cells or [], self._stub)
        if not last:
            return [candidate]
        return [
            replace(candidate, mended=last.mended, manner="as it was run", ran_last=last.is_sure),
            replace(candidate, manner="read from top to bottom"),
        ]

    def _candidate(self, read: _Read, mended: Mended) -> Candidate:
        source, assignment = mended.source, self._assignment
        modules = self._modules.imported_by(source)
        modules += _written_by_cells(source, {assignment.name, *(m.module for m in modules)})
        helpers = [mend_typing(module, self._stub) for module in modules]
        written = {*self._stub.answers_in(source.text), *(s.exercise for s in mended.sightings)}
        imported = {n: h.source.name for h in helpers for n in self._stub.answers_in(h.source.text)}
        # `import mine` does not make its functions the exercises.
        taken = imports_by_name(source) if imported else set()
        apart = [] if "*" in taken else sorted(imported.keys() - written - taken)
        sightings = [Sighting(name, imported[name]) for name in apart]
        return Candidate(
            mended.after([note for helper in helpers for note in helper.notes], sightings),
            read.role,
            read.cells is not None,
            name_match(source.name, assignment),
            tuple(helper.source for helper in helpers),
            frozenset(written),
            frozenset(written | imported.keys() - set(apart)),
        )


def _attempted_in(candidates: list[Candidate]) -> frozenset[str]:
    return frozenset(name for candidate in candidates for name in candidate.attempted)


def _written_by_cells(notebook: SourceFile, taken: set[str]) -> list[SourceFile]:
    """List the modules that a notebook makes with `%%writefile` and then imports."""
    written = {
        module: SourceFile(notebook.name.rpartition("/")[2], module, text, ((1, number),))
        for number, text in cells_of(notebook)
        if (module := written_module(text)) and module not in taken
    }
    imported = set(imports(notebook)) if written else set()
    return [source for module, source in written.items() if module in imported]
