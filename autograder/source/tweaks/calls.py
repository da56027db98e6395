"""Tweaks of what is called and with which arguments, and steps that may have been left out."""

import ast
from collections.abc import Iterator

from autograder.source.tweaks.draft import Draft, Tweak
from autograder.source.tweaks.vocabulary import called_name

# The functions and methods in each row are taken for one another.
_CONFUSED = """
log log2 log10 log1p exp
sum mean max prod
min max
argmin argmax
argmax max argsort
argmin min
minimum maximum
maximum max
minimum min
zeros ones empty
zeros_like ones_like
floor ceil round
int round float
var std mean
mean median
sqrt square
any all
dot multiply outer
sort argsort unique
vstack hstack column_stack
len sum
choice permutation integers
asarray array
append extend add
remove pop discard
lower upper title capitalize
strip lstrip rstrip split
find rfind index count
keys values items
sorted list set tuple reversed
sort reverse
isalpha isdigit isalnum isupper islower isspace
startswith endswith
range enumerate
"""
_ROWS = [row.split() for row in _CONFUSED.strip().split("\n")]
_KEYWORDS = {
    **dict.fromkeys(("sum", "mean", "max", "min", "argmax", "argmin"), ("axis=0", "axis=1")),
    **dict.fromkeys(("sort", "sorted"), ("reverse=True",)),
    **dict.fromkeys(("array", "zeros_like", "full"), ("dtype=float",)),
    **dict.fromkeys(("zeros", "ones"), ("dtype=int",)),
    "choice": ("replace=False",),
    "enumerate": ("start=1",),
}
_NUMBER_STEPS = {"-{}": 2, "{} / 2": 2.2, "{} * 2": 2.3, "{} ** 2": 2.2, "abs({})": 2.4}
_ARRAY_STEPS = {"{} == 1": 2, "{}.sum()": 2.3, "{}.mean()": 2.4, "{}.T": 2.2, "{} / {}.sum()": 2.4}
_PLAIN_STEPS = {"list({})": 2, "sorted({})": 2.4, "{}[::-1]": 2.5, "[{}]": 2.3, "({},)": 2.3}
_TEXT_STEPS = {"{}.lower()": 2, "{}.strip()": 2.3, "{}.split()": 2.2, "str({})": 2.3}


def of_call(draft: Draft, node: ast.Call) -> Iterator[Tweak]:
    """Give the tweaks of a call's function and arguments."""
    yield from _of_function(draft, node)
    function, name = draft.of(node.func), called_name(node)
    given = [draft.of(a) if isinstance(a, ast.Starred) else draft.atom(a) for a in node.args]
    given += map(draft.of, node.keywords)
    count = len(node.args)

    def with_arguments(arguments: list[str], cost: float) -> Tweak:
        return draft.put(node, f"{function}({', '.join(arguments)})", cost)

    for at, argument in enumerate(given):
        yield with_arguments(given[:at] + given[at + 1 :], 1.4 if len(given) > 1 else 2.2)
        for other in range(at + 1, min(count, at + 3)):
            swapped = list(given)
            swapped[at], swapped[other] = given[other], argument
            yield with_arguments(swapped, 1.4)
    borrowed = [text for called, text in draft.vocabulary.keywords if called == name]
    for keyword in dict.fromkeys([*_KEYWORDS.get(name, ()), *borrowed]):
        yield with_arguments([*given, keyword], 1.3)
    for keyword in dict.fromkeys(text.partition("=")[0] for text in borrowed):
        for variable in draft.visible(node.lineno):
            yield with_arguments([*given, f"{keyword}={variable}"], 1.9)
    for variable in draft.unused:
        yield with_arguments([*given[:count], variable, *given[count:]], 1.5)
    if name == "range" and count == 1:
        yield with_arguments(["1", *given], 1.3)
        yield with_arguments(["1", f"{given[0]} + 1"], 1.4)
    match node.args:
        case [ast.Call(ast.Name("len"), [sequence])] if name == "range":
            yield draft.put(node, draft.of(sequence), 1.5)
    if name == "range" and count == 2:
        yield with_arguments([f"{bound} - 1" for bound in given], 1.6)
        yield with_arguments([*given, "-1"], 1.5)
    if name == "get" and count == 1:
        yield with_arguments([*given, "0"], 1.3)
    if node.args:
        yield draft.put(node, given[0], 1.8)
        yield draft.put(node, f"{function}[{given[0]}]", 1.5 if draft.kinds(node.func) else 9)
    if isinstance(node.func, ast.Attribute):
        yield draft.put(node, draft.of(node.func.value), 1.9)
    if not given:
        yield draft.put(node, function, 1.8)


