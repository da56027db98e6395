"""Plain data to bytes and back. Decoding trusts nothing: each size is checked before use."""

import math
import re
import struct
import sys
from collections import Counter
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

MAX_BYTES = 32 << 20
MAX_DEPTH = 100
MAX_ITEMS = 300_000
_MAX_INT_BYTES = 1 << 16
_MAX_HEADER_BYTES = 400
_MAX_EQUAL_HASHES = 64

_COUNT = struct.Struct("<I")
_INT = struct.Struct("<q")
_FLOAT = struct.Struct("<d")
_DTYPE = re.compile(r"[<>|](b1|[iu][1248]|f(2|4|8|16)|c(8|16|32)|[SU][1-9]\d{0,5})")
_CONSTANTS = {"N": None, "T": True, "F": False}
_COLLECTIONS: dict[type, bytes] = {list: b"l", tuple: b"t", set: b"e", frozenset: b"z"}
# Instances of a subclass cross as the plain value, without whatever the subclass overrides.
_PLAIN: dict[type, Callable[[Any], Any]] = {
    int: int.__int__,
    float: float.__float__,
    complex: complex.__complex__,
    str: str.__str__,
    bytes: bytes.__bytes__,
    bytearray: bytes,
    dict: dict,
    **{kind: kind for kind in _COLLECTIONS},
}


class CodecError(Exception):
    """A value that cannot cross, or bytes that are not a value."""


MALFORMED = "is malformed"
TOO_DEEP = f"is nested over {MAX_DEPTH} deep, or contains itself"
TOO_LARGE = f"is over {MAX_BYTES >> 20} MB or {MAX_ITEMS:,} items"


class Objects(Protocol):
    """Stands a number, or a tuple of plain data, in for what is not plain data."""

    def describe(self, value: object) -> int | tuple[Any, ...]: ...

    def restore(self, description: Any) -> object: ...


def encode(values: Collection[Any], objects: Objects) -> bytearray:
    """A message, which is a list of values."""
    writer = _Writer(objects)
    writer.collection(b"", values, -1)
    if len(writer.out) > MAX_BYTES:
        raise CodecError(TOO_LARGE)
    return writer.out


