"""An example is cut down only where two sources agree on the shorter one's answer."""

from types import SimpleNamespace

import pytest

from autograder.checks import expect
from autograder.judge.explain.shrinking import shrink
from autograder.sandbox.host.oversight import Call

ITEMS = [5, 3, 8, 1, 9, 2, -7, 4, 6, 0]


def failing_run(wrong, right):
    call = Call("call", (wrong, ITEMS), {}, wrong(ITEMS), returned=True)
    with pytest.raises(expect.Mismatch) as failure:
        expect.equal(call.value, right(ITEMS))
    return SimpleNamespace(failed_on=failure.value.comparison, calls=[call])


def sizes(items):
    return [abs(item) for item in items]


def test_rows_that_stand_alone_need_one_witness():
    run = failing_run(list, sizes)
    shrunk = shrink(run, list, [sizes])
    assert len(shrunk.rows) == 2
    assert -7 in shrunk.arguments(run.calls[0])[0]
    assert shrunk.expected == sizes(*shrunk.arguments(run.calls[0]))


def test_rows_of_a_sorted_answer_are_not_taken_for_the_answer_to_those_rows():
    run = failing_run(list, sorted)
    shrunk = shrink(run, list, [sorted, sorted])
    assert shrunk.expected == sorted(*shrunk.arguments(run.calls[0]))


def test_nothing_is_cut_on_the_word_of_one_witness_or_of_two_that_differ():
    run = failing_run(max, sum)
    assert shrink(run, max, [sum]) is None
    assert shrink(run, max, [sum, lambda items: sum(items) + 1]) is None
    assert len(shrink(run, max, [sum, sum]).rows) == 2
