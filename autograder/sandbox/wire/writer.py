"""Turns a message into bytes. `reader` describes the format."""

import math
import struct
from collections.abc import Sequence
from sys import getrefcount
from types import FunctionType
from typing import Any, Protocol

import numpy as np

from autograder.sandbox.wire import arrays
from autograder.sandbox.wire.arrays import Packed
from autograder.sandbox.wire.forms import Mutable, Parts
from autograder.sandbox.wire.limits import (
    MAX_BYTES,
    MAX_DEPTH,
    MAX_INT_BYTES,
    MAX_ITEMS,
    TOO_DEEP,
    TOO_LARGE,
    CodecError,
)
from autograder.sandbox.wire.reader import COUNT, COUNTS, DROP_ALL, FLOAT, INT, NO_NEWS, NUMBERS
from autograder.sandbox.wire.sharing import ARRAY, SharedValues
from autograder.sandbox.wire.standard_forms import DICT, LIST
from autograder.sandbox.wire.value_types import MUTABLE_CORES, core_form, form_name, form_named

_SHORTEST_RUN = 3
_RUNS: dict[type, str] = {int: "q", float: "d", np.int64: "Q", np.float64: "D"}


class Lender(Protocol):
    """Stands a number, or a list of parts, in for an object that does not cross as a copy."""

    def describe(self, value: object) -> int | Parts:
        """Describe one object."""


def _references_to_an_item() -> int:
    values: list[object] = [[]]
    for value in values:
        count = getrefcount(value)
    return count


_ONLY_ITS_CONTAINER = _references_to_an_item()


def encode(values: list[Any], objects: Lender, table: SharedValues) -> bytearray:
    """Write a message, whose list the caller must not use again.

    After a failure, the next message tells the other side to empty its table.
    """
    writer = _Writer(objects, table, values)
    try:
        writer.news()
        writer.collection(b"", values, -1, _ONLY_ITS_CONTAINER)
        if len(writer.out) > MAX_BYTES:
            raise CodecError(TOO_LARGE)
    except BaseException:
        table.is_lost = True
        raise
    return writer.out


