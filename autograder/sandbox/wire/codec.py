"""Turns a message into bytes and back. Decoding trusts nothing: each size is checked before use.

A message has three sections: the shared values that the sender has changed, the numbers of those
that it has dropped, and a list of values.
"""

import math
import struct
import sys
from collections.abc import Collection
from typing import Any, Protocol

import numpy as np

from autograder.sandbox.wire import arrays
from autograder.sandbox.wire.arrays import Packed
from autograder.sandbox.wire.forms import Immutable, Mutable, Parts
from autograder.sandbox.wire.limits import (
    MALFORMED,
    MAX_BYTES,
    MAX_DEPTH,
    MAX_ITEMS,
    MAX_REPEATED_ITEMS,
    TOO_DEEP,
    TOO_LARGE,
    CodecError,
)
from autograder.sandbox.wire.sharing import ARRAY, Shared, SharedValues
from autograder.sandbox.wire.standard_forms import DICT, LIST
from autograder.sandbox.wire.value_types import MUTABLE_CORES, core_form, form_name, form_named

_MAX_INT_BYTES = 1 << 16
_COUNT = struct.Struct("<I")
_COUNTS = struct.Struct("<Ii")  # of changes, and of drops
_DROP_ALL = -1
_INT = struct.Struct("<q")
_FLOAT = struct.Struct("<d")
_CONSTANTS = {"N": None, "T": True, "F": False, "M": math.nan, "Y": np.nan}


class Objects(Protocol):
    """Stands a number, or a list of parts, in for an object that does not cross as a copy."""

    def describe(self, value: object) -> int | Parts: ...

    def restore(self, description: Any) -> object: ...


def encode(values: Collection[Any], objects: Objects, table: SharedValues) -> bytearray:
    """Write a message. After a failure, the next one tells the other side to empty its table."""
    writer = _Writer(objects, table, values)
    try:
        writer.news()
        writer.collection(b"", values, -1)
        if len(writer.out) > MAX_BYTES:
            raise CodecError(TOO_LARGE)
    except BaseException:
        table.is_lost = True
        raise
    return writer.out


def decode(data: bytes, objects: Objects, table: SharedValues) -> list[Any]:
    """Read a message, and make the changes that it tells of."""
    reader = _Reader(data, objects, table)
    try:
        values, end = reader.collection(reader.news(), -1)
    except CodecError:
        raise
    except Exception as error:  # whatever a library makes of forged parts
        raise CodecError(MALFORMED) from error
    if end != len(data):
        raise CodecError(MALFORMED)
    return values


