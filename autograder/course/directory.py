"""A course directory: its settings, and where each thing in it lives."""

import difflib
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from msgspec import Struct, structs

from autograder.base.errors import GraderError
from autograder.base.files import read_text
from autograder.base.tomlfile import convert, read_toml
from autograder.base.wording import counted
from autograder.course.manifest import read_manifest
from autograder.course.policy import Policy, TermRules, read_policy, read_term_rules
from autograder.model.assignment import Assignment

FORMAT = 2
SEED_FILE = "records/seed"


class Settings(Struct, frozen=True):
    """The contents of `course.toml`."""

    format: int
    seed: str | int = ""  # taken from SEED_FILE if the key is absent; empty if both are
    title: str = ""
    timezone: str = "UTC"
    barred_imports: tuple[str, ...] = ()
    policy: dict[str, Any] = {}
    assignments: dict[str, dict[str, Any]] = {}
    term: dict[str, Any] = {}


class AssignmentFiles:
    """The paths of one assignment's sources."""

    def __init__(self, root: Path, name: str) -> None:
        self.root, self.name = root, name

        self.public = root / "assignments" / name
        self.manifest = self.public / "assignment.toml"
        self.handout = self.public / "README.md"
        self.stub = self.public / f"{name}.py"
        self.public_suite = self.public / "test_public.py"

        self.private = root / "solutions" / name
        self.reference = self.private / f"{name}.py"
        self.hidden_suite = self.private / "test_hidden.py"
        self.mistakes = self.private / "mistakes.py"
        self.alternatives = self.private / "alternatives.py"
        self.waivers = self.private / "waivers.toml"


