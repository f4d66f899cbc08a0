"""Finishing a trained bundle on storms that it has not seen: its ranges, its official-wind weights and its library."""

import json

import numpy as np

from stormkin.core.parallel import Progress
from stormkin.cyclone.analogs import LIBRARY, Library
from stormkin.cyclone.encoding import encode
from stormkin.cyclone.estimation import conclude
from stormkin.cyclone.forecast import STRONG_KT, forecast_arrays, timeline, usable_by_storm
from stormkin.cyclone.novelty import NOVELTY, Novelty
from stormkin.cyclone.official import OfficialWinds, fit_weights
from stormkin.cyclone.readers.contract import Frame
from stormkin.cyclone.training_set import at_leads
from stormkin.cyclone.verification import all_scores
from stormkin.models.bundle import Bundle, write_card, write_files
from stormkin.models.cyclone import CycloneBundle

RANGE_COVERAGE = 0.9
DOUBT_STORMS = 5


def finish(bundle: CycloneBundle, training: list[Frame], validation: list[Frame], progress: Progress) -> CycloneBundle:
    held_out = encode(validation, bundle, progress)
    true_kt = at_leads([item.frame for item in held_out], "wind_kt")
    storms, staged = len({frame.storm for frame in validation}), bundle.card.recipe.staged
    trust = 1.0 if staged else storms / (storms + DOUBT_STORMS)
    if not staged:  # The paper's recipes stay as published.
        correction = _wind_correction(forecast_arrays(held_out, bundle)["wind_kt"][:, 0], true_kt[:, 0], trust)
        bundle = _with(bundle, wind_correction=correction)
        bundle = _with(bundle, change_gains=_change_gains(forecast_arrays(held_out, bundle), true_kt, trust))
    bundle = _with(bundle, strong_range_factor=_strong_range_factor(forecast_arrays(held_out, bundle), true_kt, trust))
    outputs = forecast_arrays(held_out, bundle)
    errors_kt = true_kt - outputs["wind_kt"]
    departures = np.zeros((len(held_out), 2))
    for indices, frames, _ in usable_by_storm(held_out):
        official = OfficialWinds.of(None, frames)
        departures[indices] = official.departures(timeline(frames).hours, outputs["wind_kt"][indices, 0])[0]
    fitted = {
        "range_factors": _range_factors(errors_kt / outputs["spread_kt"], trust),
        "official": fit_weights(departures, errors_kt),
    }
    trained = Library.of(encode(training, bundle, progress))
    files = {LIBRARY: Library.of([*(trained.sources or ()), *held_out]).to_bytes()}
    if novelty := Novelty.fit(trained.embeddings, Library.of(held_out).embeddings):
        files[NOVELTY] = novelty.to_bytes()
    card = write_files(bundle.folder, bundle.card.model_copy(update=fitted), files).card
    scores = all_scores(conclude(held_out, Bundle(bundle.folder, card), {}, {})).assign(split="val")
    return write_card(bundle.folder, card.model_copy(update={"scores": json.loads(scores.to_json(orient="records"))}))


def _with(bundle: CycloneBundle, **fitted: object) -> CycloneBundle:
    return Bundle(bundle.folder, bundle.card.model_copy(update=fitted))


def _wind_correction(said_kt: np.ndarray, true_kt: np.ndarray, trust: float) -> tuple[float, float]:
    """A line through the errors. Sensors and best-track practice drift, so a model of past decades is a little off."""
    known = np.isfinite(said_kt + true_kt)
    centred, errors = said_kt[known] - said_kt[known].mean(), (true_kt - said_kt)[known]
    slope = trust * (centred * errors).mean() / (centred.var() + 100)
    return round(float(trust * errors.mean() - slope * said_kt[known].mean()), 2), round(float(1 + slope), 4)


def _change_gains(outputs: dict[str, np.ndarray], true_kt: np.ndarray, trust: float) -> tuple[float, ...]:
    """A network is surer of its trends than new storms justify. Only cases at sea are used."""
    now_kt, used = outputs["wind_kt"][:, :1], np.isfinite(true_kt) & (outputs["land_h"] == 0)
    said, true = (np.where(used, winds - now_kt, 0) for winds in (outputs["wind_kt"], true_kt))
    gains = ((said * true).sum(axis=0) + 1) / ((said * said).sum(axis=0) + 1)
    return tuple((1 + trust * (gains.clip(0, 1) - 1)).round(3).tolist())


def _strong_range_factor(outputs: dict[str, np.ndarray], true_kt: np.ndarray, trust: float) -> float:
    misses = np.abs(true_kt - outputs["wind_kt"]) / outputs["spread_kt"]
    strong, others = (
        misses[part & np.isfinite(misses)] for part in (outputs["wind_kt"] > STRONG_KT, outputs["wind_kt"] <= STRONG_KT)
    )
    if min(len(strong), len(others)) < 100:
        return 1.0
    return round(1 + trust * float(np.quantile(strong, RANGE_COVERAGE) / np.quantile(others, RANGE_COVERAGE) - 1), 3)


def _range_factors(misses: np.ndarray, trust: float) -> tuple[float, ...]:
    """How many spreads hold 90% of the labels at each lead. A lead with few labels borrows from the others."""
    pools = (at_lead if np.isfinite(at_lead).sum() >= 10 else misses for at_lead in misses.T)
    found = np.array([np.nanquantile(np.abs(pool), RANGE_COVERAGE, method="higher") for pool in pools])
    expected = -np.log(1 - RANGE_COVERAGE)  # For the Laplace errors that the head was trained to expect.
    return tuple((expected + trust * (found - expected)).round(3).tolist())
