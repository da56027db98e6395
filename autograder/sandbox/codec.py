"""Plain data to bytes and back. Decoding trusts nothing: each size is checked before use."""

import math
import re
import struct
from collections import Counter
from collections.abc import Callable, Collection
from typing import Any, Protocol

import numpy as np

MAX_BYTES = 32 << 20
MAX_DEPTH = 100
MAX_ITEMS = 300_000
_MAX_INT_BYTES = 1 << 16
_MAX_EQUAL_HASHES = 64

_COUNT = struct.Struct("<I")
_INT = struct.Struct("<q")
_FLOAT = struct.Struct("<d")
_DTYPE = re.compile(rb"[<>|](b1|[iu][1248]|f(2|4|8|16)|c(8|16|32)|[SU][1-9]\d{0,5})")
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


TOO_DEEP = f"is nested over {MAX_DEPTH} deep, or contains itself"
TOO_LARGE = f"is over {MAX_BYTES >> 20} MB or {MAX_ITEMS:,} items"


class Objects(Protocol):
    """Stands plain data in for what is not plain data."""

    def describe(self, value: object) -> tuple[Any, ...]: ...

    def restore(self, description: Any) -> object: ...


def encode(value: object, objects: Objects) -> bytearray:
    writer = _Writer(objects)
    writer.write(value, 0)
    if len(writer.out) > MAX_BYTES:
        raise CodecError(TOO_LARGE)
    return writer.out


