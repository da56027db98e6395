"""Notes which batch each marker has open, so that no two are handed the same.

The notes are a file, since each marker may run a server of their own.
"""

import os
import socket
from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from autograder.records.store import Store, now

# An open page renews its claim. A browser lets a tab in the background do so once a minute.
_LASTS = timedelta(minutes=3)
_AFTER_LEAVING = timedelta(seconds=15)  # enough for a reloaded page to renew it
_RENEW_AFTER = timedelta(seconds=30)


@dataclass(frozen=True)
class Marker:
    """A person who marks."""

    name: str  # for the log
    browser: str  # tells two people apart, even if they give one name


class Claim(Struct, frozen=True):
    """A note that a marker has a batch open."""

    name: str
    batch: str
    until: datetime
    host: str
    server: int  # its process's id

    @property
    def stands(self) -> bool:
        """Whether it is recent, and the server that made it may still be running."""
        if self.until < now():
            return False
        try:
            if self.host == socket.gethostname():
                os.kill(self.server, 0)  # which sends nothing
        except OSError as error:
            return isinstance(error, PermissionError)
        return True


class Claims:
    """The claims on one assignment's batches. Each marker has at most one."""

    def __init__(self, store: Store) -> None:
        self._store, self._path = store, store.class_path("claims.json")

    def of_others(self, marker: Marker) -> dict[str, str]:
        """Give the name of whoever else has each batch open, by its key."""
        return {c.batch: c.name for who, c in self._current().items() if who != marker.browser}

    def take(self, marker: Marker, batch: str) -> None:
        """Note that a marker has this batch open, and no other."""
        with self._store.deciding():
            claims, until = self._current(), now() + _LASTS
            new = Claim(marker.name, batch, until, socket.gethostname(), os.getpid())
            old = claims.get(marker.browser)
            if not old or replace(old, until=until) != new or until - old.until > _RENEW_AFTER:
                self._store.disk.save(self._path, claims | {marker.browser: new}, durable=False)

    def let_lapse(self, marker: Marker) -> None:
        """Have a marker's claim end soon, since their page is being closed or reloaded."""
        with self._store.deciding():
            claims = self._current()
            if old := claims.get(marker.browser):
                claims[marker.browser] = replace(old, until=now() + _AFTER_LEAVING)
                self._store.disk.save(self._path, claims, durable=False)

    def release(self, marker: Marker) -> None:
        """Note that a marker has no batch open."""
        with self._store.deciding():
            claims = self._current()
            if claims.pop(marker.browser, None):
                self._store.disk.save(self._path, claims, durable=False)

    def _current(self) -> dict[str, Claim]:
        claims = self._store.disk.recall(self._path, dict[str, Claim]) or {}
        return {who: claim for who, claim in claims.items() if claim.stands}
