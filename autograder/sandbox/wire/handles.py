"""What does not cross as a copy stays in its own process, and is lent under a number."""

import contextlib
import types
from collections.abc import Callable
from typing import Any

from autograder.sandbox.wire import estimators, exceptions, names
from autograder.sandbox.wire.forms import Parts
from autograder.sandbox.wire.limits import CodecError
from autograder.sandbox.wire.operations import SPECIAL_METHODS
from autograder.sandbox.wire.proxies import (
    Channel,
    ClassOutline,
    ProxyClass,
    immutable_core,
    is_proxy,
    proxy_class,
)
from autograder.sandbox.wire.value_types import IMMUTABLE_CORES, MUTABLE_CORES, core_of

_FUNCTIONS = (types.FunctionType, types.BuiltinFunctionType, types.MethodType)
_NEVER_LENT = (types.FrameType, types.TracebackType, types.CodeType, types.ModuleType)
_CORES = {core.__name__: core for core in (*IMMUTABLE_CORES, *MUTABLE_CORES)}
_MAX_LABEL = 60
_MAX_CLASSES = 5000


class Handles:
    """One process's table of what it has lent and borrowed.

    A guest trusts the names that it is sent, and uses its own copy of any library class or
    function. The process that holds the tests does so only where that can do no harm.
    """

    def __init__(self, channel: Channel, *, is_guest: bool) -> None:
        self._channel = channel
        self._is_guest = is_guest
        self.lent: list[object] = []
        self._lent_numbers: dict[int, int] = {}  # by id
        self._borrowed: dict[int, Any] = {}
        self._borrowed_numbers: dict[int, int] = {}  # by id
        self._twins: dict[int, type] = {}  # by the number of a borrowed class
        self._sent_by_name: set[int] = set()
        self.labels: dict[int, str] = {}  # by a proxy's id
        self.hashes: dict[int, int] = {}  # likewise, since a key is hashed as its message is read
        self._moved: list[estimators.Moved] = []

    def bring_back_estimators(self) -> None:
        """Give the checks their own estimators again. One that is sent later goes afresh."""
        while self._moved:
            moved = self._moved.pop()
            moved.bring_back()
            self._lent_numbers.pop(id(moved.estimator), None)

    def take_back(self, count: int) -> None:
        """Forget all but the first `count` loans, since the message with the rest was not sent."""
        while len(self.lent) > count:
            self._lent_numbers.pop(id(self.lent.pop()), None)

    def describe(self, value: Any) -> int | Parts:
        """Describe an object for the other side. What that side lent goes back as a number."""
        if (number := self._borrowed_numbers.get(id(value))) is not None:
            return number
        kind = type(value)
        if issubclass(kind, type):
            self._sent_by_name.add(id(value))
            return Parts(["class", self._outline(value), names.is_library(str(value.__module__))])
        if (number := self._lent_numbers.get(id(value))) is not None:
            return Parts(["again", number, _custom_hash(value)])
        if not self._is_guest and estimators.is_from_scikit_learn(value):
            packed = estimators.packed(value)
            if estimators.is_estimator(value):
                self._moved.append(estimators.Moved.away(value, self._channel))
            return Parts(["pickled", self._lend(value), *packed])
        if name := self._library_name(value):
            self._sent_by_name.add(id(value))
        if kind in _NEVER_LENT and not self._is_guest and not name:
            raise CodecError(f"is a {kind.__name__}, which would show the tests")
        outline, number = self._outline(kind), self._lend(value)
        is_function = kind in _FUNCTIONS
        label = str(value.__name__ if is_function else kind.__name__)
        if is_function and not self._is_guest:
            return Parts(["function", number, name, label, value.__doc__])
        return Parts(
            ["object", number, name, label, outline, _custom_hash(value), self._core(value)]
        )

    def restore(self, description: Any) -> object:
        """Give the object, or a proxy for it, that the other side has described."""
        if type(description) is int:
            return self.lent[description]
        match description:
            case [str("again"), int(number), None | int() as hashed]:
                found = self._borrowed[number]
            case [str("class"), outline, bool(is_library)]:
                return self._class_as_value(outline, is_library)
            case [str("function"), int(number), name, str(label), doc] if self._is_guest:
                found, hashed = self._named(name) or self._callback(label, doc), None
                self._borrow(number, found)
            case [str("pickled"), int(number), bytes(data), list(apart)] if self._is_guest:
                found, hashed = estimators.unpacked(data, apart), None
                self._borrow(number, found)
            case [str("object"), int(number), name, str(label), outline, hashed, core]:
                kind = self._class(outline)
                found = self._named(name)
                if found is None:
                    found = _instance(kind, core)
                    self.labels[id(found)] = label[:_MAX_LABEL]
                self._borrow(number, found)
            case _:
                raise ValueError("not a handle")
        if type(hashed) is int:
            self.hashes[id(found)] = hashed
        return found

    def _lend(self, value: object) -> int:
        self._lent_numbers[id(value)] = len(self.lent)
        self.lent.append(value)
        return len(self.lent) - 1

    def _borrow(self, number: int, found: object) -> None:
        if number in self._borrowed:  # its id must never pass to another object
            raise ValueError("lent twice")
        self._borrowed[number] = found
        self._borrowed_numbers[id(found)] = number

    def _library_name(self, value: Any) -> Parts | None:
        if not (callable(value) or type(value) is types.ModuleType):
            return None
        if type(value) is types.ModuleType:
            module, name = value.__name__, ""
        elif type(value) in _FUNCTIONS or type(value).__module__.startswith("numpy"):
            module, name = getattr(value, "__module__", "numpy"), getattr(value, "__name__", "")
        else:
            return None
        if not isinstance(module, str) or names.is_machinery(module):
            return None
        is_named = names.is_library(module) and names.find(module, name) is value
        return Parts([module, name]) if is_named else None

    def _named(self, name: Any) -> Any:
        found = names.find(*name, may_import=self._is_guest) if name else None
        return found if self._is_guest or id(found) in self._sent_by_name else None

    def _callback(self, name: str, doc: Any) -> Callable[..., Any]:
        """A real function, so that `copy`, `inspect` and `functools` treat it as one."""

        def callback(*args: Any, **kwargs: Any) -> Any:
            arguments = [callback, *args]
            del args  # so that a temporary value is seen to be one
            return self._channel.request("call", arguments, kwargs)

        callback.__name__, callback.__qualname__, callback.__doc__ = name, name, doc
        return callback

    def _core(self, value: Any) -> Any:
        kind = type(value)
        if issubclass(kind, BaseException):
            # The exception that a check was handling at the time is not the guest's business.
            has_twin = not self._is_guest or names.is_imported(kind.__module__)
            return exceptions.error_parts(value, attributes=has_twin, context=self._is_guest)
        core = core_of(kind)
        return immutable_core(value, core) if core in IMMUTABLE_CORES else None

    def _outline(self, kind: Any) -> Any:
        """A class is a name if it is Python's own, a number if it has crossed, or else parts."""
        if _CORES.get(kind.__name__) is kind or exceptions.is_builtin(kind):
            return kind.__name__
        if (number := self._borrowed_numbers.get(id(kind))) is not None:
            return Parts([number])
        if (number := self._lent_numbers.get(id(kind))) is not None:
            return number
        bases = Parts(self._outline(base) for base in kind.__bases__ if base is not object)
        body = vars(kind)
        shown = [
            name
            for name in body
            if type(name) is str and (self._is_guest or name[:1] != "_" or name in SPECIAL_METHODS)
        ]
        disabled = Parts(name for name in SPECIAL_METHODS.intersection(shown) if body[name] is None)
        fields = Parts(body.get("_fields", ()) if issubclass(kind, tuple) else ())
        module = str(kind.__module__)
        place = [module, kind.__qualname__, names.is_imported(module)]
        is_iterable = hasattr(type(kind), "__iter__")
        return Parts([self._lend(kind), *place, bases, Parts(shown), disabled, fields, is_iterable])

    def _class(self, outline: Any) -> Any:
        """Give the class whose instances stand for those of the class that is outlined."""
        match outline:
            case "KeyboardInterrupt" if not self._is_guest:
                return _Interrupt
            case str(name):
                kind = _CORES.get(name) or names.find("builtins", name)
                if name in _CORES or exceptions.is_builtin(kind):
                    return kind
            case int(number):
                return _as_class(self._borrowed[number])
            case [int(number)]:
                return _as_class(self.lent[number])
            case [int(number), str(module), str(name), bool(is_imported), bases, *body]:
                parents = [self._class(base) for base in bases]
                twin = self._twin(module, name, is_imported)
                if twin and issubclass(twin, BaseException):
                    self._borrowed[number] = twin
                    return twin
                return self._new_class(number, name.rpartition(".")[2], parents, body, twin)
        raise ValueError("not a class")

    def _twin(self, module: str, name: str, is_imported: bool) -> type | None:
        """Find this process's own copy of a class, if it is right to use that."""
        twin = names.find(module, name)
        if not isinstance(twin, type) or isinstance(twin, ProxyClass):
            return None
        if self._is_guest and issubclass(twin, BaseException):
            return twin  # so a stand-in raises the student's own exception of that name
        if not (is_imported and names.is_imported(module)) or twin is KeyboardInterrupt:
            return None
        return None if names.is_machinery(str(twin.__module__)) else twin

    def _new_class(
        self, number: int, name: str, bases: list[type], body: list[Any], twin: type | None
    ) -> type:
        if len(self._twins) > _MAX_CLASSES:
            raise CodecError(f"has objects of over {_MAX_CLASSES:,} classes")
        shown, disabled, fields, is_iterable = body
        imitated = twin if twin and names.may_be_imitated(twin) else None
        name = name[:_MAX_LABEL]
        kind = proxy_class(
            ClassOutline(name, bases, shown, disabled, fields, is_iterable is True, imitated),
            self._channel,
            is_guest=self._is_guest,
        )
        self._borrow(number, kind)
        self._twins[number] = twin or kind
        self.labels[id(kind)] = name
        return kind

    def _class_as_value(self, outline: Any, is_library: bool) -> Any:
        if self._is_guest and is_library and isinstance(outline, list) and len(outline) > 1:
            names.find(outline[1], "", may_import=True)
        kind = self._class(outline)
        twin = self._twins.get(self._borrowed_numbers.get(id(kind), -1), kind)
        if self._is_guest:
            return twin if is_library else kind
        is_safe = names.is_harmless(twin) or id(twin) in self._sent_by_name
        return twin if is_safe else kind


# The real one would stop the whole test run.
_Interrupt = type("KeyboardInterrupt", (BaseException,), {})


def _as_class(found: object) -> type:
    if not isinstance(found, type):
        raise ValueError("not a class")
    return found


def _instance(kind: Any, contents: Any) -> Any:
    if issubclass(kind, BaseException):
        return exceptions.build_error(kind, contents)
    if not is_proxy(kind):
        raise ValueError("not a class of the other side's")
    core: Any = core_of(kind)
    if core in IMMUTABLE_CORES:
        if type(contents) is not core:
            raise ValueError("not of its base's type")
        return core.__new__(kind, contents)
    return (core or object).__new__(kind)


def _custom_hash(value: Any) -> int | None:
    kind: Any = type(value)
    if kind.__hash__ is object.__hash__ or kind.__hash__ is None:
        return None
    if kind.__module__ == "unittest.mock":  # which would note the call
        return object.__hash__(value)
    with contextlib.suppress(Exception):
        return hash(value)
    return None
