"""Cuts a suite down to some of its tests, and the code and files that those need."""

import ast
import contextlib
import re
import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from autograder.source.nodes import Definition, Import, bound_by, lines_of

SETTINGS_FILES = (
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    "tox.ini",
    "setup.cfg",
    "pyproject.toml",
)
_FOUND_BY_PLACE = ("conftest.py", "__init__.py", *SETTINGS_FILES)
_CALLED_BY_NAME = re.compile(
    r"(?i)__\w+__|set_?up\w*|tear_?down\w*|async(set|tear)\w*|pytest\w*|maxDiff|longMessage"
)


def words_in(text: str) -> set[str]:
    """Give every name that some code may mention, in strings too."""
    return set(re.findall(r"[^\W\d]\w*", text))


def file_of(test_id: str) -> str:
    """Give the path of the file that a test is in."""
    return test_id.partition("::")[0]


def only_these_tests(
    files: Mapping[str, Path], kept: Collection[str], others: Collection[str]
) -> dict[str, bytes]:
    """Give the files that the `kept` tests need, with the `others` taken out of them."""
    homes = set(map(file_of, kept)) & files.keys()
    wholly_out = set(map(file_of, others)) - homes
    folders = {folder for home in homes for folder in PurePosixPath(home).parents}
    by_place = {(folder / name).as_posix() for folder in folders for name in _FOUND_BY_PLACE}
    needed, found = homes | (by_place & files.keys()), dict[str, bytes]()
    while True:  # each round may reach more files, and more of each helper
        code = {
            n: data.decode(errors="replace")
            for n, data in found.items()
            if n.endswith(".py") or n in homes
        }
        text = "\n".join(code.values())
        needed |= {
            n for n in mentioned(text, files) if n not in wholly_out or _is_imported(n, text)
        }
        before, found = found, {name: files[name].read_bytes() for name in sorted(needed)}
        for name in (name for name in found if others and name.endswith(".py")):
            used = words_in("\n".join(part for home, part in code.items() if home != name))
            if name in homes and not any(
                _is_imported(name, c) for n, c in code.items() if n != name
            ):
                used = set()
            with contextlib.suppress(SyntaxError):  # pytest will say so, if the file matters
                found[name] = _without(found[name], _within(name, kept, others), used)
        if found == before:
            return found


def mentioned(text: str, names: Iterable[str]) -> list[str]:
    """List the files that some code may use: modules that it names, and data or its folders."""

    def is_named(name: str) -> bool:
        path = PurePosixPath(name)
        if path.suffix == ".py":
            return _is_imported(name, text) or path.name in text
        patterns = [re.escape(path.name), rf"[*}}'\"]{re.escape(path.suffix or path.name)}['\"]"]
        if path.parent.name:
            patterns[1] = rf"['\"/]{re.escape(path.parent.name)}/?['\"{{*]"
        return bool(re.search("|".join(patterns), text))

    return sorted(filter(is_named, names))


def _is_imported(name: str, text: str) -> bool:
    path = PurePosixPath(name)
    module = re.escape(path.parent.name if path.stem == "__init__" else path.stem)
    return bool(
        module and re.search(rf"(?m)^\s*(from|import)\b.*\b{module}\b|['\"]{module}['\"]", text)
    )


def code_reached(source: str, test_id: str) -> str:
    """Give the code of a test, and of the fixtures and helpers of its file that it reaches."""
    try:
        members = _members(_parsed(source.encode()))
    except SyntaxError:  # pytest will say so
        return ""
    name = test_id.rpartition("::")[2]
    seeds = [m for m in members if name in bound_by(m) or _is_always_run(m)]
    used = [m for m in _reached(seeds, members) if not isinstance(m, Import | ast.ClassDef)]
    return "\n".join(map(ast.unparse, used))


@dataclass(frozen=True)
class _Selection:
    """The tests to keep and to take out, each as its classes' names and then its own."""

    kept: set[tuple[str, ...]]
    others: set[tuple[str, ...]]


