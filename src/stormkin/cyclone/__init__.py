"""Tropical cyclone intensity from infrared frames."""

from stormkin.cyclone.analogs import similar
from stormkin.cyclone.briefing import report
from stormkin.cyclone.decks import Identifiers, to_atcf
from stormkin.cyclone.estimation import analyse, estimate
from stormkin.cyclone.fetching import fetch
from stormkin.cyclone.live import watch
from stormkin.cyclone.netcdf import to_dataset
from stormkin.cyclone.preparation import prepare
from stormkin.cyclone.reproduction import reproduce
from stormkin.cyclone.scales import convert
from stormkin.cyclone.tracks import read_tracks
from stormkin.cyclone.training import train
from stormkin.cyclone.verification import evaluate
from stormkin.models.cyclone import load_model

__all__ = [
    "Identifiers",
    "analyse",
    "convert",
    "estimate",
    "evaluate",
    "fetch",
    "load_model",
    "prepare",
    "read_tracks",
    "report",
    "reproduce",
    "similar",
    "to_atcf",
    "to_dataset",
    "train",
    "watch",
]
