import datetime as dt
import math
import random
import struct
from collections import Counter, OrderedDict, defaultdict, deque
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.sandbox.wire import limits, reader, writer
from autograder.sandbox.wire.handles import Handles
from autograder.sandbox.wire.limits import CodecError
from autograder.sandbox.wire.sharing import SharedValues

ONE_VALUE = bytes(8) + struct.pack("<I", 1)
seeded = settings(max_examples=300)

dtypes = st.sampled_from(["?", "i1", ">i4", "u8", "f2", "f4", ">f8", "c16", "U3", "S2", "m8[s]"])
shapes = arrays.array_shapes(min_dims=0, min_side=0, max_side=3)
keys = st.one_of(
    st.none(), st.booleans(), st.integers(), st.text(), st.binary(), st.floats(allow_nan=False)
)
leaves = st.one_of(
    keys,
    st.floats(),
    st.complex_numbers(),
    st.integers(-(2**200), 2**200),
    st.builds(range, st.integers(), st.integers(), st.integers(1)),
    st.sets(keys, max_size=4),
    st.frozensets(keys, max_size=4),
    arrays.arrays(dtypes, shapes),
    arrays.arrays(dtypes, ()).map(lambda array: array[()]).filter(lambda x: x not in ("", b"")),
)
values = st.recursive(
    leaves,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(keys, inner),
    max_leaves=8,
)


FRAME = pd.DataFrame(
    {
        "number": [1.5, np.nan],
        "text": ["a", None],
        "mixed": [[1], "b"],
        "nullable": pd.array([1, None], dtype="Int64"),
        "category": pd.Categorical(["lo", "hi"], ["lo", "hi", "none"], ordered=True),
        "day": pd.to_datetime(["2024-01-01", None]),
        "zoned": pd.date_range("2024-03-31", periods=2, tz=ZoneInfo("Europe/Berlin")),
        "span": pd.to_timedelta([1, 2], unit="h"),
        "month": pd.period_range("2024-01", periods=2, freq="M"),
        "bin": pd.cut([1, 5], [0, 2, 9]),
    }
)


def encode(value):
    return bytes(writer.encode([value], Handles(None, is_guest=True), SharedValues()))


def decode_all(data):
    return reader.decode(data, Handles(None, is_guest=False), SharedValues())


def decode(data):
    (value,) = decode_all(data)
    return value


def fingerprint(value):
    if isinstance(value, np.ndarray | np.generic):
        return type(value), value.dtype, value.shape, value.tobytes()
    if isinstance(value, dict):
        return dict, fingerprint(list(value.items()))
    if isinstance(value, list | tuple):
        return type(value), [fingerprint(item) for item in value]
    return type(value), value if isinstance(value, set | frozenset) else repr(value)


@seeded
@given(values)
def test_values_come_back_with_their_types(value):
    assert fingerprint(decode(encode(value))) == fingerprint(value)


def is_read_or_refused(data):
    try:
        return isinstance(decode_all(data), list)
    except CodecError:
        return True


@seeded
@given(st.binary(max_size=60))
def test_arbitrary_bytes_are_a_value_or_a_codec_error(data):
    assert is_read_or_refused(data)
    assert is_read_or_refused(ONE_VALUE + data)


@seeded
@given(values, st.lists(st.tuples(st.integers(0), st.integers(0, 255)), min_size=1, max_size=3))
def test_damaged_messages_are_a_value_or_a_codec_error(value, damage):
    data = bytearray(encode([value, np.random.default_rng(1), KeyError(1), len, FRAME]))
    for position, byte in damage:
        data[position % len(data)] = byte
    assert is_read_or_refused(bytes(data))


def test_arrays_arrive_writable_and_in_their_logical_order():
    original = np.arange(6.0).reshape(2, 3).T
    arrived = decode(encode(original))
    np.testing.assert_array_equal(arrived, original)
    assert arrived.flags.writeable


@pytest.mark.parametrize(
    "value",
    [
        dt.datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Berlin")),
        [dt.date.max, dt.time(1, 2, tzinfo=dt.UTC), dt.timedelta(-1, 5), Path("a/b")],
        [Decimal("1.10"), Fraction(1, 3), slice(None, 2), ..., bytearray(b"a")],
        [Counter("aab"), OrderedDict(b=1), defaultdict(list, a=[1]), deque([1], 5)],
        [SimpleNamespace(a=1), {1: 2}.items(), {1: 2}.values(), np.dtype("<U3")],
        np.array([[1], "a", None], dtype=object),
        np.array([(1, "a")], dtype=[("n", "i2"), ("s", "U2")]),
        np.array(["2024-01-01"], dtype="M8[D]"),
        np.ma.masked_less([1, 5], 2),
        [pd.NA, pd.NaT, pd.Timestamp("2024-01-01", tz="UTC"), pd.Index(["a"], name="n")],
    ],
    ids=range(10),
)
def test_library_values_come_back_with_their_types(value):
    assert repr(decode(encode(value))) == repr(value)


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.set_index(["text", "number"]),
        FRAME.set_index("zoned"),
        FRAME.set_index("bin").iloc[:0],
        FRAME[[]],
        FRAME[["span", "span"]],
        pd.DataFrame([[1, 2]], columns=pd.MultiIndex.from_product([["a"], [1, 2]])),
        pd.DataFrame({"n": [1, 2]}, index=pd.date_range("2024-01-01", periods=2, freq="W")),
    ],
    ids=range(8),
)
def test_tables_keep_their_labels_and_types(frame):
    pd.testing.assert_frame_equal(decode(encode(frame)), frame, check_index_type=True)
    for _, column in frame.items():
        pd.testing.assert_series_equal(decode(encode(column)), column, check_index_type=True)


