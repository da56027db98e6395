"""Reads a student's source as it was plainly meant, where Python would find no work in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.intake.lifting import lifted, nested_exercises, variables_in_main, variables_lifted
from autograder.intake.stub import Stub, read_stub
from autograder.intake.typos import with_imports_mended
from autograder.model.assignment import Assignment
from autograder.model.work import Sighting, SourceFile
from autograder.source.scanning import TEXT_OR_COMMENT

_ODD_SPACE = "\u00a0\u2000-\u200a\u202f\u205f\u3000"
_UNSEEN = "\u200b\u2060\ufeff"
_SPACE_OR_TEXT = re.compile(
    f"(?P<space>[{_ODD_SPACE}])|(?P<unseen>[{_UNSEEN}])|{TEXT_OR_COMMENT.pattern}",
    TEXT_OR_COMMENT.flags,
)
_INDENTED_DEFINITION = re.compile(r"\n[ \t]++(?:def|class)[ \t]++(\w+)")


@dataclass(frozen=True)
class Mended:
    """Holds a source file as it will be graded, with what the student is told of the changes."""

    source: SourceFile
    notes: tuple[str, ...] = ()
    sightings: tuple[Sighting, ...] = ()

    def after(self, notes: Sequence[str], sightings: Sequence[Sighting] = ()) -> "Mended":
        """Add what was found before the text was mended."""
        return Mended(self.source, (*notes, *self.notes), (*sightings, *self.sightings))


def mend(source: SourceFile, assignment: Assignment, stub_text: str) -> Mended:
    """Mend odd spaces, wrapped exercises and a mistyped import. Lines keep their numbers."""
    stub = read_stub(stub_text, assignment.exercises)
    notes: list[str] = []
    source = _spaced(source, notes)
    is_indented = _indents_an_exercise(source, stub)
    source = lifted(source, stub, notes) if is_indented else source
    source = variables_lifted(source, stub, notes) if stub.variables else source
    source = with_imports_mended(source, stub, notes)
    nested = nested_exercises(source, stub) if is_indented else {}
    nested |= variables_in_main(source, stub) if stub.variables else {}
    sightings = tuple(Sighting(name, source.label(line)) for name, line in nested.items())
    return Mended(source, tuple(notes), sightings)


def mend_typing(source: SourceFile, stub: Stub) -> Mended:
    """Mend odd spaces and a mistyped import, which is all that a helper module needs."""
    notes: list[str] = []
    return Mended(with_imports_mended(_spaced(source, notes), stub, notes), tuple(notes))


def _spaced(source: SourceFile, notes: list[str]) -> SourceFile:
    text = with_plain_spaces(source.text)
    if text != source.text:
        notes.append(
            f"{source.name} has non-breaking or invisible spaces, as text copied from a web page "
            "often does. Python refuses them, so they were read as plain spaces."
        )
    return replace(source, text=text)


def with_plain_spaces(text: str) -> str:
    """Replace the spaces that Python refuses. Those in strings and comments stay."""

    def plain(found: re.Match[str]) -> str:
        return " " if found["space"] else "" if found["unseen"] else found[0]

    return text if text.isascii() else _SPACE_OR_TEXT.sub(plain, text)


def _indents_an_exercise(source: SourceFile, stub: Stub) -> bool:
    return any(name in stub.exercises for name in _INDENTED_DEFINITION.findall(f"\n{source.text}"))
