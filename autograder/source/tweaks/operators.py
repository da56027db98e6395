"""Tweaks of operators, brackets and conditions."""

import ast
from collections.abc import Iterator

from autograder.source.tweaks.draft import Draft, Tweak

SIGNS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Pow: "**", ast.MatMult: "@", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"},
    **{ast.LShift: "<<", ast.RShift: ">>", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Is: "is", ast.IsNot: "is not"},
    **{ast.In: "in", ast.NotIn: "not in"},
}
# For each operator, those that it is written in mistake for, with the cost of that tweak.
MEANT: dict[str, dict[str, float]] = {
    "+": {"-": 1, "*": 2},
    "-": {"+": 1, "/": 2.5, "//": 2.5, "*": 2.5},
    "*": {"/": 1.5, "@": 1.2, "**": 1.2, "+": 2, "-": 3},
    "/": {"//": 1, "*": 1.5, "%": 2, "-": 2.5},
    "//": {"/": 0.8, "%": 1.5},
    "%": {"//": 1.5, "/": 2},
    "**": {"*": 2},
    "@": {"*": 1.5},
    "^": {"**": 0.5},
    "&": {"|": 1},
    "|": {"&": 1},
    "<": {"<=": 1, ">": 1.2, ">=": 1.8, "==": 2, "!=": 2},
    "<=": {"<": 1, ">=": 1.2, ">": 1.5, "==": 2},
    ">": {">=": 1, "<": 1.2, "<=": 1.8, "==": 2, "!=": 2},
    ">=": {">": 1, "<=": 1.2, "<": 1.5, "==": 2},
    "==": {"!=": 1.2, "<=": 1.8, ">=": 1.8, "<": 2.2, ">": 2.2, "in": 2},
    "!=": {"==": 1.2, "<": 2, ">": 2, "not in": 2},
    "is": {"==": 0.8, "is not": 1.2},
    "is not": {"!=": 0.8, "is": 1.2},
    "in": {"not in": 1.2, "==": 1.5},
    "not in": {"in": 1.2, "!=": 1.5},
}


def of_operators(draft: Draft, node: ast.expr) -> Iterator[Tweak]:
    """Give the tweaks of an expression's own operator."""
    match node:
        case ast.BinOp():
            yield from _of_arithmetic(draft, node)
        case ast.Compare():
            yield from _of_comparison(draft, node)
        case ast.BoolOp():
            yield from _of_logic(draft, node)
        case ast.UnaryOp(operator, operand):
            yield draft.put(node, draft.of(operand), 1.2)
            if isinstance(operator, ast.Not):
                yield draft.put(node, f"{draft.atom(operand)} is None", 1.2)
                yield draft.put(node, f"len({draft.atom(operand)}) == 0", 1.2)
            if draft.has_arrays:
                yield draft.put(node, f"~{draft.atom(operand)}", 1.2)
                yield draft.put(node, f"{draft.atom(operand)} == 0", 1.8)
            if isinstance(operator, ast.USub) and isinstance(operand, ast.BinOp):
                left, right = draft.atom(operand.left), draft.atom(operand.right)
                yield draft.put(node, f"-{left} {SIGNS[type(operand.op)]} {right}", 1.5)
            if isinstance(operand, ast.Call) and len(operand.args) == 1:
                moved = f"{draft.of(operand.func)}(-{draft.atom(operand.args[0])})"
                yield draft.put(node, moved, 1.3)
        case ast.Call(function, [ast.BinOp(left, operator, right)], []):
            name, sign = draft.of(function), SIGNS[type(operator)]
            yield draft.put(node, f"{name}({draft.of(left)}) {sign} {draft.atom(right)}", 1.5)
            yield draft.put(node, f"{draft.atom(left)} {sign} {name}({draft.of(right)})", 1.5)
        case ast.IfExp(test, body, orelse):
            swapped = f"{draft.atom(orelse)} if {draft.atom(test)} else {draft.atom(body)}"
            yield draft.put(node, swapped, 1.2)


