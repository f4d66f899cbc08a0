"""Encoding each frame once, on every core."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from stormkin.core.parallel import Progress, counted, no_progress, parallel_map
from stormkin.cyclone.fields import as_model_input, first_usable, moments
from stormkin.cyclone.readers.contract import Frame
from stormkin.models.cyclone import CycloneBundle

OK = "ok"


@dataclass(frozen=True)
class Encoded:
    """A frame and its embedding, or no embedding and the reason in `status`."""

    frame: Frame
    status: str
    embedding: np.ndarray | None = None


def encode(frames: Iterable[Frame], bundle: CycloneBundle, progress: Progress = no_progress) -> list[Encoded]:
    """One entry for each storm and time, in that order."""
    grouped = moments(frames)
    bundle.encoder  # noqa: B018  (load it before the threads race to)
    encoded = parallel_map(partial(_encode_moment, bundle), grouped)
    return list(counted(encoded, "Reading frames", len(grouped), progress))


def _encode_moment(bundle: CycloneBundle, moment: list[Frame]) -> Encoded:
    frame, field = first_usable(moment, bundle.card.grid, bundle.card.channels)
    if isinstance(field, str):
        return Encoded(frame, f"unusable: {field}")
    return Encoded(frame, OK, embed(bundle, field, frame.lat))


def embed(bundle: CycloneBundle, field: np.ndarray, lat: float) -> np.ndarray:
    """With no latitude the hemisphere is unknown, so both mirror images count equally."""
    views = np.stack(
        [as_model_input(field, sign, bundle.card.recipe) for sign in ((1, -1) if np.isnan(lat) else (lat,))]
    )
    return np.mean([bundle.encoder(field=view[None])["embedding"][0] for view in views], axis=0)
