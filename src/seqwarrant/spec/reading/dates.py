"""A day, as people and spreadsheets write it."""

import re
from contextlib import suppress
from datetime import date, datetime

_ADVICE = "write it as YYYY-MM-DD"


def parse_date(text: str) -> date:
    """Never a guess. The ValueError says why, and does not quote the text."""
    readings = _readings(text)
    if len(readings) > 1:
        raise ValueError(
            f"it is ambiguous, since day, month or year could change places: {_ADVICE}"
        )
    if not readings or not 1900 <= min(readings).year <= 2200:
        raise ValueError(f"it is no whole date: {_ADVICE}")
    return readings.pop()


def _readings(text: str) -> set[date]:
    with suppress(ValueError):
        return {datetime.fromisoformat(text).date()}
    if len(text) > 40 or re.match(r"\d{4}\W(1[3-9]|[2-9]\d)\b", text):  # No year, day, month.
        return set()
    from dateutil.parser import parse

    year_leads = bool(re.match(r"\d{4}", text))
    orders = [(False, True)] if year_leads else [(False, False), (True, False), (False, True)]
    # A part that the text lacks is taken from the default, and so differs between the two.
    defaults = datetime(2000, 1, 1), datetime(2004, 3, 3)
    found = set()
    for day, year in orders:
        with suppress(ValueError, OverflowError):
            one, other = (
                parse(text, default=default, dayfirst=day, yearfirst=year, ignoretz=True).date()
                for default in defaults
            )
            found |= {one} if one == other else set()
    return found
