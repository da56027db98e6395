"""Turns bytes into a message. It trusts nothing: each size is checked before use.

A message has three sections: the shared values that the sender has changed, the numbers of those
that it has dropped, and a list of values. A list is a count and then its items, each of which
starts with a letter for its type. A capital `A`, `W`, `L`, `E` or `U` marks an array, view, list,
dictionary or tuple that the sender has no further use for, and so needs no place in the table.
A `c` is a guest's view of an array that has not crossed.
"""

import math
import struct
import sys
from typing import Any, Protocol

import numpy as np

from autograder.sandbox.wire import arrays
from autograder.sandbox.wire.arrays import Packed
from autograder.sandbox.wire.forms import Immutable, Mutable, Parts
from autograder.sandbox.wire.limits import (
    MALFORMED,
    MAX_DEPTH,
    MAX_INT_BYTES,
    MAX_ITEMS,
    MAX_REPEATED_ITEMS,
    TOO_DEEP,
    TOO_LARGE,
    CodecError,
)
from autograder.sandbox.wire.sharing import ARRAY, Shared, SharedValues
from autograder.sandbox.wire.standard_forms import DICT, LIST
from autograder.sandbox.wire.value_types import core_form, form_named

COUNT = struct.Struct("<I")
COUNTS = struct.Struct("<Ii")  # of changes, and of drops
INT = struct.Struct("<q")
FLOAT = struct.Struct("<d")
DROP_ALL = -1
NO_NEWS = COUNTS.pack(0, 0)
NUMBERS = 1 << 31  # added to the count of a list that holds numbers of one type

_RUNS = {"q": np.dtype("<i8"), "d": np.dtype("<f8"), "Q": np.dtype("<i8"), "D": np.dtype("<f8")}
_CONSTANTS = {"N": None, "T": True, "F": False, "M": math.nan, "Y": np.nan}


class Borrower(Protocol):
    """Gives the object, or a proxy for it, that the other side has described."""

    def restore(self, description: Any) -> object:
        """Give the object for one description."""


def decode(data: bytes, objects: Borrower, table: SharedValues) -> list[Any]:
    """Read a message, and make the changes that it tells of."""
    reader = _Reader(data, objects, table)
    try:
        values, end = reader.collection(
            len(NO_NEWS) if data.startswith(NO_NEWS) else reader.news(), -1
        )
    except CodecError:
        raise
    except Exception as error:  # whatever a library makes of forged parts
        raise CodecError(MALFORMED) from error
    if end != len(data):
        raise CodecError(MALFORMED)
    return values


