"""Reads dates as people write them, and never guesses at an ambiguous one."""

from __future__ import annotations

import re
from datetime import date

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?!\d)|(\d{4})(\d\d)(\d\d)(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?!\d)")
_DAY_MONTH = re.compile(
    r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[ -](?P<month>[a-z]{3})[a-z]*\.?,?[ -](\d{4})"
)
_MONTH_DAY = re.compile(r"(?P<month>[a-z]{3})[a-z]*\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (\d{4})")
_WEEKDAY = re.compile(r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_ISO = re.compile(r"(?<!\d)(20\d\d)[-/](\d\d)[-/](\d\d)(?!\d)")


def parse_date(text: str) -> date:
    """The date that opens `text`. The ValueError says what is wrong with it."""
    text = " ".join(text[:80].lower().split()).strip("*_`\"' ")
    if weekday := _WEEKDAY.match(text):
        text = text[weekday.end() :]
    if match := _YEAR_FIRST.match(text):
        year, month, day = (int(part) for part in match.groups() if part)
    elif match := _YEAR_LAST.match(text):
        day, month, year = map(int, match.groups())
        if day != month and day <= 12 and month <= 12:
            raise ValueError("is ambiguous: day and month could be either way round")
        day, month = max(day, month), min(day, month)
    elif (match := _DAY_MONTH.match(text) or _MONTH_DAY.match(text)) and match["month"] in _MONTHS:
        day, month, year = int(match["day"]), _MONTHS.index(match["month"]) + 1, int(match[3])
    else:
        raise ValueError("is not a date")
    try:
        return date(year, month, day)
    except ValueError:
        raise ValueError("is an impossible date") from None


def date_or_none(text: str) -> date | None:
    try:
        return parse_date(text) if text else None
    except ValueError:
        return None


def date_length(text: str) -> int:
    """How much of the text its opening date takes; 0 if it opens with none."""
    patterns = (_YEAR_FIRST, _YEAR_LAST, _DAY_MONTH, _MONTH_DAY)
    found = next(filter(None, (pattern.match(text.lower()) for pattern in patterns)), None)
    return found.end() if found else 0


def first_date(text: str) -> date | None:
    """The first year-month-day anywhere in the text."""
    match = _ISO.search(text)
    return date_or_none(match[0]) if match else None


def age_words(seconds: float) -> str:
    minutes = max(int(seconds // 60), 0)
    if minutes < 60:
        return f"{minutes} min ago" if minutes else "just now"
    if minutes < 24 * 60:
        return f"{minutes // 60} h ago"
    days = minutes // (24 * 60)
    return "yesterday" if days == 1 else f"{days} days ago"


def days_in_words(days: int) -> str:
    if days < 60:
        return f"{days} day{'s' * (days != 1)}" if days else "today"
    return f"{days // 30} months" if days < 730 else f"{days // 365} years"
