"""Ends pytest's fixtures, though checks run out of pytest's order and a guest may crash."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import pytest

_HOLD_NO_RESULTS = ("student", "tmp_path_factory")
_LAST_USER_OF = pytest.StashKey[list[pytest.FixtureDef[Any]]]()  # of an item


def lasting_fixtures(item: pytest.Item) -> list[pytest.FixtureDef[Any]]:
    """Give the fixtures of a test that outlive it, and may hold the student's objects."""
    if not isinstance(item, pytest.Function):
        return []
    return [
        definitions[-1]
        for name, definitions in item._fixtureinfo.name2fixturedefs.items()
        if definitions[-1].scope != "function" and name not in _HOLD_NO_RESULTS
    ]


def assign_teardowns(items: Sequence[pytest.Item]) -> None:
    """Have each lasting fixture end within the last of these tests to use it."""
    assigned = set()
    for item in reversed(items):
        item.stash[_LAST_USER_OF] = []
        for fixture in lasting_fixtures(item):
            owner = (item.getparent(pytest.Class) or item) if fixture.scope == "class" else None
            if (fixture, owner) not in assigned:
                assigned.add((fixture, owner))
                item.stash[_LAST_USER_OF].append(fixture)


@contextmanager
def tearing_down(item: pytest.Item) -> Iterator[None]:
    """Go round pytest's teardown of one test, and end the fixtures that it is the last to use."""
    if isinstance(item, pytest.Function) and item in item.session._setupstate.stack:
        finalizers = item.session._setupstate.stack[item][0]  # which run from last to first
        fixtures = item.stash.get(_LAST_USER_OF, [])
        request: Any = item._request
        finalizers[:0] = [partial(fixture.finish, request) for fixture in fixtures]
    with _leaving_none_out(item.session):
        yield


def end_fixtures(session: pytest.Session, keep_for: pytest.Item | None = None) -> None:
    """End the class, module and session fixtures, apart from those that one item shares.

    A failure here counts for nothing: a fixture's teardown is judged with its last user.
    """

    def end() -> None:
        with _leaving_none_out(session):
            session._setupstate.teardown_exact(keep_for)

    while not _succeeds(end):  # each failure ends one scope
        pass


@contextmanager
def _leaving_none_out(session: pytest.Session) -> Iterator[None]:
    """pytest drops a scope's other finalizers once one of them meets a guest that has crashed."""
    scopes = dict(session._setupstate.stack)
    try:
        yield
    finally:
        for node, (finalizers, _) in reversed(scopes.items()):
            while finalizers and node not in session._setupstate.stack:
                _succeeds(finalizers.pop())


def _succeeds(step: Callable[[], object]) -> bool:
    try:
        step()
    except KeyboardInterrupt:
        raise
    except BaseException:
        return False
    return True
