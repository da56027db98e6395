import numpy as np
import pandas as pd
import pytest

from autograder.checks import expect
from autograder.checks.expect import Mismatch
from autograder.sandbox.describe import show


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ([True, False], np.array([1, 0])),
        ((1.0, 0.0), np.array([1, 0])),
        (range(2), np.array([0, 1])),
        (np.array([[0.5]]), 0.5),
        (-0.0, 0),
        (np.float32(0.25), 0.25),
        (np.inf, np.inf),
        ([1, float("nan")], [1.0, np.nan]),
        (np.array([1, 2.5], dtype=object), [1, 2.5]),
    ],
)
def test_any_container_of_the_right_numbers_passes(actual, expected):
    expect.close(actual, expected)
    expect.equal(actual, expected)


@pytest.mark.parametrize(
    ("actual", "expected", "says"),
    [
        (None, 1, "is None, but should be a number"),
        ("1", 1, "is a string"),
        ([1, None], [1, 2], "something other than real numbers"),
        ([[1], [1, 2]], [1, 2], "ragged"),
        (np.array([1j]), [1], "real numbers"),
        (np.ones((2, 1)), [1, 1], r"has shape \(2, 1\), but should have shape \(2,\)"),
        (1, [1, 1], "is a single number"),
        ([], 0, "should be a single number"),
        (np.nan, 1, "is nan"),
        (1, np.nan, "should be nan"),
        (1e300, np.inf, "should be inf"),
        ([1, 2.00001], [1, 2], r"at \[1\] is 2.00001, but should be 2.0"),
        (range(10**30), [0], "should be an array"),
    ],
)
def test_a_difference_is_named(actual, expected, says):
    with pytest.raises(Mismatch, match=says):
        expect.close(actual, expected)


def test_plain_values_compare_as_in_python():
    expect.equal({"a": [np.int64(1), "b"]}, {"a": [1, "b"]})
    for actual, expected in [((1, 2), [1, 2]), (10**30, 10**30 + 1), (0, None), ("a", "A")]:
        with pytest.raises(Mismatch):
            expect.equal(actual, expected)


def test_conversions_give_plain_values_or_say_why_not():
    assert expect.integer(np.array([2.0])) == 2
    assert expect.sequence(np.eye(2), 2)[1].tolist() == [0, 1]
    assert expect.array([[1, 2]], (None, 2)).dtype == float
    for convert, actual in [
        (expect.integer, 2.5),
        (expect.number, np.nan),
        (expect.sequence, "ab"),
    ]:
        with pytest.raises(Mismatch):
            convert(actual)


def test_large_values_are_shown_short():
    assert show(np.zeros((1000, 1000))).endswith("(shape (1000, 1000))")
    for value in (np.zeros((50,) * 3), np.zeros((2,) * 9), "x" * 10**6, 10**9999, {1: [0] * 999}):
        assert len(show(value)) < 800


PRICES = pd.DataFrame({"price": [1.0, np.nan], "name": ["tea", None]}, index=["a", "b"])


@pytest.mark.parametrize(
    ("actual", "options"),
    [
        (PRICES.assign(price=[1 + 1e-9, None]), {}),
        (PRICES.astype({"price": "Int64", "name": "category"}), {}),
        (PRICES[::-1], {"row_order": False}),
        (PRICES[["name", "price"]], {"column_order": False}),
    ],
)
def test_a_table_matches_by_label_whatever_its_types(actual, options):
    expect.table(actual, PRICES, **options)


@pytest.mark.parametrize(
    ("actual", "options", "says"),
    [
        (PRICES.to_numpy(), {}, "is an array of shape .*, but should be a DataFrame"),
        (PRICES["price"], {}, "is a Series, but should be a DataFrame"),
        (PRICES[::-1], {}, "rows in the wrong order: 'b' is where 'a' should be"),
        (PRICES[["name", "price"]], {"row_order": False}, "columns in the wrong order"),
        (PRICES[["name"]], {}, "has no column 'price'"),
        (PRICES.assign(n=1), {}, "has a column 'n' that should not be there"),
        (PRICES.iloc[[0, 1, 1]], {}, "has a row 'b' that should not be there"),
        (PRICES.fillna({"price": 0}), {}, "row 'b', column 'price' is 0.0, but should be nan"),
        (PRICES.set_axis(["b", "a"]), {"row_order": False}, "row 'a', column 'price' is nan"),
        (PRICES.assign(name=["Tea", None]), {}, "is 'Tea', but should be 'tea'"),
        (PRICES.assign(price=["1.0", None]), {}, "is '1.0', but should be 1.0"),
    ],
)
def test_the_first_difference_in_a_table_is_named(actual, options, says):
    with pytest.raises(Mismatch, match=says):
        expect.table(actual, PRICES, **options)


def test_a_series_passes_for_an_array_but_not_for_other_labels():
    series = pd.Series([1, 2], index=["a", "b"])
    for compare in (expect.close, expect.equal):
        compare(series, [1, 2])
        with pytest.raises(Mismatch):
            compare(series.set_axis(["b", "a"]), series)
    with pytest.raises(Mismatch):
        expect.equal([series.set_axis(["b", "a"])], [series])
