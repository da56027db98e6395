"""Tweaks of names, constants, indices and tuples."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from autograder.source.tweaks.draft import SEQUENCES, Draft, Tweak

_MAX_ITEMS = 5  # of a tuple or a dictionary, that are tried in another order


def of_operands(draft: Draft, node: ast.expr, parent: ast.AST) -> Iterator[Tweak]:
    """Give the tweaks of an expression that is a name, a constant, an index or a tuple."""
    match node:
        case ast.Name(ctx=ast.Load()):
            yield from _of_name(draft, node, parent)
        case ast.Name(name):
            for other in draft.routine.variables:
                if other != name and draft.are_alike(name, other):
                    yield draft.put(node, other, 1.2 if name in draft.unused else 2.5)
        case ast.Constant():
            yield from _of_constant(draft, node, parent)
        case ast.Subscript():
            yield from _of_subscript(draft, node)
        case ast.Attribute(value, name):
            yield from _of_attribute(draft, node, value, name, parent)
        case ast.Tuple(items) | ast.List(items) if not isinstance(parent, ast.Subscript):
            yield from _of_items(draft, node, items, parent)
        case ast.Dict(keys, values) if keys and all(keys):
            for one, two in pairwise(values[:_MAX_ITEMS]):
                splices = draft.splice(one, draft.atom(two)), draft.splice(two, draft.atom(one))
                yield Tweak(1.0, one.lineno, splices)
        case ast.Dict([]):
            yield draft.put(node, "set()", 1.3)
            yield draft.put(node, "[]", 1.3)
        case ast.ListComp(generators=[*_, ast.comprehension(ifs=[*_, test])]):
            yield draft.put(test, "True", 2.2)


def _of_name(draft: Draft, node: ast.Name, parent: ast.AST) -> Iterator[Tweak]:
    name, visible = node.id, draft.visible(node.lineno)
    is_own = name in draft.routine.variables
    if not is_own and (getattr(parent, "func", None) is node or name in ("np", "math")):
        return
    for other in visible:
        if other != name:
            cost = 1.7 if draft.are_alike(name, other) else 2.6
            yield draft.put(node, other, cost - 0.8 * (other in draft.unused))
    if not is_own:
        yield from (draft.put(node, count, 1.5) for count in draft.counts)
        return
    for tweak in _with_more(draft, node, parent, visible):
        yield tweak._replace(cost=tweak.cost + draft.distance_from_home(node))


def _with_more(
    draft: Draft, node: ast.Name, parent: ast.AST, visible: list[str]
) -> Iterator[Tweak]:
    """Give the tweaks that put a variable inside a larger expression."""
    name = node.id
    if isinstance(parent, ast.Assign) and draft.may_be(node, "list", "dict", "vector", "matrix"):
        yield draft.put(node, f"{name}.copy()", 0.8)
    is_bound = isinstance(parent, ast.Subscript | ast.Slice | ast.Compare | ast.Call | ast.Tuple)
    if draft.may_be(node, "int"):
        for step in ("+ 1", "- 1"):
            yield draft.put(node, f"{name} {step}", 1.6 if is_bound else 2.2)
        for constant in "01":
            yield draft.put(node, constant, 2.8)
        for count in draft.counts:
            yield draft.put(node, count, 2.5)
        for sequence in draft.holding(*SEQUENCES):
            yield draft.put(node, f"{sequence}[{name}]", 2)
    if draft.may_be(node, "float", "vector", "mask"):
        yield draft.put(node, f"1 - {name}", 2)
        yield draft.put(node, f"-{name}", 1.7)
    if "mask" in draft.kinds(node):
        yield draft.put(node, f"~{name}", 1.4)
    if "matrix" in draft.kinds(node):
        yield draft.put(node, f"{name}.T", 1.4)
    if draft.kinds(node) and draft.may_be(node, *SEQUENCES, "dict"):
        yield from _of_collection(draft, node, visible)


def _of_collection(draft: Draft, node: ast.Name, visible: list[str]) -> Iterator[Tweak]:
    name = node.id
    if draft.may_be(node, "list", "dict", "vector", "matrix"):
        yield draft.put(node, f"{name}.copy()", 1.5)
    if "dict" in draft.kinds(node):
        for view in ("items", "values"):
            yield draft.put(node, f"{name}.{view}()", 1.3)
    for index in draft.holding("int", "mask", "vector" if draft.has_arrays else "str"):
        if index != name and index in visible:
            yield draft.put(node, f"{name}[{index}]", 1.2 if index in draft.unused else 2.1)
    for index, cost in (("1:", 1.9), ("0", 2.3), ("1", 2.3), ("-1", 2.5), (":-1", 2.5)):
        yield draft.put(node, f"{name}[{index}]", cost)
    yield draft.put(node, f"len({name})", 2)


def _of_constant(draft: Draft, node: ast.Constant, parent: ast.AST) -> Iterator[Tweak]:
    value, borrowed = node.value, draft.vocabulary
    options: dict[str, float] = {}
    if isinstance(value, bool):
        options = {repr(not value): 1.3}
    elif isinstance(value, int | float):
        options = dict.fromkeys(map(repr, (0, 1, -1, 2, 0.5, -value, value * 2, value / 2)), 2.3)
        options |= dict.fromkeys(map(repr, borrowed.numbers), 1.7)
        if value == int(value) if abs(value) < 1e9 else False:
            options |= {repr(value + 1): 1.3, repr(value - 1): 1.3}
        else:
            options |= {"0": 1.5, "1e-12": 1.8, "1": 1.8}
        if isinstance(parent, ast.Assign | ast.Return | ast.UnaryOp):
            options |= {"None": 1.8, "float('inf')": 1.8, "-float('inf')": 1.6}
        if isinstance(parent, ast.Compare) and draft.holding("float", "vector"):
            options["0.5"] = 1.4
        if isinstance(parent, ast.Assign):
            options |= {f"{name}[0]": 2 for name in draft.holding("list", "tuple", "vector")}
        options |= dict.fromkeys([*draft.holding("int", "float"), *draft.counts], 2.1)
        options |= dict.fromkeys(draft.unused, 0.9)
    elif isinstance(value, str):
        options = dict.fromkeys(map(repr, ["", " ", value.lower(), *borrowed.strings]), 1.5)
        options |= dict.fromkeys([*draft.holding("str"), *draft.unused], 1.5)
        options |= {f"str({name})": 2 for name in draft.holding("int")}
    elif value is None:
        options = {"0": 1.8, "-1": 2.2, "False": 2.2, "[]": 2.2}
    if isinstance(parent, ast.Return) and not isinstance(value, bool):
        options = dict.fromkeys(["0", "None", "[]", *draft.visible(node.lineno)], 2.3) | options
    for text, cost in options.items():
        if text != repr(value):
            yield draft.put(node, text, cost)


def _of_subscript(draft: Draft, node: ast.Subscript) -> Iterator[Tweak]:
    whole, index = draft.atom(node.value), node.slice
    yield draft.put(node, whole, 1.6 if isinstance(index, ast.Slice) else 1.9)
    match index:
        case ast.Tuple([first, second]):
            one, other = draft.of(first), draft.of(second)
            yield draft.put(node, f"{whole}[{other}, {one}]", 1)
            yield draft.put(node, f"{whole}[{one}]", 2)
        case ast.Slice(lower, upper, step):
            low, high, by = (draft.of(part) if part else "" for part in (lower, upper, step))
            for changed in (f":{high}:{by}", f"{low}::{by}", f"{high}:{low}:{by}", f"{low}:{high}"):
                yield draft.put(node, f"{whole}[{changed}]", 1.6)
            for changed in (f"{low or 1}:{high}", f"{low}:{high or -1}", low or high or "0"):
                yield draft.put(node, f"{whole}[{changed}]", 1.8)
            yield draft.put(node, f"{whole}[{low}:{high}:-1]", 2)
        case _:
            text = draft.of(index)
            if draft.has_arrays and draft.may_be(node.value, "matrix"):
                yield draft.put(node, f"{whole}[:, {text}]", 1)
            if not isinstance(index, ast.Name | ast.Constant | ast.UnaryOp):
                yield draft.put(index, f"{text} - 1", 1.6)
            yield draft.put(node, f"{whole}[{text}:]", 2)
            yield draft.put(node, f"{whole}[:{text}]", 2)
            yield draft.put(node, text, 2)
            if "dict" in draft.kinds(node.value):
                yield draft.put(node, f"{whole}.get({text}, 0)", 2.1)
            if isinstance(node.value, ast.Subscript):
                inner = node.value
                yield draft.put(
                    node, f"{draft.atom(inner.value)}[{text}][{draft.of(inner.slice)}]", 1
                )
    if not draft.has_arrays and isinstance(node.ctx, ast.Load):
        for part in "01":
            yield draft.put(node, f"{draft.of(node)}[{part}]", 2.3)


def _of_attribute(
    draft: Draft, node: ast.Attribute, value: ast.expr, name: str, parent: ast.AST
) -> Iterator[Tweak]:
    if getattr(parent, "func", None) is not node:
        yield draft.put(node, draft.of(value), 1.3 if name == "T" else 2.5)
        yield draft.put(node, f"{draft.of(node)}()", 1)
        for other in draft.vocabulary.attributes:
            yield draft.put(node, f"{draft.atom(value)}.{other}", 1.5)
        if name == "size":
            yield draft.put(node, f"len({draft.of(value)})", 1.3)
    if isinstance(value, ast.Name) and value.id == "self":
        nodes = (n for n in ast.walk(draft.routine.node) if isinstance(n, ast.Attribute))
        for other in dict.fromkeys(n.attr for n in nodes if draft.of(n.value) == "self"):
            yield draft.put(node, f"self.{other}", 1.7)


def _of_items(
    draft: Draft, node: ast.expr, items: list[ast.expr], parent: ast.AST
) -> Iterator[Tweak]:
    is_unpacked = isinstance(getattr(node, "ctx", None), ast.Store)
    is_handed_over = is_unpacked or isinstance(parent, ast.Return)
    texts = [draft.of(item) for item in items]
    shape = "[{}]" if isinstance(node, ast.List) else "({})"
    for at in range(min(len(texts), _MAX_ITEMS) - 1):
        swapped = [*texts[:at], texts[at + 1], texts[at], *texts[at + 2 :]]
        yield draft.put(node, shape.format(", ".join(swapped)), 0.7 if is_handed_over else 1.2)
    other = "({})" if isinstance(node, ast.List) else "[{}]"
    yield draft.put(node, other.format("".join(f"{text}, " for text in texts)), 1.6)
    if texts and all(isinstance(item, ast.Constant) for item in items):
        borrowed = [*draft.vocabulary.literals, *map(repr, draft.vocabulary.strings)]
        yield from (draft.put(node, text, 2) for text in borrowed)
    if not texts:
        yield from (draft.put(node, empty, 1.6) for empty in ("{}", "set()", "''", "0"))
    if 0 < len(texts) < 3:
        yield draft.put(node, texts[0], 2)
        yield draft.put(node, shape.format(""), 1.8)
