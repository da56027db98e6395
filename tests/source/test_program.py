"""Source repair, fuzzed: any text gives a program, and damage stays in the function that has it."""

import marshal

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.model.work import Work
from autograder.source.compiling import StatementKind
from autograder.source.program import CompiledWork

seeded = settings(max_examples=400)

FUNCTIONS = {
    "first": 'def first(x):\n    """One.\n\nAt the margin.\n    """\n    return [x,\n1]\n',
    "second": "def second(x):\n    if x:\n        return 'a'\n    return (x + 1) * 2\n",
    "third": "@(lambda f:\n    f\n)\n@staticmethod\n"
    'def third(x):\n    """Three."""\n    return {x: 3}\n',
}
FRAGMENTS = [
    *"()[]{}:'\"\\\n\t @#\0\f\ud800é",
    '"""',
    "'''",
    "def ",
    "class ",
    "return",
    "\n    ",
]
FRAGMENTS += [
    "if x:",
    "else:",
    "lambda",
    "import ",
    "from . ",
    "*",
    "yield",
    "first",
    "None",
    "f'{",
]
junk = st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join)


def program(text):
    return CompiledWork(Work.of("work", text), FUNCTIONS)


def defined(text):
    scope = {}
    for statement in program(text).statements:
        if statement.kind is StatementKind.DEFINITION and statement.defines[0] in FUNCTIONS:
            exec(marshal.loads(statement.code), scope)
    return scope


@seeded
@given(junk)
@example("def None(")
@example("def Ｎone(")
@example("def __debug__(")
@example("def first(): pass\nreturn")
@example("def f():\n    import numpy.\n")
def test_any_text_gives_a_program(text):
    read = program(text)
    assert all(read.place((module, piece.line)) for module, piece in read.unparsed)


@seeded
@given(
    st.integers(0, 40), st.integers(0, 3), st.sampled_from([f for f in FRAGMENTS if "\n" not in f])
)
@example(0, 0, "@")
def test_a_slip_in_one_body_leaves_the_functions_round_it_whole(position, deleted, inserted):
    header, body = FUNCTIONS["second"].split("\n", 1)
    damaged = f"{header}\n{body[:position]}{inserted}{body[position + deleted :]}"
    scope = defined(FUNCTIONS["first"] + damaged + FUNCTIONS["third"])
    assert (scope["first"](0), scope["third"](0)) == ([0, 1], {0: 3})


@pytest.mark.parametrize(
    "line",
    ["(" * 10**5, "x = " + "1+" * 10**5 + "1", "x" + ".a" * 10**5, "x = " + "lambda:" * 5000 + "0"],
    ids=["brackets", "sum", "attributes", "lambdas"],
)
def test_code_too_deep_for_python_costs_only_its_statement(line):
    text = f"{FUNCTIONS['first']}{line}\n{FUNCTIONS['third']}"
    assert len(program(text).unparsed) == 1
    assert {"first", "third"} <= defined(text).keys()


def test_called_names_are_found_wherever_a_definition_calls_them():
    text = """
@a()
def first(x=b(), *, y=c()):
    return [d(e(1), k=f()) for z in g(x) if h(z)], {**i()}, lambda: j().method(unseen), f"{k()}"
class Second(l()):
    def method(self):
        with m(): raise n()
outside()
"""
    assert program(text).called == set("abcdefghijklmn")