def _of_arithmetic(draft: Draft, node: ast.BinOp) -> Iterator[Tweak]:
    left, sign, right = draft.atom(node.left), SIGNS[type(node.op)], draft.atom(node.right)
    for meant, cost in MEANT.get(sign, {}).items():
        if meant != "@" or draft.has_arrays:
            yield draft.put(node, f"{left} {meant} {right}", cost)
    is_complement = (left, sign) == ("(1)", "-")
    if sign != "*" and (sign != "+" or not draft.has_arrays):
        yield draft.put(node, f"{right} {sign} {left}", 1.6 if is_complement else 1.2)
    if is_complement and draft.has_arrays:
        yield draft.put(node, f"~{right}", 1.3)
    yield draft.put(node, left, 1.3 if isinstance(node.right, ast.Constant) else 1.7)
    yield draft.put(node, right, 1.4 if isinstance(node.left, ast.Constant) else 2)
    if isinstance(node.left, ast.BinOp):
        first, inner = draft.atom(node.left.left), SIGNS[type(node.left.op)]
        second = draft.atom(node.left.right)
        yield draft.put(node, f"{first} {inner} ({second} {sign} {right})", 1)
        yield draft.put(node, f"({first} {sign} {right}) {inner} {second}", 2)
    if isinstance(node.right, ast.BinOp):
        first, inner = draft.atom(node.right.left), SIGNS[type(node.right.op)]
        yield draft.put(node, f"({left} {sign} {first}) {inner} {draft.atom(node.right.right)}", 1)
    match node.left:  # as in `sum(x) ** 2` for `sum(x ** 2)`
        case ast.Call(function, [inside], []):
            yield draft.put(node, f"{draft.of(function)}({draft.atom(inside)} {sign} {right})", 1.4)
    match node.right:
        case ast.Call(function, [inside], []):
            yield draft.put(node, f"{draft.of(function)}({left} {sign} {draft.atom(inside)})", 1.4)
    if isinstance(node.left, ast.UnaryOp) and sign in "+-":
        yield draft.put(node, f"-({draft.atom(node.left.operand)} {sign} {right})", 1.2)


def _of_comparison(draft: Draft, node: ast.Compare) -> Iterator[Tweak]:
    sides = [draft.atom(side) for side in (node.left, *node.comparators)]
    signs = [SIGNS[type(operator)] for operator in node.ops]
    for at, sign in enumerate(signs):
        for meant, cost in MEANT[sign].items():
            changed = [*signs[:at], meant, *signs[at + 1 :]]
            rest = (f"{each} {side}" for each, side in zip(changed, sides[1:], strict=True))
            yield draft.put(node, " ".join([sides[0], *rest]), cost)
    if len(signs) == 1 and not draft.has_arrays:
        for part in ("{}[0]", "{}[1]", "len({})", "abs({})"):
            yield draft.put(node, f" {signs[0]} ".join(map(part.format, sides)), 1.9)
        yield draft.put(node, f" {signs[0]} ".join(f"{side}.lower()" for side in sides), 3)
        match node.left, node.comparators[0]:
            case ast.Subscript(one), ast.Subscript(other):
                yield draft.put(node, f"{draft.atom(one)} {signs[0]} {draft.atom(other)}", 1.7)
    if signs in (["in"], ["not in"]):
        yield draft.put(node, f"{sides[1]} {signs[0]} {sides[0]}", 1.5)


def _of_logic(draft: Draft, node: ast.BoolOp) -> Iterator[Tweak]:
    word, other = (" and ", " or ") if isinstance(node.op, ast.And) else (" or ", " and ")
    parts = [draft.atom(value) for value in node.values]
    yield draft.put(node, other.join(parts), 1)
    yield draft.put(node, word.join(reversed(parts)), 1.8)
    if draft.has_arrays:
        yield draft.put(node, (" & " if word == " and " else " | ").join(parts), 1)
    for at in range(len(parts)):
        yield draft.put(node, word.join(parts[:at] + parts[at + 1 :]), 2)
    first = node.values[0]
    if isinstance(first, ast.Compare):  # as in `x == "a" or "b"`
        subject = f"{draft.atom(first.left)} {SIGNS[type(first.ops[0])]} "
        yield draft.put(node, word.join([parts[0], *(subject + part for part in parts[1:])]), 1)


def of_condition(draft: Draft, test: ast.expr) -> Iterator[Tweak]:
    """Give the tweaks of a whole condition."""
    text = draft.atom(test)
    if not isinstance(test, ast.Compare | ast.UnaryOp):
        yield draft.put(test, f"not {text}", 1.5)
    if isinstance(test, ast.Name | ast.Attribute | ast.Subscript | ast.Call):
        yield draft.put(test, f"{text} is not None", 1.2)
    match test:
        case ast.Compare(left, [ast.Eq()], [ast.List([]) | ast.Tuple([]) | ast.Constant()]):
            yield draft.put(test, f"not {draft.atom(left)}", 1.1)
