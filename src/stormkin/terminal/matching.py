"""Choosing precedents: an exact scan for the nearest scenes, then a few that are distinct events."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stormkin.terminal.archive import DAY_S
from stormkin.terminal.blockage import chances
from stormkin.terminal.index import Index

MIN_APART_S = 3600
LEAD_WEIGHTS = np.array([0.7, 1.0, 1.3], "float32")
LOOK_WEIGHT = 1.0
BALANCE_WEIGHT = 1.5
SAME_DAY_COST = 0.05
"""A second match from one day must be nearer by this share than the best from another."""
SHORTLIST_PER_MATCH = 80
NO_GOOD_PRECEDENT = "no good precedent"
GRADE_FLOORS = {"close": 0.7, "fair": 0.55, "loose": 0.4}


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

    def match(self, query: np.ndarray, count: int, end_s: float) -> tuple[np.ndarray, np.ndarray]:
        """Positions in the index of up to `count` precedents before `end_s`, best first, and their similarity."""
        end = np.searchsorted(self.times_s, end_s)
        blockage, squares, looks = (array[:end] for array in self._arrays)
        wanted = chances(self.index, query[None])[0]
        weights = (np.isfinite(wanted) * LEAD_WEIGHTS[:, None] ** 2).ravel()
        weights *= self.index.bundle.card.recipe.predicts  # The paper's method matches on its embedding alone.
        wanted = np.nan_to_num(wanted).ravel().astype("float32")
        overlap, sizes = blockage @ (weights * wanted), squares @ weights + weights @ wanted**2
        likeness = looks @ query["embedding"]
        distance = (sizes - 2 * overlap).clip(0) + LOOK_WEIGHT * (1 - likeness)
        picks = distinct_events(
            distance, self.times_s, count, lambda near: (blockage[near] - wanted) * np.sqrt(weights)
        )
        similarity = (likeness[picks].clip(0, 1) + (2 * overlap[picks] + 0.3) / (sizes[picks] + 0.3)) / 2
        order = np.argsort(-similarity, kind="stable")
        return self.index.stormy[picks[order]], similarity[order]


def distinct_events(
    distance: np.ndarray, times_s: np.ndarray, count: int, errors_of: Callable[[np.ndarray], np.ndarray] | None = None
) -> np.ndarray:
    """Near frames that are an hour or more apart, and from different days where that costs little.

    With `errors_of`, which gives how frames differ from the query, later picks offset the errors of earlier ones,
    so that "blocked in 3 of 5" is a fair guide. An infinite distance rules a frame out.
    """
    size, eligible = SHORTLIST_PER_MATCH * count, np.count_nonzero(np.isfinite(distance))
    while True:
        near = np.argpartition(distance, size)[:size] if size < eligible else np.flatnonzero(np.isfinite(distance))
        near.sort()
        errors = np.zeros((len(near), 1)) if errors_of is None else errors_of(near)
        picks = _greedy(distance[near].astype(float), times_s[near], errors, count)
        if len(picks) == count or len(near) == eligible:
            return near[picks]
        size *= 8


def _greedy(distance: np.ndarray, times_s: np.ndarray, errors: np.ndarray, count: int) -> list[int]:
    picks: list[int] = []
    cost = distance.copy()
    while len(picks) < count and np.isfinite(cost).any():
        pick = int(cost.argmin())
        picks.append(pick)
        cost += SAME_DAY_COST * (distance + 0.1) * (times_s // DAY_S == times_s[pick] // DAY_S)
        cost += BALANCE_WEIGHT * errors @ errors[pick] / 2
        cost[np.abs(times_s - times_s[pick]) < MIN_APART_S] = np.inf
    return picks


def grade(similarity: float) -> str:
    return next((name for name, floor in GRADE_FLOORS.items() if similarity >= floor), NO_GOOD_PRECEDENT)
