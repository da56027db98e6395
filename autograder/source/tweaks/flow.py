"""Tweaks of whole statements: their kind, their indentation, their order, and missing ones."""

import ast
from collections.abc import Iterator
from itertools import pairwise, permutations

from autograder.source.routines import Loop, is_text, read_by, set_by
from autograder.source.tweaks.draft import Draft, Splice, Tweak
from autograder.source.tweaks.operators import MEANT, SIGNS

_Block = ast.For | ast.While | ast.If


def of_statement(draft: Draft, node: ast.stmt) -> Iterator[Tweak]:
    """Give the tweaks that make a statement into another."""
    options: dict[str, float] = {}
    match node:
        case ast.Assign([target], value):
            name, text = draft.of(target), draft.atom(value)
            options = {f"{name} += {text}": 1, f"{name} -= {text}": 2, f"{name} *= {text}": 1.5}
            if isinstance(value, ast.Call):  # as in `items = items.sort()`
                options |= {
                    text: 1,
                    f"{text}; {name} = {draft.of(value.func).rpartition('.')[0]}": 1.1,
                }
            options |= {f"{name}.append({text})": 1.8, f"return {text}": 2.6}
            if isinstance(value, ast.Name | ast.Subscript):
                options[f"{draft.of(value)} = {name}"] = 1.5
            if isinstance(target, ast.Name):
                options[f"self.{name} = {text}"] = 1.2 if draft.routine.owner else 9
                indices = draft.holding("int") if draft.routine.loops_round(node.lineno) else []
                options |= {f"{name}[{index}] = {text}": 2 for index in indices}
        case ast.Assign(targets, value):  # as in `a = b = []`
            options = {"; ".join(f"{draft.of(t)} = {draft.atom(value)}" for t in targets): 0.7}
        case ast.AugAssign(target, operator, value):
            name, sign, text = draft.of(target), SIGNS[type(operator)], draft.atom(value)
            options = {f"{name} {o}= {text}": c + 0.5 for o, c in MEANT.get(sign, {}).items()}
            if sign == "+":  # a sum is seldom meant to be taken away, though that mends a sign
                options[f"{name} -= {text}"] = 2.1
            elif sign == "-":
                options[f"{name} += {text}"] = 1
            options |= {f"{name} = {name} {sign} {text}": 1.9, f"{name} = {text}": 1.5}
            options |= {f"{name} = {text} {sign} {name}": 1.5, f"{name}.append({text})": 1.4}
        case ast.Expr(ast.Call(ast.Name("print"), [*_, last])):
            options = {f"return {draft.of(last)}": 0.5}
        case ast.Expr(ast.Compare(left, [ast.Eq()], [right])):
            options = {f"{draft.of(left)} = {draft.atom(right)}": 0.5}
        case ast.Expr(value):
            options = {f"return {draft.atom(value)}": 0.9}
            options |= {f"{name} = {draft.atom(value)}": 0.9 for name in read_by(node)}
        case ast.Return(ast.Call(ast.Attribute(owner)) as call):
            options = {f"{draft.of(call)}; return {draft.of(owner)}": 1}
        case ast.Return(None):
            options = {f"return {name}": 1 for name in draft.routine.variables}
        case ast.Break() | ast.Continue() | ast.Pass():
            options = {"break": 1.2, "continue": 1.2, "pass": 1.3}
    if isinstance(node, ast.Return) and draft.routine.loops_round(node.lineno):
        options |= {"continue": 1.8, "break": 2}
    if not hasattr(node, "body"):
        options.setdefault("pass", 1.8)
    for text, cost in options.items():
        yield draft.put(node, text, cost)
    if isinstance(node, ast.If | ast.While):
        yield from _of_keyword(draft, node)


def _of_keyword(draft: Draft, node: ast.If | ast.While) -> Iterator[Tweak]:
    start = draft.splice(node, "").start
    word = next(word for word in ("if", "elif", "while") if draft.of(node).startswith(word))
    for other in {"if": ("elif", "while"), "elif": ("if",), "while": ("if",)}[word]:
        yield Tweak(1.6, node.lineno, (Splice(start, start + len(word), other),))
    if word != "while" and not node.orelse:  # a special case that should not be there
        yield draft.put(node.test, "False", 2.2)
        yield draft.put(node.test, "True", 2.4)


def of_layout(draft: Draft) -> Iterator[Tweak]:
    """Give the tweaks that move a statement, or add one that seems to be missing."""
    for owner in (draft.routine.node, *draft.routine.statements):
        for field in ("body", "orelse"):
            block = [node for node in getattr(owner, field, []) if not is_text(node)]
            if block and all(draft.margin(node) for node in block):
                yield from _within(draft, block)
                if isinstance(owner, _Block) and draft.margin(owner):
                    yield from _out_of(draft, owner, block)
                    yield from _added_to(draft, owner, block)
    yield from _with_a_return(draft)