def decode(data: bytes, objects: Objects) -> Any:
    reader = _Reader(data, objects)
    try:
        value = reader.read(0)
    except (struct.error, ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise CodecError("is malformed") from error
    if reader.at != len(data):
        raise CodecError("is malformed")
    return value


class _Writer:
    def __init__(self, objects: Objects) -> None:
        self.out = bytearray()
        self.objects = objects
        self.items = 0

    def write(self, value: Any, depth: int) -> None:
        out, kind = self.out, type(value)
        if kind is str:
            self.blob(b"s", value.encode(errors="surrogatepass"))
        elif kind is float:
            out += b"f" + _FLOAT.pack(value)
        elif kind is int:
            if value.bit_length() < 64:
                out += b"i" + _INT.pack(value)
            elif (size := value.bit_length() // 8 + 1) <= _MAX_INT_BYTES:
                self.blob(b"I", value.to_bytes(size, "little", signed=True))
            else:
                raise CodecError(TOO_LARGE)
        elif kind in _COLLECTIONS:
            self.collection(_COLLECTIONS[kind], value, depth)
        elif kind is np.ndarray:
            self.array(b"a", value, depth)
        elif kind is dict:
            self.collection(b"d", [part for pair in value.items() for part in pair], depth)
        elif value is None:
            out += b"N"
        elif kind is bool:
            out += b"T" if value else b"F"
        elif kind is np.float64:
            out += b"D" + _FLOAT.pack(value)
        elif kind is bytes:
            self.blob(b"b", value)
        elif kind is complex:
            self.collection(b"c", (value.real, value.imag), depth)
        elif kind is range:
            self.collection(b"r", (value.start, value.stop, value.step), depth)
        elif issubclass(kind, np.generic):
            self.array(b"g", np.asarray(value), depth)
        elif issubclass(kind, np.ndarray) or _is_pandas(kind):
            self.array(b"a", np.asarray(value), depth)
        elif base := next((base for base in _PLAIN if issubclass(kind, base)), None):
            self.write(_PLAIN[base](value), depth)
        else:
            self.collection(b"o", self.objects.describe(value), depth)

    def blob(self, tag: bytes, data: bytes) -> None:
        if len(self.out) + len(data) > MAX_BYTES:
            raise CodecError(TOO_LARGE)
        self.out += tag + _COUNT.pack(len(data)) + data

    def collection(self, tag: bytes, items: Collection[Any], depth: int) -> None:
        self.items += len(items)
        if depth >= MAX_DEPTH:
            raise CodecError(TOO_DEEP)
        if self.items > MAX_ITEMS:
            raise CodecError(TOO_LARGE)
        self.out += tag + _COUNT.pack(len(items))
        for item in items:
            self.write(item, depth + 1)

    def array(self, tag: bytes, array: np.ndarray, depth: int) -> None:
        if array.nbytes > MAX_BYTES:
            raise CodecError(TOO_LARGE)
        dtype = array.dtype.str.encode()
        if _DTYPE.fullmatch(dtype):
            self.blob(tag, dtype)
            self.out += struct.pack(f"<B{array.ndim}I", array.ndim, *array.shape)
            self.out += array.tobytes()
        else:
            self.collection(b"1", [array.tolist()], depth)


def _is_pandas(kind: type) -> bool:
    return str(kind.__module__).startswith("pandas") and hasattr(kind, "__array__")


class _Reader:
    def __init__(self, data: bytes, objects: Objects) -> None:
        self.data = data
        self.objects = objects
        self.at = 0
        self.items = 0

    def read(self, depth: int) -> Any:
        tag = chr(self.data[self.at])
        self.at += 1
        if tag == "s":
            return self.blob().decode(errors="surrogatepass")
        if tag in "fDi":
            (number,) = (_INT if tag == "i" else _FLOAT).unpack_from(self.data, self.at)
            self.at += 8
            return np.float64(number) if tag == "D" else number
        if tag in "ag":
            return self.array() if tag == "a" else self.array()[()]
        if tag in "NTF":
            return None if tag == "N" else tag == "T"
        if tag == "b":
            return self.blob()
        if tag == "I":
            if len(digits := self.blob()) > _MAX_INT_BYTES:
                raise CodecError(TOO_LARGE)
            return int.from_bytes(digits, "little", signed=True)
        return self.collection(tag, depth)

    def take(self, size: int) -> bytes:
        start, self.at = self.at, self.at + size
        if self.at > len(self.data):
            raise CodecError("is cut short")
        return self.data[start : self.at]

    def count(self) -> int:
        self.at += 4
        count: int = _COUNT.unpack_from(self.data, self.at - 4)[0]
        return count

    def blob(self) -> bytes:
        return self.take(self.count())

    def collection(self, tag: str, depth: int) -> Any:
        count = self.count()
        self.items += count
        if depth >= MAX_DEPTH:
            raise CodecError(TOO_DEEP)
        if self.items > MAX_ITEMS:
            raise CodecError(TOO_LARGE)
        items = [self.read(depth + 1) for _ in range(count)]
        match tag, items:
            case "t", _:
                return tuple(items)
            case "l", _:
                return items
            case "d", _:
                return dict(zip(_keys(items[::2]), items[1::2], strict=True))
            case "e", _:
                return set(_keys(items))
            case "z", _:
                return frozenset(_keys(items))
            case "o", _:
                return self.objects.restore(items)
            case "1", [item]:
                return item
            case "c", [float(real), float(imaginary)]:
                return complex(real, imaginary)
            case "r", [int(start), int(stop), int(step)]:
                return range(start, stop, step)
        raise CodecError("is malformed")

    def array(self) -> np.ndarray:
        if not _DTYPE.fullmatch(name := self.blob()):
            raise CodecError("is malformed")
        dtype = np.dtype(name.decode())
        ndim = self.take(1)[0]
        shape = struct.unpack(f"<{ndim}I", self.take(4 * ndim))
        # An empty array of shape (10**9, 0) takes no bytes, but looping over it takes minutes.
        if 0 in shape and math.prod(size for size in shape if size) > MAX_ITEMS:
            raise CodecError(TOO_LARGE)
        raw = self.take(math.prod(shape) * dtype.itemsize)
        if dtype.kind == "U" and (np.frombuffer(raw, dtype.str[0] + "u4") > 0x10FFFF).any():
            raise CodecError("is malformed")
        return np.frombuffer(raw, dtype).reshape(shape).copy()


def _keys(keys: list[Any]) -> list[Any]:
    """Keys chosen to share one hash would take quadratic time to put in a table."""
    if len(keys) > _MAX_EQUAL_HASHES and max(Counter(map(hash, keys)).values()) > _MAX_EQUAL_HASHES:
        raise CodecError("has too many keys with one hash")
    return keys
