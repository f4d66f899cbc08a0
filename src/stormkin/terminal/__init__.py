"""Convective weather around an airport: how bad it is, when it was last seen, and what happened next."""

from stormkin.models.terminal import load_model
from stormkin.terminal.blockage import outlook
from stormkin.terminal.classes import classify, finetune
from stormkin.terminal.index import open_index
from stormkin.terminal.ingest import add
from stormkin.terminal.labelling import label, labels
from stormkin.terminal.precedents import similar
from stormkin.terminal.queries import read_times
from stormkin.terminal.reproduction import reproduce
from stormkin.terminal.shares import coverage
from stormkin.terminal.site import init, open_site
from stormkin.terminal.training import train
from stormkin.terminal.verification import evaluate

__all__ = [
    "add",
    "classify",
    "coverage",
    "evaluate",
    "finetune",
    "init",
    "label",
    "labels",
    "load_model",
    "open_index",
    "open_site",
    "outlook",
    "read_times",
    "reproduce",
    "similar",
    "train",
]
