"""One student's source text, ready to be judged."""

from dataclasses import dataclass, field, replace

from autograder.model.judgement import Judgement


@dataclass(frozen=True)
class SourceFile:
    """A module, or a notebook's code cells joined into one. Lines end in "\\n" alone."""

    name: str  # as the student knows it: "hw1 final (2).py"
    module: str  # as it is imported: "helpers", "utils.maths"
    text: str
    cells: tuple[tuple[int, int], ...] = ()  # (first line in `text`, cell number), ascending

    def label(self, line: int) -> str:
        """Say where the student finds a line of `text`, as in `hw1.ipynb, cell 3, line 2`."""
        cell, number = self.position(line)
        return f"{self.name}, {'' if cell is None else f'cell {cell}, '}line {number}"

    def position(self, line: int) -> tuple[int | None, int]:
        """Give the cell that holds a line of `text`, if any, and the line's number within it."""
        for first, cell in reversed(self.cells):
            if first <= line:
                return cell, line - first + 1
        return None, line

    def line_at(self, cell: int | None, line: int) -> int:
        """Give the line of `text` that is at a position."""
        return line + next((first - 1 for first, number in self.cells if number == cell), 0)


@dataclass(frozen=True)
class Sighting:
    """A place that seems to hold an exercise, though not as a top-level definition."""

    exercise: str
    where: str  # "hw1.py, line 12"


@dataclass(frozen=True)
class Rival:
    """One of several versions of the work, between which the public checks decide."""

    label: str  # for the student: "hw/line_fit (1).py"
    work: "Work"
    attempted: tuple[str, ...]
    merits: dict[str, int]  # what breaks a tie, in order: a reason for the student, and how much


@dataclass(frozen=True)
class Step:
    """One code cell of an imported notebook, in the order in which the cells are run."""

    number: int = 0  # in the student's notebook
    text: str = ""
    fixed: str = ""  # the id of the course's own cell, which is run here in place of any text
    is_answer: bool = False  # it is where the release asks for an answer
    is_untouched: bool = False
    shown_for: str = ""  # the question whose marker needs its output, since none was saved


@dataclass(frozen=True)
class Work:
    """The source that was chosen from a submission, and what the student is told of it."""

    main: SourceFile
    helpers: tuple[SourceFile, ...] = ()
    path: str = ""  # of the main file, in the submission
    notes: tuple[str, ...] = ()  # what was found out of place, and how it was read
    sightings: tuple[Sighting, ...] = ()
    rivals: tuple[Rival, ...] = ()  # none, or every version, beginning with this one
    # These are for imported notebooks alone.
    steps: dict[str, tuple[Step, ...]] = field(default_factory=dict)  # by notebook
    data: dict[str, bytes] = field(default_factory=dict)  # the student's files that the code names

    @classmethod
    def of(cls, module: str, text: str) -> "Work":
        """Make the work that consists of one module with this text."""
        return cls(SourceFile(f"{module}.py", module, text))

    @classmethod
    def named(cls, module: str, main: SourceFile, helpers: tuple[SourceFile, ...]) -> "Work":
        """Make the work whose main file is imported as `module`, unless a helper has that name."""
        # A notebook may import the module of the assignment's name, and add to it.
        taken = any(helper.module == module for helper in helpers)
        return cls(replace(main, module=f"_{module}" if taken else module), helpers)

    @property
    def versions(self) -> list["Work"]:
        """List each work that may turn out to be the one graded."""
        return [rival.work for rival in self.rivals] or [self]

    @property
    def identity(self) -> dict[str, object]:
        """Give all that a judgement depends on. The folder that the files were in is left out."""
        unusual = ("notes", "sightings", "rivals", "steps", "data")
        present = {name: getattr(self, name) for name in unusual if getattr(self, name)}
        return {"main": self.main, "helpers": self.helpers, **present}

    def cells_for(self, test: str) -> list[Step]:
        """List the student's cells that a notebook's test is about: the last run before it."""
        for steps in self.steps.values():
            cells: list[Step] = []
            is_past_answer = False
            for step in steps:
                if step.fixed and step.fixed == test.partition("/")[0]:
                    return cells
                if step.is_answer and is_past_answer:
                    cells, is_past_answer = [], False
                if step.fixed:
                    is_past_answer = True
                elif not is_past_answer:
                    cells.append(step)
        return []

    def as_graded(self, judgement: Judgement) -> "Work":
        """Give the version that `judgement` is about."""
        return self.versions[judgement.chosen]