@dataclass(frozen=True)
class Course:
    """A course's folder, with its settings."""

    root: Path
    settings: Settings

    @classmethod
    def open(cls, root: Path) -> "Course":
        """Open the course in `root`, and check its settings."""
        path = root / "course.toml"
        if not path.is_file():
            raise GraderError(f"{root} has no course.toml. Make a course with `grader init DIR`.")
        table = read_toml(path)
        if isinstance(table.get("format"), int) and table["format"] > FORMAT:
            raise GraderError(f"{path} is in format {table['format']}. Upgrade gradekit to use it.")
        settings = convert(table, Settings, path)
        if settings.seed == "" and (root / SEED_FILE).exists():
            settings = structs.replace(settings, seed=read_text(root / SEED_FILE).strip())
        course = cls(root.resolve(), settings)
        course._check_policies()
        return course

    @classmethod
    def find(cls, start: Path) -> "Course":
        """Open the course that the folder `start` is in."""
        if root := find_root(start):
            return cls.open(root)
        raise GraderError(
            f"There is no course.toml in {start} or above it. "
            "Name the course with `grader -C DIR`, or make one with `grader init DIR`."
        )

    def require_records(self) -> None:
        """Refuse a copy of the sources alone, such as a git clone, whose grades would be wrong."""
        if self.settings.seed != "":
            return
        if (self.root / "records").exists():
            raise GraderError(
                f"{self.root / SEED_FILE} is missing or empty, and course.toml has no `seed`. "
                "Restore it from a backup. To draw a new one, and so grade everyone on new "
                f"inputs, run `grader init --records {self.root}`."
            )
        raise GraderError(
            f"{self.root} has no records/ folder, which holds the seed, students' work and all "
            "marks, and is never in git. Copy it from the course that has it. To start a new "
            f"class here, run `grader init --records {self.root}`."
        )

    def assignment_names(self) -> list[str]:
        """List the names of the course's assignments, sorted."""
        return sorted(path.parent.name for path in self.root.glob("assignments/*/assignment.toml"))

    def files(self, name: str) -> AssignmentFiles:
        """Give the paths of one assignment's sources."""
        return AssignmentFiles(self.root, name)

    def feedback_page(self, name: str, student: str) -> Path:
        """Give the path of one student's feedback page for an assignment."""
        return self.root / "feedback" / student / name / f"{name}.html"

    def assignment(self, name: str) -> Assignment:
        """Read an assignment's manifest."""
        names = self.assignment_names()
        if name not in names:
            known = ", ".join(names) or "none yet"
            raise GraderError(f"{self.root} has no assignment `{name}`. It has: {known}.")
        return read_manifest(self.files(name).manifest)

    @property
    def zone(self) -> ZoneInfo:
        """Give the course's time zone."""
        return read_zone(self.settings.timezone, f"{self.root / 'course.toml'}, key `timezone`")

    def policy(self, name: str) -> Policy:
        """Give an assignment's policy: the course's, overridden by the assignment's own table."""
        policy = self._policy_as_written(name)
        if policy.charges:
            return policy
        # Slip days are kept for where they save points, unless lateness is free everywhere.
        can_save = any(self._policy_as_written(other).charges for other in self.assignment_names())
        return replace(policy, most_slip_days=0) if can_save else policy

    @property
    def slip_days(self) -> int:
        """Give the slip days that every student has for the term."""
        tables = {"policy": self.settings.policy}
        return read_policy(tables, self.zone, self.root / "course.toml").rules.slip_days

    def names_by_due_date(self) -> list[str]:
        """List the assignments' names by due date and then by name. Those with none come last."""
        dates = {name: self._policy_as_written(name).due for name in self.assignment_names()}
        times = {name: due.timestamp() for name, due in dates.items() if due}
        return sorted(dates, key=lambda name: times.get(name, math.inf))

    def term_rules(self) -> TermRules:
        """Give the rules for the term's totals, and refuse ones that leave nothing to count."""
        path, names = self.root / "course.toml", self.assignment_names()
        rules = read_term_rules(self.settings.term, path)
        weighted = sum(bool(self._policy_as_written(name).rules.weight) for name in names)
        if names and not weighted:
            raise GraderError(f"{path}, key `weight`: every weight is 0. Make one of them more.")
        if rules.drop_lowest and rules.drop_lowest >= weighted:
            raise GraderError(
                f"{path}, [term], key `drop_lowest`: dropping {rules.drop_lowest} would leave "
                f"nothing, as the total has {counted(weighted, 'assignment')}. Drop fewer."
            )
        return rules

    def _policy_as_written(self, name: str) -> Policy:
        tables = {
            "policy": self.settings.policy,
            f"assignments.{name}": self.settings.assignments.get(name, {}),
        }
        return read_policy(tables, self.zone, self.root / "course.toml")

    def _check_policies(self) -> None:
        """Check every policy now, since a misspelt name would silently mean no due date."""
        path, names = self.root / "course.toml", self.assignment_names()
        read_policy({"policy": self.settings.policy}, self.zone, path)
        read_term_rules(self.settings.term, path)
        for name in self.settings.assignments:
            if name not in names:
                raise GraderError(
                    f"{path}, [assignments.{name}]: there is no such assignment. "
                    f"Remove the table, or name it after one of: {', '.join(names)}."
                )
            self._policy_as_written(name)


def find_root(start: Path) -> Path | None:
    """Find the folder of the course that `start` is in."""
    folders = (start, *start.parents)
    return next((folder for folder in folders if (folder / "course.toml").is_file()), None)


def read_zone(name: str, where: str) -> ZoneInfo:
    """Find a time zone by name. `where` says where the name was given, for the error."""
    name = name.strip()
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        known = {zone.lower(): zone for zone in available_timezones()}
    plain = name.lower().replace(" ", "_")
    if plain in known:
        return ZoneInfo(known[plain])
    near = difflib.get_close_matches(plain, known, n=1)
    raise GraderError(
        f"{where}: `{name}` is not a time zone. "
        f"Use a name like {known[near[0]] if near else 'Europe/Berlin'}."
    )