def _within(draft: Draft, block: list[ast.stmt]) -> Iterator[Tweak]:
    margin = draft.margin(block[0]) or ""
    for at, (first, second) in enumerate(pairwise(block)):
        without_second = draft.splice(second, "pass")
        if not isinstance(second, ast.Return):
            hoisted = draft.before(first, draft.moved([second], margin))
            yield Tweak(1.9, first.lineno, (hoisted, without_second))
        inner = first
        while isinstance(inner, _Block) and draft.margin(inner.body[-1]):
            tail = inner.orelse or inner.body
            for cost, taken in ((1.1, [second]), (1.6, block[at + 1 : at + 3])):
                indented = draft.after(first, draft.moved(taken, draft.margin(tail[-1]) or ""))
                gone = (draft.splice(node, "pass") for node in taken)
                yield Tweak(cost, second.lineno, (indented, *gone))
            inner = tail[-1]
    for at, node in enumerate(block):  # a variable that should start afresh in each round
        loop = next((later for later in block[at + 1 :] if isinstance(later, Loop)), None)
        if isinstance(node, ast.Assign) and loop and draft.margin(loop.body[0]):
            again = draft.moved([node], draft.margin(loop.body[0]) or "")
            yield Tweak(1.5, node.lineno, (draft.before(loop.body[0], again),))


def _out_of(draft: Draft, owner: _Block, block: list[ast.stmt]) -> Iterator[Tweak]:
    outer: list[ast.stmt] = [*draft.routine.loops_round(owner.lineno)]
    for home in dict.fromkeys([owner, *reversed(outer)]):
        margin = draft.margin(home)
        if not margin:
            continue
        for tail in (block[-1:], block[-2:]):
            if tail[-1].end_lineno == home.end_lineno or isinstance(tail[-1], ast.Return):
                gone = tuple(draft.splice(node, "pass") for node in tail)
                cost = 0.9 if isinstance(tail[0], ast.Return) else 1.2 + 0.6 * (len(tail) - 1)
                # To take away all that an `if` does is a larger change than it looks.
                cost += 0.6 * (isinstance(owner, ast.If) and tail[0] is owner.body[0])
                cost += 0.6 * (tail[0] is block[0] and not isinstance(tail[0], ast.Return))
                yield Tweak(
                    cost, tail[0].lineno, (*gone, draft.after(home, draft.moved(tail, margin)))
                )
    if isinstance(owner, Loop):
        for node in block:
            if isinstance(node, ast.Assign):
                hoisted = draft.before(owner, draft.moved([node], draft.margin(owner) or ""))
                yield Tweak(1.2, node.lineno, (hoisted, draft.splice(node, "pass")))


def _added_to(draft: Draft, owner: _Block, block: list[ast.stmt]) -> Iterator[Tweak]:
    margin, last = draft.margin(block[0]), block[-1]
    changed = {name for n in ast.walk(owner) if isinstance(n, ast.stmt) for name in set_by(n)}
    options: dict[str, float] = {}
    if isinstance(owner, ast.While):
        for name in set(read_by(owner)).intersection(draft.holding("int")) - changed:
            options |= {f"{name} += 1": 0.8, f"{name} -= 1": 1}
    if isinstance(owner, ast.If) and draft.routine.loops_round(owner.lineno):
        options["break"] = 2.2
        for test in ast.walk(owner.test):  # the best so far, which is never brought up to date
            if isinstance(test, ast.Compare):
                for old, new in permutations([test.left, test.comparators[0]]):
                    name = draft.of(old.left if isinstance(old, ast.BinOp) else old)
                    if name.isidentifier() and name not in changed:
                        options[f"{name} = {draft.of(new)}"] = 1.3
    for text, cost in sorted(options.items()):
        yield Tweak(cost, owner.lineno, (draft.after(last, f"{margin}{text}\n"),), adds=True)


def _with_a_return(draft: Draft) -> Iterator[Tweak]:
    last = draft.routine.node.body[-1]
    margin = draft.margin(last)
    if margin and not isinstance(last, ast.Return):
        line = draft.routine.statements[-1].lineno
        values = [
            *reversed(draft.routine.variables),
            "False",
            "True",
            "0",
            "-1",
            "[]",
            *draft.counts,
        ]
        for value in values:
            yield Tweak(1.4, line, (draft.after(last, f"{margin}return {value}\n"),), adds=True)
