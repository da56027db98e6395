"""Generated programs give the same results in this process and across the sandbox."""

import datetime
from collections import Counter, OrderedDict, deque
from contextlib import closing
from decimal import Decimal
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.judge.guests import Guests, GuestSetup
from autograder.model.assignment import Assignment, Exercise
from autograder.model.work import Work
from autograder.sandbox.launch.forked import ForkServer
from autograder.sandbox.launch.link import Budget
from autograder.source.program import CompiledWork

# Both sides run this: the student's on its own kept values, and the check's on its own.
SOURCE = """
from collections import deque
import numpy as np

class Mine(KeyError):
    pass

def act(pool, action, at, other):
    target, item = pool[at % len(pool)], pool[other % len(pool)]
    if action == "put":
        if isinstance(target, np.ndarray):
            target[...] = target + other
        elif isinstance(target, dict):
            target[other % 3] = item
        else:
            target.append(item)
    elif action == "clear":
        target.clear()
    elif action == "inside":
        return target[next(iter(target))] if isinstance(target, dict) else target[0]
    elif action == "view":
        return target[::-1] if other % 2 else target.T
    elif action == "wrap":
        return [(target, item), {"new": [item]}][other % 2]
    elif action == "forget" and len(pool) > 1:
        del pool[at % len(pool)]
    elif action == "raise":
        raise [ValueError, Mine, StopIteration][other % 3](target)
    elif action == "give":
        return target

class Keeper:
    def __init__(self):
        self._pool = [[]]

    def take(self, value):
        self._pool.append(value)

    def act(self, *step):
        return act(self._pool, *step)

    def call(self, callback, at):
        self._pool.append(callback(self._pool[at % len(self._pool)]))

    def everything(self):
        return list(self._pool)
"""

leaves = st.one_of(
    st.integers(),
    st.floats(allow_nan=False),
    st.text(max_size=3),
    st.sampled_from([None, Decimal("1.0"), datetime.date(2024, 1, 1), np.float32(1)]),
)
# Each is a recipe, so that both runs get values of their own.
recipes = st.recursive(
    leaves.map(lambda leaf: lambda: leaf)
    | st.sampled_from(
        [
            lambda: np.arange(3),
            lambda: np.arange(6).reshape(2, 3),
            lambda: np.asfortranarray(np.eye(2, 3)),
            lambda: Counter("aab"),
        ]
    ),
    lambda inner: st.builds(
        lambda kind, items: lambda: kind([item() for item in items]),
        st.sampled_from(
            [list, tuple, deque, lambda x: dict(enumerate(x)), lambda x: OrderedDict(enumerate(x))]
        ),
        st.lists(inner, max_size=3),
    ),
    max_leaves=5,
)
ACTIONS = ["put", "put", "put", "clear", "inside", "view", "wrap", "forget", "raise", "give"]
small = st.integers(0, 20)
steps = st.tuples(
    st.sampled_from(["check", "student", "student", "send", "callback"]),
    st.sampled_from(ACTIONS),
    small,
    small,
)


def shape_of(value, seen):
    """The value's types and contents, and which of its parts are one object."""
    if not isinstance(value, list | tuple | deque | dict | np.ndarray):
        return type(value), repr(value)
    if id(value) in seen and not isinstance(value, tuple):
        return seen[id(value)]
    seen[id(value)] = len(seen) if not isinstance(value, tuple) else 0
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tolist()
    if isinstance(value, tuple):
        del seen[id(value)]
    items = [*value, *value.values()] if isinstance(value, dict) else value
    return type(value), [shape_of(item, seen) for item in items]


def play(keeper, act, values, program):
    """Everything that a check could see as it and the student's code take their steps."""
    pool, history = [make() for make in values], []

    def act_on(step, given):
        return act([given, *pool], *step)

    for who, *step in program:
        try:
            if who == "send":
                result = keeper.take(pool[step[1] % len(pool)])
            elif who == "callback":
                result = keeper.call(partial(act_on, step), step[2])
            else:
                result = keeper.act(*step) if who == "student" else act(pool, *step)
        except Exception as error:
            history.append((type(error).__name__, isinstance(error, KeyError)))
            result = error.args if type(error) in (ValueError, StopIteration) else None
        pool += [] if result is None else [result]
        history.append(shape_of(pool, {}))
    return history, shape_of([pool, keeper.everything()], {})


@pytest.fixture(scope="module")
def sides():
    here = SimpleNamespace()
    exec(SOURCE, vars(here))
    assignment = Assignment("work", "", {"Keeper": Exercise("Keeper", "", 1)})
    program = CompiledWork(Work.of("work", SOURCE), assignment.exercises)
    with (
        closing(ForkServer(confined=True)) as server,
        closing(Guests(GuestSetup(assignment, server.start), program)) as guests,
    ):
        yield here, guests.get()


@settings(max_examples=300)
@given(st.lists(recipes, min_size=1, max_size=3), st.lists(steps, min_size=6, max_size=25))
def test_values_references_changes_and_exceptions_are_as_in_one_process(sides, values, program):
    here, guest = sides
    guest.host.meter.budget = Budget(60)
    confined = play(guest.functions["Keeper"](), here.act, values, program)
    guest.host.table.is_ending = True
    assert confined == play(here.Keeper(), here.act, values, program)
