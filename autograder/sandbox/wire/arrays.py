"""numpy arrays as bytes, and views of an array that both processes already have."""

import ctypes
import math
import re
import struct
import sys
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from autograder.sandbox.wire.limits import MALFORMED, MAX_BYTES, MAX_ITEMS, TOO_LARGE, CodecError

_DTYPE = re.compile(
    r"[<>|](b1|[iu][1248]|f(2|4|8|16)|c(8|16|32)|[SU][1-9]\d{0,5}|[Mm]8(\[[1-9]?\d{0,3}[a-zA-Z]+\])?)"
)
_COMPARED_IN_PLACE_BYTES = 4096
_C_CONTIGUOUS, _F_CONTIGUOUS, _WRITEABLE = 0x1, 0x2, 0x400  # bits of `flags.num`


class Layout(NamedTuple):
    """Everything about an array but its data."""

    dtype: np.dtype
    shape: tuple[int, ...]
    order: Literal["C", "F"]
    writeable: bool
    nbytes: int
    header: bytes  # all of the above as it is sent, with its length in front


class Packed:
    """An array's contents at one moment. It crosses as data that has no identity."""

    __slots__ = ("data", "layout")

    def __init__(self, layout: Layout, data: bytes) -> None:
        self.layout = layout
        self.data = data

    def __eq__(self, other: object) -> bool:
        return (
            type(other) is Packed
            and self.layout[:3] == other.layout[:3]
            and self.data == other.data
        )

    def unpack(self) -> np.ndarray:
        """Make a new array that owns its data and can be written to."""
        layout = self.layout
        return np.ndarray(layout.shape, layout.dtype, self.data, 0, None, layout.order).copy("K")

    def unpack_as_view(self) -> np.ndarray:
        """Make a new array that has a `base`, as the original does."""
        layout = self.layout
        return np.ndarray(layout.shape, layout.dtype, bytearray(self.data), 0, None, layout.order)


@lru_cache(maxsize=256)
def is_packable(dtype: np.dtype) -> bool:
    """Say whether arrays of this type are plain bytes: numbers, text or times."""
    return bool(_DTYPE.fullmatch(dtype.str))


def pack(array: np.ndarray) -> Packed:
    """Copy out the contents of an array whose type `is_packable`."""
    layout = layout_of(array)
    return Packed(layout, array.tobytes(layout.order))


def layout_of(array: np.ndarray) -> Layout:
    """Describe an array whose type `is_packable`."""
    return _layout(array.dtype, array.shape, array.flags.num)


