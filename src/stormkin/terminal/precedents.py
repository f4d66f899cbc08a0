"""When did we last see this, and how did it go on?"""

from typing import Any

import numpy as np
import pandas as pd

from stormkin.core.errors import StormkinError
from stormkin.core.times import TimeLike, from_seconds, parse_time
from stormkin.models.terminal import Model
from stormkin.terminal.archive import DAY_S
from stormkin.terminal.blockage import LEADS_MIN
from stormkin.terminal.index import Index, open_index
from stormkin.terminal.matching import NO_GOOD_PRECEDENT, Library, grade
from stormkin.terminal.queries import Times, resolve
from stormkin.terminal.readers import Paths
from stormkin.terminal.site import SiteLike
from stormkin.terminal.timing import nearest

NO_WEATHER, UNKNOWN = "no weather", "unknown"
MAX_MATCHES = 100
FOLLOW_ON_COLUMNS = ("blocked_now", "blocked_30min", "blocked_60min")
_COLUMNS = ["rank", "match_time", "grade", "similarity", *FOLLOW_ON_COLUMNS, "matched_days"]
_COLUMNS += ["library_start", "library_end", "library_storm_days", "query_blocked", "status"]


def similar(
    site: SiteLike | Index,
    at: Times = None,
    *,
    frames: Paths | None = None,
    before: TimeLike | None = None,
    k: int = 5,
    min_age_h: float = 24,
    model: Model = None,
) -> pd.DataFrame:
    """The `k` past moments most like each time in `at`, the latest of `frames`, or the site's latest frame.

    Matches are an hour or more apart, at least `min_age_h` older than the query, and earlier than `before`.
    A quiet or unseen sky gets one row without a match, graded "no weather" or "unknown".
    """
    if not 1 <= k <= MAX_MATCHES:
        raise StormkinError(f"k must be from 1 to {MAX_MATCHES}")
    if not min_age_h >= 1:
        raise StormkinError("a match must be at least 1 hour old, or its next hour would be the query's future")
    index = open_index(site, model)
    queries, library, names = resolve(index, at, frames), Library(index), index.site.zones.names
    ends_s = np.minimum(
        queries.times_s - 3600 * min_age_h + 1, np.inf if before is None else parse_time(before).timestamp()
    )
    storm_days_so_far = np.cumsum(np.diff(library.times_s // DAY_S, prepend=-(10**9)) > 0)
    records = []
    for position, (query, end_s, status) in enumerate(zip(queries.rows, ends_s, queries.statuses(names), strict=True)):
        if queries.stormy[position]:
            matches = _matches(index, *library.match(query, k, end_s))
        else:
            matches = [{"grade": NO_WEATHER if status == "ok" else UNKNOWN}]
        frames_held, storms_held = np.searchsorted(index.times_s, end_s), np.searchsorted(library.times_s, end_s)
        shared = {
            "query": position,
            "library_start": index.times_s[0] if frames_held else None,
            "library_end": index.times_s[frames_held - 1] if frames_held else None,
            "library_storm_days": storm_days_so_far[storms_held - 1] if storms_held else 0,
            "query_blocked": zone_list(index.flags(query), names),
            "status": status,
        }
        records += [{"matched_days": 0} | shared | match for match in matches]
    return _table(records, queries.times, queries.frame_times)


def follow_on(index: Index, positions: np.ndarray, leads_min: tuple[int, ...] = LEADS_MIN) -> np.ndarray:
    """`[..., lead, zone]`: which zones were blocked some minutes after frames; NaN where the archive has a gap."""
    wanted_s = index.times_s[positions][..., None] + 60 * np.array(leads_min)
    return index.blocked_at(nearest(index.times_s, wanted_s, index.step_s / 2))


def zone_list(flags: np.ndarray, names: tuple[str, ...]) -> str:
    """The blocked zones in words. One that was not seen is marked with a question mark."""
    if np.isnan(flags).all():
        return UNKNOWN
    return (
        ", ".join(name if flag == 1 else f"{name}?" for name, flag in zip(names, flags, strict=True) if flag) or "none"
    )


def _matches(index: Index, positions: np.ndarray, similarities: np.ndarray) -> list[dict[str, Any]]:
    times_s, names = index.times_s[positions], index.site.zones.names
    matches = [
        {
            "rank": rank,
            "match_time": time_s,
            "grade": grade(similarity),
            "similarity": round(float(similarity), 3),
            "matched_days": len(set(times_s // DAY_S)),
        }
        | {column: zone_list(flags, names) for column, flags in zip(FOLLOW_ON_COLUMNS, later, strict=True)}
        for rank, (time_s, similarity, later) in enumerate(
            zip(times_s, similarities, follow_on(index, positions), strict=True), 1
        )
    ]
    return matches or [{"grade": NO_GOOD_PRECEDENT}]


def _table(records: list[dict[str, Any]], times: pd.DatetimeIndex, frame_times: pd.DatetimeIndex) -> pd.DataFrame:
    table = pd.DataFrame(records, columns=["query", *_COLUMNS])
    for name in ("match_time", "library_start", "library_end"):
        seconds = table[name].astype(float)
        table[name] = from_seconds(seconds.fillna(0).to_numpy()).where(seconds.notna())
    query = table.pop("query").to_numpy(int)
    table.insert(0, "time", times[query])
    table.insert(len(table.columns) - 1, "frame_time", frame_times[query])
    return table.astype({"rank": "Int64", "similarity": float} | dict.fromkeys(FOLLOW_ON_COLUMNS, "str"))
