"""Moves scikit-learn's objects into a guest, whose code needs the real ones to clone and fit.

They are pickled, which is safe in this direction alone. Nothing comes back but a proxy: once an
estimator is sent, the check's own object stands for the guest's until the check ends.
"""

import io
import pickle
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.sandbox.wire import names
from autograder.sandbox.wire.forms import Parts
from autograder.sandbox.wire.limits import CodecError
from autograder.sandbox.wire.proxies import Channel, ClassOutline, ProxyClass, is_proxy, proxy_class

_SET_CLASS = vars(object)["__class__"].__set__  # a proxy's class hides this
_FORWARDED = ("__repr__", "__len__", "__iter__", "__getitem__")


def is_from_scikit_learn(value: object) -> bool:
    """Say whether a value is an instance of one of scikit-learn's own classes."""
    return str(type(value).__module__).startswith("sklearn.")


def is_estimator(value: object) -> bool:
    """Say whether a value of this process is a scikit-learn estimator."""
    base = sys.modules.get("sklearn.base")
    return base is not None and base.BaseEstimator in type(value).__mro__


def packed(value: object) -> Parts:
    """Pickle an object. What is inside it and has a life of its own is listed apart."""
    apart = Parts()

    class Packer(pickle.Pickler):
        def persistent_id(self, part: Any) -> int | None:
            owner = part if callable(part) and hasattr(part, "__qualname__") else type(part)
            is_foreign = is_proxy(part) or not names.is_library(
                str(getattr(owner, "__module__", "numpy"))
            )
            is_shared = is_estimator(part) or isinstance(part, np.random.RandomState)
            if part is value or not (is_foreign or is_shared):
                return None
            apart.append(part)
            return len(apart) - 1

    data = io.BytesIO()
    try:
        Packer(data).dump(value)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise CodecError(f"is a {type(value).__name__} that cannot be pickled") from error
    return Parts([data.getvalue(), apart])


def unpacked(data: bytes, apart: list[Any]) -> object:
    """Inside the guest, rebuild what `packed` gave."""

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, number: int) -> Any:
            return apart[number]

    try:
        return Unpacker(io.BytesIO(data)).load()
    except ImportError as error:
        return _Unusable(str(error))


class _Unusable:
    def __init__(self, why: str) -> None:
        self._why = why

    def __getattr__(self, name: str) -> Any:
        raise (AttributeError if name.startswith("__") else ImportError)(self._why)


class _MovedClass(ProxyClass):
    """Makes `type(estimator)` act as the real class while the estimator is away."""

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, vars(cls)["__real__"])

    def __call__(cls, /, *args: Any, **kwargs: Any) -> Any:
        return vars(cls)["__real__"](*args, **kwargs)


@dataclass(frozen=True)
class Moved:
    """An estimator of a check's that is a proxy for now, and what it was before."""

    estimator: object
    kind: type
    attributes: dict[str, Any]

    @classmethod
    def away(cls, estimator: object, channel: Channel) -> "Moved":
        """Make an estimator stand for the copy that the guest is being sent."""
        kind = type(estimator)
        moved = cls(estimator, kind, dict(vars(estimator)))
        forwarded = [name for name in _FORWARDED if hasattr(kind, name)]
        outline = ClassOutline(kind.__name__, [], forwarded, [], [], False, kind)
        body = {"__channel__": channel, "__real__": kind}
        forwarder = _MovedClass(
            kind.__name__, (proxy_class(outline, channel, is_guest=False),), body
        )
        vars(estimator).clear()
        _SET_CLASS(estimator, forwarder)
        return moved

    def bring_back(self) -> None:
        """Make the estimator what it was when it was sent."""
        _SET_CLASS(self.estimator, self.kind)
        vars(self.estimator).update(self.attributes)