@lru_cache(maxsize=1024)
def _layout(dtype: np.dtype, shape: tuple[int, ...], flags: int) -> Layout:
    is_fortran = flags & (_C_CONTIGUOUS | _F_CONTIGUOUS) == _F_CONTIGUOUS
    writeable, name = flags & _WRITEABLE != 0, dtype.str.encode()
    text = struct.pack(f"<??B{len(shape)}Q", is_fortran, writeable, len(shape), *shape) + name
    nbytes = count_items(shape, MAX_BYTES // dtype.itemsize) * dtype.itemsize
    header = len(text).to_bytes(4, "little") + text
    return Layout(dtype, shape, "F" if is_fortran else "C", writeable, nbytes, header)


@lru_cache(maxsize=1024)
def read_layout(text: bytes) -> Layout:
    """Read a header, and refuse one that claims too much."""
    is_fortran, writeable, dimensions = text[:3]
    shape = struct.unpack_from(f"<{dimensions}Q", text, 3)
    dtype = _read_dtype(text[3 + 8 * dimensions :])
    nbytes = count_items(shape, MAX_BYTES // dtype.itemsize) * dtype.itemsize
    header = len(text).to_bytes(4, "little") + text
    return Layout(dtype, shape, "F" if is_fortran else "C", writeable != 0, nbytes, header)


@lru_cache(maxsize=256)
def _read_dtype(name: bytes) -> np.dtype:
    if not _DTYPE.fullmatch(name.decode()):
        raise CodecError(MALFORMED)
    return np.dtype(name.decode())


def count_items(shape: tuple[int, ...], most: int) -> int:
    """Give the number of items in a shape, and refuse more than `most`."""
    count = math.prod(shape)
    # An empty array of shape (10**9, 0) takes no bytes, but looping over it takes minutes.
    if count > most or (not count and math.prod(filter(None, shape)) > MAX_ITEMS):
        raise CodecError(TOO_LARGE)
    return count


def check_letters(packed: Packed) -> None:
    """Refuse text that holds a number which is no letter, since numpy would crash on it."""
    letters = np.frombuffer(packed.data, packed.layout.dtype.str[0] + "u4")
    if (letters > sys.maxunicode).any():
        raise CodecError(MALFORMED)


def is_current(array: Any, packed: Packed) -> bool:
    """Say whether an array still holds what was packed."""
    layout = packed.layout
    if array.shape != layout.shape:
        return False
    if layout.nbytes > _COMPARED_IN_PLACE_BYTES:
        memory = array if layout.order == "C" else array.T
        if memory.flags.c_contiguous:
            return packed.data.startswith(memory)  # one memcmp, and no copy
    return bool(array.tobytes(layout.order) == packed.data)


def overwrite(array: np.ndarray, packed: Packed) -> None:
    """Put packed contents into an existing array."""
    new = packed.unpack()
    if (new.dtype, new.size) != (array.dtype, array.size):
        raise CodecError("is an array whose size or type was changed in place")
    if new.shape != array.shape:
        array.resize(new.shape, refcheck=False)  # of the same size, so no memory moves
    if not is_current(array, packed):  # a read-only array's shape can change too
        array[...] = new


def offset_within(view: np.ndarray, whole: np.ndarray) -> int | None:
    """Give the byte at which `view` starts, if all of it lies in the contiguous array `whole`."""
    if not view.size or view.dtype != whole.dtype:
        return None
    offset = _address(view) - _address(whole)
    if view.base is whole:
        return offset
    reaches = [(size - 1) * stride for size, stride in zip(view.shape, view.strides, strict=True)]
    first = offset + sum(reach for reach in reaches if reach < 0)
    last = offset + sum(reach for reach in reaches if reach > 0)
    return offset if first >= 0 and last < whole.nbytes else None


def _address(array: Any) -> int:
    if array.flags.carray:  # this way takes a fifth of the time
        return ctypes.addressof(ctypes.c_char.from_buffer(array))
    return int(array.ctypes.data)


def view_of(whole: np.ndarray, layout: Layout, offset: int, strides: list[int]) -> np.ndarray:
    """Make the view of `whole` that the other process has of its own, contiguous, copy."""
    if layout.dtype != whole.dtype or math.gcd(offset, *strides) % whole.itemsize:
        raise CodecError(MALFORMED)
    if whole.flags.forc and whole.size:
        # numpy refuses a view that would reach outside the buffer.
        memory = whole if whole.flags.c_contiguous else whole.T
        view = np.ndarray(layout.shape, layout.dtype, memory, offset, strides)
    else:
        view = _view_of_scattered(whole, layout.shape, offset, strides)
    if not layout.writeable:
        view.flags.writeable = False
    return view


def _view_of_scattered(
    whole: np.ndarray, shape: tuple[int, ...], offset: int, strides: list[int]
) -> np.ndarray:
    """What lies between the items may be secret, so only the items' own addresses are used."""
    numbers = np.arange(whole.size)
    start, *steps = (n // whole.itemsize * numbers.itemsize for n in (offset, *strides))
    index = np.unravel_index(np.ndarray(shape, numbers.dtype, numbers, start, steps), whole.shape)
    addresses = np.asarray(_addresses(index, whole.strides))
    first = addresses.flat[0]
    own_strides = [
        int(addresses.take(min(size - 1, 1), axis).flat[0] - first)
        for axis, size in enumerate(shape)
    ]
    if np.any(addresses != first + _addresses(np.indices(shape, sparse=True), own_strides)):
        return np.asarray(whole[index])  # numpy would have had to copy too
    corner = whole[tuple(slice(np.ravel(axis)[0], None) for axis in index)]
    return as_strided(corner, shape, own_strides)


def _addresses(index: Any, strides: Any) -> Any:
    return sum(axis * stride for axis, stride in zip(index, strides, strict=True))
