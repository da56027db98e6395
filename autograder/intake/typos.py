"""Mends a mistyped import of the stub's, which would otherwise break every exercise."""

import ast
import re
from difflib import SequenceMatcher

from autograder.intake.stub import Stub
from autograder.model.work import SourceFile
from autograder.source.edits import with_lines
from autograder.source.nodes import Import, bound_by
from autograder.source.scanning import code_only
from autograder.source.statements import Unparsed, split

_ALIKE = 0.8  # "nunpy" is "numpy", and "cupy" is not
_LONGEST_LINE = 200


def with_imports_mended(source: SourceFile, stub: Stub, notes: list[str]) -> SourceFile:
    """Read a line that is nearly a needed import as that import. A deleted one stays deleted."""
    wanted = {name: line for name, line in stub.imports.items() if _may_lack(source, name, line)}
    if not wanted:
        return source
    lines = source.text.split("\n")
    pieces = split(source, stub.exercises)
    mended: dict[int, list[str]] = {}
    broken = {piece.line for piece in pieces if isinstance(piece, Unparsed)}
    for name, meant in wanted.items():
        slips = [piece for piece in pieces if _is_slip(piece, lines, meant)]
        others = (piece for piece in set(pieces) - set(slips) if isinstance(piece, ast.stmt))
        if not slips or any(name in bound_by(piece) for piece in others):
            continue
        number = min(_first_line(slips[0]), len(lines))
        mended.setdefault(number, []).append(meant)
        notes.append(f"{source.label(number)}: this seems mistyped, and was read as `{meant}`.")
    for number, imports in mended.items():
        # One that parses still runs, and wins if it names a real module after all.
        between = "  # " if number in broken else "; "
        lines[number - 1] = "; ".join(imports) + between + lines[number - 1].strip()
    return with_lines(source, lines)


def _may_lack(source: SourceFile, name: str, line: str) -> bool:
    if name not in source.text or f"\n{line}\n" in f"\n{source.text}":
        return False
    return bool(re.search(rf"(?<![\w.]){name}[.(\[]", code_only(source.text)))


def _first_line(piece: ast.stmt | Unparsed) -> int:
    return piece.line if isinstance(piece, Unparsed) else piece.lineno


def _is_slip(piece: ast.stmt | Unparsed, lines: list[str], meant: str) -> bool:
    if isinstance(piece, Unparsed):
        typed = code_only(lines[min(piece.line, len(lines)) - 1][:_LONGEST_LINE]).strip()
        return meant in typed or _are_alike(typed, meant) or _says_no_more(typed, meant)
    if not isinstance(piece, Import) or piece.col_offset:
        return False
    typed = ast.unparse(piece)
    parts = [ast.unparse(alias) for alias in piece.names]
    is_right = meant.rpartition("import ")[2] in parts and typed.startswith(_up_to_names(meant))
    return not is_right and _says_no_more(re.sub(r" as \w+", "", typed), meant)


def _up_to_names(line: str) -> str:
    return "".join(line.rpartition("import ")[:2])


def _says_no_more(typed: str, meant: str) -> bool:
    """Say whether `typed` has two words or more, and each is nearly a word of `meant`."""
    words, known = re.findall(r"\w+", typed[:_LONGEST_LINE]), ["from", *re.findall(r"\w+", meant)]
    return len(words) > 1 and all(any(_are_alike(word, k) for k in known) for word in words)


def _are_alike(typed: str, meant: str) -> bool:
    typed, meant = typed.lower(), meant.lower()
    return sorted(typed) == sorted(meant) or SequenceMatcher(None, typed, meant).ratio() >= _ALIKE
