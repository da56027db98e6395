"""When an assignment is due, what lateness costs, which submission counts, and for how much."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct

from autograder.base.dates import read_deadline, spell
from autograder.base.errors import GraderError
from autograder.base.tomlfile import convert
from autograder.base.wording import counted
from autograder.model.grade import Lateness

Percent = Annotated[float, Meta(ge=0, le=100)]
MOST_DAYS = 3650


class Rules(Struct, frozen=True):
    """The keys of `[policy]` or `[assignments.NAME]` in `course.toml`."""

    due: Any = None
    grace_minutes: Annotated[float, Meta(ge=0, le=1e6)] = 0
    late_percent_per_day: Percent = 0
    late_percent_cap: Percent = 100
    counts: str = "latest"
    groups: bool = False  # the roster's groups hand in together
    weight: Annotated[float, Meta(ge=0, le=1e6)] = 1
    # In `[policy]` the term's budget; in an assignment's table the most that it may use.
    slip_days: Annotated[int, Meta(ge=0, le=MOST_DAYS)] = 0


class TermRules(Struct, frozen=True):
    """The keys of `[term]` in `course.toml`."""

    drop_lowest: Annotated[int, Meta(ge=0)] = 0


@dataclass(frozen=True)
class Policy:
    """One assignment's rules, with its due date read in the course's time zone."""

    zone: ZoneInfo
    due: datetime | None
    rules: Rules
    most_slip_days: int = MOST_DAYS  # that one student may use on this assignment

    @property
    def charges(self) -> bool:
        """Say whether lateness costs anything."""
        return bool(self.rules.late_percent_per_day and self.rules.late_percent_cap)

    def days_late(self, submitted_at: datetime, due: datetime) -> int:
        """Count the days begun since `due`.

        Each day ends at the same time on the clock, even a day of 25 hours.
        """
        overdue = submitted_at.astimezone(UTC) - due.astimezone(UTC)
        if overdue <= timedelta(minutes=self.rules.grace_minutes):
            return 0
        # Python subtracts two times in one zone by their clock readings, ignoring summer time.
        by_the_clock = submitted_at.astimezone(self.zone) - due.astimezone(self.zone)
        return max(1, math.ceil(by_the_clock / timedelta(days=1)))

    def is_past(self, due: datetime | None, at: datetime) -> bool:
        """Say whether work that came `at` this time would be late."""
        return due is not None and self.days_late(at, due) > 0

    def slip_days_for(self, days: int, left: int) -> int:
        """Count the slip days that being `days` late uses, for a student who has `left`."""
        return min(days, left, self.most_slip_days)

    def lateness(self, days: int, due: datetime | None, slip_days_left: int = 0) -> Lateness | None:
        """Work out what being `days` late costs. Work that is on time gives None."""
        if not days:
            return None
        covered = self.slip_days_for(days, slip_days_left)
        percent = min(
            (days - covered) * self.rules.late_percent_per_day, self.rules.late_percent_cap
        )
        says = f"Handed in {counted(days, 'day')} late"
        says += f" (due {spell(due, self.zone)})" if due else ""
        says += f", using {counted(covered, 'slip day')}" if covered else ""
        says += f": {percent:g}% of the score is taken off." if percent else ", at no cost."
        return Lateness(days, percent / 100, says, covered)


def read_policy(tables: dict[str, dict[str, Any]], zone: ZoneInfo, path: Path) -> Policy:
    """Read a policy from `tables`, which are by section name. Later ones override earlier ones."""
    merged: dict[str, Any] = {}
    due, rules, most_slip_days = None, Rules(), MOST_DAYS
    for section, table in tables.items():
        where = f"{path}, [{section}]"
        _require_in_place(table, TermRules, where, "[term]")
        has_budget = "slip_days" in merged
        merged |= {key: _plain(key, value, where) for key, value in table.items()}
        rules = convert(merged, Rules, path, section)
        if rules.counts not in ("latest", "best", "first"):
            raise GraderError(f"{where}, key `counts`: use latest, best or first.")
        if "due" in table:
            due = read_deadline(rules.due, zone, f"{where}, key `due`")
        if "slip_days" in table and section != "policy":
            if rules.slip_days and not has_budget:
                raise GraderError(
                    f"{where}, key `slip_days`: here it only limits what this assignment may use. "
                    "Give the budget for the term as `slip_days` in [policy]."
                )
            most_slip_days = rules.slip_days
    return Policy(zone, due, rules, most_slip_days)


def read_term_rules(table: dict[str, Any], path: Path) -> TermRules:
    """Read the `[term]` table."""
    _require_in_place(table, Rules, f"{path}, [term]", "[policy] or [assignments.NAME]")
    return convert(table, TermRules, path, "term")


def _require_in_place(table: dict[str, Any], other: type[Struct], where: str, home: str) -> None:
    """Refuse a key of the `other` kind of table, and say where it belongs."""
    for key in table:
        if key in other.__struct_fields__:
            raise GraderError(f"{where}: the key `{key}` belongs in {home}. Move it there.")


def _plain(key: str, value: object, where: str) -> object:
    if "percent" in key and isinstance(value, float) and 0 < value < 1:
        raise GraderError(
            f"{where}, key `{key}`: {value:g} could be a share or a percentage. "
            f'Write {100 * value:g}, or "{value:g}%".'
        )
    if not isinstance(value, str) or key == "due":
        return value
    return value.strip().lower().removesuffix("%").strip()
