"""Proxies: objects that stand for objects of the other process, with one class for each class.

A proxy's class also stands for the real class, so `type` and `isinstance` work as they do there.
"""

import contextlib
from abc import ABCMeta
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from types import FunctionType, MethodType
from typing import Any, NoReturn, Protocol

import numpy as np

from autograder.sandbox.wire.operations import SPECIAL_ATTRIBUTES, SPECIAL_METHODS, is_dunder
from autograder.sandbox.wire.value_types import MUTABLE_CORES, core_form, core_of

_BECOME_METHODS = (FunctionType, type(cache(print)))  # when a class holds one


class Channel(Protocol):
    """The connection through which a proxy reaches its object."""

    def request(self, operation: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Do one of the `OPERATIONS` in the other process."""

    def special(self, proxy: object, name: str, args: tuple[Any, ...]) -> Any:
        """Call one of the `SPECIAL_METHODS` in the other process."""

    def label(self, proxy: object) -> str:
        """Give the name of the function or class that a proxy is, or else of its type."""

    def refuse(self, what: str) -> NoReturn:
        """Stop, since this cannot be done across the boundary."""


@dataclass(frozen=True)
class ClassOutline:
    """What one process tells the other about a class."""

    name: str
    bases: list[type]
    names: list[str]  # what its own body defines
    disabled: list[str]  # special methods that it sets to None
    fields: list[str]  # of a named tuple
    is_iterable: bool  # the class itself, as an Enum is
    twin: type | None  # the same library class, in this process


class Proxy:
    """Marks an object that stands for one in the other process."""


def _channel(proxy: object) -> Channel:
    kind: Any = proxy if isinstance(proxy, ProxyClass) else type(proxy)
    channel: Channel = kind.__channel__
    return channel


def _get(proxy: object, name: str) -> Any:
    if is_dunder(name) and name not in SPECIAL_ATTRIBUTES:
        raise AttributeError(name)
    return _channel(proxy).request("getattr", (proxy, name), {})


def _set(proxy: object, name: str, value: object) -> None:
    if is_dunder(name) and name not in SPECIAL_ATTRIBUTES:
        object.__setattr__(proxy, name, value)  # such as an exception's traceback
    else:
        _channel(proxy).request("setattr", (proxy, name, value), {})


def _operation(name: str) -> Callable[..., Any]:
    return lambda proxy, *args: _channel(proxy).request(name, (proxy, *args), {})


def _call(proxy: object, /, *args: Any, **kwargs: Any) -> Any:
    return _channel(proxy).request("call", (proxy, *args), kwargs)


def _bind(proxy: Any, instance: object, owner: type | None = None) -> Any:
    return proxy if instance is None else MethodType(proxy, instance)


def _special(name: str) -> Callable[..., Any]:
    return lambda proxy, *args: _channel(proxy).special(proxy, name, args)


def _exit(proxy: object, kind: object, error: object, traceback: object) -> Any:
    if isinstance(error, BaseException) and not _is_fit_to_send(error):
        kind, error = AssertionError, AssertionError()
    return _channel(proxy).special(proxy, "__exit__", (kind, error, None))


def _is_fit_to_send(error: BaseException) -> bool:
    """A failed assertion may quote the expected value."""
    return isinstance(error, Exception) and not isinstance(error, AssertionError)


def _array(proxy: object, dtype: Any = None, copy: object = None) -> Any:
    return np.asarray(_channel(proxy).special(proxy, "__array__", ()), dtype)


_FORWARDERS = {name: _special(name) for name in SPECIAL_METHODS}
_FORWARDERS |= {"__call__": _call, "__exit__": _exit, "__array__": _array}


class _Attribute:
    """A name that the real class defines. Reading it reads the real one."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> Any:
        return _get(owner if instance is None else instance, self._name)


class _Definition(_Attribute):
    """Also passes for what the class's body holds, such as a `property` or a `staticmethod`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._owner = owner

    @property  # type: ignore[misc]
    def __class__(self) -> Any:  # which `isinstance` consults
        return self._fetch().__class__

    def __getattr__(self, name: str) -> Any:
        return getattr(self._fetch(), name)

    def _fetch(self) -> Any:
        return _channel(self._owner).request("definition", (self._owner, self._name), {})


class ProxyClass(type):
    """The type of a class that stands for a class of the other process."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> "ProxyClass":
        """Make a proxy's class, and refuse any subclass of one."""
        if "__channel__" not in body:
            parent = next(base for base in bases if isinstance(base, ProxyClass))
            _channel(parent).refuse(f"makes a subclass of `{parent.__name__}`")
        return super().__new__(cls, name, bases, body)

    __call__ = _call
    __getattr__ = _get
    __dir__ = _operation("dir")
    __annotations__ = property(lambda cls: _get(cls, "__annotations__"))

    def __setattr__(cls, name: str, value: object) -> None:
        # To undo a patch, `mock` and `monkeypatch` put back what they found in this class.
        originals, ours = vars(cls)["__originals__"], vars(cls).get(name)
        if ours is not None and name not in originals:
            originals[name] = _channel(cls).request("definition", (cls, name), {})
        if ours is not None and value is ours:
            value = originals[name]
        _channel(cls).request("setattr", (cls, name, value), {})

    __delattr__ = _operation("delattr")


class _IterableProxyClass(ProxyClass):
    __iter__ = _special("__iter__")
    __len__ = _special("__len__")
    __getitem__ = _special("__getitem__")
    __contains__ = _special("__contains__")

    def __bool__(cls) -> bool:
        return True


_EVERY_PROXY: dict[str, Any] = {
    "__module__": "student",
    "__getattr__": _get,
    "__setattr__": _set,
    "__delattr__": _operation("delattr"),
    "__dir__": _operation("dir"),
    "__copy__": _operation("copy"),
    "__deepcopy__": lambda proxy, memo: _channel(proxy).request("deepcopy", (proxy,), {}),
    "__reduce_ex__": lambda proxy, protocol: _channel(proxy).refuse("pickles a student's object"),
    "__doc__": _Attribute("__doc__"),
    "__dict__": _Attribute("__dict__"),
}


def proxy_class(outline: ClassOutline, channel: Channel, *, is_guest: bool) -> type:
    """Make the class that stands for a class of the other process."""
    body = {**_EVERY_PROXY, "__channel__": channel, "__originals__": {}}
    for name in outline.names:
        if name in SPECIAL_METHODS:
            body[name] = None if name in outline.disabled else _FORWARDERS[name]
        elif not is_dunder(name) or name == "__init__":
            body[name] = _Attribute(name) if is_guest else _Definition(name)
    for position, name in enumerate(outline.fields):
        if not is_dunder(name):
            body[name] = property(lambda proxy, at=position: tuple.__getitem__(proxy, at))  # type: ignore[misc]
    if outline.twin and not isinstance(outline.twin, ABCMeta):
        body["__class__"] = property(lambda proxy: outline.twin)  # which `isinstance` consults
    if outline.twin in _BECOME_METHODS:
        body["__get__"] = _bind
    bases = outline.bases
    if not any(issubclass(base, Proxy) for base in bases):
        bases = [*bases, Proxy]
    metaclass = _IterableProxyClass if outline.is_iterable else ProxyClass
    kind: type = metaclass(outline.name, tuple(bases), body)
    if isinstance(outline.twin, ABCMeta):
        with contextlib.suppress(RuntimeError, TypeError):
            outline.twin.register(kind)
    return kind


def is_proxy(value: object) -> bool:
    """Say whether a value stands for an object or a class of the other process."""
    return issubclass(type(value), Proxy | ProxyClass)


def label(proxy: object) -> str:
    """Give the name of the function or class that a proxy is, or else of its type."""
    return _channel(proxy).label(proxy)


def plain_contents(value: Any) -> Any:
    """Give the plain value inside a proxy, such as a named tuple's tuple, or else the value."""
    core: Any = core_of(type(value)) if issubclass(type(value), Proxy) else None
    if core in MUTABLE_CORES:
        form, plain = core_form(core), core()
        form.fill(plain, form.state(value))
        return plain
    return immutable_core(value, core) if core else value


def immutable_core(value: Any, core: Any) -> Any:
    """Give the plain value of an instance of a subclass, whatever that overrides."""
    if core in (tuple, frozenset):
        return core(core.__iter__(value))
    return getattr(core, f"__{core.__name__}__")(value)
