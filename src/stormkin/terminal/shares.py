"""How much of each zone was under heavy echo, frame by frame."""

import numpy as np
import pandas as pd

from stormkin.core.errors import StormkinError
from stormkin.core.parallel import parallel_map
from stormkin.core.times import from_seconds
from stormkin.terminal.archive import unpack
from stormkin.terminal.site import SiteLike, open_site
from stormkin.terminal.zones import blocked_flags


def coverage(site: SiteLike, above_dbz: float | None = None) -> pd.DataFrame:
    """`time, zone, share, blocked` for every frame. Both are missing for a zone that the radar did not see."""
    site = open_site(site)
    level_dbz, limit = site.settings.above_dbz if above_dbz is None else above_dbz, site.settings.blocked_share
    if not -30 <= level_dbz <= 90:
        raise StormkinError(f"{level_dbz:g} dBZ is outside -30 to 90")
    times_s, zones = site.archive.times(), site.zones
    if not len(times_s):
        raise StormkinError(f"{site.folder} has no frames yet; add some with stormkin terminal add")
    measured = parallel_map(
        lambda chunk: zones.measure(unpack(chunk), level_dbz, limit)[0], site.archive.chunks(times_s)
    )
    shares = np.concatenate(list(measured))
    return pd.DataFrame(
        {
            "time": from_seconds(times_s).repeat(len(zones.names)),
            "zone": np.tile(zones.names, len(times_s)),
            "share": shares.round(5),
            "blocked": pd.array(blocked_flags(shares, limit), dtype="boolean"),
        }
    )
