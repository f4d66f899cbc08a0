"""The cache of each frame's description: one memory-mapped file a month, rebuilt only where it is stale."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from stormkin.core.errors import StormkinError
from stormkin.core.parallel import Progress, no_progress
from stormkin.core.storage import replacing
from stormkin.core.times import from_seconds
from stormkin.models.terminal import Model, TerminalBundle, load_model
from stormkin.terminal.archive import DAY_S
from stormkin.terminal.scenes import Describer, forget
from stormkin.terminal.site import Site, SiteLike, open_site
from stormkin.terminal.timing import recent_frames, repeated, usual_step_s
from stormkin.terminal.zones import STORM_AREA_KM2, blocked_flags

CACHE_VERSION = 1


@dataclass(frozen=True, eq=False)
class Index:
    """Every frame of a site in time order, as rows of `Describer.dtype`."""

    site: Site
    bundle: TerminalBundle
    rows: np.ndarray

    @cached_property
    def times_s(self) -> np.ndarray:
        return np.ascontiguousarray(self.rows["time_s"])

    @cached_property
    def step_s(self) -> float:
        return usual_step_s(self.times_s)

    @cached_property
    def blocked(self) -> np.ndarray:
        return self.flags(self.rows)

    @cached_property
    def stormy(self) -> np.ndarray:
        """The positions of the frames that can be precedents."""
        return np.flatnonzero(self.rows["storm_km2"] >= STORM_AREA_KM2)

    def flags(self, rows: np.ndarray) -> np.ndarray:
        return blocked_flags(rows["shares"], self.site.settings.blocked_share)

    @cached_property
    def usually_seen(self) -> np.ndarray:
        """The zones that this site's radar covers. One partly outside is known only while it is blocked."""
        return np.isfinite(self.blocked[-5000:]).mean(axis=0) > 0.5

    def well_seen(self, rows: np.ndarray) -> np.ndarray:
        """Which frames show every zone that this site's radar can show."""
        seen = np.isfinite(rows["shares"])
        return seen[:, self.usually_seen].all(axis=1) & seen.any(axis=1)

    def latest_seen(self) -> pd.Timestamp | None:
        """The time of the last frame that shows any zone."""
        seen_s = self.times_s[np.isfinite(self.blocked).any(axis=1)]
        return from_seconds(seen_s[-1:])[0] if len(seen_s) else None

    def blocked_at(self, positions: np.ndarray) -> np.ndarray:
        """`[..., zone]` flags; unknown where the position is -1."""
        return np.where(positions[..., None] < 0, np.nan, self.blocked[positions])


def open_index(site: SiteLike | Index, model: Model = None, progress: Progress = no_progress) -> Index:
    """A site's descriptions, brought up to date. Pass the result in place of the site to query it repeatedly."""
    if isinstance(site, Index):
        return site
    describer = Describer(open_site(site), load_model(model))
    days = describer.site.archive.days()
    if not days:
        raise StormkinError(f"{describer.site.folder} has no frames yet; add some with stormkin terminal add")
    folder, months = (
        describer.site.folder / "cache" / f"{CACHE_VERSION}-{cache_key(describer.site, describer.bundle)}",
        [],
    )

    def day_done(day: str) -> None:
        progress("Describing days", list(days).index(day) + 1, len(days))

    for month, group in groupby(days, key=lambda day: day[:7]):
        # The first frames of a month look back into the last day of the one before.
        wanted = list(group)
        inputs = [day for day in [str(np.datetime64(wanted[0]) - 1), *wanted] if day in days]
        path = folder / f"{month}-{_digest([(day, days[day]) for day in inputs])}.npy"
        rows = _read(path)
        if rows is None:
            rows = _rebuild(describer, path, inputs, wanted, day_done)
        months.append(rows)
    return Index(describer.site, describer.bundle, np.concatenate(months) if len(months) > 1 else np.asarray(months[0]))


def cache_key(site: Site, bundle: TerminalBundle) -> str:
    settings, masks = site.settings, hashlib.sha256(site.zones.masks.tobytes()).hexdigest()
    return _digest((bundle.identity, float(settings.above_dbz), settings.blocked_share, masks))


def _digest(parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _read(path: Path) -> np.ndarray | None:
    try:
        return np.load(path, mmap_mode="r")
    except (OSError, ValueError, EOFError):
        return None


def _rebuild(
    describer: Describer, path: Path, inputs: list[str], wanted: list[str], day_done: Callable[[str], None]
) -> np.ndarray:
    archive = describer.site.archive
    times_s, checksums = map(np.concatenate, zip(*map(archive.contents, inputs), strict=True))
    history, stuck = recent_frames(times_s), repeated(times_s, checksums)
    signatures = _signatures(times_s, checksums, history) ^ stuck
    older = list(path.parent.glob(f"{path.name[:7]}-*.npy"))
    known = {int(row["signature"]): row for rows in map(_read, older) if rows is not None for row in np.array(rows)}
    days = np.array(wanted, "datetime64[D]").astype(int)
    for name, day in zip(wanted, days, strict=True):
        # Equal inputs, as in a run of empty skies, are described once.
        lacking = {int(signatures[k]): k for k in np.flatnonzero(times_s // DAY_S == day) if signatures[k] not in known}
        if lacking:
            slots = history[list(lacking.values())]
            needed = np.unique(slots[slots >= 0])
            local = np.where(slots < 0, -1, np.searchsorted(needed, slots))
            known |= zip(
                lacking, describer.describe(times_s[needed], archive.chunks(times_s[needed]), local), strict=True
            )
        day_done(name)
    kept = times_s >= days[0] * DAY_S
    rows = np.array([known[signature] for signature in signatures[kept].tolist()], describer.dtype)
    rows["time_s"], rows["signature"] = times_s[kept], signatures[kept]
    forget(rows, stuck[kept] & (rows["storm_km2"] >= STORM_AREA_KM2))
    with suppress(PermissionError):  # A read-only site can still be asked; it is just slower.
        with replacing(path) as scratch:
            np.save(scratch, rows)
        for superseded in set(older) - {path}:
            superseded.unlink(missing_ok=True)
    return rows


def _signatures(times_s: np.ndarray, checksums: np.ndarray, history: np.ndarray) -> np.ndarray:
    """A hash of everything that a description depends on: which frames went in, and their ages."""
    parts = np.where(history < 0, -1, (times_s[:, None] - times_s[history]) << 32 | checksums[history])
    return np.frombuffer(b"".join(hashlib.blake2b(row.tobytes(), digest_size=8).digest() for row in parts), "u8")
