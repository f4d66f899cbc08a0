"""From prepared frames to a model bundle with calibrated ranges."""

import hashlib
import json
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from stormkin.core.errors import StormkinError, needs_extra
from stormkin.core.parallel import Progress, counted, no_progress, parallel_map
from stormkin.core.storage import PathLike
from stormkin.cyclone.encoding import Encoded, encode
from stormkin.cyclone.estimation import head_outputs, intensity_table, timeline
from stormkin.cyclone.fields import as_model_input, load_field
from stormkin.cyclone.readers.contract import Frame
from stormkin.cyclone.readers.prepared import PreparedSet
from stormkin.cyclone.splits import HELD_OUT_SHARE, shuffled
from stormkin.cyclone.verification import scores, with_truth
from stormkin.models.bundle import WEIGHTS, write_card, write_files
from stormkin.models.cyclone import (
    LEADS_H,
    Architecture,
    CycloneBundle,
    CycloneCard,
    CycloneRecipe,
    Model,
    load_model,
)
from stormkin.models.recipe import Recipe, load_recipe
from stormkin.models.workshop import workshop

if TYPE_CHECKING:
    from stormkin.learning.dr_transformer.batches import TrainingFrames

MAX_LABEL_GAP_H = 12
RANGE_COVERAGE = 0.9


def train(
    data: PathLike,
    out: PathLike,
    recipe: PathLike | CycloneRecipe | None = None,
    *,
    start_from: Model = None,
    epochs: int | None = None,
    seed: int | None = None,
    credit: str = "",
    progress: Progress = no_progress,
) -> CycloneBundle:
    """Train on the `train` storms of a prepared set, and calibrate the ranges on its `val` storms.

    `start_from` is a bundle or "shipped", for which the default recipe is "finetune". Calling again
    after a kill resumes the run. `credit` names the data's providers in the card.
    """
    start = None if start_from is None else load_model(start_from)
    settings = load_recipe(CycloneRecipe, recipe or ("finetune" if start else "default"), epochs=epochs, seed=seed)
    if start:
        shape = set(Architecture.model_fields) - set(Recipe.model_fields)
        settings = settings.model_copy(update={name: getattr(start.card.recipe, name) for name in shape})
    seen = set(start.card.training["storms"] if start else ())
    training, validation = _parts(PreparedSet.open(Path(data)), settings, seen)
    with needs_extra("train"):
        from stormkin.learning.dr_transformer import joint
        from stormkin.learning.loop import Run

    job = {"recipe": settings.model_dump(), "data set": _fingerprint(training), "start": start and start.identity}
    with workshop(Path(out), job) as scratch:
        frames = _training_frames(training, settings, scratch, progress)
        files = joint.train(frames, settings, Run(scratch, settings.seed, progress), start and start.read(WEIGHTS))
        del frames  # Windows cannot remove a file that is still mapped.
        summary = {
            "frames": len(training),
            "first_time": str(min(frame.time for frame in training).date()),
            "last_time": str(max(frame.time for frame in training).date()),
            "credit": " ".join(filter(None, [credit, start and start.card.training["credit"]])),
            "storms": sorted(seen | {frame.storm for frame in training}),
        }
        bundle = write_files(Path(out), CycloneCard(recipe=settings, training=summary), files)
        return write_card(Path(out), _calibrated(bundle, encode(validation, bundle, progress)))


