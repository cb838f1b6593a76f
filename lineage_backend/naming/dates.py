"""Dates and times inside names. Every repetition is bounded, so no name makes them slow.

>>> any_date("rates_2026-03-01.csv")
'rates_*.csv'
"""

import re

YEAR = "(?:19[7-9]|20[0-9])[0-9]"
MONTH = "(?:0[1-9]|1[0-2])"
DAY = "(?:0[1-9]|[12][0-9]|3[01])"
HOUR = "(?:[01][0-9]|2[0-3])"
SIXTY = "[0-5][0-9]"
UUID = "[0-9a-fA-F]{8}(?:[-_][0-9a-fA-F]{4}){3}[-_][0-9a-fA-F]{12}"

_COLON = "(?:[:_.-]|%3A)"
# Four digits after a `_` are as likely a store's number as a time, so they do not count.
_CLOCK = (
    f"(?:_?[Tt]| )?{HOUR}(?:{_COLON}?{SIXTY}){{1,2}}"
    f"|[_-]{HOUR}(?:(?:{_COLON}?{SIXTY}){{2}}|[:-]{SIXTY})"
    f"|(?:_?[Tt]|[ -])?{HOUR}"
)
_TIME = rf"(?:{_CLOCK})(?:\.[0-9]{{1,9}}|[0-9]{{3}})?(?:[Zz](?![A-Za-z])|\+{HOUR}{_COLON}?{SIXTY})?"
_WILDCARD = r"(?:[*?]|\[[0-9-]{1,10}\]|\{[0-9,.]{1,200}\})"
CALENDAR_DATE = (
    f"(?<![0-9])(?:{YEAR}(?:[-_.]?[0-9]{{1,2}}){{0,2}}[-_.]?{_WILDCARD}(?:[-_]?{_WILDCARD}){{0,5}}"
    f"|{YEAR}(?P<between>[-_.]?){MONTH}(?P=between){DAY}(?:{_TIME})?"
    f"|(?:{DAY}[-_.]{MONTH}|{MONTH}[-_.]{DAY})[-_.]{YEAR}"
    f"|{YEAR}[-_]{MONTH}(?![-_.][0-9]))(?![0-9])"
)
# Seconds or milliseconds since 1970, from 2020 to 2033.
_EPOCH = "(?<![0-9A-Za-z])1[6-9][0-9]{8}(?:[0-9]{3})?(?![0-9A-Za-z])"
_DATE = re.compile(f"{CALENDAR_DATE}|{_EPOCH}")
_STARS = re.compile(r"\*{2,}")


def any_date(text: str) -> str:
    """Put a `*` for each date, which is how a glob over all those dates spells it."""
    return _STARS.sub("*", _DATE.sub("*", text))
