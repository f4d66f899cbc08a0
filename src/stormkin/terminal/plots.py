"""Pictures of radar scenes and their precedents."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from stormkin.core.errors import StormkinError
from stormkin.core.figures import GREY, new_figure
from stormkin.core.output import clock
from stormkin.core.reflectivity import to_dbz
from stormkin.core.times import to_seconds
from stormkin.models.terminal import SITE_GRID
from stormkin.terminal.index import Index
from stormkin.terminal.queries import resolve
from stormkin.terminal.readers import Paths
from stormkin.terminal.timing import nearest
from stormkin.terminal.zones import Zones

# Blues for rain, then warm colours that darken from 40 dBZ: the order holds without telling red from green.
DBZ_EDGES = (15, 20, 25, 30, 35, 40, 45, 50, 55, 95)
DBZ_COLOURS = ("#e1edf7", "#c2daee", "#96c1e2", "#5f9fd2", "#3578b8", "#fdd245", "#f58a1f", "#d1301f", "#6a0b57")
UNSEEN_COLOUR = "#b5b5b5"
REFLECTIVITY = ListedColormap(DBZ_COLOURS).with_extremes(under="white", bad=UNSEEN_COLOUR)
MAX_QUERIES_DRAWN, MAX_MATCHES_DRAWN = 12, 10


def draw_radar(axes: Axes, codes: np.ndarray, zones: Zones | None, reach_km: float = 96) -> AxesImage:
    """North is up. Unseen cells are grey."""
    edge_km = SITE_GRID.half_width_km
    norm, extent = BoundaryNorm(DBZ_EDGES, len(DBZ_COLOURS)), (-edge_km, edge_km, -edge_km, edge_km)
    image = axes.imshow(to_dbz(codes), cmap=REFLECTIVITY, norm=norm, extent=extent, interpolation="nearest")
    if zones is not None:
        axes.plot(*zones.outlines_km.T, color=GREY, linewidth=0.5)
    axes.plot(0, 0, "+", color="black", markersize=5)
    axes.set(xlim=(-reach_km, reach_km), ylim=(-reach_km, reach_km), xticks=[], yticks=[])
    return image


def precedents_figure(index: Index, matches: pd.DataFrame, frames: Paths | None = None) -> Figure:
    """The rows of `similar` as a contact sheet: each query beside its matches. One query also gets their next hour."""
    queries = [rows.head(MAX_MATCHES_DRAWN) for _, rows in matches.groupby("time")]
    if len(queries) > MAX_QUERIES_DRAWN:
        raise StormkinError(f"a picture holds up to {MAX_QUERIES_DRAWN} query times, and this has {len(queries)}")
    leads_min = (0, 30, 60) if len(queries) == 1 and matches.match_time.notna().any() else (0,)
    shape = len(queries) * len(leads_min), 1 + max(rows.match_time.count() for rows in queries)
    title = f"{index.site.settings.name}: storms and their precedents (UTC, north up, 192 km across)"
    figure = new_figure(max(7.5, 2.1 * shape[1] + 1), 2.3 * shape[0] + 0.5, title)
    panels = figure.subplots(*shape, squeeze=False)
    for panel in panels.flat:
        panel.set_axis_off()

    def show(panel: Axes, codes: np.ndarray, caption: str) -> AxesImage:
        panel.set_axis_on()
        panel.set_title(caption, fontsize=9)
        return draw_radar(panel, codes, index.site.zones)

    for top, rows in zip(range(0, shape[0], len(leads_min)), queries, strict=True):
        query = rows.iloc[0]
        given = None if frames is None else resolve(index, frames=frames).codes
        note = "" if pd.notna(query.match_time) else f": {query.grade}"
        image = show(
            panels[top, 0],
            frame_at(index, query.frame_time) if given is None else given,
            f"Query{note}\n{clock(query.time)}",
        )
        for column, match in enumerate(rows.dropna(subset="match_time").itertuples(), 1):
            for row, lead_min in enumerate(leads_min, top):
                caption = (
                    f"{lead_min} min later" if lead_min else f"{match.rank}. {match.grade}\n{clock(match.match_time)}"
                )
                show(panels[row, column], frame_at(index, match.match_time + pd.Timedelta(minutes=lead_min)), caption)
    figure.colorbar(image, ax=panels, label="dBZ (grey: not seen)", ticks=DBZ_EDGES[:-1], shrink=min(1, 2 / shape[0]))
    return figure


def frame_at(index: Index, time: pd.Timestamp) -> np.ndarray:
    """The frame nearest a time; wholly unseen in a gap."""
    position = -1 if pd.isna(time) else nearest(index.times_s, to_seconds([time]), index.step_s / 2)[0]
    if position < 0:
        return np.full((SITE_GRID.size_px, SITE_GRID.size_px), 255, "uint8")
    return next(index.site.archive.frames(index.times_s[[position]]))