def decode(data: bytes, objects: Objects) -> list[Any]:
    try:
        values, end = _Reader(data, objects).collection(0, -1)
    except (struct.error, ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise CodecError(MALFORMED) from error
    if end != len(data):
        raise CodecError(MALFORMED)
    return values


# Both classes loop over items in place, since a method call for each would double their time.
class _Writer:
    def __init__(self, objects: Objects) -> None:
        self.out = bytearray()
        self.objects = objects
        self.items = 0

    def collection(self, tag: bytes, values: Collection[Any], depth: int) -> None:
        self.items += len(values)
        if depth >= MAX_DEPTH or self.items > MAX_ITEMS:
            raise CodecError(TOO_DEEP if depth >= MAX_DEPTH else TOO_LARGE)
        out, depth = self.out, depth + 1
        out += tag + _COUNT.pack(len(values))
        for value in values:
            kind = type(value)
            if value is None:
                out += b"N"
            elif kind is np.ndarray:
                self.array(b"a", value, depth)
            elif kind is str:
                self.blob(b"s", value.encode("utf-8", "surrogatepass"))
            elif kind is bool:
                out += b"T" if value else b"F"
            elif kind is float or kind is np.float64:
                out += (b"f" if kind is float else b"D") + _FLOAT.pack(value)
            elif kind is int and value.bit_length() < 64:
                out += b"i" + _INT.pack(value)
            elif kind in _COLLECTIONS:
                self.collection(_COLLECTIONS[kind], value, depth)
            elif kind is dict:
                self.collection(b"d", [*value, *value.values()], depth)
            else:
                self.other(value, kind, depth)

    def other(self, value: Any, kind: type, depth: int) -> None:
        if kind is bytes:
            self.blob(b"b", value)
        elif kind is int:
            if (size := value.bit_length() // 8 + 1) > _MAX_INT_BYTES:
                raise CodecError(TOO_LARGE)
            self.blob(b"I", value.to_bytes(size, "little", signed=True))
        elif kind is complex:
            self.collection(b"c", (value.real, value.imag), depth)
        elif kind is range:
            self.collection(b"r", (value.start, value.stop, value.step), depth)
        elif (base := _plain_base(kind)) is None:
            if isinstance(description := self.objects.describe(value), int):
                self.out += b"h" + _INT.pack(description)
            else:
                self.collection(b"o", description, depth)
        elif base in _PLAIN:
            self.collection(b"1", [_PLAIN[base](value)], depth)
        else:
            self.array(b"g" if base is np.generic else b"a", np.asarray(value), depth)

    def blob(self, tag: bytes, data: bytes) -> None:
        if len(self.out) + len(data) > MAX_BYTES:
            raise CodecError(TOO_LARGE)
        self.out += tag + _COUNT.pack(len(data)) + data

    def array(self, tag: bytes, array: np.ndarray, depth: int) -> None:
        if len(self.out) + array.nbytes > MAX_BYTES:
            raise CodecError(TOO_LARGE)
        if header := _array_header(array.dtype, array.shape):
            self.out += tag + header + array.tobytes()
        else:
            self.collection(b"1", [array.tolist()], depth)


@lru_cache(maxsize=256)
def _plain_base(kind: type) -> type | None:
    if str(kind.__module__).startswith("pandas") and hasattr(kind, "__array__"):
        return np.ndarray
    return next(
        (base for base in (np.generic, np.ndarray, *_PLAIN) if issubclass(kind, base)), None
    )


@lru_cache(maxsize=256)
def _array_header(dtype: np.dtype, shape: tuple[int, ...]) -> bytes | None:
    if not _DTYPE.fullmatch(dtype.str):
        return None
    text = " ".join([dtype.str, *map(str, shape)]).encode()
    return _COUNT.pack(len(text)) + text


@lru_cache(maxsize=256)
def _array_layout(header: bytes) -> tuple[np.dtype, tuple[int, ...], int]:
    """The type, shape and size in bytes that a header claims."""
    name, *sizes = header.decode().split(" ")
    if not _DTYPE.fullmatch(name) or not all(map(str.isdigit, sizes)):
        raise CodecError(MALFORMED)
    dtype, shape = np.dtype(name), tuple(map(int, sizes))
    # An empty array of shape (10**9, 0) takes no bytes, but looping over it takes minutes.
    if 0 in shape and math.prod(size for size in shape if size) > MAX_ITEMS:
        raise CodecError(TOO_LARGE)
    return dtype, shape, math.prod(shape) * dtype.itemsize


class _Reader:
    """Each method takes a position, and gives a value with the position after it."""

    def __init__(self, data: bytes, objects: Objects) -> None:
        self.data = data
        self.objects = objects
        self.items = 0

    def collection(self, at: int, depth: int) -> tuple[list[Any], int]:
        data, values, at = self.data, [], at + 4
        (count,) = _COUNT.unpack_from(data, at - 4)
        self.items += count
        if depth >= MAX_DEPTH or self.items > MAX_ITEMS:
            raise CodecError(TOO_DEEP if depth >= MAX_DEPTH else TOO_LARGE)
        value: Any
        for _ in range(count):
            tag, at = chr(data[at]), at + 1
            if tag in _CONSTANTS:
                value = _CONSTANTS[tag]
            elif tag in "ag":
                value, at = self.array(at)
                value = value if tag == "a" else value[()]
            elif tag in "sbI":
                value, at = self.blob(at)
                value = value.decode("utf-8", "surrogatepass") if tag == "s" else _raw(tag, value)
            elif tag in "fD":
                (value,), at = _FLOAT.unpack_from(data, at), at + 8
                value = value if tag == "f" else np.float64(value)
            elif tag in "ih":
                (value,), at = _INT.unpack_from(data, at), at + 8
                value = value if tag == "i" else self.objects.restore(value)
            else:
                value, at = self.collection(at, depth + 1)
                value = self.objects.restore(value) if tag == "o" else _assembled(tag, value)
            values.append(value)
        return values, at

    def blob(self, at: int) -> tuple[bytes, int]:
        end = at + 4 + _COUNT.unpack_from(self.data, at)[0]
        if end > len(self.data):
            raise CodecError(MALFORMED)
        return self.data[at + 4 : end], end

    def array(self, at: int) -> tuple[np.ndarray, int]:
        header, at = self.blob(at)
        if len(header) > _MAX_HEADER_BYTES:
            raise CodecError(MALFORMED)
        dtype, shape, size = _array_layout(header)
        if at + size > len(self.data):
            raise CodecError(MALFORMED)
        if dtype.kind == "U":
            letters = np.frombuffer(self.data[at : at + size], dtype.str[0] + "u4")
            if (letters > sys.maxunicode).any():
                raise CodecError(MALFORMED)
        return np.ndarray(shape, dtype, self.data, at).copy(), at + size


def _raw(tag: str, data: bytes) -> bytes | int:
    if tag == "b":
        return data
    if len(data) > _MAX_INT_BYTES:
        raise CodecError(TOO_LARGE)
    return int.from_bytes(data, "little", signed=True)


def _assembled(tag: str, items: list[Any]) -> Any:
    match tag, items:
        case "t", _:
            return tuple(items)
        case "l", _:
            return items
        case "d", _:
            half = len(items) // 2
            return dict(zip(_keys(items[:half]), items[half:], strict=True))
        case "e", _:
            return set(_keys(items))
        case "z", _:
            return frozenset(_keys(items))
        case "1", [item]:
            return item
        case "c", [float(real), float(imaginary)]:
            return complex(real, imaginary)
        case "r", [int(start), int(stop), int(step)]:
            return range(start, stop, step)
    raise CodecError(MALFORMED)


def _keys(keys: list[Any]) -> list[Any]:
    """Keys chosen to share one hash would take quadratic time to put in a table."""
    if len(keys) > _MAX_EQUAL_HASHES and max(Counter(map(hash, keys)).values()) > _MAX_EQUAL_HASHES:
        raise CodecError("has too many keys with one hash")
    return keys
