"""When an assignment is due, what lateness costs, and which submission counts."""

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


class Rules(Struct, frozen=True):
    """The keys of `[policy]` or `[assignments.NAME]` in `course.toml`."""

    due: Any = None
    grace_minutes: Annotated[float, Meta(ge=0, le=1e6)] = 0
    late_percent_per_day: Percent = 0
    late_percent_cap: Percent = 100
    counts: str = "latest"
    groups: bool = False  # the roster's groups hand in together


@dataclass(frozen=True)
class Policy:
    """One assignment's rules, with its due date read in the course's time zone."""

    zone: ZoneInfo
    due: datetime | None
    rules: Rules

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

    def lateness(self, days: int, due: datetime | None) -> Lateness | None:
        """Work out what being `days` late costs. Work that is on time gives None."""
        if not days:
            return None
        percent = min(days * self.rules.late_percent_per_day, self.rules.late_percent_cap)
        says = f"Handed in {counted(days, 'day')} late"
        says += f" (due {spell(due, self.zone)})" if due else ""
        says += f": {percent:g}% of the score is taken off." if percent else ", at no cost."
        return Lateness(days, percent / 100, says)


def read_policy(tables: dict[str, dict[str, Any]], zone: ZoneInfo, path: Path) -> Policy:
    """Read a policy from `tables`, which are by section name. Later ones override earlier ones."""
    merged: dict[str, Any] = {}
    due, rules = None, Rules()
    for section, table in tables.items():
        where = f"{path}, [{section}]"
        merged |= {key: _plain(key, value, where) for key, value in table.items()}
        rules = convert(merged, Rules, path, section)
        if rules.counts not in ("latest", "best", "first"):
            raise GraderError(f"{where}, key `counts`: use latest, best or first.")
        if "due" in table:
            due = read_deadline(rules.due, zone, f"{where}, key `due`")
    return Policy(zone, due, rules)


def _plain(key: str, value: object, where: str) -> object:
    if "percent" in key and isinstance(value, float) and 0 < value < 1:
        raise GraderError(
            f"{where}, key `{key}`: {value:g} could be a share or a percentage. "
            f'Write {100 * value:g}, or "{value:g}%".'
        )
    if not isinstance(value, str) or key == "due":
        return value
    return value.strip().lower().removesuffix("%").strip()
