"""Writes code that has two mistakes at once, by a three-way merge of syntax trees."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from autograder.source.nodes import Definition

_ITSELF = "<its own name>"
_LEFT_OUT = ("annotation", "returns", "type_comment")
_DELETED = object()


class _Node(NamedTuple):
    """A syntax node that can be compared and hashed. The kind of a list of nodes is `list`."""

    kind: type
    parts: tuple[Any, ...]


class _Conflict(Exception):
    """Both versions change the same place."""


@dataclass(frozen=True)
class Spelling:
    """One definition, without what makes no difference: its name, docstring and annotations."""

    tree: _Node

    @classmethod
    def of(cls, definition: Definition) -> "Spelling":
        """Take the spelling of a function or class."""
        return cls(_frozen(definition, definition.name))

    def definition(self, name: str) -> Definition | None:
        """Give its code under this name, or None if that is not valid Python."""
        definition: Definition = ast.fix_missing_locations(_thawed(self.tree, name))
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(ast.unparse(definition), name, "exec")
        except SyntaxError:  # such as a keyword that both versions pass
            return None
        return definition


def merged(bases: Sequence[Spelling], one: Spelling, other: Spelling) -> Spelling | None:
    """Make the changes of both versions in the first base where they do not collide."""
    for base in bases:
        try:
            return Spelling(_merge(base.tree, one.tree, other.tree))
        except _Conflict:
            continue
    return None


def _merge(base: Any, one: Any, other: Any) -> Any:
    if one in (base, other):
        return other
    if other == base:
        return one
    if not all(isinstance(each, _Node) for each in (base, one, other)):
        raise _Conflict
    if base.kind is one.kind is other.kind is list:
        return _Node(list, _merge_lists(base.parts, one.parts, other.parts))
    # As in `-base` or `round(base)`. A lone number may turn up by chance.
    for outer, inner in ((one, other), (other, one)):
        if base.kind is not ast.Constant and _count(outer, base) == 1:
            return _replaced(outer, base, inner)
    # As when one drops the `/ m` of `total / m`, and the other changes `total`.
    for kept, changed in ((one, other), (other, one)):
        if changed.kind is base.kind and kept in base.parts:
            at = base.parts.index(kept)
            if _without(base.parts, at) == _without(changed.parts, at):
                return changed.parts[at]
    if base.kind is one.kind is other.kind:
        return _Node(base.kind, tuple(map(_merge, base.parts, one.parts, other.parts)))
    raise _Conflict


def _merge_lists(base: Sequence[Any], one: Sequence[Any], other: Sequence[Any]) -> tuple[Any, ...]:
    added: dict[int, list[Any]] = defaultdict(list)  # by the item of `base` that they come before
    ours, theirs = (_aligned(base, version, added) for version in (one, other))
    items: list[Any] = []
    for at, item in enumerate(base):
        items += [*dict.fromkeys(added[at]), _merge(item, ours[at], theirs[at])]
    items += dict.fromkeys(added[len(base)])
    return tuple(item for item in items if item is not _DELETED)


def _aligned(base: Sequence[Any], version: Sequence[Any], added: dict[int, list[Any]]) -> list[Any]:
    """List what became of each item of `base`, and put the version's other items in `added`."""
    if len(base) == len(version) and set(base) != set(version):
        return list(version)
    became: list[Any] = []
    for _, start, stop, first, last in SequenceMatcher(None, base, version, False).get_opcodes():
        middle = max(first, last - (stop - start))
        added[start] += version[first:middle]
        became += [_DELETED] * (stop - start - (last - middle)) + list(version[middle:last])
    return became


def _without(parts: tuple[Any, ...], at: int) -> tuple[Any, ...]:
    return parts[:at] + parts[at + 1 :]


def _count(tree: Any, part: _Node) -> int:
    if not isinstance(tree, _Node):
        return 0
    return 1 if tree == part else sum(_count(child, part) for child in tree.parts)


def _replaced(tree: Any, old: _Node, new: _Node) -> Any:
    if not isinstance(tree, _Node):
        return tree
    if tree == old:
        return new
    return _Node(tree.kind, tuple(_replaced(child, old, new) for child in tree.parts))


def _frozen(node: Any, name: str) -> Any:
    if isinstance(node, list):
        return _Node(list, tuple(_frozen(item, name) for item in node))
    if isinstance(node, ast.Constant):  # as text, since 0 == 0.0
        return _Node(ast.Constant, (ast.unparse(node),))
    if not isinstance(node, ast.AST):
        return _ITSELF if node == name else node
    fields = dict(ast.iter_fields(node))
    if isinstance(node, Definition) and ast.get_docstring(node):
        fields["body"] = node.body[1:] or [ast.Pass()]
    if isinstance(node, ast.arg | ast.FunctionDef):
        fields |= dict.fromkeys(fields.keys() & _LEFT_OUT)
    return _Node(type(node), tuple(_frozen(fields.get(key), name) for key in node._fields))


def _thawed(node: Any, name: str) -> Any:
    if not isinstance(node, _Node):
        return name if node == _ITSELF else node
    if node.kind is ast.Constant:
        return ast.parse(node.parts[0], mode="eval").body
    parts = [_thawed(part, name) for part in node.parts]
    return parts if node.kind is list else node.kind(*parts)
