"""Finds where the code that an exercise reaches uses a forbidden name, method or keyword."""

import ast
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from keyword import iskeyword

from autograder.model.work import SourceFile, Work
from autograder.source.lookup import Dotted, Located, Lookup, Meaning, attribute_of
from autograder.source.nodes import Definition, Import
from autograder.source.scopes import Comprehension, ScopedNode, scoped_nodes
from autograder.source.statements import parsed, split_afresh

# A keyword that is not here is the name of its node, such as `while` or `lambda`.
_KEYWORDS: dict[type, tuple[str, ...]] = {
    ast.AsyncFor: ("for", "async"),
    ast.AsyncWith: ("with", "async"),
    ast.comprehension: ("for",),
    ast.IfExp: ("if", "else"),
    ast.NotIn: ("in", "not"),
    ast.IsNot: ("is", "not"),
    ast.YieldFrom: ("yield",),
    ast.ImportFrom: ("import", "from"),
    ast.ExceptHandler: ("except",),
    ast.TryStar: ("try",),
    ast.Delete: ("del",),
    ast.Del: (),
    ast.match_case: ("case",),
    ast.FunctionDef: ("def",),
    ast.AsyncFunctionDef: ("def", "async"),
    ast.ClassDef: ("class",),
}
_NICKNAMES = {"np": "numpy", "pd": "pandas", "plt": "pyplot", "sns": "seaborn"}
_BUILT_IN_VALUES = ast.List | ast.Dict | ast.Set | ast.Tuple | ast.Constant | Comprehension
_MAX_HEAD = 200


@dataclass(frozen=True)
class Breach:
    """One use of something that an exercise forbids."""

    rule: str  # as the manifest has it: "sorted", ".sort" or "for"
    source: SourceFile
    line: int
    owner: str  # the top-level function or class that it is in, if any
    head: str  # the first line of its statement, in a standard layout
    is_sure: bool = True  # False if it may be the student's own method of that name

    @property
    def key(self) -> str:
        """Give what tells this use from others, wherever in the file it moves."""
        return f"{self.rule} in {self.owner}: {self.head}"


def find_breaches(
    work: Work,
    starts: Iterable[str],
    forbids: Collection[str],
    *,
    apart: Collection[str] = (),
    permitted: Collection[str] = (),
) -> list[Breach]:
    """List the forbidden uses in the code that `starts` reach, the sure ones first.

    A start is a top-level name, a name within a module (`shop.cart.total`), or the path of a
    script (`greet.py`). The functions named in `apart` are not entered. `permitted` has the keys
    of uses to let pass, as `given_uses` finds them.
    """
    if not forbids:
        return []
    lookup = Lookup(work)
    reached = _reached(lookup, starts, apart)
    own = _OwnAttributes(reached)
    found = (b for use in reached for b in _breaches_at(use, forbids, own, lookup))
    breaches = {(b.source.name, b.line, b.rule): b for b in found if b.key not in permitted}
    return sorted(breaches.values(), key=lambda b: (not b.is_sure, b.source.name, b.line))


def given_uses(breaches: Iterable[Breach], starter: Work) -> tuple[str, ...]:
    """Give the keys of those of a solution's breaches that are in code which students are given."""
    given = {
        (getattr(top, "name", ""), _head(node))
        for source in (*starter.helpers, starter.main)
        for top in parsed(source, ())
        for node in ast.walk(top)
        if isinstance(node, ast.stmt)
    }
    return tuple(sorted({b.key for b in breaches if (b.owner, b.head) in given}))


@dataclass(frozen=True)
class _Use:
    at: ScopedNode
    within: Located
    meaning: Meaning


def _reached(lookup: Lookup, starts: Iterable[str], apart: Collection[str]) -> list[_Use]:
    waiting = [statement for start in starts for statement in _starting(lookup, start)]
    seen, uses = set(waiting), []
    for within in waiting:
        for at in _with_evaluated_text(within.node):
            meaning = lookup.of(at.node, at.scope, within)
            if isinstance(at.node, ast.Name) and _calls_plain_data(at, at.node.id, meaning):
                meaning = Meaning(paths={("builtins", at.node.id)})
            uses.append(_Use(at, within, meaning))
            if isinstance(at.node, ast.Name) and at.node.id in apart:
                continue
            for statement in meaning.statements:
                if statement not in seen and getattr(statement.node, "name", "") not in apart:
                    seen.add(statement)
                    waiting.append(statement)
    return uses


def _calls_plain_data(at: ScopedNode, name: str, meaning: Meaning) -> bool:
    """Say whether a call follows scratch such as `sum = 0`, which the grader undoes."""
    is_called = isinstance(at.parent, ast.Call) and at.parent.func is at.node
    is_global = not (at.scope and at.scope.home_of(name))
    is_data = all(isinstance(value, _BUILT_IN_VALUES | ast.Name) for value in meaning.values)
    return is_called and is_global and is_data and bool(meaning.values) and not meaning.paths


def _starting(lookup: Lookup, start: str) -> list[Located]:
    module, _, name = start.rpartition(".")
    sources = [*reversed(lookup.sources.values())]
    for source in sources:
        if source.name == start:
            statements = lookup.statements[source.module]
            return [s for s in statements if not isinstance(s.node, Definition | Import)]
    homes = [source for source in sources if module in ("", source.module)]
    return next(filter(None, (lookup.of_global(home, name).statements for home in homes)), [])


