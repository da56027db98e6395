from datetime import datetime

import pytest

from autograder.base.errors import GraderError
from autograder.course.directory import Course


@pytest.fixture
def policy(tmp_path):
    def read(text, timezone="America/New_York"):
        (tmp_path / "assignments/hw").mkdir(parents=True, exist_ok=True)
        (tmp_path / "assignments/hw/assignment.toml").touch()
        (tmp_path / "course.toml").write_text(f'format=1\nseed=1\ntimezone="{timezone}"\n{text}')
        return Course.open(tmp_path).policy("hw")

    return read


@pytest.mark.parametrize(
    ("due", "handed_in", "days"),
    [
        ("2027-01-10 12:00", "2027-01-10T17:00:00Z", 0),
        ("2027-01-10 12:00", "2027-01-10T17:15:00Z", 0),
        ("2027-01-10 12:00", "2027-01-10T17:15:01Z", 1),
        ("2027-01-10 12:00", "2027-01-11T17:00:00Z", 1),
        ("2027-01-10 12:00", "2027-01-11T17:00:01Z", 2),
        ("2027-07-10 12:00", "2027-07-10T16:30:00Z", 1),
        # Across the 25-hour day, then the 23-hour one.
        ("2027-11-06 12:00", "2027-11-07T12:00:00-05:00", 1),
        ("2027-11-06 12:00", "2027-11-07T12:01:00-05:00", 2),
        ("2027-03-13 12:00", "2027-03-14T12:00:00-04:00", 1),
        ("2027-03-13 12:00", "2027-03-14T12:01:00-04:00", 2),
        # The grace period is real minutes, whatever the clock does.
        ("2027-03-14 01:55", "2027-03-14T03:05:00-04:00", 0),
        ("2027-11-07 01:50 EDT", "2027-11-07T01:40:00-05:00", 1),
    ],
)
def test_days_late(policy, due, handed_in, days):
    rules = policy(f'[assignments.hw]\ndue = "{due}"\ngrace_minutes = 15')
    assert rules.days_late(datetime.fromisoformat(handed_in), rules.due) == days


def test_an_assignment_overrides_the_course_and_the_penalty_is_capped(policy):
    rules = policy(
        '[policy]\nlate_percent_per_day = "10%"\nlate_percent_cap = 90\ncounts = "Best"\n'
        "[assignments.hw]\nlate_percent_cap = 25\ndue = 2027-01-10"
    )
    assert [rules.lateness(days, rules.due).share for days in (1, 2, 3)] == [0.1, 0.2, 0.25]
    assert rules.lateness(0, rules.due) is None
    assert rules.rules.counts == "best"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("[assignments.wh]\ndue = 2027-01-10", r"\[assignments.wh\]: there is no such"),
        ("[assignments.hw]\ngrace = 5", "unknown key `grace`.*grace_minutes"),
        ("[policy]\nlate_percent_per_day = 110", r"\[policy\], key `late_percent_per_day`"),
        ("[policy]\nlate_percent_per_day = 0.1", 'Write 10, or "0.1%"'),
        ("[policy]\ncounts = 'last'", "latest, best or first"),
        ("[assignments.hw]\ndue = '1/2/2027'", r"course.toml, \[assignments.hw\], key `due`"),
    ],
)
def test_a_slip_in_the_policy_is_named(policy, text, says):
    with pytest.raises(GraderError, match=says):
        policy(text)


def test_time_zones(policy):
    assert policy("", "america/new york").zone.key == "America/New_York"
    with pytest.raises(GraderError, match="Europe/Berlin"):
        policy("", "Europe/Berlim")
