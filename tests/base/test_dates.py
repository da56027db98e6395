from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.base.dates import read_deadline
from autograder.base.errors import GraderError

NEW_YORK = ZoneInfo("America/New_York")


def utc(value):
    return read_deadline(value, NEW_YORK, "due").astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S")


@pytest.mark.parametrize(
    "typed",
    [
        "2027-04-15 17:00",
        " 2027-04-15T17:00:00 ",
        "2027/4/15 5pm",
        "15/04/2027 17:00",
        "4/15/2027 5:00 PM",
        "15.04.2027 17:00",
        "Thursday, April 15th 2027 at 5 p.m.",
        "15 Apr 2027 17:00 EDT",
        "2027-04-15 17:00 America/New_York",
        "2027-04-15T21:00Z",
        "2027-04-15 21:00 UTC",
        "2027-04-15 23:00 UTC+2",
        "2027-04-15 14:00:00 -0700",
        "2027-04-15 09:00 AoE",
        datetime(2027, 4, 15, 17),
        datetime(2027, 4, 15, 21, tzinfo=UTC),
    ],
)
def test_spellings_of_one_moment(typed):
    assert utc(typed) == "2027-04-15 21:00:00"


@pytest.mark.parametrize(
    "typed",
    ["2027-02-03", "3 Feb 2027", "Feb 3, 2027 11:59 PM", "2027-02-03 23:59", date(2027, 2, 3)],
)
def test_a_bare_day_and_its_last_minute_mean_the_end_of_the_day(typed):
    assert utc(typed) == "2027-02-04 04:59:59"


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        ("03/04/2027 12:00", 'Write "2027-03-04" or "2027-04-03"'),
        ("March 15", "four-digit year"),
        ("27-03-15", "four-digit year"),
        ("March 2027", "needs a day"),
        ("next Friday", "is not a date"),
        ("Friday 2027-04-15", "is a Thursday"),
        ("2027-02-30", "is not a date"),
        ("", "is not a date"),
        (20270315, "is not a date"),
        ("2027-03-14 02:30", "clocks change"),
        ("2027-11-07 01:30", "clocks change"),
        ("2027-07-01 12:00 EST", "is on EDT"),
        ("2027-07-01 12:00 PST", "give an offset"),
    ],
)
def test_what_is_unclear_is_refused_with_the_fix(typed, says):
    with pytest.raises(GraderError, match=says):
        utc(typed)


def test_a_zone_name_settles_a_repeated_hour():
    assert utc("2027-11-07 01:30 EDT") == "2027-11-07 05:30:00"
    assert utc("2027-11-07 01:30 EST") == "2027-11-07 06:30:00"


@settings(max_examples=300)
@given(
    st.dates(date(2020, 1, 1), date(2040, 1, 1)),
    st.sampled_from(
        ["%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d", "%d %b %Y", "%B %d, %Y", "%H:%M %Y-%m-%d"]
    ),
)
def test_a_day_is_read_right_or_refused_and_never_misread(day, form):
    try:
        assert read_deadline(day.strftime(form), NEW_YORK, "due").date() == day
    except GraderError:
        assert "/" in form and day.day <= 12


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"0123456789-/:.+ TZ", "2027-04-15 ", "pm", "UTC", "May"])))
def test_any_text_gives_a_time_or_a_message(pieces):
    try:
        assert read_deadline("".join(pieces), NEW_YORK, "due").tzinfo is NEW_YORK
    except GraderError as error:
        assert str(error).startswith("due: ")