class _Reader:
    """Each method takes a position, and gives a value with the position after it."""

    __slots__ = ("data", "items", "objects", "repeated", "table")

    def __init__(self, data: bytes, objects: Borrower, table: SharedValues) -> None:
        self.data = data
        self.objects = objects
        self.table = table
        self.items = self.repeated = 0

    def news(self) -> int:
        table, at = self.table, COUNTS.size
        changes, drops = COUNTS.unpack_from(self.data)
        for _ in range(changes):
            (number, state), at = self.collection(at, -2)
            table.apply(table.by_number[number], state)
        if drops == DROP_ALL:
            table.clear()
        elif drops:
            for number in struct.unpack_from(f"<{drops}I", self.data, at):
                table.drop(number)
            at += drops * COUNT.size
        return at

    def collection(self, at: int, depth: int) -> tuple[list[Any], int]:
        data, table, values, at = self.data, self.table, [], at + 4
        (count,) = COUNT.unpack_from(data, at - 4)
        self.items += count % NUMBERS
        if depth >= MAX_DEPTH or self.items > MAX_ITEMS:
            raise CodecError(TOO_DEEP if depth >= MAX_DEPTH else TOO_LARGE)
        if count >= NUMBERS:
            code, count = chr(data[at]), count - NUMBERS
            run = np.frombuffer(data, _RUNS[code], count, at + 1)
            return run.tolist() if code in "qd" else [*run], at + 1 + run.nbytes
        value: Any
        for _ in range(count):
            tag, at = chr(data[at]), at + 1
            if tag in _CONSTANTS:
                value = _CONSTANTS[tag]
            elif tag in "aAc":
                packed, at = self.array(at)
                value = packed.unpack_as_view() if tag == "c" else packed.unpack()
                if not packed.layout.writeable:
                    value.flags.writeable = False
                if tag != "A":
                    table.add_array(value, packed, True)
            elif tag == "s":
                raw, at = self.blob(at)
                value = raw.decode("utf-8", "surrogatepass")
                if len(raw) < 40 and value.isidentifier():  # as Python does with such a literal
                    value = sys.intern(value)
            elif tag in "fD":
                (value,), at = FLOAT.unpack_from(data, at), at + 8
                value = value if tag == "f" else np.float64(value)
            elif tag in "ih":
                (value,), at = INT.unpack_from(data, at), at + 8
                value = value if tag == "i" else self.objects.restore(value)
            elif tag == "r":
                shared, at = table.by_number[COUNT.unpack_from(data, at)[0]], at + 4
                value = shared.value
                self.repeated += shared.size
                if self.repeated > MAX_REPEATED_ITEMS:
                    raise CodecError(TOO_LARGE)
            elif tag in "wW":
                value, at = self.view(at)
                if tag == "w":
                    table.add(value, None, None, True)
            elif tag in "LU":
                value, at = self.collection(at, depth + 1)
                value = value if tag == "L" else tuple(value)
            elif tag == "E":
                state, at = self.collection(at, depth + 1)
                value = {}
                DICT.fill(value, state)
            elif tag in "ld":
                form = LIST if tag == "l" else DICT
                value, at = self.contents(form.new(), form, at, depth + 1)
            else:
                value, at = self.other(tag, at, depth + 1)
            values.append(value)
        return values, at

    def contents(self, value: Any, form: Mutable, at: int, depth: int) -> tuple[Any, int]:
        # It is in the table before its items are read, since they may refer to it.
        shared, before = self.table.add(value, form, None, True), self.items + self.repeated
        state, at = self.collection(at, depth)
        form.fill(value, state)
        shared.state = state if form is LIST else form.state(value)
        shared.size = self.items + self.repeated - before
        return value, at

    def other(self, tag: str, at: int, depth: int) -> tuple[Any, int]:
        if tag in "tvn":
            return self.unchanging(tag, self.table.reserve(True), at, depth)
        if tag in "gP":
            packed, at = self.array(at)
            return packed if tag == "P" else packed.unpack()[()], at
        if tag in "bI":
            raw, at = self.blob(at)
            if tag == "I" and len(raw) > MAX_INT_BYTES:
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
        else:
            parts, at = self.collection(at, depth)
            value = tuple(parts) if tag == "t" else _built(*parts)
        self.table.complete(shared, value)
        shared.size = self.items + self.repeated - before
        return value, at

    def view(self, at: int) -> tuple[np.ndarray, int]:
        header, at = self.blob(at)
        layout = arrays.read_layout(header)
        number, offset, *strides = struct.unpack_from(f"<{len(layout.shape) + 2}q", self.data, at)
        whole = self.table.by_number[number]
        if whole.form is not ARRAY:
            raise CodecError(MALFORMED)
        return arrays.view_of(whole.value, layout, offset, strides), at + (len(strides) + 2) * 8

    def blob(self, at: int) -> tuple[bytes, int]:
        end = at + 4 + COUNT.unpack_from(self.data, at)[0]
        if end > len(self.data):
            raise CodecError(MALFORMED)
        return self.data[at + 4 : end], end

    def array(self, at: int) -> tuple[Packed, int]:
        start = at + 4
        at = start + COUNT.unpack_from(self.data, at)[0]
        layout = arrays.read_layout(self.data[start:at])
        end = at + layout.nbytes
        if end > len(self.data):
            raise CodecError(MALFORMED)
        packed = Packed(layout, self.data[at:end])
        if layout.dtype.kind == "U":
            arrays.check_letters(packed)
        return packed, end


def _built(name: str, *parts: Any) -> Any:
    form = form_named(name)
    if not isinstance(form, Immutable):
        raise CodecError(MALFORMED)
    return form.build(*parts)
