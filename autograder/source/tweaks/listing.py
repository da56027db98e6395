"""Gathers every tweak of one function."""

import ast
import re
from collections.abc import Collection, Iterator

from autograder.source.routines import own_expressions
from autograder.source.tweaks.borrowed import borrowed_formulas, of_formula
from autograder.source.tweaks.calls import of_call, with_a_step_added
from autograder.source.tweaks.constants import of_constants
from autograder.source.tweaks.draft import Draft, Tweak
from autograder.source.tweaks.flow import of_layout, of_statement
from autograder.source.tweaks.operands import of_operands
from autograder.source.tweaks.operators import of_condition, of_operators
from autograder.source.tweaks.vocabulary import called_name, shapes_in

MAX_COST = 5
_TELLING_SHAPES = 3
_RESHAPING = 0.35
_ONE_WORD = re.compile(r"\((-?[\d.]+|\w+)\)")
_PARTS = re.compile(r"\w+|[^\s()]")


def tweaks_of(draft: Draft, lines: Collection[int]) -> list[Tweak]:
    """List the tweaks of the statements that start on these lines, and those of the layout."""
    found = [*of_layout(draft), *_of_signature(draft), *_of_spelling(draft), *_of_names(draft)]
    found += of_constants(draft)
    formulas = borrowed_formulas(draft)
    for statement in draft.routine.statements:
        if statement.lineno in lines:
            tweaks = list(of_statement(draft, statement))
            if not _only_prints(statement) or "print" in draft.vocabulary.functions:
                for expression in own_expressions(statement):
                    tweaks += _of_expression(draft, expression, statement, statement)
            if isinstance(statement, ast.Assign | ast.Return) and statement.value:
                tweaks += of_formula(draft, statement.value, formulas)
            found += _in_the_light_of_solutions(draft, statement, tweaks)
    return [tweak for tweak in found if tweak.cost <= MAX_COST]


def _in_the_light_of_solutions(draft: Draft, node: ast.stmt, tweaks: list[Tweak]) -> list[Tweak]:
    """Charge more for reshaping a statement that is built as those of a right solution are."""
    shapes = shapes_in(node)
    if (
        hasattr(node, "test")
        or len(shapes) < _TELLING_SHAPES
        or not shapes <= draft.vocabulary.shapes
    ):
        return tweaks

    def reshapes(tweak: Tweak) -> bool:
        old, new = draft.replaced_by(tweak.splices[0]), tweak.splices[0].text
        is_reordered = sorted(_PARTS.findall(old)) == sorted(_PARTS.findall(new))
        return not is_reordered and not _ONE_WORD.fullmatch(new)

    return [t._replace(cost=t.cost + _RESHAPING) if reshapes(t) else t for t in tweaks]


def _only_prints(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name("print"))):
            return True
    return False


def _of_expression(
    draft: Draft, node: ast.expr, parent: ast.AST, statement: ast.stmt
) -> Iterator[Tweak]:
    if isinstance(node, ast.JoinedStr):  # before Python 3.12, its parts have no true offsets
        return
    yield from of_operators(draft, node)
    yield from of_operands(draft, node, parent)
    if isinstance(node, ast.Call):
        yield from of_call(draft, node)
    if getattr(parent, "test", None) is node:
        yield from of_condition(draft, node)
    elif isinstance(parent, ast.For | ast.comprehension) and parent.iter is node:
        is_unpacked = isinstance(parent.target, ast.Tuple)
        steps = ["enumerate({})"] if is_unpacked else ["range(len({}))", "range({})"]
        for step in (*steps, "reversed({})", "list({})"):
            yield draft.put(node, step.format(draft.atom(node)), 1.6)
        yield from with_a_step_added(draft, node, 0.2)
    elif _is_value(draft, node, parent):
        yield from with_a_step_added(draft, node, _awkwardness(draft, node, parent, statement))
    if isinstance(node, ast.Call) and called_name(node) == "len":
        yield draft.put(node, f"{draft.of(node)} - 1", 1.5)
        yield draft.put(node, f"{draft.of(node)} + 1", 1.5)
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            yield from _of_expression(draft, child, node, statement)
        elif isinstance(child, ast.keyword | ast.comprehension):
            for part in ast.iter_child_nodes(child):
                if isinstance(part, ast.expr):
                    yield from _of_expression(draft, part, child, statement)


def _is_value(draft: Draft, node: ast.expr, parent: ast.AST) -> bool:
    """Say whether an expression stands for data, to which a further step could be applied."""
    if isinstance(node, ast.Name) and node.id not in draft.routine.variables:
        return False
    is_data = not isinstance(node, ast.Constant | ast.Slice | ast.Starred | ast.Lambda | ast.Tuple)
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    is_callee = getattr(parent, "func", None) is node
    return is_data and is_read and not is_callee and not isinstance(parent, ast.Expr)


def _awkwardness(draft: Draft, node: ast.expr, parent: ast.AST, statement: ast.stmt) -> float:
    """Say how unlikely it is that a missing step belongs just here.

    A factor can often be put on any of several lines. It is most at home where the value is
    computed, and after any loop that builds the value up.
    """
    extra = 0.0 if parent is statement else 0.3
    loops = draft.routine.loops_round(statement.lineno)
    if loops and not isinstance(statement, ast.Return):
        extra += 0.4
    return extra + (draft.distance_from_home(node) if isinstance(node, ast.Name) else 0)


def _of_signature(draft: Draft) -> Iterator[Tweak]:
    """Give the tweak that puts parameters in the order in which the solution has them."""
    node, meant = draft.routine.node, draft.vocabulary.signature(draft.routine)
    given = node.args.args
    if sorted(meant) == sorted(parameter.arg for parameter in given):
        yield Tweak(0.3, node.lineno, tuple(map(draft.splice, given, meant)))


def _of_names(draft: Draft) -> Iterator[Tweak]:
    """Give the tweaks that mend one wrong name wherever two neighbouring lines read it."""
    reads = [name for name in draft.routine.names if isinstance(name.ctx, ast.Load)]
    for name in dict.fromkeys(read.id for read in reads if read.id not in draft.functions):
        uses = [read for read in reads if read.id == name]
        for line in dict.fromkeys(use.lineno for use in uses):
            near = [use for use in uses if use.lineno in (line, line + 1)]
            for other in draft.visible(line) if len(near) > 1 and name != "np" else ():
                if other != name and draft.are_alike(name, other):
                    yield Tweak(2.2, line, tuple(draft.splice(use, other) for use in near))


def _of_spelling(draft: Draft) -> Iterator[Tweak]:
    """Give the tweak that gives strings the solution's capitals, wherever they are used."""
    meant = {text.lower(): text for text in draft.vocabulary.strings}
    nodes = (node for statement in draft.routine.node.body for node in ast.walk(statement))
    strings = [node for node in nodes if isinstance(node, ast.Constant) and type(node.value) is str]
    known = draft.vocabulary.strings
    slips = [n for n in strings if n.value not in known and str(n.value).lower() in meant]
    if slips:
        splices = (draft.splice(node, repr(meant[str(node.value).lower()])) for node in slips)
        yield Tweak(0.5, min(node.lineno for node in slips), tuple(splices))
