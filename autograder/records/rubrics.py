"""The rubrics in force: those of the manifest, with what markers have changed since."""

from functools import cached_property
from pathlib import Path
from typing import TypeVar

from autograder.base.tomlfile import read_toml
from autograder.course.rubrics import take_rubrics, usual_start
from autograder.model.assignment import Assignment
from autograder.model.rubric import Rubric
from autograder.records.formats import RubricRevision
from autograder.records.store import Store

T = TypeVar("T")


class Rubrics:
    """One assignment's rubrics. A marker's change is seen at once, even by a running command."""

    def __init__(self, store: Store, assignment: Assignment, manifest: Path) -> None:
        self._store, self._assignment, self._manifest = store, assignment, manifest
        self._stamp: object = None
        self._latest: dict[str, RubricRevision] = {}

    def of(self, item: str) -> Rubric:
        """Give the rubric of an exercise or question. It may have no items."""
        stamp = self._store.rubrics_stamp()
        if stamp != self._stamp:
            self._latest = {revision.item: revision for revision in self._store.rubric_revisions()}
            self._stamp = stamp
        written, revision = self.in_manifest(item), self._latest.get(item)
        if revision is None:
            return written
        return merged(revision.after, before=revision.manifest, after=written)

    def in_manifest(self, item: str) -> Rubric:
        """Give the rubric as the manifest has it."""
        is_exercise = item in self._assignment.exercises
        return self._written.get(item) or Rubric(usual_start((), is_exercise=is_exercise))

    @cached_property
    def _written(self) -> dict[str, Rubric]:
        return take_rubrics(read_toml(self._manifest), self._manifest)


def merged(rubric: Rubric, *, before: Rubric, after: Rubric) -> Rubric:
    """Make in `rubric` each change that leads from `before` to `after`."""

    def pick(own: T, old: T, new: T) -> T:
        return own if old == new else new

    ids = [each.id for each in rubric.criteria]
    for place, each in enumerate(after.criteria):
        if each.id not in ids:
            is_last = place == len(after.criteria) - 1
            ids.insert(len(ids) if is_last else place, each.id)
    criteria = (pick(rubric.find(id_), before.find(id_), after.find(id_)) for id_ in ids)
    return Rubric(pick(rubric.start, before.start, after.start), tuple(filter(None, criteria)))


def changed_criteria(before: Rubric, after: Rubric) -> set[str]:
    """Give the ids of the items whose holders are told or given something else afterwards."""
    ids = {each.id for each in (*before.criteria, *after.criteria)}
    if before.start != after.start:
        return ids
    return {id_ for id_ in ids if before.find(id_) != after.find(id_)}
