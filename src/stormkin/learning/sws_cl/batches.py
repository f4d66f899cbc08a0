"""Batches of stormy scenes with their own next hour."""

from dataclasses import dataclass

import numpy as np

from stormkin.learning.loop import Batch
from stormkin.models.terminal import INPUT_GRID

ZONES_PER_BATCH = 120


@dataclass(frozen=True)
class TrainingScenes:
    """`history[option, scene, slot]` and `future[scene, lead]` index `counts`, or are -1.

    Each option is the history that a feed with another time step would have given.
    """

    counts: np.ndarray
    minutes: np.ndarray
    history: np.ndarray
    option_shares: tuple[float, ...]
    future: np.ndarray
    weights: np.ndarray
    zone_cover: np.ndarray


def assemble(scenes: TrainingScenes, size: int, random: np.random.Generator) -> Batch:
    picks = random.choice(len(scenes.weights), size, p=scenes.weights)
    history = scenes.history[random.choice(len(scenes.option_shares), size, p=scenes.option_shares), picks]
    frames = np.hstack([history, scenes.future[picks]])
    counts = scenes.counts[frames.clip(0)]
    counts[frames < 0] = 0
    for scene in counts:
        if random.random() < 0.1:  # The edge of radar cover may lie anywhere.
            scene[..., : random.integers(INPUT_GRID.size_px // 2)] = 0
    slots = history.shape[1]
    return {
        "counts": counts[:, :slots],
        "age_min": np.where(history < 0, 0, scenes.minutes[history[:, :1]] - scenes.minutes[history]).astype("float32"),
        "future": counts[:, slots:],
        "cover": scenes.zone_cover[random.integers(len(scenes.zone_cover), size=ZONES_PER_BATCH)],
    }
