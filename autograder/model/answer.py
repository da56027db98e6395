"""A student's answer to a question that a person marks."""

from dataclasses import dataclass

PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif")  # none of which can hold a script


@dataclass(frozen=True)
class Picture:
    """A plot, or a picture that was pasted into a cell."""

    mime: str  # one of PICTURE_TYPES
    data: bytes


@dataclass(frozen=True)
class AnswerCell:
    """One cell of an answer, with what it gave when it was run."""

    source: str
    is_code: bool = False
    printed: str = ""
    pictures: tuple[Picture, ...] = ()


@dataclass(frozen=True)
class Answer:
    """The cells of one file that answer a question."""

    path: str
    cells: tuple[AnswerCell, ...]

    @property
    def text(self) -> str:
        """Give what the student typed."""
        return "\n\n".join(cell.source for cell in self.cells if cell.source)
