"""Users' own classes for moments and intervals."""

import numpy as np
import pandas as pd

from stormkin.core.errors import StormkinError
from stormkin.core.storage import PathLike
from stormkin.core.tables import read_table
from stormkin.core.times import from_seconds, to_seconds
from stormkin.terminal.archive import DAY_S
from stormkin.terminal.journal import transaction
from stormkin.terminal.site import Site, SiteLike, open_site
from stormkin.terminal.timing import current

_ALIASES = dict.fromkeys(("label", "scenario", "category"), "class")
_ALIASES |= {"from": "start", "start_time": "start", "to": "end", "end_time": "end", "time_utc": "time"}


def label(site: SiteLike, file: PathLike, *, zone: str = "UTC") -> pd.DataFrame:
    """Import a table of `class` with `time`, or with `start` and `end` (both included), and return all labels.

    Where labels overlap, the one entered last counts. A class of "-" takes the label off.
    """
    table = read_table(file, ["class", "time|start"], _ALIASES)
    if not len(table):
        raise StormkinError(f"{file} has no rows")
    start = table.times("start", zone).fillna(table.times("time", zone))
    table.refuse(start.isna(), "start" if "start" in table else "time", "is empty")
    end = table.times("end", zone)
    # An end with no clock time means the whole of that day.
    end = end.mask(~table.text("end").str.contains(r":|\d{10}|T\d"), end + pd.Timedelta(seconds=DAY_S - 1)).fillna(
        start
    )
    table.refuse(end < start, "end", "is before the start")
    site = open_site(site)
    add_labels(site, to_seconds(start), to_seconds(end), list(table.text("class", required=True)))
    return labels(site)


def add_labels(site: Site, starts_s: np.ndarray, ends_s: np.ndarray, classes: list[str]) -> None:
    """Names that differ only in letter case are one class, spelt as it first was."""
    with transaction(site) as database:
        spellings = {name.casefold(): name for (name,) in database.execute("SELECT DISTINCT class FROM labels")}
        names = [spellings.setdefault(name.casefold(), name) for name in classes]
        rows = zip(starts_s.tolist(), ends_s.tolist(), names, strict=True)
        database.executemany("INSERT OR REPLACE INTO labels (start_s, end_s, class) VALUES (?, ?, ?)", rows)


def labels(site: SiteLike) -> pd.DataFrame:
    """`start, end, class`, in the order entered."""
    with transaction(open_site(site)) as database:
        stored = pd.read_sql("SELECT start_s, end_s, class FROM labels ORDER BY id", database)
    return pd.DataFrame(
        {"start": from_seconds(stored.start_s), "end": from_seconds(stored.end_s), "class": stored["class"]}
    )


def frame_labels(entered: pd.DataFrame, times_s: np.ndarray, step_s: float) -> np.ndarray:
    """Each frame's class, or an empty string. A label between frames goes to the frame then current."""
    classes = np.full(len(times_s), "", object)
    starts_s = to_seconds(entered.start)
    firsts, stops = np.searchsorted(times_s, starts_s), np.searchsorted(times_s, to_seconds(entered.end), side="right")
    for first, stop, shown, name in zip(
        firsts, stops, current(times_s, starts_s, step_s), entered["class"], strict=True
    ):
        if first < stop or shown >= 0:
            classes[slice(first, stop) if first < stop else shown] = "" if name == "-" else name
    return classes
