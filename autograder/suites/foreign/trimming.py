"""Cuts a suite down to some of its tests, and the code and files that those need."""

import ast
import re
import warnings
from collections.abc import Collection, Iterable, Mapping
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
    found: dict[str, bytes] = {}
    folders = {folder for home in homes for folder in PurePosixPath(home).parents}
    by_place = {(folder / name).as_posix() for folder in folders for name in _FOUND_BY_PLACE}
    waiting = sorted(homes | (by_place & files.keys()))
    while waiting:
        name = waiting.pop()
        found[name] = files[name].read_bytes()
        if name.endswith(".py") and name in set(map(file_of, others)):
            found[name] = _without(found[name], _within(name, kept), _within(name, others))
        if name.endswith(".py") or name in homes:
            unused = files.keys() - found.keys() - set(waiting)
            text = found[name].decode(errors="replace")
            waiting += [
                n for n in mentioned(text, unused) if n not in wholly_out or _is_imported(n, text)
            ]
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
    members = _members(_parsed(source.encode()))
    name = test_id.rpartition("::")[2]
    seeds = [m for m in members if name in bound_by(m) or _is_always_run(m)]
    used = [m for m in _reached(seeds, members) if not isinstance(m, Import | ast.ClassDef)]
    return "\n".join(map(ast.unparse, used))


def _within(file: str, ids: Iterable[str]) -> set[tuple[str, ...]]:
    return {tuple(test.split("::")[1:]) for test in ids if file_of(test) == file}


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


def _without(source: bytes, kept: set[tuple[str, ...]], others: set[tuple[str, ...]]) -> bytes:
    """Delete the other tests from a file, and whatever they alone use."""
    tree = _parsed(source)
    members = _members(tree)
    owners = {node: c for c in members if isinstance(c, ast.ClassDef) for node in c.body}
    kept_names, other_names = (
        {name for test in tests for name in test} for tests in (kept, others)
    )

    def is_out(node: ast.stmt) -> bool:
        owner = owners.get(node)
        place = (*([owner.name] if owner else []), getattr(node, "name", ""))
        is_inherited = owner and place[-1] in kept_names and owner.name not in other_names
        is_kept = any(test[-len(place) :] == place for test in kept) or is_inherited
        return (
            isinstance(node, Definition)
            and not isinstance(node, ast.ClassDef)
            and place[-1] in other_names
            and not is_kept
        )

    left = [member for member in members if not is_out(member)]
    seeds = [m for m in left if bound_by(m) & kept_names or (_is_always_run(m) and m not in owners)]
    while True:  # a class that is reached brings in its own set-up, which may reach more
        reached = _reached(seeds, [m for m in left if m not in owners or owners[m] in seeds])
        seeds, before = (
            [*reached, *(m for m in left if owners.get(m) in reached and _is_always_run(m))],
            seeds,
        )
        seeds = list(dict.fromkeys(seeds))
        if len(seeds) == len(before):
            break
    lines: list[bytes | None] = [*source.splitlines(keepends=True)]
    for node in (member for member in members if member not in seeds):
        span = lines_of(node)
        first = span.start - 1
        while first and (lines[first - 1] or b"x").strip()[:1] in (b"#", b""):
            first -= 1
        is_last = (
            node in owners and owners[node] in seeds and not set(owners[node].body) & set(seeds)
        )
        lines[first : span.stop - 1] = [None] * (span.stop - 1 - first)
        if is_last and node is owners[node].body[-1]:
            lines[first] = b" " * node.col_offset + b"pass\n"
    return b"".join(filter(None, lines))
