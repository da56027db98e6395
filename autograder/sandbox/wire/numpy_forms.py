"""How numpy's values cross, other than plain arrays, and scipy's sparse matrices."""

from typing import Any

import numpy as np

from autograder.sandbox.wire.arrays import Packed, count_items, is_packable, pack
from autograder.sandbox.wire.forms import Form, Immutable, Mutable, Parts, same_data
from autograder.sandbox.wire.limits import MAX_BYTES, TOO_LARGE, CodecError

_LOW_128_BITS = (1 << 128) - 1
_MAX_SPAWNS = 10_000
_TWISTER_WORDS = 624
_SPARSE_FORMATS = ("csr", "csc", "coo", "lil", "dok", "dia", "bsr")
_MAX_SPARSE_SIDE = MAX_BYTES // 4
GLOBAL_NUMPY_RANDOM = np.random.get_state.__self__  # type: ignore[attr-defined]


def contents(array: np.ndarray) -> Packed | Parts:
    """Give the items of an array of any type, in a form that `fill_array` takes."""
    if is_packable(array.dtype):
        return pack(array)
    if array.dtype.names:
        return Parts(contents(array[name]) for name in array.dtype.names)
    return Parts(array.ravel().tolist())


def fill_array(array: np.ndarray, items: Any) -> None:
    """Put what `contents` gave into an array of the same shape and type."""
    if type(items) is Packed:
        array[...] = items.unpack()
    elif array.dtype.names:
        for name, column in zip(array.dtype.names, items, strict=True):
            fill_array(array[name], column)
    else:
        array[...] = np.fromiter(items, object, array.size).reshape(array.shape)


def _dtype_parts(dtype: Any) -> list[Any]:
    if dtype.names:
        return [Parts([name, dtype[name].base, dtype[name].shape]) for name in dtype.names]
    return ["T" if dtype.kind == "T" else dtype.str]


def _dtype(*parts: Any) -> np.dtype:
    return np.dtype(parts[0] if type(parts[0]) is str else [tuple(field) for field in parts])


