"""Finds each module that an imported suite asks for, whatever its student has called it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.base.wording import joined
from autograder.intake import limits
from autograder.intake.choice import Choice, say_left_out
from autograder.intake.entries import Unreadable
from autograder.intake.kinds import (
    SOURCES,
    FileKind,
    is_checkpoint,
    kind_of,
    plain_name,
    released_names,
    stem_of,
)
from autograder.intake.text import read_text
from autograder.model.assignment import Assignment
from autograder.model.submission import SubmittedFile
from autograder.model.work import SourceFile, Work

_A_TEST = re.compile(r"(test_.*|.*_test|tests?|conftest)\.py")
_DEFINITION = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)


def module_name(path: str) -> str:
    """Give the name under which a file is imported, as in `shop.cart` for `shop/cart.py`."""
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def matching_roots(path: str, name: str) -> tuple[PurePosixPath, PurePosixPath]:
    """Give the folders that match, if the file at `path` stands for the one called `name`."""
    theirs, ours = PurePosixPath(path).parent, PurePosixPath(name).parent
    while ours.name and ours.name == theirs.name:
        theirs, ours = theirs.parent, ours.parent
    return theirs, ours


def work_of(texts: Mapping[str, str]) -> Work:
    """Make the work that has these files, by their paths. The first is its main one."""
    main, *helpers = (SourceFile(path, module_name(path), text) for path, text in texts.items())
    return Work(main, tuple(helpers), main.name)


def find_modules(
    files: list[SubmittedFile], assignment: Assignment, starter: Mapping[str, str]
) -> Choice:
    """Give the work with each file under the path that the tests expect.

    A file that was not handed in is taken as students were given it.
    """
    readable, left_out = _read(files, assignment)
    if len(readable) > limits.SUBMISSION_SOURCES:
        return Choice(None, f"There are more than {limits.SUBMISSION_SOURCES} Python files.")
    found: dict[str, SourceFile] = {}
    for wanted in assignment.handed_in:
        versions = _versions(wanted, readable, starter)
        if len({version.text for version in versions}) > 1:
            names = joined([version.name for version in versions[:5]])
            return Choice(None, f"{names} differ, and each could be {wanted}.")
        unread = [path for path in left_out if _is_named_as(path, wanted)]
        if unread and all(version.text == starter[wanted] for version in versions):
            return Choice(None, f"{unread[0]} could not be graded, because {left_out[unread[0]]}.")
        if versions:
            found[wanted] = versions[0]
    if not found:
        held = f"No file holds the work of {joined(list(assignment.handed_in))}."
        others = left_out | dict.fromkeys((s.name for s in readable), "it has another name")
        return Choice(None, " ".join([held, *say_left_out(others)[:3]]))

    repairs = [
        f"{found[path].name} was graded as {path}." if path in found else f"{path} was missing."
        for path, text in starter.items()
        if (found[path].name != path if path in found else text.strip())
    ]
    own = _helpers(found, readable, assignment)
    used = {source.name for source in (*found.values(), *own.values())}
    left_out |= {s.name: "the work does not use it" for s in readable if s.name not in used}
    missing = {path: SourceFile(path, "", text) for path, text in starter.items()}
    main, *helpers = (
        replace(source, name=path, module=module_name(path))
        for path, source in (missing | found | own).items()
    )
    is_stub = all(source.text.split() == starter[path].split() for path, source in found.items())
    work = Work(main, tuple(helpers), found.get(main.name, main).name)
    return Choice(work, repairs=repairs, ignored=say_left_out(left_out), is_stub=is_stub)


def _read(
    files: list[SubmittedFile], assignment: Assignment
) -> tuple[list[SourceFile], dict[str, str]]:
    """Give the sources that may be the student's own, and the reason for each unreadable one."""
    asked = {plain_name(path) for path in assignment.handed_in}
    readable, left_out = [], {}
    for file in files:
        name = plain_name(file.path)
        is_ours = name in released_names(assignment) or _A_TEST.fullmatch(name)
        if is_checkpoint(file.path) or (is_ours and name not in asked):
            continue
        try:
            if file.data is not None and kind_of(file.path) not in SOURCES and name not in asked:
                raise Unreadable("it is not a Python file")
            readable.append(read_text(file, ""))
        except Unreadable as why:
            left_out[file.path] = str(why)
    return readable, left_out


def _is_named_as(path: str, wanted: str) -> bool:
    if not wanted.endswith(".py"):  # such as a query that the tests read
        return plain_name(path) == plain_name(wanted)
    return stem_of(plain_name(path)) == stem_of(plain_name(wanted)) and kind_of(path) in SOURCES


def _versions(
    wanted: str, sources: list[SourceFile], starter: Mapping[str, str]
) -> list[SourceFile]:
    """List the files that have the best claim to be the `wanted` one."""

    def shared_folders(name: str, path: str) -> int:
        pairs = zip(name.lower().split("/")[-2::-1], path.lower().split("/")[-2::-1], strict=False)
        return sum(ours == theirs for ours, theirs in pairs)

    def fits(source: SourceFile) -> bool:
        alike = [path for path in starter if _is_named_as(source.name, path)]
        if alike:
            # A bare `__init__.py` is the outermost package's.
            ranks = {path: (shared_folders(source.name, path), -path.count("/")) for path in alike}
            return ranks.get(wanted) == max(ranks.values())
        defined = set(_DEFINITION.findall(starter[wanted]))
        shared = defined.intersection(_DEFINITION.findall(source.text))
        if len(starter) == len(sources) == 1:
            return bool(shared) or not defined
        return 2 * len(shared) > len(defined)

    def merit(source: SourceFile) -> tuple[bool, bool, bool]:
        is_changed = source.text.split() != starter[wanted].split()
        return (
            is_changed,
            _is_named_as(source.name, wanted),
            kind_of(source.name) is FileKind.MODULE,
        )

    fitting = [source for source in sources if fits(source)]
    best = max(map(merit, fitting), default=None)
    return sorted((s for s in fitting if merit(s) == best), key=lambda source: len(source.name))


def _helpers(
    found: dict[str, SourceFile], sources: list[SourceFile], assignment: Assignment
) -> dict[str, SourceFile]:
    """Give the student's further modules that the work names, by their paths beside it."""
    wanted, first = next(iter(found.items()))
    theirs, ours = matching_roots(first.name, wanted)
    taken = {source.name for source in found.values()}
    nearby = {
        (ours / PurePosixPath(source.name).relative_to(theirs)).as_posix(): source
        for source in sources
        if source.name.endswith(".py") and source.name not in taken
        if PurePosixPath(source.name).is_relative_to(theirs)
    }
    helpers: dict[str, SourceFile] = {}
    waiting = list(found.values())
    while waiting:
        words = set(re.findall(r"\w+", waiting.pop().text))
        for path in sorted(nearby.keys() - helpers.keys() - set(assignment.handed_in)):
            if module_name(path).rpartition(".")[2] in words:
                helpers[path] = nearby[path]
                waiting.append(nearby[path])
    return helpers