def _within(file: str, kept: Collection[str], others: Collection[str]) -> _Selection:
    """Give the tests of one file. A helper may hold the base class of any."""
    is_home = file in map(file_of, (*kept, *others))
    return _Selection(
        *(
            {tuple(t.split("::")[1:]) for t in ids if file_of(t) == file or not is_home}
            for ids in (kept, others)
        )
    )


def _parsed(source: bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def _members(scope: ast.Module | ast.ClassDef) -> list[ast.stmt]:
    """List the statements of a module, and those of its classes."""
    inner = (_members(node) for node in scope.body if isinstance(node, ast.ClassDef))
    return [*scope.body, *(node for nodes in inner for node in nodes)]


def _is_always_run(node: ast.stmt) -> bool:
    names = bound_by(node)
    is_autouse = isinstance(node, Definition) and "autouse" in " ".join(
        map(ast.unparse, node.decorator_list)
    )
    return is_autouse or not names or "*" in names or any(map(_CALLED_BY_NAME.fullmatch, names))


def _own_words(node: ast.stmt) -> set[str]:
    parts = [*node.bases, *node.decorator_list] if isinstance(node, ast.ClassDef) else [node]
    return words_in(" ".join(map(ast.unparse, parts)))


def _reached(seeds: list[ast.stmt], members: list[ast.stmt]) -> list[ast.stmt]:
    found = list(seeds)
    rest = {member: bound_by(member) for member in members if member not in seeds}
    for node in found:
        words = _own_words(node)
        more = [member for member, names in rest.items() if names & words]
        found += more
        rest = {member: names for member, names in rest.items() if member not in more}
    return found


def _without(source: bytes, tests: _Selection, used: set[str]) -> bytes:
    """Delete the other tests from a file, and all that neither the kept ones nor `used` names."""
    members = _members(_parsed(source))
    owners = {node: c for c in members if isinstance(c, ast.ClassDef) for node in c.body}
    staying = _staying(members, owners, tests, used)
    lines: list[bytes | None] = [*source.splitlines(keepends=True)]
    for node in (member for member in members if member not in staying):
        span, owner = lines_of(node), owners.get(node)
        first = span.start - 1
        while first and (lines[first - 1] or b"x").strip()[:1] in (b"#", b""):
            first -= 1
        lines[first : span.stop - 1] = [None] * (span.stop - 1 - first)
        if owner and owner in staying and node is owner.body[-1] and staying.isdisjoint(owner.body):
            lines[first] = b" " * node.col_offset + b"pass\n"
    return b"".join(filter(None, lines))


def _staying(
    members: list[ast.stmt], owners: dict[ast.stmt, ast.ClassDef], tests: _Selection, used: set[str]
) -> set[ast.stmt]:
    kept_names = {name for test in tests.kept for name in test}
    other_names = {name for test in tests.others for name in test}

    def is_out(node: ast.stmt) -> bool:
        if (
            not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            or node.name not in other_names
        ):
            return False
        owner = owners.get(node)
        if owner and owner.name not in other_names:  # a base class
            return node.name not in kept_names
        place = (owner.name, node.name) if owner else (node.name,)
        return not any(test[-len(place) :] == place for test in tests.kept)

    def comes_with_its_class(node: ast.stmt) -> bool:
        # The student's code may call any method of a class that has no tests, such as a fake.
        siblings = {name for member in owners[node].body for name in bound_by(member)}
        has_tests = not siblings.isdisjoint(kept_names | other_names)
        return not has_tests or _is_always_run(node) or bool(bound_by(node) & (kept_names | used))

    left = [member for member in members if not is_out(member)]
    top = (member for member in left if member not in owners)
    staying = {m for m in top if bound_by(m) & (kept_names | used) or _is_always_run(m)}
    while True:  # a class that is reached brings in its own set-up, which may reach more
        in_view = [m for m in left if m not in owners or owners[m] in staying]
        seeds = [m for m in in_view if m in staying or (m in owners and comes_with_its_class(m))]
        before, staying = staying, set(_reached(seeds, in_view))
        if staying == before:
            return staying
