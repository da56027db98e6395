"""Deadlines and times of submission, as people type them."""

import re
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from autograder.base.errors import GraderError

END_OF_DAY = time(23, 59, 59)
_EXAMPLE = 'Write it like "2027-03-15 23:59".'
_ANYWHERE_ON_EARTH = -12 * 3600


def read_deadline(value: object, zone: ZoneInfo, where: str) -> datetime:
    """Read a deadline in `zone`, from text or a TOML date.

    A day with no time, or with 23:59, means the end of that day.
    """
    try:
        if isinstance(value, str):
            moment = _parse(value.strip(), zone)
        elif isinstance(value, datetime):
            moment = value
        elif isinstance(value, date):
            moment = datetime.combine(value, END_OF_DAY)
        else:
            raise ValueError(f"is not a date. {_EXAMPLE}")
        _require_likely_year(moment)
        return moment.astimezone(zone) if moment.tzinfo else _on_the_clock(moment, zone)
    except ValueError as problem:
        raise GraderError(f"{where}: `{value}` {problem}") from None


def read_time(text: str, zone: ZoneInfo, where: str) -> datetime:
    """Read when work was handed in. An hour that the clocks repeat is taken as the earlier."""
    try:
        moment = _parse(text.strip(), zone, is_deadline=False)
        _require_likely_year(moment)
    except ValueError as problem:
        raise GraderError(f"{where}: `{text}` {problem}") from None
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def spell(moment: datetime, zone: ZoneInfo) -> str:
    """Write a time as people read it, in `zone` and with that zone's name."""
    return moment.astimezone(zone).strftime("%Y-%m-%d %H:%M %Z")


def _require_likely_year(moment: datetime) -> None:
    if not 1970 < moment.year < 3000:
        raise ValueError(f"has no likely year. {_EXAMPLE}")


def _parse(text: str, zone: ZoneInfo, *, is_deadline: bool = True) -> datetime:
    from dateutil import parser

    # dateutil reads "UTC+2" the POSIX way, as two hours behind.
    text = re.sub(r"(?i)(UTC|GMT)\s*(?=[+-]\d)", " ", text)
    text = re.sub(r"(?i)\baoe\b", "AOE", text).removesuffix(zone.key)
    names: list[str] = []

    def zone_named(name: str | None, offset: int | None) -> int | None:
        if name == "AOE":
            return _ANYWHERE_ON_EARTH
        if name and offset is None:
            names.append(name)
        return offset

    def read(default: datetime, *, dayfirst: bool = False) -> datetime:
        try:
            return parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=zone_named)
        except (ValueError, OverflowError):
            raise ValueError(f"is not a date. {_EXAMPLE}") from None

    # Read it with two different defaults. A field that differs between them was not typed.
    moment, other = read(datetime(2000, 1, 1)), read(datetime(2004, 3, 31, 1, 0, 59))
    if moment.date() != other.date() or str(moment.year) not in text:
        raise ValueError(f"needs a day, a month and a four-digit year. {_EXAMPLE}")
    swapped = read(moment, dayfirst=True)
    year_first = re.search(rf"^{moment.year}|{moment.year}[-/.]\d+[-/.]\d", text)
    if swapped.date() != moment.date() and not year_first:
        raise ValueError(
            f"could be {moment.day} {moment:%B} or {swapped.day} {swapped:%B}. "
            f'Write "{moment:%Y-%m-%d}" or "{swapped:%Y-%m-%d}", then the time.'
        )
    weekday = re.search(r"(?i)\b(mon|tue|wed|thu|fri|sat|sun)", text)
    if weekday and weekday[1].title() != f"{moment:%a}":
        raise ValueError(f"is a {moment:%A}. Correct the date or the weekday.")
    has_no_time = moment.hour != other.hour
    if has_no_time and not is_deadline:
        raise ValueError(f"has no time of day. {_EXAMPLE}")
    if is_deadline and (has_no_time or (moment.hour, moment.minute, other.second) == (23, 59, 59)):
        moment = datetime.combine(moment, END_OF_DAY, moment.tzinfo)
    if not names:
        return moment
    for fold in (0, 1):
        local = moment.replace(tzinfo=zone, fold=fold)
        if local.tzname() == names[0]:
            return local.astimezone(UTC)
    raise ValueError(
        f"is in {names[0]}, but on that day the course's {zone.key} is on {local.tzname()}. "
        "Leave the zone out, or give an offset such as -05:00."
    )


def _on_the_clock(moment: datetime, zone: ZoneInfo) -> datetime:
    """Give a clock time its zone, and refuse one that summer time skips or repeats."""
    first, second = (moment.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if first.utcoffset() != second.utcoffset():
        raise ValueError(
            f"is skipped or repeated when the clocks change in {zone.key}. "
            f"Choose another time, or add an offset: {first:%z} or {second:%z}."
        )
    return first
