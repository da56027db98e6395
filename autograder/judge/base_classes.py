"""Lets a class of the reference stand in as a base class, though its code stays in this process."""

import ast
import copy
from collections.abc import Callable
from types import FunctionType
from typing import Any

from autograder.sandbox.wire import names
from autograder.sandbox.wire.operations import is_dunder
from autograder.source.program import CompiledWork

_METHOD_OF = "_stands_in_for"


def class_behind(target: object) -> type:
    """Give the reference's class if `target` is one of its outlined methods, or else its type."""
    kind: type = type(target)
    return vars(target).get(_METHOD_OF, kind) if kind is FunctionType else kind


def is_inherited(name: str, program: CompiledWork) -> bool:
    """Say whether a top-level class of the work has a base of this name."""
    classes = (s.node for s in program.statements if isinstance(s.node, ast.ClassDef))
    bases = (part for node in classes for base in node.bases for part in ast.walk(base))
    return any(name in (getattr(part, "id", ""), getattr(part, "attr", "")) for part in bases)


def outline_of(kind: Any) -> dict[str, Any]:
    """Describe a class, so that `guest.hollow_classes` can make one whose methods run here."""
    body = {name: value for name, value in vars(kind).items() if name != "_abc_impl"}
    outline: dict[str, Any] = {"methods": {}, "properties": {}, "values": {}}
    outline["bases"] = [b if names.is_library(b.__module__) else b.__name__ for b in kind.__bases__]
    for name, value in body.items():
        if isinstance(value, FunctionType):
            outline["methods"][name] = "", _on_a_proxy(value, kind)
        elif isinstance(value, classmethod | staticmethod):
            outline["methods"][name] = type(value).__name__, _on_a_proxy(value.__func__, kind)
        elif isinstance(value, property):
            accessors = (value.fget, value.fset, value.fdel)
            outline["properties"][name] = [f and _on_a_proxy(f, kind) for f in accessors]
        elif not is_dunder(name) and not hasattr(type(value), "__get__"):
            outline["values"][name] = copy.deepcopy(value)
    return outline


def _on_a_proxy(method: Any, kind: type) -> Callable[..., Any]:
    """Give a method in which `super()` and the class's own name mean those of the guest."""

    def call(hollow: type, find_parent: Callable[[], Any], /, *args: Any, **kwargs: Any) -> Any:
        scope = method.__globals__ | {kind.__name__: hollow, "super": lambda *_: find_parent()}
        twin = FunctionType(method.__code__, scope, None, method.__defaults__, method.__closure__)
        twin.__kwdefaults__ = method.__kwdefaults__
        return twin(*args, **kwargs)

    vars(call)[_METHOD_OF] = kind
    return call
