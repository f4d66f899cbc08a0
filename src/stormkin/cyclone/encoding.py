"""Encoding each frame once, on every core. A frame with a rough centre is first centred better."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from stormkin.core.errors import UnusableFrameError
from stormkin.core.grid import within
from stormkin.core.parallel import Progress, counted, no_progress, parallel_map
from stormkin.cyclone.fields import as_model_input, first_usable, load_scene, moments, to_field
from stormkin.cyclone.novelty import novelty_in
from stormkin.cyclone.readers.contract import Frame
from stormkin.models.cyclone import CycloneBundle

OK = "ok"
CORE_KM = 100
CENTRING_STEPS = 3
SMALLEST_STEP_KM = 10  # Less than this is within the doubt of a best-track centre.


@dataclass(frozen=True, eq=False)
class Encoded:
    """A frame and its embedding, or no embedding and the reason in `status`."""

    frame: Frame
    status: str
    embedding: np.ndarray | None = None
    shift_km: tuple[float, float] = (0.0, 0.0)
    """How far north and east of the given centre the image puts it."""
    filled_share: float = 0.0
    """How much of the core was missing."""

    def field(self, bundle: CycloneBundle) -> np.ndarray:
        """The image as the model saw it, read again."""
        card = bundle.card
        return to_field(load_scene(self.frame, card.grid, card.channels), card.grid, card.channels, self.shift_km)


def encode(frames: Iterable[Frame], bundle: CycloneBundle, progress: Progress = no_progress) -> list[Encoded]:
    """One entry for each storm and time, in that order."""
    grouped = moments(frames)
    bundle.encoder  # noqa: B018  (load it before the threads race to)
    encoded = parallel_map(partial(encode_moment, bundle), grouped)
    return list(counted(encoded, "Reading frames", len(grouped), progress))


def encode_moment(bundle: CycloneBundle, moment: list[Frame]) -> Encoded:
    frame, result = first_usable(moment, partial(_encode_frame, bundle))
    return Encoded(frame, f"unusable: {result}") if isinstance(result, str) else result


def _encode_frame(bundle: CycloneBundle, frame: Frame) -> Encoded:
    grid, channels = bundle.card.grid, bundle.card.channels
    scene, shift_km = load_scene(frame, grid, channels), np.zeros(2)
    field = to_field(scene, grid, channels)
    embedding, step_km = embed(bundle, field, frame.lat)
    for _ in range(CENTRING_STEPS if frame.live_centre else 0):
        if np.hypot(*step_km) < SMALLEST_STEP_KM:
            break
        try:
            field = to_field(scene, grid, channels, tuple(shift_km + step_km))
        except UnusableFrameError:  # The image ends too near the better centre.
            break
        shift_km += step_km
        embedding, step_km = embed(bundle, field, frame.lat)
    if (novelty := novelty_in(bundle)) and novelty.of(embedding) > 1:
        raise UnusableFrameError(
            "it is unlike any cyclone that the model knows; check the band, calibration and centre"
        )
    return Encoded(
        frame, OK, embedding, (shift_km[0], shift_km[1]), float(np.isnan(field[0, within(grid, CORE_KM)]).mean())
    )


def embed(bundle: CycloneBundle, field: np.ndarray, lat: float) -> tuple[np.ndarray, np.ndarray]:
    """A field's embedding, and how far north and east of its middle the storm's centre seems to be.

    With no latitude the hemisphere is unknown, so both mirror images count equally.
    """
    embeddings, centres_km = [], []
    for sign in (1, -1) if np.isnan(lat) else (-1 if lat < 0 else 1,):
        seen = bundle.encoder(field=as_model_input(field, sign, bundle.card.recipe)[None])
        embeddings.append(seen["embedding"][0])
        centres_km.append(seen["centre_km"][0] * (sign, 1) if "centre_km" in seen else np.zeros(2))
    return np.mean(embeddings, axis=0), np.mean(centres_km, axis=0)