def _of_function(draft: Draft, node: ast.Call) -> Iterator[Tweak]:
    name, function = called_name(node), draft.of(node.func)
    prefix = function.removesuffix(name)
    options = {prefix + other: 1.3 for row in _ROWS if name in row for other in row}
    if name in draft.functions:
        options |= dict.fromkeys(draft.functions, 1.4)
    if prefix in ("math.", "") and draft.has_arrays:
        options[f"np.{name}"] = 1
        options |= {f"np.{other}": 1.5 for row in _ROWS if name in row for other in row}
    if prefix.endswith("random."):
        for generator in draft.holding("other"):
            options[f"{generator}.{'integers' if name == 'randint' else name}"] = 0.8
            if name in ("default_rng", "RandomState"):
                yield draft.put(node, generator, 0.8)
    borrowed = [
        *draft.vocabulary.functions,
        *(prefix + m for m in draft.vocabulary.methods if prefix),
    ]
    for text, cost in (dict.fromkeys(borrowed, 2.4) | options).items():
        if text != function:
            yield draft.put(node.func, text, cost)
    if name == "dot" and len(node.args) == 1 and prefix != "np.":
        yield draft.put(node, f"{draft.atom(node.args[0])}.dot({prefix[:-1]})", 1)
    if name == "append" and node.args:
        yield draft.put(node, f"{prefix}insert(0, {draft.of(node.args[0])})", 1.8)
    if name == "insert" and node.args:
        yield draft.put(node, f"{prefix}append({draft.of(node.args[-1])})", 1.8)


def with_a_step_added(draft: Draft, node: ast.expr, extra: float) -> Iterator[Tweak]:
    """Give the tweaks that do one more thing to a value. `extra` is added to each cost."""
    steps: dict[str, float] = {}
    visible = draft.visible(node.lineno)
    if draft.may_be(node, "int", "float", "vector", "matrix"):
        steps |= {"{} + 1": 2.3, "{} - 1": 2.3, "int({})": 2.4}
        if draft.has_fractions or draft.vocabulary.numbers:
            steps |= _NUMBER_STEPS
            steps |= {f"{{}} / {count}": 2 for count in draft.counts}
            steps |= {f"{{}} * {count}": 2.6 for count in draft.counts}
        for name in draft.holding("int", "float", "vector"):
            cost = 1.5 if name in draft.unused else 3
            if name in visible:
                steps = {f"{{}} {sign} {name}": cost for sign in "+-*/"} | steps
    if draft.has_arrays:
        steps |= _ARRAY_STEPS
    else:
        steps |= _PLAIN_STEPS
    if draft.holding("str") and draft.may_be(node, "str", "int"):
        steps |= _TEXT_STEPS
    # A step that right solutions take, and that this function has nowhere, is a likely one.
    for function in draft.vocabulary.functions:
        is_absent = f"{function.rpartition('.')[2]}(" not in draft.text
        steps[f"{function}({{}})"] = 2 if is_absent else 3
    for method in draft.vocabulary.methods:
        steps[f"{{}}.{method}()"] = 2 if f"{method}(" not in draft.text else 3
    for function in draft.functions if isinstance(node, ast.Name) else ():
        steps.setdefault(f"{function}({{}})", 3)
    text = draft.atom(node)
    for step, cost in steps.items():
        yield draft.put(node, step.replace("{}", text), cost + extra)