def _with_evaluated_text(statement: ast.stmt) -> Iterator[ScopedNode]:
    """Walk a statement, and the code in any string that it gives to `eval` or `exec`."""
    for at in scoped_nodes(statement):
        yield at
        match at.node:
            case ast.Call(ast.Name("eval" | "exec"), [ast.Constant(str(text)), *_]):
                pieces = split_afresh(SourceFile("", "", text), ())
                for node in (piece for piece in pieces if isinstance(piece, ast.stmt)):
                    for inner in scoped_nodes(ast.increment_lineno(node, at.node.lineno - 1)):
                        yield replace(inner, statement=at.statement, scope=inner.scope or at.scope)


class _OwnAttributes:
    """Knows the methods and attributes that the work's own classes have."""

    def __init__(self, uses: list[_Use]) -> None:
        self.methods: set[str] = set()
        self.values: dict[str, list[ast.AST]] = {}
        for use in uses:
            node, is_in_class = use.at.node, use.at.scope and use.at.scope.is_class
            match node:
                case ast.FunctionDef(name) if is_in_class:
                    self.methods.add(name)
                case ast.Name(name, ast.Store()) if is_in_class:
                    self.values.setdefault(name, [])
                case ast.Attribute(attr=name, ctx=ast.Store()):
                    is_whole = isinstance(use.at.parent, ast.Assign | ast.AnnAssign)
                    value = getattr(use.at.parent, "value", None) if is_whole else None
                    self.values.setdefault(name, []).append(value or node)


def _breaches_at(
    use: _Use, forbids: Collection[str], own: _OwnAttributes, lookup: Lookup
) -> Iterator[Breach]:
    at, attribute = use.at, attribute_of(use.at.node)
    paths = [path for path in use.meaning.paths if not lookup.is_own_module(path)]
    for rule in forbids:
        is_ours: bool | None = False
        if rule.startswith(".") and attribute and attribute.attr == rule[1:] and not paths:
            is_ours = _is_own_attribute(attribute, use, own, lookup)
        elif rule not in _keywords(at) and not any(_names(rule, path, at) for path in paths):
            continue
        if not is_ours:
            placed = next(n for n in (at.node, at.parent, at.statement) if hasattr(n, "lineno"))
            line, owner = vars(placed)["lineno"], getattr(use.within.node, "name", "")
            yield Breach(
                rule, use.within.source, line, owner, _head(at.statement), is_ours is False
            )


def _keywords(at: ScopedNode) -> tuple[str, ...]:
    """Give the keywords that a node is written with."""
    node, kind = at.node, type(at.node)
    match node:
        case ast.comprehension(ifs=[_, *_]):
            return "for", "if"
        case ast.If(orelse=[ast.If() as other]) if other.col_offset == node.col_offset:
            return "if", "elif"
        case ast.If(orelse=[_, *_]):
            return "if", "else"
        case ast.Try(finalbody=[_, *_]):
            return "try", "finally"
        case ast.Constant(None | True | False as value):
            return (str(value),)
        case _ if node is at.parent and isinstance(node, Definition):
            return ()  # the exercise has to be defined somehow
    word = kind.__name__.lower()
    return _KEYWORDS.get(kind, (word,) if iskeyword(word) or word == "match" else ())


def _names(rule: str, path: Dotted, at: ScopedNode) -> bool:
    """Say whether a rule names this part of a library, or the module that it is in."""
    if rule.startswith("."):
        is_bare_builtin = isinstance(at.node, ast.Name) and path[0] == "builtins"
        return len(path) > 1 and path[-1] == rule[1:] and not is_bare_builtin
    first, *rest = rule.split(".")
    wanted = ".".join([_NICKNAMES.get(first, first), *rest])
    return f".{wanted}." in f".{'.'.join(path)}."


def _is_own_attribute(
    attribute: ast.Attribute, use: _Use, own: _OwnAttributes, lookup: Lookup
) -> bool | None:
    """Say whether an attribute is one that the student defined. None means that it may be."""
    name, parent = attribute.attr, use.at.parent
    is_called = isinstance(parent, ast.Call) and parent.func is use.at.node
    if use.meaning.statements or (name in own.values and not is_called):
        return True
    if name not in own.methods and name not in own.values:
        return False

    def is_own(value: ast.AST) -> bool | None:
        match value:
            case ast.arg("self" | "cls") | ast.ClassDef():
                return True
            case ast.Call(function):
                maker = lookup.of(function, use.at.scope, use.within)
                if maker.paths and not maker.values and ("builtins", "super") not in maker.paths:
                    return False
                return any(isinstance(each, ast.ClassDef) for each in maker.values) or None
        return False if isinstance(value, _BUILT_IN_VALUES) else None

    owner = attribute.value
    if isinstance(owner, ast.Attribute):
        values = own.values.get(owner.attr, [])
    else:
        values = lookup.of(owner, use.at.scope, use.within).values
    answers = {is_own(value) for value in values or [owner]}
    if answers == {None} and name not in own.methods:
        return False  # what the student's classes have under that name is no method
    return answers.pop() if len(answers) == 1 else None


def _head(statement: ast.stmt) -> str:
    with suppress(RecursionError, ValueError):
        return ast.unparse(statement).partition("\n")[0][:_MAX_HEAD]
    return ""
