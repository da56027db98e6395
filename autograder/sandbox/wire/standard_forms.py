"""How the standard library's values cross. Each key is a type's package and name."""

import array
import dataclasses
import datetime as dt
import io
import pathlib
import random
import re
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from importlib import import_module
from types import MappingProxyType, SimpleNamespace
from typing import Any

from autograder.sandbox.wire.forms import Form, Immutable, Mutable, Parts, same_data, same_objects
from autograder.sandbox.wire.limits import CodecError

_MAX_EQUAL_HASHES = 64
_MAX_PATTERN = 10_000
_KINDS_OF_FIELD = {
    name: vars(dataclasses)[name] for name in ("_FIELD", "_FIELD_CLASSVAR", "_FIELD_INITVAR")
}
GLOBAL_RANDOM = random.getstate.__self__  # type: ignore[attr-defined]


def distinct_keys(keys: list[Any]) -> list[Any]:
    """Refuse keys chosen to share one hash, which would take quadratic time to put in a table."""
    if len(keys) > _MAX_EQUAL_HASHES and max(Counter(map(hash, keys)).values()) > _MAX_EQUAL_HASHES:
        raise CodecError("has too many keys with one hash")
    return keys


def _pairs(state: list[Any]) -> Iterable[tuple[Any, Any]]:
    half = len(state) // 2
    return zip(distinct_keys(state[:half]), state[half:], strict=True)


# These use the built-in type's own methods, so that they serve its subclasses too.
def _dict_state(value: Any) -> list[Any]:
    return [*dict.keys(value), *dict.values(value)]


def _fill_dict(value: Any, state: list[Any]) -> None:
    dict.clear(value)
    dict.update(value, _pairs(state))


def _fill_ordered(value: Any, state: list[Any]) -> None:
    OrderedDict.clear(value)
    for key, item in _pairs(state):
        OrderedDict.__setitem__(value, key, item)


def _fill_defaultdict(value: Any, state: list[Any]) -> None:
    vars(defaultdict)["default_factory"].__set__(value, state[0])
    _fill_dict(value, state[1:])


def _fill_set(value: Any, state: list[Any]) -> None:
    set.clear(value)
    set.update(value, distinct_keys(state))


def _fill_deque(value: Any, state: list[Any]) -> None:
    deque.clear(value)
    deque.extend(value, state)


def _fill_bytes(value: Any, state: list[Any]) -> None:
    (data,) = state
    value[:] = array.array(value.typecode, data) if type(value) is array.array else data


def _fill_stream(value: Any, state: list[Any]) -> None:
    if state:
        value.__setstate__((*state, None))
    else:
        value.close()


def _stream(kind: type) -> Mutable:
    def state(value: Any) -> list[Any]:
        return [] if value.closed else list(value.__getstate__()[:-1])

    return Mutable(kind, state, _fill_stream, is_same=same_data, is_data=False)


def _fields(build: Callable[..., Any], names: str) -> Immutable:
    return Immutable(lambda value: [getattr(value, name) for name in names.split()], build)


def _later(module: str, name: str) -> Callable[..., Any]:
    """Most guests never need these modules, and importing them takes time."""
    return lambda *parts: getattr(import_module(module), name)(*parts)


def _from_text(build: Callable[[str], Any]) -> Immutable:
    return Immutable(lambda value: [str(value)], lambda text: build(str.__str__(text)))


def _folded(kind: type) -> Callable[..., Any]:
    return lambda *parts: kind(*parts[:-1], fold=parts[-1])


def _pattern(text: Any, flags: int) -> re.Pattern[Any]:
    if len(text) > _MAX_PATTERN or flags & re.DEBUG:
        raise ValueError("not a pattern")
    return re.compile(text, flags)


def _fill_list(value: Any, state: list[Any]) -> None:
    list.__setitem__(value, slice(None), state)


def _is_current_list(value: Any, state: list[Any]) -> bool:
    return same_objects(state, value if type(value) is list else list.copy(value))


LIST = Mutable(list, list.copy, _fill_list, is_current=_is_current_list)
DICT = Mutable(dict, _dict_state, _fill_dict)
_CLOCK = "hour minute second microsecond tzinfo fold"