class _Writer:
    __slots__ = ("items", "objects", "out", "table", "values")

    def __init__(self, objects: Lender, table: SharedValues, values: Sequence[Any]) -> None:
        self.values = values
        self.out = bytearray()
        self.objects = objects
        self.table = table
        self.items = 0

    def news(self) -> None:
        table = self.table
        changed, dropped = ([], []) if table.is_lost else table.sweep()
        if not (changed or dropped or table.is_ending or table.is_lost):
            self.out += NO_NEWS
            return
        drops_all = table.is_ending or table.is_lost
        self.out += COUNTS.pack(len(changed), DROP_ALL if drops_all else len(dropped))
        for shared in changed:
            assert shared.form
            shared.state = shared.form.state(shared.value)
            self.collection(b"", (shared.number, _grouped(shared.state)), -2)
        if drops_all:
            table.clear()
        elif dropped:
            self.out += struct.pack(f"<{len(dropped)}I", *dropped)

    def collection(self, tag: bytes, values: Sequence[Any], depth: int, unused: int = 0) -> None:
        """`unused` is how many references an item has if it dies with the message."""
        count = len(values)
        self.items += count
        if depth >= MAX_DEPTH or self.items > MAX_ITEMS:
            raise CodecError(TOO_DEEP if depth >= MAX_DEPTH else TOO_LARGE)
        if count >= _SHORTEST_RUN and type(values[-1]) in _RUNS and self.numbers(tag, values):
            return
        out, table, depth = self.out, self.table, depth + 1
        out += tag + COUNT.pack(count)
        # The common types are handled in place, since a method call for each would double the time.
        for value in values:
            kind = type(value)
            if value is None:
                out += b"N"
            elif kind is str:
                self.blob(b"s", value.encode("utf-8", "surrogatepass"))
            elif kind is bool:
                out += b"T" if value else b"F"
            elif kind is int:
                if value.bit_length() < 64:
                    out += b"i" + INT.pack(value)
                else:
                    self.big_integer(value)
            elif (kind is float and value == value) or kind is np.float64:
                out += (b"f" if kind is float else b"D") + FLOAT.pack(value)
            elif id(value) in table.by_id:
                out += b"r" + COUNT.pack(table.by_id[id(value)].number)
            elif kind is np.ndarray and arrays.is_packable(value.dtype):
                is_unused = getrefcount(value) == unused
                if value.base is None and is_unused:
                    self.array(b"A", arrays.pack(value))
                elif value.base is None or not self.view(value, depth, is_unused):
                    packed = arrays.pack(value)
                    table.add_array(value, packed, False)
                    is_view = value.base is not None and table.marks_views
                    self.array(b"c" if is_view else b"a", packed)
            elif kind is list:
                if getrefcount(value) == unused:
                    self.collection(b"L", value, depth, _ONLY_ITS_CONTAINER)
                else:
                    self.contents(b"l", value, LIST, depth)
            elif kind is dict:
                if getrefcount(value) == unused:
                    self.collection(b"E", DICT.state(value), depth, _ONLY_ITS_CONTAINER + 1)
                else:
                    self.contents(b"d", value, DICT, depth)
            elif kind is tuple:
                if getrefcount(value) == unused:
                    self.collection(b"U", value, depth, _ONLY_ITS_CONTAINER)
                else:
                    shared = table.reserve(False)
                    self.collection(b"t", value, depth)
                    table.complete(shared, value)
            elif kind is FunctionType:
                self.lent(value, depth)
            elif kind is Parts:
                self.collection(b"p", value, depth)
            elif name := form_name(kind):
                self.named(name, value, depth)
            else:
                self.other(value, kind, depth)

    def numbers(self, tag: bytes, values: Sequence[Any]) -> bool:
        """Write a list in one step, if it holds numbers of one type and no nan."""
        code = _RUNS[type(values[-1])]
        if len(set(map(type, values))) > 1 or (code == "d" and math.isnan(sum(values))):
            return False
        try:
            data = struct.pack(f"<{len(values)}{code.lower()}", *values)
        except struct.error:  # an int that is too large
            return False
        self.out += tag + COUNT.pack(NUMBERS + len(values)) + code.encode() + data
        return True

    def big_integer(self, value: int) -> None:
        size = value.bit_length() // 8 + 1
        if size > MAX_INT_BYTES:
            raise CodecError(TOO_LARGE)
        self.blob(b"I", value.to_bytes(size, "little", signed=True))

    def contents(self, tag: bytes, value: Any, form: Mutable, depth: int) -> None:
        state = form.state(value)
        self.table.add(value, form, state, False)
        self.collection(tag, state, depth)

    def named(self, name: str, value: Any, depth: int) -> None:
        form = form_named(name)
        if isinstance(form, Mutable):
            self.collection(b"m", [name, *form.settings(value)], depth)
            self.contents(b"", value, form, depth)
        else:
            shared = self.table.reserve(False)
            self.collection(b"v", [name, *form.parts(value)], depth)
            self.table.complete(shared, value)

    def other(self, value: Any, kind: type, depth: int) -> None:
        if kind is Packed:
            self.array(b"P", value)
        elif kind is bytes:
            self.blob(b"b", value)
        elif kind is float:  # a list that holds nan equals another only if it is the same nan
            if value is math.nan or value is np.nan:
                self.out += b"M" if value is math.nan else b"Y"
            else:
                self.table.add(value, None, None, False)
                self.out += b"n"
        elif kind.__module__ == "numpy" and issubclass(kind, np.generic):
            self.array(b"g", arrays.pack(np.asarray(value)))
        elif issubclass(kind, MUTABLE_CORES):
            self.collection(b"k", [self.objects.describe(value)], depth)
            self.contents(b"", value, core_form(kind), depth)
        else:
            self.lent(value, depth)

    def lent(self, value: Any, depth: int) -> None:
        description = self.objects.describe(value)
        if isinstance(description, Parts):
            self.collection(b"o", description, depth)
        else:
            self.out += b"h" + INT.pack(description)

    def view(self, array: np.ndarray, depth: int, is_unused: bool) -> bool:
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
        if not is_unused:
            table.add(array, None, None, False)
        place = struct.pack(f"<{array.ndim + 2}q", whole.number, offset, *array.strides)
        self.out += (b"W" if is_unused else b"w") + arrays.layout_of(array).header + place
        return True

    def blob(self, tag: bytes, data: bytes) -> None:
        if len(self.out) + len(data) > MAX_BYTES:
            raise CodecError(TOO_LARGE)
        self.out += tag + COUNT.pack(len(data)) + data

    def array(self, tag: bytes, packed: Packed) -> None:
        if len(self.out) + len(packed.data) > MAX_BYTES:
            raise CodecError(TOO_LARGE)
        self.out += tag + packed.layout.header
        self.out += packed.data


def _grouped(state: Any) -> Any:
    return state if type(state) is Packed else Parts(state)