def _zeros(dtype: np.dtype, *shape: int) -> np.ndarray:
    count_items(shape, MAX_BYTES // max(dtype.itemsize, 1))
    return np.zeros(shape, dtype)


def _array_form(view_as: Any) -> Mutable:
    return Mutable(
        lambda *settings: _zeros(*settings).view(view_as),
        lambda array: [contents(np.asarray(array))],
        lambda array, state: fill_array(np.asarray(array), state[0]),
        settings=lambda array: [array.dtype, *array.shape],
        is_same=same_data,
    )


def _fill_masked(array: Any, state: list[Any]) -> None:
    fill_array(array.data, state[0])
    array.mask, array.fill_value = state[1].unpack(), state[2]


def _generator_settings(generator: np.random.Generator) -> list[Any]:
    bits: Any = generator.bit_generator
    seed = bits.seed_seq
    if type(seed) is not np.random.SeedSequence:
        return [type(bits).__name__, Parts([0]), Parts(), 0]
    entropy = Parts(int(n) for n in ([seed.entropy] if type(seed.entropy) is int else seed.entropy))  # type: ignore[union-attr]
    return [type(bits).__name__, entropy, Parts(map(int, seed.spawn_key)), seed.n_children_spawned]


def _new_generator(kind: str, entropy: Parts, key: Parts, spawned: int) -> np.random.Generator:
    if kind not in ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64"):
        raise ValueError("not a bit generator")
    if not all(type(number) is int and 0 <= number < 1 << 512 for number in entropy + key):
        raise ValueError("not a seed")
    seed = np.random.SeedSequence(list(entropy), spawn_key=key, n_children_spawned=spawned)
    return np.random.Generator(getattr(np.random, kind)(seed))


def _generator_state(generator: Any) -> list[Any]:
    bits = generator.bit_generator
    state, spawned = bits.state, getattr(bits.seed_seq, "n_children_spawned", 0)
    if type(bits) is np.random.PCG64:  # the usual kind, which crosses so often that it is packed
        position, increment = state["state"].values()
        spare = state["uinteger"] << 1 | state["has_uint32"]
        return [spawned << 320 | spare << 256 | increment << 128 | position]
    return [spawned, *_numbers(state)]


def _fill_generator(generator: Any, state: list[Any]) -> None:
    bits, spawned = generator.bit_generator, state[0]
    if type(bits) is np.random.PCG64:
        packed = int(state[0])
        spare, spawned = packed >> 256 & 0x1_FFFF_FFFF, packed >> 320
        bits.state = {
            "bit_generator": "PCG64",
            "state": {"state": packed & _LOW_128_BITS, "inc": packed >> 128 & _LOW_128_BITS | 1},
            "has_uint32": spare & 1,
            "uinteger": spare >> 1,
        }
    else:
        bits.state = _with_numbers(bits.state, iter(state[1:]))
    # The count is read-only, so it is brought level by spawning.
    behind = spawned - getattr(bits.seed_seq, "n_children_spawned", spawned)
    if behind > 0:
        bits.seed_seq.spawn(min(behind, _MAX_SPAWNS))


def _numbers(state: dict[str, Any]) -> list[Any]:
    """Flatten the dictionary in which numpy gives a random generator's state."""
    numbers = []
    for item in state.values():
        if type(item) is dict:
            numbers += _numbers(item)
        elif type(item) is not str:
            numbers.append(pack(item) if type(item) is np.ndarray else item)
    return numbers


def _with_numbers(state: dict[str, Any], numbers: Any) -> dict[str, Any]:
    """Undo `_numbers`. numpy trusts a state, so one that would stall or overrun it is mended."""
    for key, old in state.items():
        if type(old) is dict:
            _with_numbers(old, numbers)
        elif type(old) is np.ndarray:
            old[...] = next(numbers).unpack()
            if len(old) == _TWISTER_WORDS and not old[1:].any():
                raise ValueError("not a generator's state")
        elif type(old) is not str:
            state[key] = type(old)(next(numbers))
    if "inc" in state:
        state["inc"] |= 1
    for position, end in (("pos", _TWISTER_WORDS), ("buffer_pos", 4)):
        if not 0 <= state.get(position, 0) <= end:
            raise ValueError("not a generator's state")
    return state


def _sparse_form(name: str) -> Mutable:
    def new() -> Any:
        import scipy.sparse

        return getattr(scipy.sparse, name)((1, 1))

    def state(matrix: Any) -> list[Any]:
        cells = matrix.tocoo(copy=True)
        if matrix.format != "coo":  # the one format in which repeated cells are meant
            cells.sum_duplicates()
        return _cell_state(cells)

    def fill(matrix: Any, state: list[Any]) -> None:
        vars(matrix).update(vars(type(matrix)(_cells(state))))

    return Mutable(new, state, fill, is_same=_same_cells)


def _same_cells(old: list[Any], new: list[Any]) -> bool:
    """Merely reading a matrix can sort it in place, which must not count as a change."""
    return same_data(old, new) or same_data(_summed(old), _summed(new))


def _cell_state(cells: Any) -> list[Any]:
    return [Parts(cells.shape), pack(cells.data), *map(pack, cells.coords)]


def _summed(state: list[Any]) -> list[Any]:
    cells = _cells(state)
    cells.sum_duplicates()
    return _cell_state(cells)


def _cells(state: list[Any]) -> Any:
    import scipy.sparse

    shape, data, *coordinates = state
    if max(shape) > _MAX_SPARSE_SIDE:
        raise CodecError(TOO_LARGE)
    # Only this constructor checks every index, so the other formats are made from it.
    places = tuple(axis.unpack() for axis in coordinates)
    return scipy.sparse.coo_array((data.unpack(), places), shape=tuple(shape))


FORMS: dict[str, Form] = {
    "numpy.dtype": Immutable(_dtype_parts, _dtype),
    "numpy.void": Immutable(lambda record: [np.array(record)], lambda array: array[()]),
    "numpy.ndarray": _array_form(np.ndarray),  # of objects or records; others are plain bytes
    "numpy.matrix": _array_form(np.matrix),
    "numpy.recarray": _array_form(np.recarray),
    "numpy.MaskedConstant": Immutable(lambda masked: [], lambda: np.ma.masked),
    "numpy.MaskedArray": Mutable(
        lambda *settings: np.ma.MaskedArray(_zeros(*settings)),
        lambda array: [contents(array.data), pack(np.ma.getmaskarray(array)), array.fill_value],
        _fill_masked,
        settings=lambda array: [array.dtype, *array.shape],
        is_same=same_data,
    ),
    "numpy.Generator": Mutable(
        _new_generator,
        _generator_state,
        _fill_generator,
        settings=_generator_settings,
        is_same=list.__eq__,
        is_data=False,
    ),
    "numpy.RandomState": Mutable(
        lambda is_global: GLOBAL_NUMPY_RANDOM if is_global else np.random.RandomState(0),
        lambda legacy: _numbers(legacy.get_state(legacy=False)),
        lambda legacy, new: legacy.set_state(_with_numbers(legacy.get_state(False), iter(new))),
        settings=lambda legacy: [legacy is GLOBAL_NUMPY_RANDOM],
        is_same=list.__eq__,
        is_data=False,
    ),
    **{
        f"scipy.{layout}_{kind}": _sparse_form(f"{layout}_{kind}")
        for layout in _SPARSE_FORMATS
        for kind in ("array", "matrix")
    },
}
