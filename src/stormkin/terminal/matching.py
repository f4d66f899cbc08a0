"""Choosing precedents: an exact scan for the nearest scenes, then a few distinct events that together fit best."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stormkin.terminal.archive import DAY_S
from stormkin.terminal.blockage import chances
from stormkin.terminal.index import Index

MIN_APART_S = 3600
LEAD_WEIGHTS = np.array([0.2, 1.0, 1.0], "float32")  # On squared differences at 0, 30 and 60 minutes.
LOOK_WEIGHT = 1.0
DOUBT_WEIGHT = 0.6
"""A frame whose own next hour was a toss-up is a noisier guide."""
SET_WEIGHT = 1.6
SWEEPS = 2
SAME_DAY_COST = 0.05
"""A second match from one day must be nearer by this share than the best from another."""
SHORTLIST_PER_MATCH = 160
NO_GOOD_PRECEDENT = "no good precedent"
GRADE_FLOORS = {"close": 0.75, "fair": 0.6, "loose": 0.45}


@dataclass(frozen=True)
class Wishes:
    """`zone_weights` stress some zones. `allowed` and `favoured` flag the library's frames."""

    zone_weights: np.ndarray | float = 1.0
    allowed: np.ndarray | None = None
    favoured: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Library:
    """A site's stormy frames, each as the blockage that it led one to expect and as its looks.

    Neither uses anything later than the frame itself.
    """

    index: Index

    @cached_property
    def times_s(self) -> np.ndarray:
        return self.index.times_s[self.index.stormy]

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows = self.index.rows[self.index.stormy]
        # An unseen zone is half blocked: it matches neither a clear nor a blocked one.
        blockage = np.nan_to_num(chances(self.index, rows), nan=0.5).astype("float32")
        blockage = blockage.reshape(len(rows), np.prod(blockage.shape[1:]))
        return blockage, np.square(blockage), np.ascontiguousarray(rows["embedding"])

    def match(
        self, query: np.ndarray, count: int, end_s: float, wishes: Wishes | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Positions in the index of up to `count` precedents before `end_s`, best first, and their similarity."""
        end, wishes = np.searchsorted(self.times_s, end_s), wishes or Wishes()
        blockage, squares, looks = (array[:end] for array in self._arrays)
        wanted = chances(self.index, query[None])[0]
        weights = (np.isfinite(wanted) * LEAD_WEIGHTS[:, None] * wishes.zone_weights).ravel().astype("float32")
        weights *= self.index.bundle.card.recipe.predicts  # The paper's method matches on its embedding alone.
        wanted = np.nan_to_num(wanted).ravel().astype("float32")
        overlap, own, total = blockage @ (weights * wanted), squares @ weights, blockage @ weights
        likeness, sizes = looks @ query["embedding"], own + weights @ wanted**2
        distance = sizes - 2 * overlap + DOUBT_WEIGHT * (total - own) + LOOK_WEIGHT * (1 - likeness)
        if wishes.allowed is not None:
            distance[~wishes.allowed[:end]] = np.inf
        if wishes.favoured is not None:
            distance[wishes.favoured[:end]] *= 0.5
        picks = distinct_events(
            distance, self.times_s, count, lambda near: (blockage[near] - wanted) * np.sqrt(weights)
        )
        similarity = (likeness[picks].clip(0, 1) + (2 * overlap[picks] + 0.1) / (sizes[picks] + 0.1)) / 2
        order = np.argsort(-similarity, kind="stable")
        return self.index.stormy[picks[order]], similarity[order]


def distinct_events(
    distance: np.ndarray, times_s: np.ndarray, count: int, errors_of: Callable[[np.ndarray], np.ndarray] | None = None
) -> np.ndarray:
    """The nearest frame, and others that are an hour or more apart and from other days where that costs little.

    With `errors_of`, which gives how frames differ from the query, the picks offset one another's errors,
    so that "blocked in 3 of 5" is a fair guide. An infinite distance rules a frame out.
    """
    size, eligible = SHORTLIST_PER_MATCH * count, np.count_nonzero(np.isfinite(distance))
    while True:
        near = np.argpartition(distance, size)[:size] if size < eligible else np.flatnonzero(np.isfinite(distance))
        near.sort()
        picks = _choose(
            distance[near].astype(float), times_s[near], None if errors_of is None else errors_of(near), count
        )
        if len(picks) == count or len(near) == eligible:
            return near[picks]
        size *= 8


def _choose(distance: np.ndarray, times_s: np.ndarray, errors: np.ndarray | None, count: int) -> list[int]:
    days, day_cost = times_s // DAY_S, SAME_DAY_COST * (distance + 0.1)

    def cost_of_joining(pick: int) -> np.ndarray:
        cost = day_cost * (days == days[pick]) + (0 if errors is None else SET_WEIGHT * errors @ errors[pick])
        return np.where(np.abs(times_s - times_s[pick]) < MIN_APART_S, np.inf, cost)

    picks: dict[int, np.ndarray] = {}
    while len(picks) < count and np.isfinite(cost := sum(picks.values(), distance)).any():
        picks[int(cost.argmin())] = cost_of_joining(int(cost.argmin()))
    # Each but the nearest is then chosen again, in the light of all the others.
    for _ in range(0 if errors is None else SWEEPS * (len(picks) - 1)):
        del picks[list(picks)[1]]
        pick = int(sum(picks.values(), distance).argmin())
        picks[pick] = cost_of_joining(pick)
    return list(picks)


def grade(similarity: float) -> str:
    return next((name for name, floor in GRADE_FLOORS.items() if similarity >= floor), NO_GOOD_PRECEDENT)
