"""The list of what markers did, from which any action can be undone."""

from datetime import datetime

from msgspec import Struct

from autograder.records.formats import Decision
from autograder.records.journal import JournalFile
from autograder.records.store import Store
from autograder.staff.hand_marking.claims import Marker
from autograder.staff.hand_marking.likeness import short_digest


class Action(Struct, frozen=True):
    """One thing that a marker did. Its decisions are those in the logs with its `by` and `at`."""

    by: str
    at: datetime
    browser: str
    says: str  # names no student, since names may be hidden
    item: str = ""
    students: tuple[str, ...] = ()  # none for a change to a rubric
    undoes: str = ""  # the id of another action

    @property
    def id(self) -> str:
        """A name for it in an address."""
        return short_digest(self.by, self.at)

    def made(self, decision: Decision) -> bool:
        """Say whether a decision is part of this action."""
        return (decision.by, decision.at) == (self.by, self.at)


class History:
    """One assignment's actions, by every marker."""

    def __init__(self, store: Store) -> None:
        self._journal = JournalFile(store.disk, store.class_path("actions.jsonl"), Action)
        self.actions: list[Action] = []  # oldest first
        self._by_id: dict[str, Action] = {}
        self._by_browser: dict[str, list[Action]] = {}
        self._undone_by: dict[str, str] = {}

    def refresh(self) -> None:
        """Take in the actions that were added since the last call."""
        for action in self._journal.take():
            self.actions.append(action)
            self._by_id[action.id] = action
            self._by_browser.setdefault(action.browser, []).append(action)
            if action.undoes:
                self._undone_by[action.undoes] = action.id

    def add(self, action: Action) -> None:
        """Note an action. Do so before its decisions, so that one cut short can be undone too."""
        self._journal.add(action, durable=True)
        self.refresh()

    def find(self, id_: str) -> Action | None:
        """Give the action with this id."""
        return self._by_id.get(id_)

    def is_undone(self, action: Action) -> bool:
        """Say whether an action was undone, and that has not been undone in its turn."""
        is_undone, undoing = False, self._undone_by.get(action.id)
        while undoing:
            is_undone, undoing = not is_undone, self._undone_by.get(undoing)
        return is_undone

    def latest(self, marker: Marker) -> Action | None:
        """Give what this marker did last."""
        own = self._by_browser.get(marker.browser)
        return own[-1] if own else None

    def to_undo(self, marker: Marker) -> Action | None:
        """Find this marker's latest action that still stands."""
        own = reversed(self._by_browser.get(marker.browser, []))
        return next((each for each in own if not (each.undoes or self.is_undone(each))), None)
