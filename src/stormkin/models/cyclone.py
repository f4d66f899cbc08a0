"""The cyclone bundle: its recipe, its card, and running its head."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from stormkin.core.grid import Grid
from stormkin.core.storage import PathLike
from stormkin.models.bundle import Bundle, Card, load_bundle
from stormkin.models.history import Timeline, history_context, pick_history
from stormkin.models.recipe import Recipe

LEADS_H = (0, 3, 6, 12, 24)
RAPID_RISE_KT = 30
HEAD_BLOCK = 16

Channel = Literal["ir", "wv", "pmw"]


class Architecture(Recipe):
    """The settings that fix a network's shape, and so cannot change when training starts from a model."""

    grid: Grid
    channels: tuple[Channel, ...] = Field(min_length=1)
    backbone: str
    blocks: tuple[int, ...] = Field(min_length=1, max_length=4)
    input_px: int = Field(ge=16, le=512)
    view_radius_km: float = Field(gt=0)
    centre_zoom: float = Field(ge=1)
    embedding_size: int = Field(ge=4, multiple_of=4)
    history_ages_h: tuple[float, ...] = Field(min_length=1)


class CycloneRecipe(Architecture):
    """Every setting is explained in recipes/cyclone/default.toml."""

    JOB: ClassVar[str] = "cyclone"

    pretrained: bool
    epochs: int = Field(ge=1)
    batch_frames: int = Field(ge=2)
    run_frames: int = Field(ge=1)
    learning_rate: float = Field(gt=0)
    weight_decay: float = Field(ge=0)
    freeze_norm_after: float = Field(ge=0, le=1)
    centre_jitter_km: float = Field(ge=0)
    dc_weight: float = Field(ge=0)
    ri_weight: float = Field(ge=0)
    int8: bool


class CycloneCard(Card):
    JOB: ClassVar[str] = "cyclone"

    job: str = JOB
    recipe: CycloneRecipe
    range_factors: tuple[float, ...] | None = None
    """For each lead, how many of the head's `spread_kt` reach the ends of the 90% range."""

    @property
    def grid(self) -> Grid:
        return self.recipe.grid

    @property
    def channels(self) -> tuple[str, ...]:
        return self.recipe.channels


CycloneBundle = Bundle[CycloneCard]
Model = PathLike | CycloneBundle | None


def load_model(model: Model = None) -> CycloneBundle:
    """The cyclone bundle in a folder, or the shipped one."""
    return load_bundle(CycloneCard, model)


def run_head(bundle: CycloneBundle, embeddings: np.ndarray, timeline: Timeline) -> dict[str, np.ndarray]:
    """The head's outputs as `[frame, lead]`, for one storm's frames in time order."""
    history = pick_history(timeline.hours, bundle.card.recipe.history_ages_h)
    context = history_context(timeline, history)
    blocks = []
    # Blocks of one size keep the arithmetic, and so each earlier row, the same when frames are added.
    for start in range(0, len(history), HEAD_BLOCK):
        rows = np.arange(start, start + HEAD_BLOCK).clip(max=len(history) - 1)
        slots = history[rows]
        blocks.append(bundle.head(embeddings=embeddings[slots.clip(0)], context=context[rows], present=slots >= 0))
    return {name: np.concatenate([block[name] for block in blocks])[: len(history)] for name in blocks[0]}
