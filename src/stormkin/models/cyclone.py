"""The cyclone bundle: its recipe, its card, and running its head."""

from collections.abc import Callable
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from stormkin.core.grid import Grid
from stormkin.core.storage import Document, PathLike
from stormkin.models.bundle import Bundle, Card, load_bundle
from stormkin.models.history import Timeline, history_context, pick_history
from stormkin.models.recipe import Recipe

LEADS_H = (0, 3, 6, 12, 24)
RAPID_RISE_KT = 30
HEAD_BLOCK = 16
SMOOTHER_FRAMES = 5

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
    temporal: Literal["joint", "none", "smoother", "lstm", "transformer"] = "joint"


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
    settling_steps: int = Field(default=0, ge=0)
    folds: Literal[0, 2, 3, 4, 5, 10] = 0

    # The paper's two stages, and its rivals: see recipes/cyclone/paper.toml.
    loss: Literal["dc", "cross_entropy", "n_pair", "log_ratio", "regression"] = "dc"
    constant_rate: bool = False
    temporal_width: int = Field(default=512, ge=4, multiple_of=4)
    temporal_epochs: int = Field(default=20, ge=1)
    temporal_batch: int = Field(default=8, ge=1)
    temporal_learning_rate: float = Field(default=1e-4, gt=0)
    sequence_length: int = Field(default=7, ge=1)
    forecast_length: int = Field(default=9, ge=1)

    @model_validator(mode="after")
    def _folds_are_for_the_default(self) -> Self:
        if self.staged and self.folds:
            raise ValueError("the paper's two-stage recipes need folds = 0")
        return self

    @property
    def staged(self) -> bool:
        return self.temporal != "joint"

    @property
    def feeds_back(self) -> bool:
        """Whether the head reads its own earlier estimates."""
        return self.temporal in ("lstm", "transformer")

    def sequenced(self, step_h: float) -> Self:
        """A staged recipe's history: its sequence of frames, at the data's own time step."""
        lengths = {"none": 1, "smoother": SMOOTHER_FRAMES}
        length = lengths.get(self.temporal, max(self.sequence_length, self.forecast_length))
        return self.model_copy(update={"history_ages_h": tuple(step_h * k for k in range(length))})


class OfficialWeights(Document):
    """For each lead: the weights on an official wind's two departures from the estimate, and the range's shrinkage."""

    weights: tuple[tuple[float, float], ...]
    range_shrinkage: tuple[float, ...]


class Adjustment(Document):
    """The weight on each named term: for the wind at each lead, and for the log-odds of a rapid rise."""

    wind: dict[str, tuple[float, ...]]
    rapid: dict[str, float]


class CycloneCard(Card):
    JOB: ClassVar[str] = "cyclone"

    job: str = JOB
    recipe: CycloneRecipe
    range_factors: tuple[float, ...] | None = None
    """For each lead, how many of the head's `spread_kt` reach the ends of the 90% range."""
    strong_range_factor: float | tuple[float, ...] = 1.0
    """How much wider the range must be for the strongest storms, at all leads or at each."""
    wind_correction: tuple[float, float] = (0.0, 1.0)
    """The offset in knots and the gain that bring the head's winds into line with the held-out storms."""
    change_gains: tuple[float, ...] = (1.0,) * len(LEADS_H)
    """For each lead, the share of the head's forecast change that the held-out storms bore out."""
    adjustment: Adjustment | None = None
    official: OfficialWeights | None = None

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


def run_head(
    head: Callable[..., dict[str, np.ndarray]],
    recipe: CycloneRecipe,
    embeddings: np.ndarray,
    timeline: Timeline,
    true_kt: np.ndarray | None = None,
) -> dict[str, np.ndarray]:
    """A head's outputs as `[frame, lead]`, for one storm's frames in time order.

    A head that reads earlier winds gets its own estimates, or `true_kt` in the paper's hindsight experiment.
    """
    history = pick_history(timeline.hours, recipe.history_ages_h)
    context, blocks = history_context(timeline, history), []
    size, said_kt = 1 if recipe.staged else HEAD_BLOCK, np.zeros(len(history))
    # Blocks of one size keep the arithmetic, and so each earlier row, the same when frames are added.
    for start in range(0, len(history), size):
        rows = np.arange(start, start + size).clip(max=len(history) - 1)
        slots, present = history[rows].clip(0), history[rows] >= 0
        blocks.append(
            head(embeddings=embeddings[slots], context=context[rows], present=present, earlier_kt=said_kt[slots])
        )
        said_kt[rows] = blocks[-1]["wind_kt"][:, 0]
        if true_kt is not None:
            said_kt[rows] = np.where(np.isnan(true_kt[rows]), said_kt[rows], true_kt[rows])
    return {name: np.concatenate([block[name] for block in blocks])[: len(history)] for name in blocks[0]}