# Both classes loop over items in place, since a method call for each would double their time.
class _Writer:
    __slots__ = ("items", "objects", "out", "table", "values")

    def __init__(self, objects: Objects, table: SharedValues, values: Collection[Any]) -> None:
        self.values = values
        self.out = bytearray()
        self.objects = objects
        self.table = table
        self.items = 0

    def news(self) -> None:
        table = self.table
        changed, dropped = ([], []) if table.is_lost else table.sweep()
        drops_all = table.is_ending or table.is_lost
        self.out += _COUNTS.pack(len(changed), _DROP_ALL if drops_all else len(dropped))
        for shared in changed:
            assert shared.form
            shared.state = shared.form.state(shared.value)
            self.collection(b"", (shared.number, _grouped(shared.state)), -2)
        if drops_all:
            table.clear()
        elif dropped:
            self.out += struct.pack(f"<{len(dropped)}I", *dropped)

    def collection(self, tag: bytes, values: Collection[Any], depth: int) -> None:
        self.items += len(values)
        if depth >= MAX_DEPTH or self.items > MAX_ITEMS:
            raise CodecError(TOO_DEEP if depth >= MAX_DEPTH else TOO_LARGE)
        out, table, depth = self.out, self.table, depth + 1
        out += tag + _COUNT.pack(len(values))
        for value in values:
            kind = type(value)
            if value is None:
                out += b"N"
            elif kind is str:
                self.blob(b"s", value.encode("utf-8", "surrogatepass"))
            elif kind is bool:
                out += b"T" if value else b"F"
            elif kind is int and value.bit_length() < 64:
                out += b"i" + _INT.pack(value)
            elif (kind is float and value == value) or kind is np.float64:
                out += (b"f" if kind is float else b"D") + _FLOAT.pack(value)
            elif shared := table.by_id.get(id(value)):
                out += b"r" + _COUNT.pack(shared.number)
            elif kind is np.ndarray and arrays.is_packable(value.dtype):
                if value.base is None or not self.view(value, depth):
                    packed = arrays.pack(value)
                    table.keep_array(value, packed, False)
                    self.array(b"a", packed)
            elif kind is list or kind is dict:
                form = LIST if kind is list else DICT
                self.contents(b"l" if kind is list else b"d", value, form, depth)
            elif kind is tuple:
                shared = table.reserve(False)
                self.collection(b"t", value, depth)
                table.keep(shared, value, None, None)
            elif kind is Parts:
                self.collection(b"p", value, depth)
            elif name := form_name(kind):
                self.named(name, value, depth)
            else:
                self.other(value, kind, depth)

    def contents(self, tag: bytes, value: Any, form: Mutable, depth: int) -> None:
        state = form.state(value)
        self.table.keep(self.table.reserve(False), value, form, state)
        self.collection(tag, state, depth)

    def named(self, name: str, value: Any, depth: int) -> None:
        form = form_named(name)
        if isinstance(form, Mutable):
            self.collection(b"m", [name, *form.settings(value)], depth)
            self.contents(b"", value, form, depth)
        else:
            shared = self.table.reserve(False)
            self.collection(b"v", [name, *form.parts(value)], depth)
            self.table.keep(shared, value, None, None)

    def other(self, value: Any, kind: type, depth: int) -> None:
        if kind is Packed:
            self.array(b"P", value)
        elif kind is bytes:
            self.blob(b"b", value)
        elif kind is float:  # a list that holds nan equals another only if it is the same nan
            if value is math.nan or value is np.nan:
                self.out += b"M" if value is math.nan else b"Y"
            else:
                self.table.keep(self.table.reserve(False), value, None, None)
                self.out += b"n"
        elif kind is int:
            size = value.bit_length() // 8 + 1
            if size > _MAX_INT_BYTES:
                raise CodecError(TOO_LARGE)
            self.blob(b"I", value.to_bytes(size, "little", signed=True))
        elif kind.__module__ == "numpy" and issubclass(kind, np.generic):
            self.array(b"g", arrays.pack(np.asarray(value)))
        elif issubclass(kind, MUTABLE_CORES):
            self.collection(b"k", [self.objects.describe(value)], depth)
            self.contents(b"", value, core_form(kind), depth)
        elif type(description := self.objects.describe(value)) is int:
            self.out += b"h" + _INT.pack(description)
        else:
            assert isinstance(description, Parts)
            self.collection(b"o", description, depth)

    def view(self, array: np.ndarray, depth: int) -> bool:
        """Send an array as a view of one that has crossed already, if it is one."""
        table, memory = self.table, id(array.base)
        whole = table.by_id.get(memory) or table.by_memory.get(memory)
        if not whole and type(array.base) is np.ndarray and memory in map(id, self.values):
            # It views a later argument, which must go first.
            self.collection(b"2", (array.base, array), depth - 1)
            return True
        if not whole or whole.form is not ARRAY or not whole.value.flags.forc:
            return False
        offset = arrays.offset_within(array, whole.value)
        if offset is None:
            return False
        table.keep(table.reserve(False), array, None, None)
        self.out += b"w" + arrays.layout_of(array).header
        self.collection(b"", (whole.number, offset, *array.strides), depth - 1)
        return True

    def blob(self, tag: bytes, data: bytes) -> None:
        if len(self.out) + len(data) > MAX_BYTES:
            raise CodecError(TOO_LARGE)
        self.out += tag + _COUNT.pack(len(data)) + data

    def array(self, tag: bytes, packed: Packed) -> None:
        if len(self.out) + len(packed.data) > MAX_BYTES:
            raise CodecError(TOO_LARGE)
        self.out += tag + packed.layout.header
        self.out += packed.data


