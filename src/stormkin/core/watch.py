"""Following a folder into which a feed drops files."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from threading import Event

import pandas as pd

from stormkin.core.errors import StormkinError
from stormkin.core.output import clock

SETTLE_S = 2.0
CLOCK_SLACK_MIN = 10
_UNFINISHED_SUFFIXES = {".part", ".tmp", ".partial", ".crdownload", ".filepart"}

Stamps = dict[Path, tuple[int, int]]
Notify = Callable[[str], None]


def settled(paths: Iterable[Path]) -> Stamps:
    """The size and time of each file that nothing has written to for a moment."""
    stamps = {}
    for path in paths:
        with suppress(FileNotFoundError):
            stat = path.stat()
            if (
                stat.st_size
                and abs(time.time() - stat.st_mtime) >= SETTLE_S
                and path.suffix not in _UNFINISHED_SUFFIXES
            ):
                stamps[path] = stat.st_size, stat.st_mtime_ns
    return stamps


def age_min(latest: pd.Timestamp) -> float:
    return (pd.Timestamp.now("UTC") - latest) / pd.Timedelta(minutes=1)


def stale_alarm(latest: pd.Timestamp | None, stale_after_min: float) -> str:
    """Empty while the feed is fresh."""
    if latest is None:
        return "STALE FEED: no usable frame has arrived"
    if age_min(latest) < -CLOCK_SLACK_MIN:
        return f"STALE FEED: a frame is dated {clock(latest)} UTC, in the future; check the feed's time zone"
    if age_min(latest) <= stale_after_min:
        return ""
    return f"STALE FEED: the latest usable frame is from {clock(latest)} UTC, over {stale_after_min:g} minutes ago"


def run_watcher(poll: Callable[[], str], interval_s: float, notify: Notify, once: bool, stop: Event | None) -> None:
    """Poll until stopped. `poll` returns an alarm or nothing; an alarm or a fault is told once, and so is its end."""
    stop, told = stop or Event(), ""
    while True:
        try:
            trouble = poll()
        except (StormkinError, OSError) as error:
            if once:
                raise
            trouble = f"WAITING: {error}"
        if trouble != told:
            notify(trouble or "The feed is current again.")
            told = trouble
        if once or stop.wait(interval_s):
            return
