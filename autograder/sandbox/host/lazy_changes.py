"""Follows what a returned generator does to the arguments of the call that made it."""

from dataclasses import dataclass, field

from autograder.sandbox.host.changes import Journal
from autograder.sandbox.host.oversight import Call
from autograder.sandbox.wire.proxies import is_proxy


@dataclass
class Unfinished:
    """A call that returned an iterator, and what that has changed so far."""

    call: Call
    journal: Journal = field(default_factory=Journal)


class LazyChanges:
    """Gathers an iterator's changes until it ends. Before that, it may still put them back."""

    def __init__(self) -> None:
        self._unfinished: dict[int, Unfinished] = {}  # by the id of the iterator's proxy

    def follow(self, call: Call, journal: Journal) -> Unfinished | None:
        """Note a request and its changes. If it ended an iterator, give the call that made that."""
        if call.operation == "call":
            if is_proxy(call.value) and "__next__" in vars(type(call.value)):
                self._unfinished.setdefault(id(call.value), Unfinished(call))
            return None
        is_step = call.operation == "special" and call.args[1] == "__next__"
        unfinished = self._unfinished.get(id(call.args[0])) if is_step else None
        if not unfinished:
            return None
        for earlier in journal.earlier.values():
            unfinished.journal.note(earlier)
        if call.returned:
            return None
        del self._unfinished[id(call.args[0])]
        return unfinished if unfinished.journal.earlier else None