FORMS: dict[str, Form] = {
    "builtins.list": LIST,
    "builtins.dict": DICT,
    "builtins.set": Mutable(set, lambda value: [*set.__iter__(value)], _fill_set),
    "builtins.bytearray": Mutable(bytearray, lambda v: [bytes(v)], _fill_bytes, is_same=same_data),
    "builtins.frozenset": Immutable(list, lambda *items: frozenset(distinct_keys([*items]))),
    "builtins.complex": _fields(complex, "real imag"),
    "builtins.range": _fields(range, "start stop step"),
    "builtins.slice": _fields(slice, "start stop step"),
    "builtins.ellipsis": _fields(lambda: ..., ""),
    "builtins.NotImplementedType": _fields(lambda: NotImplemented, ""),
    "builtins.dict_keys": Immutable(list, lambda *k: dict.fromkeys(distinct_keys([*k])).keys()),
    "builtins.dict_values": Immutable(list, lambda *items: dict(enumerate(items)).values()),
    "builtins.dict_items": Immutable(
        lambda items: _dict_state(dict(items)), lambda *state: dict(_pairs([*state])).items()
    ),
    "builtins.mappingproxy": Immutable(
        lambda view: _dict_state(dict(view)),
        lambda *state: MappingProxyType(dict(_pairs([*state]))),
    ),
    "collections.Counter": Mutable(Counter, _dict_state, _fill_dict),
    "collections.OrderedDict": Mutable(
        OrderedDict, lambda v: [*OrderedDict.keys(v), *OrderedDict.values(v)], _fill_ordered
    ),
    "collections.defaultdict": Mutable(
        defaultdict, lambda value: [value.default_factory, *_dict_state(value)], _fill_defaultdict
    ),
    "collections.deque": Mutable(
        lambda maxlen: deque(maxlen=maxlen),
        lambda value: [*deque.__iter__(value)],
        _fill_deque,
        settings=lambda value: [value.maxlen],
    ),
    "types.SimpleNamespace": Mutable(
        SimpleNamespace, lambda v: _dict_state(vars(v)), lambda v, state: _fill_dict(vars(v), state)
    ),
    "array.array": Mutable(
        lambda code: array.array(code),
        lambda value: [value.tobytes()],
        _fill_bytes,
        settings=lambda value: [value.typecode],
        is_same=same_data,
    ),
    "_io.StringIO": _stream(io.StringIO),
    "_io.BytesIO": _stream(io.BytesIO),
    "random.Random": Mutable(
        lambda is_global: GLOBAL_RANDOM if is_global else random.Random(0),
        lambda value: [Parts(part) if type(part) is tuple else part for part in value.getstate()],
        lambda value, state: value.setstate((state[0], tuple(state[1]), state[2])),
        settings=lambda value: [value is GLOBAL_RANDOM],
        is_same=list.__eq__,
        is_data=False,
    ),
    "datetime.date": _fields(dt.date, "year month day"),
    "datetime.time": _fields(_folded(dt.time), _CLOCK),
    "datetime.datetime": _fields(_folded(dt.datetime), f"year month day {_CLOCK}"),
    "datetime.timedelta": _fields(dt.timedelta, "days seconds microseconds"),
    "datetime.timezone": Immutable(lambda zone: list(zone.__getinitargs__()), dt.timezone),
    "zoneinfo.ZoneInfo": _fields(_later("zoneinfo", "ZoneInfo"), "key"),
    "decimal.Decimal": _from_text(_later("decimal", "Decimal")),
    "fractions.Fraction": _fields(_later("fractions", "Fraction"), "numerator denominator"),
    "uuid.UUID": _from_text(_later("uuid", "UUID")),
    # `dataclasses.fields` tells a field from a class variable by which of these it holds.
    "dataclasses._FIELD_BASE": _fields(lambda name: _KINDS_OF_FIELD[name], "name"),
    "dataclasses._MISSING_TYPE": _fields(lambda: dataclasses.MISSING, ""),
    "re.Pattern": _fields(_pattern, "pattern flags"),
    "pathlib.PosixPath": _from_text(pathlib.Path),
    "pathlib.WindowsPath": _from_text(pathlib.Path),
    "pathlib.PurePosixPath": _from_text(pathlib.PurePosixPath),
    "pathlib.PureWindowsPath": _from_text(pathlib.PureWindowsPath),
    "_pytest.LocalPath": _from_text(pathlib.Path),  # what the `tmpdir` fixture gives
}