@pytest.mark.parametrize(
    "kind", ["csr_matrix", "csc_array", "coo_array", "lil_matrix", "dok_array"]
)
def test_sparse_matrices_keep_their_format(kind):
    matrix = getattr(scipy.sparse, kind)(np.array([[0, 2, 0], [3, 0, 0]]))
    arrived = decode(encode(matrix))
    assert (type(arrived), arrived.dtype) == (type(matrix), matrix.dtype)
    assert arrived.toarray().tolist() == matrix.toarray().tolist()


def test_a_sparse_matrix_cannot_point_outside_itself():
    matrix = scipy.sparse.coo_array(([1.0], ([0x1234], [0])), shape=(0x2000, 1))
    data = encode(matrix)
    assert data.count(b"\x34\x12") == 1
    with pytest.raises(CodecError):
        decode(data.replace(b"\x34\x12", b"\x34\x7f"))


@pytest.mark.parametrize("bits", ["MT19937", "Philox", "SFC64", "PCG64DXSM"])
def test_every_generator_continues_its_stream(bits):
    generators = [np.random.Generator(getattr(np.random, bits)(1)), np.random.RandomState(1)]
    for original in [*generators, random.Random(1)]:
        original.random()
        assert decode(encode(original)).random() == original.random()


def test_a_generators_position_cannot_point_outside_it():
    generator = np.random.RandomState(1)
    generator.bytes(4 * 0x155)
    position = b"i" + struct.pack("<q", 0x155)
    assert position in encode(generator)
    with pytest.raises(CodecError):
        decode(encode(generator).replace(position, b"i" + struct.pack("<q", 10**6)))


def test_a_generator_continues_its_stream_and_spawns_the_same_children():
    original = np.random.default_rng(5)
    original.integers(10, size=3, dtype=np.uint32)
    original.spawn(2)
    arrived = decode(encode(original))
    for draw in (
        lambda g: g.integers(99, size=5, dtype=np.uint32),
        lambda g: g.spawn(1)[0].random(),
    ):
        np.testing.assert_array_equal(draw(arrived), draw(original))


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


def doubled(depth):
    value = []
    for _ in range(depth):
        value = [value, value]
    return value


def test_what_was_one_object_stays_one():
    row, ring = [0], {}
    ring["next"] = ring
    rows, arrived_ring = decode(encode(([row, row, [0]], ring)))
    assert (rows[0] is rows[1], rows[0] is rows[2]) == (True, False)
    assert arrived_ring["next"] is arrived_ring


def test_a_value_that_would_take_for_ever_to_look_through_is_refused():
    with pytest.raises(CodecError):
        decode(encode(doubled(60)))


@pytest.mark.parametrize(
    "make",
    [
        lambda: nested(limits.MAX_DEPTH),
        lambda: [0] * (limits.MAX_ITEMS + 1),
        lambda: "x" * (limits.MAX_BYTES + 1),
        lambda: np.broadcast_to(0.0, (10**6, 10**6)),
        lambda: 1 << 10**6,
    ],
)
def test_values_past_a_limit_are_not_sent(make):
    with pytest.raises(CodecError):
        encode(make())


def test_the_deepest_allowed_value_crosses():
    assert decode(encode(nested(limits.MAX_DEPTH - 1))) == nested(limits.MAX_DEPTH - 1)


def array_header(dtype, *shape):
    text = struct.pack(f"<??B{len(shape)}Q", False, True, len(shape), *shape) + dtype
    return b"a" + struct.pack("<I", len(text)) + text


def test_a_well_formed_claim_is_accepted():
    assert decode(ONE_VALUE + array_header(b"<U1", 1) + b"x\0\0\0").tolist() == ["x"]


@pytest.mark.parametrize(
    "data",
    [
        b"l\xff\xff\xff\xff",
        b"s\xff\xff\xff\xff",
        b"l\x01\0\0\0" * 5000 + b"N",
        array_header(b"<f8", 2**31, 2**31),
        array_header(b"<f8", 2**31, 0),
        array_header(b"|O", 1) + bytes(8),
        array_header(b"<U1", 1) + b"\xff" * 4,
        encode({n * (2**61 - 1) for n in range(1000)})[len(ONE_VALUE) :],
    ],
    ids=range(8),
)
def test_claims_past_a_limit_are_refused_before_allocating(data):
    with pytest.raises(CodecError):
        decode(ONE_VALUE + data)


def test_negative_zero_and_nan_survive():
    zero, nan = decode(encode((-0.0, math.nan)))
    assert math.copysign(1, zero) == -1
    assert math.isnan(nan)
