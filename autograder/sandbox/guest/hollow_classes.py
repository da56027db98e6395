"""Inside the guest: a stand-in that can be inherited from, whose methods run in the host."""

import builtins
from collections.abc import Callable
from types import new_class
from typing import Any


def hollow_class(name: str, outline: dict[str, Any], scope: dict[str, Any]) -> type:
    """Make the class that `judge.base_classes` has outlined, among the names of `scope`."""

    def forwarding(function: Callable[..., Any]) -> Callable[..., Any]:
        def method(*args: Any, **kwargs: Any) -> Any:
            return function(hollow, lambda: super(hollow, args[0]), *args, **kwargs)

        return method

    body = {**outline["values"], "__module__": scope["__name__"], "_is_hollow": True}
    for member, (decorator, function) in outline["methods"].items():
        method = forwarding(function)
        body[member] = getattr(builtins, decorator)(method) if decorator else method
    for member, accessors in outline["properties"].items():
        getter, setter, deleter = (each and forwarding(each) for each in accessors)
        body[member] = property(getter, setter, deleter)
    bases = (scope.get(base) if isinstance(base, str) else base for base in outline["bases"])
    parents = tuple(base for base in bases if isinstance(base, type))
    hollow: Any = new_class(name, parents, exec_body=lambda namespace: namespace.update(body))
    made: type = hollow
    return made


def is_hollow(value: object) -> bool:
    """Say whether a value is such a class, and not a subclass of one."""
    return isinstance(value, type) and "_is_hollow" in vars(value)
