"""Inside a throwaway guest: says in a few words what a variable holds."""

from types import ModuleType
from typing import Any

import numpy as np

from autograder.sandbox.describe import is_table, show

_MAX_CHARACTERS = 100
_MAX_ROWS = _MAX_ATTRIBUTES = 6
_DIGITS = 4
_PLAIN_KINDS = ("bool", "int", "float", "str", "list", "tuple", "dict", "set")
_UNSET = object()


def look_up(variables: dict[str, Any], name: str) -> Any:
    """Give a variable or its attribute without running any code. What is unset is not data."""
    owner, _, attribute = name.partition(".")
    value = variables.get(owner, _UNSET)
    return _attributes(value).get(attribute, _UNSET) if attribute else value


def is_data(value: Any) -> bool:
    """Say whether a value is worth showing."""
    is_tool = callable(value) or isinstance(value, ModuleType | np.random.Generator)
    return value is not _UNSET and not is_tool


def describe(value: Any) -> str:
    """Give a value as one short line, with its shape if it is an array or a table."""
    shape = getattr(value, "shape", ()) if isinstance(value, np.ndarray) or is_table(value) else ()
    try:
        text = _text(value).replace("\n", "").partition("  (shape (")[0]
    except Exception:  # a container of the student's own
        return "?"
    if len(text) > _MAX_CHARACTERS:
        text = text[:_MAX_CHARACTERS] + " ..."
    return f"{text}  shape {shape}" if shape else text


def _text(value: Any) -> str:
    if is_table(value):
        names = value.columns if value.ndim == 2 else value.index
        labels = "columns" if value.ndim == 2 else "index"
        return f"{type(value).__name__} with {labels} {show(list(names[: _MAX_ROWS + 7]))}"
    if isinstance(value, np.ndarray) and value.ndim > 1:
        return show(value[:_MAX_ROWS], _DIGITS)
    if _attributes(value) and not isinstance(value, dict | list):
        held = list(_attributes(value).items())[:_MAX_ATTRIBUTES]
        return f"{type(value).__name__}({', '.join(f'{k}={show(v, _DIGITS)}' for k, v in held)})"
    return show(value, _DIGITS)


def _attributes(value: Any) -> dict[str, Any]:
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except AttributeError:
        return {}


def holds_nan(value: Any) -> bool:
    """Say whether a number, or any number in an array, is nan."""
    is_float = isinstance(value, float | np.ndarray) and np.asarray(value).dtype.kind == "f"
    return is_float and bool(np.isnan(value).any())


def kind_of(value: Any) -> str:
    """Name the kind of a value, which decides the tweaks that are tried on its variable."""
    if isinstance(value, np.ndarray) and value.ndim:
        return "matrix" if value.ndim > 1 else "mask" if value.dtype == bool else "vector"
    if isinstance(value, np.generic):
        value = value.item()
    name = type(value).__name__
    return name if name in _PLAIN_KINDS else "function" if callable(value) else "other"
