"""Inside a throwaway guest: lets a function that is known to work answer from memory.

Hundreds of edits of `build_tree` ask `best_threshold` the same few questions.
"""

import functools
import pickle
from collections.abc import Callable
from typing import Any

import numpy as np

_MAX_BYTES = 1 << 16
_PLAIN = (np.ndarray, np.generic, int, float, str, list, tuple, type(None))
_Function = Callable[..., Any]


def remembering(function: _Function) -> _Function:
    """Wrap a function, which is called afresh until it has twice given the same answer."""
    answers: dict[bytes, bytes] = {}
    is_steady: bool | None = None

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        nonlocal is_steady
        question = b"" if kwargs or is_steady is False else _frozen(args)
        if is_steady and question in answers:
            return pickle.loads(answers[question])
        result = function(*args, **kwargs)
        answer = _frozen((result,)) if question and result is not None else b""
        if question and _frozen(args) != question:
            is_steady = False
        elif answer:
            answer = pickle.dumps(result)
            if question in answers:
                is_steady = answers[question] == answer
            answers[question] = answer
        return result

    return call


def _frozen(values: tuple[Any, ...]) -> bytes:
    """Give values as bytes, or none if they are large or are not all data."""
    if not all(isinstance(value, _PLAIN) for value in values):
        return b""
    try:
        frozen = pickle.dumps(values)
    except Exception:
        return b""
    return frozen if len(frozen) <= _MAX_BYTES else b""
