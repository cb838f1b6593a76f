"""Reads the times of one query log, as warehouses and spreadsheets write them."""

import re
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser, tz

from lineage_backend.core.errors import BadInput
from lineage_backend.core.times import DAY, SECOND, parse_time

_SINCE_1970 = re.compile(r"[0-9]{9,13}(?:\.[0-9]+)?")
# A spreadsheet's cell without a format counts days, and 1970 began on its day 25569.
_DAYS, _DAYS_BEFORE_1970 = re.compile(r"[3-6][0-9]{4}(?:[.,][0-9]+)?"), 25569
_DAY_AND_MONTH = re.compile(r"([0-9]{1,2})([-/.]) ?([0-9]{1,2})\2 ?[0-9]{2}")
# What a text leaves out is taken from a default, so two defaults show whether it has a whole date.
_DEFAULTS = datetime(2001, 1, 1, tzinfo=UTC), datetime(2002, 3, 3, tzinfo=UTC)

_ZONE_NAME = re.compile(r" ([A-Z]{3,4})$")
# In hours. A name that means several zones, such as CST or IST, counts only if it is the local one.
_ZONES = {
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "SAST": 2,
    "HKT": 8,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "EST": -5,
    "EDT": -4,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "GMT": 0,
}


class Ambiguous(BadInput):
    """Nothing in the log has shown yet whether the day or the month comes first."""


class LogTimes:
    def __init__(self) -> None:
        self.is_day_first: bool | None = None

    def read(self, text: str) -> int:
        """Raises BadInput."""
        if _SINCE_1970.fullmatch(text):
            return round(float(text) * (SECOND if float(text) < 1e11 else 1000))
        if _DAYS.fullmatch(text):
            days = float(text.replace(",", ".")) - _DAYS_BEFORE_1970
            return round(days * DAY / SECOND) * SECOND
        if (zone := _ZONE_NAME.search(text)) and zone[1] in _ZONES:
            text = f"{text[: zone.start()]} {_ZONES[zone[1]]:+03}:00"
        with suppress(ValueError):
            return parse_time(re.sub(r" (?:UTC|(?=[-+Z]))", "", text))
        is_day_first = self._is_day_first(text)
        with suppress(ValueError, OverflowError):
            # dateutil takes `UTC+1` for an hour behind, as POSIX does.
            plain = re.sub(r"(?:UTC|GMT)(?=[-+])", "", text)
            first, second = (
                parser.parse(plain, default=each, dayfirst=is_day_first, tzinfos=_zone)
                for each in _DEFAULTS
            )
            if first == second:
                return parse_time(first.isoformat())
        raise BadInput(f"{text[:60]!r} is not a time such as 2026-03-01 02:00:00")

    def _is_day_first(self, text: str) -> bool:
        """Wherever dates are written with dots, the day comes first."""
        if not (found := _DAY_AND_MONTH.match(text)):
            return False
        first, second = int(found[1]), int(found[3])
        if found[2] == "." or first == second:
            return True
        if max(first, second) > 12:
            if self.is_day_first not in (None, first > 12):
                raise BadInput(f"{text[:60]!r} has its day and month in another order than before")
            self.is_day_first = first > 12
        if self.is_day_first is None:
            raise Ambiguous(
                f"{text[:60]!r} may have its day or its month first, and no other row tells which; "
                "save the times as 2026-03-01 02:00:00"
            )
        return self.is_day_first


def _zone(name: str | None, offset: int | None) -> tzinfo:
    if offset is None and name in time.tzname:
        return tz.tzlocal()
    if offset is None and name:
        raise BadInput(
            f"the time zone {name!r} is not known, or means several; give an offset such as "
            "+01:00, or set TZ to the log's zone"
        )
    return timezone(timedelta(seconds=offset or 0))
