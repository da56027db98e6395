"""One check of any suite format, and how pytest runs it again and again for different students."""

from dataclasses import dataclass

import pytest

from autograder.suites import plugin
from autograder.suites.code import code_of
from autograder.suites.fixtures import end_fixtures, lasting_fixtures
from autograder.suites.patches import Patches
from autograder.suites.plugin import Ending


@dataclass(frozen=True, kw_only=True)
class Check:
    """One test of an exercise. Any item that pytest can collect will do."""

    item: pytest.Item
    exercise: str
    part: str
    title: str
    public: bool
    needs_pytest: bool = True  # False if `run` calls it directly
    has_lasting_fixtures: bool = False  # which outlive it, and may hold the student's objects
    hears_logs: bool = False
    minds_settings: bool = True  # such as the decimal context
    may_unpickle: bool = False
    seed: str | None = None  # in place of the judge's, so that one guest can meet several
    # Checks that settle one question between them. Once one fails, the rest need not run.
    question: str | None = None

    @property
    def key(self) -> str:
        """What tells this check from every other."""
        return self.item.nodeid

    @property
    def label(self) -> str:
        """Where staff find the check."""
        return f"{self.item.path.name}, {self.item.name}"

    @property
    def patches(self) -> Patches:
        """What the checks of its suite have patched."""
        return self.item.config.stash[plugin.PATCHES]

    @property
    def shares_students_results(self) -> bool:
        """Whether a fixture of its may have called the student's code during an earlier check."""
        return any("student" in fixture.argnames for fixture in lasting_fixtures(self.item))

    def names_used(self) -> dict[str, object]:
        """Give the global names that the check uses, as far as its format can tell."""
        return {}

    def code(self) -> str:
        """Give the text of the check, and of the suite's own fixtures and helpers that it uses."""
        return code_of(self.item)

    def prepare(self, seed: str) -> None:
        """Do now, once for the whole class, whatever would be the same for each student."""

    def run(self, student: object, seed: str) -> Ending:
        """Have pytest run the check, with this module as its `student`."""
        item, ending = self.item, Ending()
        seed = plugin.PUBLIC_SEED if self.public else seed
        # Checks run in the order of the exercises, so the next one is not known until now.
        same_student = item.config.stash.get(plugin.STUDENT, None) is student
        end_fixtures(item.session, keep_for=item if same_student else None)
        item.config.stash[plugin.STUDENT] = student
        item.stash[plugin.SEED], item.stash[plugin.ENDING] = seed, ending
        vars(item).pop("_excinfo", None)  # a TestCase's failures from its last run
        # Naming its own parent as the next item ends only its function-scoped fixtures.
        item.ihook.pytest_runtest_protocol(item=item, nextitem=item.parent)
        return ending
