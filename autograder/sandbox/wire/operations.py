"""What one process may ask the other to do with an object."""

import copy
import operator
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor"


def _dunders(names: str, prefixes: tuple[str, ...] = ("",)) -> frozenset[str]:
    return frozenset(f"__{prefix}{name}__" for name in names.split() for prefix in prefixes)


# These show the object a value that it could then claim to match.
OPERATORS = _dunders(_ARITHMETIC, ("", "r", "i")) | _dunders("lt le gt ge contains")
EQUALITIES = _dunders("eq ne")

# A proxy's class has each of these that the real class has, and no other special method.
SPECIAL_METHODS = (
    OPERATORS
    | EQUALITIES
    | _dunders("hash repr str bytes format bool fspath enter exit call array")
    | _dunders("len iter next reversed getitem setitem delitem missing")
    | _dunders("neg pos abs invert int float complex index round trunc floor ceil")
)

# Other names with two underscores are never passed on. numpy, for one, would take a memory
# address from `__array_interface__`, and would hand `__array_ufunc__` the expected values.
SPECIAL_ATTRIBUTES = _dunders(
    "name qualname doc dict slots all annotations init post_init abstractmethods match_args "
    "dataclass_fields dataclass_params members wrapped self func code defaults kwdefaults "
    "sklearn_clone sklearn_tags sklearn_is_fitted"
)


def is_dunder(name: str) -> bool:
    """Say whether a name has two underscores at each end."""
    return name.startswith("__") and name.endswith("__")


def _special(target: Any, name: str, *args: Any) -> Any:
    """Call a special method as an operator would: through the class, and with no fallback."""
    if name not in SPECIAL_METHODS or name == "__call__":
        raise TypeError(f"{name} cannot be called in this way")
    if name == "__array__":
        return np.asarray(target)
    method = next((vars(base)[name] for base in type(target).__mro__ if name in vars(base)), None)
    if method is None:
        raise TypeError(f"{type(target).__name__!r} object does not support {name}")
    bind = getattr(type(method), "__get__", None)
    return (bind(method, target, type(target)) if bind else method)(*args)


def _attribute(target: Any, name: str) -> Any:
    lacks_clone = name == "__sklearn_clone__" and not hasattr(target, name)
    if lacks_clone and hasattr(target, "get_params") and "sklearn.base" in sys.modules:
        # `clone` requires each parameter to stay the very same object, as only it does here.
        return partial(sys.modules["sklearn.base"].clone, target)
    return getattr(target, name)


OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": operator.call,
    "special": _special,
    "getattr": _attribute,
    "setattr": setattr,
    "delattr": delattr,
    "dir": dir,
    "definition": lambda kind, name: vars(kind)[name],
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
}