def _parts(prepared: PreparedSet, recipe: CycloneRecipe, seen: set[str]) -> tuple[list[Frame], list[Frame]]:
    """Training and validation frames. Storms that the starting model has seen cannot calibrate its ranges."""
    if prepared.manifest.grid.half_width_km < recipe.grid.half_width_km or not {*recipe.channels} <= {
        *prepared.manifest.channels
    }:
        raise StormkinError(f"{prepared.folder} is too narrow or lacks a channel; prepare it with recipe {recipe.name}")
    frames = sorted(prepared.frames(), key=lambda frame: (frame.storm, frame.time))
    labelled = {frame.storm: frame.labels.split for frame in frames if np.isfinite(frame.labels.wind_kt)}
    training = {storm for storm, split in labelled.items() if split == "train"}
    validation = {storm for storm, split in labelled.items() if split == "val"} - seen
    if not validation:
        validation = set(shuffled(training - seen)[: max(1, round(HELD_OUT_SHARE * len(training)))])
    if not (training - validation and validation):
        raise StormkinError(
            "training needs at least two labelled storms outside the test split: "
            "one to learn from, and one that is new to the model to calibrate its ranges"
        )
    training -= validation
    return [frame for frame in frames if frame.storm in training], [
        frame for frame in frames if frame.storm in validation
    ]


def _fingerprint(frames: list[Frame]) -> str:
    described = [(frame.storm, frame.time, frame.lat, frame.lon, frame.labels) for frame in frames]
    return hashlib.sha256(repr(described).encode()).hexdigest()


def _training_frames(frames: list[Frame], recipe: CycloneRecipe, scratch: Path, progress: Progress) -> "TrainingFrames":
    """Fields go in a memory-mapped file, so that the set may be larger than memory."""
    from stormkin.learning.dr_transformer.batches import TrainingFrames

    shape = (len(recipe.channels), recipe.grid.size_px, recipe.grid.size_px)
    loaded = parallel_map(partial(_model_input, recipe), frames)
    with (scratch / "fields.bin").open("wb") as file:
        for field in counted(loaded, "Loading frames", len(frames), progress):
            file.write(field.astype("float16").tobytes())
    fields = np.memmap(scratch / "fields.bin", "float16", "r", shape=(len(frames), *shape))
    storms = [np.array(list(group)) for _, group in groupby(range(len(frames)), key=lambda k: frames[k].storm)]
    return TrainingFrames(
        fields, timeline(frames), storms, *(_at_leads(frames, name) for name in ("wind_kt", "pressure_hpa"))
    )


def _model_input(recipe: CycloneRecipe, frame: Frame) -> np.ndarray:
    return as_model_input(load_field(frame, recipe.grid, recipe.channels), frame.lat)


def _at_leads(frames: list[Frame], label: str) -> np.ndarray:
    """A label at each lead after each frame, `[frame, lead]`, interpolated across short gaps only."""
    parts = []
    for _, group in groupby(frames, key=lambda frame: frame.storm):
        storm = list(group)
        hours, values = timeline(storm).hours, np.array([getattr(frame.labels, label) for frame in storm])
        wanted, known = hours[:, None] + LEADS_H, np.isfinite(values)
        edges = np.concatenate([[-np.inf], hours[known], [np.inf]])
        gap_h = edges[np.searchsorted(edges, wanted)] - edges[np.searchsorted(edges, wanted, side="right") - 1]
        between = np.interp(wanted, hours[known], values[known]) if known.any() else np.nan
        parts.append(np.where(gap_h <= MAX_LABEL_GAP_H, between, np.nan))
    return np.concatenate(parts).astype("float32")


def _calibrated(bundle: CycloneBundle, validation: list[Encoded]) -> CycloneCard:
    """Scale the head's spread until the range holds 90% of the validation labels at each lead."""
    outputs = head_outputs(validation, bundle)
    misses = (
        np.abs(outputs["wind_kt"] - _at_leads([item.frame for item in validation], "wind_kt")) / outputs["spread_kt"]
    )
    factors = []
    for at_lead in misses.T:
        # A lead that the validation storms are too short to reach borrows from the others.
        known = at_lead if np.isfinite(at_lead).sum() >= 10 else misses
        factors.append(round(float(np.nanquantile(known, RANGE_COVERAGE, method="higher")), 3))
    bundle.card = bundle.card.model_copy(update={"range_factors": tuple(factors)})
    table = scores(with_truth(intensity_table(validation, bundle), validation)).assign(split="val")
    return bundle.card.model_copy(update={"scores": json.loads(table.to_json(orient="records"))})
