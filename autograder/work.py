"""One student's source text, ready to be judged."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class SourceFile:
    """A module, or a notebook's code cells joined into one. Lines end in "\\n" alone."""

    name: str  # as the student knows it: "hw1 final (2).py"
    module: str  # as it is imported: "helpers", "utils.maths"
    text: str
    cells: tuple[tuple[int, int], ...] = ()  # (first line in `text`, cell number), ascending

    def label(self, line: int) -> str:
        """Where the student finds a line of `text`."""
        for first, cell in reversed(self.cells):
            if first <= line:
                return f"{self.name}, cell {cell}, line {line - first + 1}"
        return f"{self.name}, line {line}"


@dataclass(frozen=True)
class Work:
    main: SourceFile
    helpers: tuple[SourceFile, ...] = ()

    @classmethod
    def of(cls, module: str, text: str) -> "Work":
        return cls(SourceFile(f"{module}.py", module, text))

    @classmethod
    def named(cls, module: str, main: SourceFile, helpers: tuple[SourceFile, ...]) -> "Work":
        # A notebook may import the module of the assignment's name, and add to it.
        taken = any(helper.module == module for helper in helpers)
        return cls(replace(main, module=f"_{module}" if taken else module), helpers)