class _Reader:
    """Each method takes a position, and gives a value with the position after it."""

    __slots__ = ("data", "items", "objects", "repeated", "table")

    def __init__(self, data: bytes, objects: Objects, table: SharedValues) -> None:
        self.data = data
        self.objects = objects
        self.table = table
        self.items = self.repeated = 0

    def news(self) -> int:
        table, at = self.table, _COUNTS.size
        changes, drops = _COUNTS.unpack_from(self.data)
        for _ in range(changes):
            (number, state), at = self.collection(at, -2)
            table.apply(table.by_number[number], state)
        if drops == _DROP_ALL:
            table.clear()
        elif drops:
            for number in struct.unpack_from(f"<{drops}I", self.data, at):
                table.drop(number)
            at += drops * _COUNT.size
        return at

    def collection(self, at: int, depth: int) -> tuple[list[Any], int]:
        data, table, values, at = self.data, self.table, [], at + 4
        (count,) = _COUNT.unpack_from(data, at - 4)
        self.items += count
        if depth >= MAX_DEPTH or self.items > MAX_ITEMS:
            raise CodecError(TOO_DEEP if depth >= MAX_DEPTH else TOO_LARGE)
        value: Any
        for _ in range(count):
            tag, at = chr(data[at]), at + 1
            if tag in _CONSTANTS:
                value = _CONSTANTS[tag]
            elif tag == "a":
                packed, at = self.array(at)
                value = packed.unpack()
                if not packed.layout.writeable:
                    value.flags.writeable = False
                table.keep_array(value, packed, True)
            elif tag == "s":
                raw, at = self.blob(at)
                value = raw.decode("utf-8", "surrogatepass")
                if len(raw) < 40 and value.isidentifier():  # as Python does with such a literal
                    value = sys.intern(value)
            elif tag in "fD":
                (value,), at = _FLOAT.unpack_from(data, at), at + 8
                value = value if tag == "f" else np.float64(value)
            elif tag in "ih":
                (value,), at = _INT.unpack_from(data, at), at + 8
                value = value if tag == "i" else self.objects.restore(value)
            elif tag == "r":
                shared, at = table.by_number[_COUNT.unpack_from(data, at)[0]], at + 4
                value = shared.value
                self.repeated += shared.size
                if self.repeated > MAX_REPEATED_ITEMS:
                    raise CodecError(TOO_LARGE)
            elif tag in "ld":
                form = LIST if tag == "l" else DICT
                value, at = self.contents(form.new(), form, at, depth + 1)
            else:
                value, at = self.other(tag, at, depth + 1)
            values.append(value)
        return values, at

    def contents(self, value: Any, form: Mutable, at: int, depth: int) -> tuple[Any, int]:
        # It is in the table before its items are read, since they may refer to it.
        shared, before = self.table.reserve(True), self.items + self.repeated
        self.table.keep(shared, value, form, None)
        state, at = self.collection(at, depth)
        form.fill(value, state)
        shared.state = state if form is LIST else form.state(value)
        shared.size = self.items + self.repeated - before
        return value, at

    def other(self, tag: str, at: int, depth: int) -> tuple[Any, int]:
        if tag in "tvnw":
            return self.unchanging(tag, self.table.reserve(True), at, depth)
        if tag in "gP":
            packed, at = self.array(at)
            return packed if tag == "P" else packed.unpack()[()], at
        if tag in "bI":
            raw, at = self.blob(at)
            if tag == "I" and len(raw) > _MAX_INT_BYTES:
                raise CodecError(TOO_LARGE)
            return raw if tag == "b" else int.from_bytes(raw, "little", signed=True), at
        parts, at = self.collection(at, depth)
        if tag == "p":
            return Parts(parts), at
        if tag == "2":
            return parts[1], at
        if tag == "o":
            return self.objects.restore(parts), at
        if tag == "k":
            value = self.objects.restore(*parts)
            return self.contents(value, core_form(type(value)), at, depth)
        if tag == "m" and isinstance(form := form_named(parts[0]), Mutable):
            return self.contents(form.new(*parts[1:]), form, at, depth)
        raise CodecError(MALFORMED)

    def unchanging(self, tag: str, shared: Shared, at: int, depth: int) -> tuple[Any, int]:
        value: Any
        before = self.items + self.repeated
        if tag == "n":
            value = float("nan")
        elif tag == "w":
            header, at = self.blob(at)
            (number, offset, *strides), at = self.collection(at, depth - 1)
            whole = self.table.by_number[number]
            if whole.form is not ARRAY:
                raise CodecError(MALFORMED)
            value = arrays.view_of(whole.value, arrays.read_layout(header), offset, strides)
        else:
            parts, at = self.collection(at, depth)
            value = tuple(parts) if tag == "t" else _built(*parts)
        self.table.keep(shared, value, None, None)
        shared.size = self.items + self.repeated - before
        return value, at

    def blob(self, at: int) -> tuple[bytes, int]:
        end = at + 4 + _COUNT.unpack_from(self.data, at)[0]
        if end > len(self.data):
            raise CodecError(MALFORMED)
        return self.data[at + 4 : end], end

    def array(self, at: int) -> tuple[Packed, int]:
        header, at = self.blob(at)
        layout = arrays.read_layout(header)
        end = at + layout.nbytes
        if end > len(self.data):
            raise CodecError(MALFORMED)
        packed = Packed(layout, self.data[at:end])
        if layout.dtype.kind == "U":
            arrays.check_letters(packed)
        return packed, end


def _grouped(state: Any) -> Any:
    return state if type(state) is Packed else Parts(state)


def _built(name: str, *parts: Any) -> Any:
    form = form_named(name)
    if not isinstance(form, Immutable):
        raise CodecError(MALFORMED)
    return form.build(*parts)
