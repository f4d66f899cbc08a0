"""Times as people write them. Inside the product a time is a UTC `pandas.Timestamp`."""

import re
import warnings
from collections.abc import Iterable
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd
from dateutil import parser

from stormkin.core.errors import StormkinError

ISO_FORMAT = "%Y-%m-%dT%H:%M:%SZ"
TIME_DTYPE = "datetime64[s, UTC]"
EPOCH = pd.Timestamp(0, unit="s", tz="UTC")
TimeLike = str | datetime | np.datetime64

HAS_CLOCK = r":|\d{10}|T\d"
_YEAR_LAST = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2\d{2}(\d{2})?(?!\d)")
_COMPACT_FORMATS = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}


def time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise StormkinError(f"unknown time zone {name!r}; use a name such as UTC or America/Chicago") from error


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """Whether dates like 03/04/2026 put the day first, judged by those that can be read one way only."""
    orders = set()
    for match in filter(None, map(_YEAR_LAST.match, texts)):
        if int(match[1]) > 12:
            orders.add(True)
        elif int(match[3]) > 12:
            orders.add(False)
    return orders.pop() if len(orders) == 1 else None


def parse_time(value: TimeLike, zone: str = "UTC", day_first: bool | None = None) -> pd.Timestamp:
    """A UTC time to the second. One written without a zone is taken to be in `zone`."""
    stamp = pd.Timestamp(_parse_text(value.strip(), day_first) if isinstance(value, str) else value)
    if pd.isna(stamp) or not 1900 <= stamp.year <= 2200:
        raise StormkinError(f"{value!r} is not a time between 1900 and 2200")
    if stamp.tzinfo is None:
        stamp = stamp.tz_localize(time_zone(zone), ambiguous="NaT", nonexistent="NaT")
        if pd.isna(stamp):
            raise StormkinError(f"{value!r} is skipped or repeated when clocks change in {zone}; add its UTC offset")
    return stamp.tz_convert("UTC").round("s").as_unit("s")


def _parse_text(text: str, day_first: bool | None) -> datetime:
    year_last = _YEAR_LAST.match(text)
    if year_last and day_first is None:
        day_first = True if year_last[2] == "." or int(year_last[1]) == int(year_last[3]) else day_comes_first([text])
        if day_first is None:
            raise StormkinError(f"{text!r} could be day/month or month/day; write it as year-month-day")
    if len(re.findall(r"(?<![-+:\d])\d\d?:\d\d", text)) > 1:  # In a web address, the + of an offset becomes a space.
        raise StormkinError(f"{text!r} holds two clock times; an offset from UTC needs its sign")
    try:
        if text.isdigit():
            return datetime.strptime(text, _COMPACT_FORMATS[len(text)])
        with warnings.catch_warnings():
            warnings.simplefilter("error", parser.UnknownTimezoneWarning)
            # The parser reads UTC+2 the POSIX way, as two hours west; people mean east.
            signed = re.sub(r"(?:UTC|GMT)(?=[+-]\d)", "", text)
            # Two unlike defaults expose a date with a part left out.
            first, second = (
                parser.parse(signed, default=datetime(year, month, month), dayfirst=bool(year_last and day_first))
                for year, month in ((2000, 1), (2004, 3))
            )
        if first == second:
            return first
    except (ValueError, OverflowError, KeyError, parser.UnknownTimezoneWarning):
        pass
    raise StormkinError(f"{text!r} is not a time; write it like 2026-08-17T17:30Z")


def parse_end(value: TimeLike, zone: str = "UTC") -> pd.Timestamp:
    """The last second of a period that is said to end at `value`. A date alone means the whole of that day."""
    whole_day = isinstance(value, str) and not re.search(HAS_CLOCK, value)
    return parse_time(value, zone) + pd.Timedelta(seconds=86399 if whole_day else 0)


def iso(time: pd.Timestamp) -> str:
    return time.strftime(ISO_FORMAT)


def to_seconds(times: Iterable[pd.Timestamp]) -> np.ndarray:
    """Whole seconds since 1970, the form in which arrays hold times."""
    return pd.DatetimeIndex(times).as_unit("s").asi8


def from_seconds(seconds: np.ndarray) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(np.asarray(seconds, "int64").astype("datetime64[s]"), tz="UTC")
