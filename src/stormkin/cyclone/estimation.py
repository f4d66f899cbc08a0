"""A storm's intensity now and up to a day ahead."""

from collections import Counter
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from stormkin.core.errors import StormkinError
from stormkin.core.parallel import Progress, no_progress
from stormkin.core.times import TIME_DTYPE, to_seconds
from stormkin.cyclone.encoding import Encoded, encode
from stormkin.cyclone.readers import Inputs, read_frames
from stormkin.cyclone.readers.contract import Frame
from stormkin.cyclone.scales import saffir_simpson
from stormkin.models.cyclone import LEADS_H, CycloneBundle, Model, load_model, run_head
from stormkin.models.history import Timeline

WEAKEST_KT = 15
HIGHEST_PRESSURE_HPA = 1015


def estimate(inputs: Inputs, model: Model = None, *, progress: Progress = no_progress) -> pd.DataFrame:
    """One row for each frame and lead, with the 1-minute wind and its 90% range.

    `inputs` is a frame list, netCDF file, folder or xarray object, or a list of them. A row uses only its
    own frame and earlier ones. An unusable frame gets no wind and a `status` that says why.
    """
    bundle = load_model(model)
    encoded = encode(read_frames(inputs), bundle, progress)
    require_usable(encoded)
    return intensity_table(encoded, bundle)


def require_usable(encoded: list[Encoded]) -> None:
    if not encoded:
        raise StormkinError("the input holds no frames")
    if all(item.embedding is None for item in encoded):
        status, _ = Counter(item.status for item in encoded).most_common(1)[0]
        example = next(Path(item.frame.origin).name for item in encoded if item.status == status)
        raise StormkinError(f"no usable frame among {len(encoded)}; {example} is {status}")


def timeline(frames: list[Frame]) -> Timeline:
    lat, lon = np.array([(frame.lat, frame.lon) for frame in frames]).T
    return Timeline(to_seconds([frame.time for frame in frames]) / 3600, lat, lon)


def head_outputs(encoded: list[Encoded], bundle: CycloneBundle) -> dict[str, np.ndarray]:
    """Each of the head's outputs as `[frame, lead]`; NaN for unusable frames and for outputs that it lacks."""
    shape = (len(encoded), len(LEADS_H))
    outputs = {name: np.full(shape, np.nan) for name in ("wind_kt", "spread_kt", "pressure_hpa", "ri_probability")}
    usable = [(index, item.frame, item.embedding) for index, item in enumerate(encoded) if item.embedding is not None]
    for _, storm in groupby(usable, key=lambda entry: entry[1].storm):
        indices, frames, embeddings = map(list, zip(*storm, strict=True))
        for name, values in run_head(bundle.head, bundle.card.recipe, np.stack(embeddings), timeline(frames)).items():
            outputs[name][indices] = values
    return outputs


def intensity_table(encoded: list[Encoded], bundle: CycloneBundle) -> pd.DataFrame:
    outputs = head_outputs(encoded, bundle)
    wind_kt = outputs["wind_kt"].clip(WEAKEST_KT).round(1)
    margin_kt = outputs["spread_kt"] * np.array(bundle.card.range_factors or np.nan)
    times = pd.DatetimeIndex([item.frame.time for item in encoded], dtype=TIME_DTYPE).repeat(len(LEADS_H))
    leads_h = np.tile(LEADS_H, len(encoded))
    return pd.DataFrame(
        {
            "storm": np.repeat([item.frame.storm for item in encoded], len(LEADS_H)),
            "time": times,
            "lead_h": leads_h,
            "valid_time": times + leads_h.astype("timedelta64[h]"),
            "wind_kt": wind_kt.ravel(),
            "wind_low_kt": (wind_kt - margin_kt).clip(0).round(1).ravel(),
            "wind_high_kt": (wind_kt + margin_kt).round(1).ravel(),
            "pressure_hpa": outputs["pressure_hpa"].clip(max=HIGHEST_PRESSURE_HPA).round(1).ravel(),
            "category": pd.array(saffir_simpson(wind_kt.ravel()), dtype=str),
            "status": np.repeat([_status(item) for item in encoded], len(LEADS_H)),
        }
    )


def _status(item: Encoded) -> str:
    """A file too damaged to give its time is known by its name."""
    return f"{item.status} ({Path(item.frame.origin).name})" if pd.isna(item.frame.time) else item.status
