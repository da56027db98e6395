"""What a guest may do with an object that a check or a stand-in has lent it.

It may call it, and use its operators and the public attributes that the course's own code gave
it. Nothing that a library defines is within reach, since `gi_frame` or `format` leads to the tests.
"""

import dataclasses
import enum
import io
import sys
import types
from typing import Any

from autograder.sandbox.wire import names
from autograder.sandbox.wire.estimators import is_estimator
from autograder.sandbox.wire.operations import OPERATIONS

_FILE_METHODS = "read readline readlines write writelines seek tell flush close closed name mode"
_LIBRARY_ATTRIBUTES: dict[type, list[str]] = {
    io.IOBase: _FILE_METHODS.split(),
    types.GeneratorType: ["send", "throw", "close"],
    enum.Enum: ["name", "value"],
    BaseException: ["args"],
    tuple: ["_fields", "_replace", "_asdict"],
    dataclasses.Field: ["name", "init", "_field_type"],
}
# What a check's own estimator inherits from scikit-learn, and `clone` or a pipeline asks for.
_OF_AN_ESTIMATOR = {"__sklearn_clone__", "__sklearn_tags__", "get_params", "set_params", "score"}
_OF_AN_ESTIMATOR |= {"fit_transform", "fit_predict"}
_ALWAYS_READABLE = ("__name__", "__qualname__", "__doc__", "__dataclass_fields__")


def allows(operation: str, args: list[Any]) -> bool:
    """Say whether a guest may have this operation done on these arguments."""
    if operation == "call":
        return bool(args) and (not isinstance(args[0], type) or _is_the_courses(args[0]))
    match operation, args:
        case "special", [target, str(), *_]:
            return not isinstance(target, type) or _is_the_courses(target)
        case "getattr", [target, str(name)] if name in _ALWAYS_READABLE:
            return True
        case "getattr" | "setattr" | "delattr", [target, str(name), *_] if type(name) is str:
            return _may_use(target, name) and (
                operation == "getattr" or not isinstance(target, type)
            )
        case "copy" | "deepcopy", [target]:
            return _is_the_courses(type(target))
    return False


def would_have_failed(operation: str, args: list[Any]) -> bool:
    """Say whether an operation that is not allowed would have failed in plain Python too."""
    match operation, args:
        case "getattr", [target, str(name)]:
            owners = (*_ancestors(target), target)
            return not any(name in getattr(owner, "__dict__", ()) for owner in owners)
    return operation not in OPERATIONS


def _may_use(target: object, name: str) -> bool:
    if any(isinstance(target, kind) and name in ok for kind, ok in _LIBRARY_ATTRIBUTES.items()):
        return True
    if name in _OF_AN_ESTIMATOR and is_estimator(target):
        return True
    if name.startswith("_"):
        return False
    ancestors = _ancestors(target)
    definer = next((kind for kind in ancestors if name in vars(kind)), None)
    if definer:
        return _is_the_courses(definer)
    is_mock = ancestors[0].__module__ == "unittest.mock" and name != "method_calls"
    return is_mock or _is_the_courses(ancestors[0])


def _ancestors(target: object) -> tuple[type, ...]:
    return (target if isinstance(target, type) else type(target)).__mro__


def _is_the_courses(kind: type) -> bool:
    module = str(kind.__module__)
    return module in sys.modules and not names.is_library(module) and not names.is_machinery(module)
