"""Values as short text for people, and as JSON data for comparing later."""

import math
import re
import sys
from collections import deque
from functools import lru_cache
from itertools import islice
from types import SimpleNamespace
from typing import Any

import numpy as np

from autograder.sandbox.wire.proxies import is_proxy, label, plain_contents
from autograder.sandbox.wire.value_types import form_name

_ITEMS = 12
_DEPTH = 6
_CHARACTERS = 700
_OBSERVED_ITEMS = 200
# Such a path differs from run to run, and means nothing to the student.
_SCRATCH_FOLDER = re.compile(
    r"(?:[A-Z]:)?[/\\][^\s'\"]*gradekit-(?:scratch-\w+/\d+|tests-\w+|\w{8}\b)"
    r"(?:[/\\]+gradekit-tmp-\w+)?"
)
# Their own text is short, and runs none of the student's code.
_SPEAK_FOR_THEMSELVES = ("datetime.", "decimal.", "fractions.", "pathlib.", "uuid.", "pandas.")


def show(value: Any, digits: int = 6) -> str:
    """Give a value as short text for a student."""
    if type(value) is np.ndarray and value.dtype.kind in "bif" and 0 < value.size <= _ITEMS**2:
        return _show_small_array(value.tobytes(), value.dtype, value.shape, digits)
    return _show_whole(value, digits)


@lru_cache(maxsize=256)
def _show_small_array(data: bytes, dtype: np.dtype, shape: tuple[int, ...], digits: int) -> str:
    """Public checks share a few examples, so most arrays have been shown before."""
    return _show_whole(np.ndarray(shape, dtype, data), digits)


def _show_whole(value: Any, digits: int) -> str:
    if isinstance(value, np.ndarray) and value.ndim == 2 and value.size:
        rows = [_show(row, digits, 1) for row in value[:_ITEMS]]
        text = "[" + ",\n ".join(rows + ["..."] * (len(value) > _ITEMS)) + "]"
    else:
        text = _show(value, digits, 0)
    if len(text) > _CHARACTERS:
        text = text[:_CHARACTERS] + " ..."
    if isinstance(value, np.ndarray) and (max(value.shape, default=0) > _ITEMS or not value.size):
        text += f"  (shape {value.shape})"
    return printable(text)


def printable(text: str) -> str:
    """Make text fit to store and show: half of a surrogate pair cannot be written to a file."""
    if "gradekit-" in text:
        text = _SCRATCH_FOLDER.sub(".", text)
    return text.encode(errors="replace").decode()


def _show(value: Any, digits: int, depth: int) -> str:
    if type(value) is np.ndarray and value.ndim == 1 and value.dtype.char in "dl":
        items = value[:_ITEMS].tolist()  # the usual case, which need not ask each item its type
        texts = [_number(x, digits) for x in items] if value.dtype.char == "d" else map(str, items)
        return "[" + ", ".join(texts) + ", ..." * (len(value) > _ITEMS) + "]"
    value = plain_contents(value)
    if is_table(value):
        return _show_table(value, digits)
    if type(value) is SimpleNamespace:
        return _show(vars(value), digits, depth)
    if isinstance(value, deque):
        return f"deque({_show(list(islice(value, _ITEMS + 1)), digits, depth)})"
    if isinstance(value, np.ndarray | np.generic):
        corner: Any = (*[slice(_ITEMS + 1)] * value.ndim, ...)
        value = np.asarray(value)[corner].tolist() if value.ndim <= 3 else value
    if isinstance(value, float | np.floating):
        return _number(value, digits)
    if isinstance(value, list | tuple | set | frozenset | dict):
        ends = "[]" if isinstance(value, list) else "()" if isinstance(value, tuple) else "{}"
        shown = []
        for item in islice(value, _ITEMS if depth < _DEPTH else 0):
            shown.append(_show(item, digits, depth + 1))
            if isinstance(value, dict):
                shown[-1] += f": {_show(value[item], digits, depth + 1)}"
        return ends[0] + ", ".join(shown + ["..."] * (len(value) > len(shown))) + ends[1]
    if isinstance(value, str | bytes):
        return repr(value[:_CHARACTERS])
    if isinstance(value, int | range) and not _is_short(value):
        return "<a huge number>"
    if value is None or isinstance(value, int | complex | range):
        return repr(value)
    name = form_name(type(value)) or ""
    if name.startswith(_SPEAK_FOR_THEMSELVES) and not hasattr(value, "__len__"):
        return repr(value)[:_CHARACTERS]
    return f"<{name_kind(value)}>"


def is_table(value: Any) -> bool:
    """Say whether a value is a pandas Series or DataFrame. pandas need not be installed."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.Series | pandas.DataFrame)


def _show_table(table: Any, digits: int) -> str:
    def cell(value: Any) -> str:
        return _show(value, digits, _DEPTH - 1)

    corner = table.iloc[(slice(_ITEMS),) * table.ndim].astype(object).map(cell)
    text = corner.rename(index=cell).to_string() if corner.size else "an empty table"
    return text + f"\n(shape {table.shape})" * (corner.shape != table.shape or not corner.size)


def _number(value: Any, digits: int) -> str:
    text = f"{value:.{digits}g}"
    return text + ".0" if text.lstrip("-").isdigit() else text


def _is_short(value: int | range) -> bool:
    numbers = (value.start, value.stop, value.step) if isinstance(value, range) else (value,)
    return all(number.bit_length() < 1000 for number in numbers)


def name_kind(value: Any) -> str:
    """Say what sort of thing a value is, such as "a generator" or "a list"."""
    if value is None:
        return "None"
    if callable(value):
        return "a function"
    if isinstance(value, np.random.Generator):
        return "a numpy Generator"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if is_proxy(value):
        kind = printable(label(value))
        return "a generator" if kind == "generator" else f"an object of type {kind}"
    kind = type(value).__name__
    return f"{'an' if kind[0] in 'aeiou' else 'a'} {'string' if kind == 'str' else kind}"


def observe(value: Any) -> Any:
    """Give small JSON data in which equal answers in different containers look the same."""
    return _observe(value, [_OBSERVED_ITEMS])


def _observe(value: Any, room: list[int]) -> Any:
    room[0] -= 1
    value = plain_contents(value)
    if is_table(value):
        corner = value.iloc[(slice(_ITEMS),) * value.ndim]
        value = [*(list(labels) for labels in corner.axes), corner.to_numpy().tolist()]
    if isinstance(value, np.ndarray | np.generic):
        if value.size > _OBSERVED_ITEMS:
            return [f"shape {value.shape}", _observe(value.ravel()[:_OBSERVED_ITEMS], room)]
        value = value.tolist()
    if isinstance(value, float | np.floating) or (isinstance(value, int) and _is_short(value)):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, dict):
        value = sorted(value.items(), key=lambda pair: show(pair[0]))
    elif isinstance(value, set | frozenset):
        value = sorted(value, key=show)
    if isinstance(value, list | tuple):
        return [_observe(item, room) for item in value[:_OBSERVED_ITEMS] if room[0] > 0]
    return None if value is None else show(value)
