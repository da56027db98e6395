import math
import struct
from collections import OrderedDict, namedtuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.sandbox import codec
from autograder.sandbox.codec import CodecError
from autograder.sandbox.handles import Handles

ONE_VALUE = struct.pack("<I", 1)
seeded = settings(max_examples=300)

dtypes = st.sampled_from(["?", "i1", ">i4", "u8", "f2", "f4", ">f8", "c16", "U3", "S2"])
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


def handles():
    return Handles(lambda kind, is_callable: object())


def encode(value):
    return bytes(codec.encode([value], handles()))


def decode(data):
    (value,) = codec.decode(data, handles())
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


def reencodes_or_is_refused(data):
    try:
        value = codec.decode(data, handles())
    except CodecError:
        return
    assert len(encode(value)) <= 40 * len(data) + 200


@seeded
@given(st.binary(max_size=60))
def test_arbitrary_bytes_are_a_value_or_a_codec_error(data):
    reencodes_or_is_refused(data)
    reencodes_or_is_refused(ONE_VALUE + data)


@seeded
@given(values, st.lists(st.tuples(st.integers(0), st.integers(0, 255)), min_size=1, max_size=3))
def test_damaged_messages_are_a_value_or_a_codec_error(value, damage):
    data = bytearray(encode([value, np.random.default_rng(1), KeyError, len]))
    for position, byte in damage:
        data[position % len(data)] = byte
    reencodes_or_is_refused(bytes(data))


def test_arrays_arrive_writable_and_in_their_logical_order():
    original = np.arange(6.0).reshape(2, 3).T
    arrived = decode(encode(original))
    np.testing.assert_array_equal(arrived, original)
    assert arrived.flags.writeable


def test_a_subclass_crosses_as_its_plain_value():
    class Agreeable(float):
        def __eq__(self, other):
            return True

    pair = namedtuple("Pair", "a b")(Agreeable(2), OrderedDict(x=np.array([1, 2.5], dtype=object)))
    assert fingerprint(decode(encode(pair))) == fingerprint((2.0, {"x": [1, 2.5]}))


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


def circular():
    value = {}
    value["left"] = value
    return value


@pytest.mark.parametrize(
    "make",
    [
        circular,
        lambda: nested(codec.MAX_DEPTH),
        lambda: doubled(60),
        lambda: [0] * (codec.MAX_ITEMS + 1),
        lambda: "x" * (codec.MAX_BYTES + 1),
        lambda: np.broadcast_to(0.0, (10**6, 10**6)),
        lambda: 1 << 10**6,
    ],
)
def test_values_past_a_limit_are_not_sent(make):
    with pytest.raises(CodecError):
        encode(make())


def test_the_deepest_allowed_value_crosses():
    assert decode(encode(nested(codec.MAX_DEPTH - 1))) == nested(codec.MAX_DEPTH - 1)


def array_header(dtype, *shape):
    text = b" ".join([dtype, *(b"%d" % size for size in shape)])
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
        b"e" + encode([n * (2**61 - 1) for n in range(1000)])[5:],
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
