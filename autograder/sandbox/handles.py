"""What is not plain data stays in its own process and crosses as a handle."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from autograder.sandbox.exceptions import ancestry, error_class

Request = Callable[[str, tuple[Any, ...], dict[str, Any]], Any]

# Other bit generators have an index in their state, which a forged state could put out of range.
_BIT_GENERATORS = {"PCG64": np.random.PCG64, "PCG64DXSM": np.random.PCG64DXSM}
_MAX_SPAWNS = 10_000


class Remote:
    """An object in the other process. It equals nothing but another such object."""

    _request: Request
    _kind: str

    def __init__(self, request: Request, kind: str) -> None:
        self.__dict__.update(_request=request, _kind=kind)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # numpy and copy probe for protocols this way
            raise AttributeError(name)
        return self._request("getattr", (self, name), {})

    def __setattr__(self, name: str, value: object) -> None:
        self._request("setattr", (self, name, value), {})

    def __repr__(self) -> str:
        return f"<{self._kind}>"

    def __str__(self) -> str:
        return str(self._request("str", (self,), {}))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Remote) and self._request("eq", (self, other), {}) is True

    __hash__ = object.__hash__

    def __iter__(self) -> Iterator[Any]:
        iterator = self._request("iter", (self,), {})
        while True:
            try:
                yield self._request("next", (iterator,), {})
            except StopIteration:
                return


def _forward(operation: str) -> Callable[..., Any]:
    return lambda self, *args: self._request(operation, (self, *args), {})


for _name in ("len", "bool", "next", "contains", "getitem", "setitem", "lt", "add", "sub", "mul"):
    setattr(Remote, f"__{_name}__", _forward(_name))


class RemoteCallable(Remote):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._request("call", (self, *args), kwargs)


def kind_of(remote: Remote) -> str:
    """The name of the object's type, or of the function or class that it is."""
    return remote._kind


class Handles:
    """One process's table of what it has lent and borrowed."""

    def __init__(self, borrow: Callable[[str, bool], object]) -> None:
        self._borrow = borrow
        self._lent: list[object] = []
        self._borrowed: dict[int, object] = {}
        self._descriptions: dict[int, int | tuple[Any, ...]] = {}
        # The generators in the latest message, whose state goes back with the reply.
        self.generators: list[np.random.Generator] = []

    def describe(self, value: object) -> int | tuple[Any, ...]:
        """What the other side lent goes back as its bare number."""
        if (known := self._descriptions.get(id(value))) is not None:
            return known
        if isinstance(value, np.random.Generator) and (fields := _generator_fields(value)):
            self.generators.append(value)
            return ("generator", *fields)
        if isinstance(value, type) and issubclass(value, BaseException):
            return ("exception", ancestry(value))
        name = getattr(value, "__name__", None) if callable(value) else None
        kind = name if isinstance(name, str) else type(value).__name__
        self._descriptions[id(value)] = ("lent", len(self._lent), kind, callable(value))
        self._lent.append(value)
        return self._descriptions[id(value)]

    def restore(self, description: Any) -> object:
        if type(description) is int:
            return self._lent[description]
        match description:
            case [str("lent"), int(number), str(kind), bool(is_callable)]:
                if number not in self._borrowed:
                    self._borrowed[number] = self._borrow(kind[:60], is_callable)
                    self._descriptions[id(self._borrowed[number])] = number
                return self._borrowed[number]
            case ["exception", tuple(names)] if all(type(name) is str for name in names):
                return error_class(names)
            case ["generator", str(kind), list(entropy), list(key), tuple(state)]:
                if not all(type(n) is int and 0 <= n < 1 << 512 for n in entropy + key):
                    raise ValueError("not a seed")
                seed = np.random.SeedSequence(entropy, spawn_key=key, n_children_spawned=state[-1])
                generator = np.random.Generator(_BIT_GENERATORS[kind](seed))
                set_state(generator, state)
                self.generators.append(generator)
                return generator
        raise ValueError("not a handle")


def _generator_fields(generator: np.random.Generator) -> tuple[Any, ...] | None:
    bits = generator.bit_generator
    seed = bits.seed_seq
    if type(bits) not in _BIT_GENERATORS.values() or type(seed) is not np.random.SeedSequence:
        return None
    entropy = [int(n) for n in np.array(seed.entropy, dtype=object).ravel()]
    return type(bits).__name__, entropy, list(map(int, seed.spawn_key)), get_state(generator)


def get_state(generator: np.random.Generator) -> tuple[int, ...]:
    bits: Any = generator.bit_generator
    state = bits.state
    counters = state["has_uint32"], state["uinteger"], bits.seed_seq.n_children_spawned
    return state["state"]["state"], state["state"]["inc"], *counters


def set_state(generator: np.random.Generator, state: Any) -> None:
    if not all(type(number) is int for number in state):
        raise ValueError("not a generator's state")
    position, increment, has_spare, spare, spawned = state
    bits: Any = generator.bit_generator
    bits.state = {
        "bit_generator": type(bits).__name__,
        # An even increment can stall the stream, and with it any draw that rejects and retries.
        "state": {"state": position, "inc": increment | 1},
        "has_uint32": has_spare,
        "uinteger": spare,
    }
    # The count is read-only, so it is brought level by spawning.
    if (behind := spawned - bits.seed_seq.n_children_spawned) > 0:
        bits.seed_seq.spawn(min(behind, _MAX_SPAWNS))
