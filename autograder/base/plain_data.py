"""Rebuilds dataclasses from JSON data where msgspec is not installed, as in a release."""

from dataclasses import is_dataclass
from enum import Enum
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

Value = TypeVar("Value")


def from_json(kind: type[Value], data: Any) -> Value:
    """Give the dataclass that `dataclasses.asdict` turned into this data."""
    rebuilt: Value = _rebuilt(kind, data)
    return rebuilt


def _rebuilt(kind: Any, data: Any) -> Any:
    origin, inner = get_origin(kind), get_args(kind)
    if data is None:
        return None
    if origin is UnionType:  # of one type with None
        return _rebuilt(inner[0], data)
    if origin in (tuple, list):
        return origin(_rebuilt(inner[0], item) for item in data)
    if origin is dict:
        return {key: _rebuilt(inner[1], item) for key, item in data.items()}
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{name: _rebuilt(hints[name], item) for name, item in data.items()})
    return kind(data) if isinstance(kind, type) and issubclass(kind, Enum) else data
