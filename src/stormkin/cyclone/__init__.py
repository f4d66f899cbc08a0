"""Tropical cyclone intensity from infrared frames."""

from stormkin.cyclone.estimation import estimate
from stormkin.cyclone.preparation import prepare
from stormkin.cyclone.reproduction import reproduce
from stormkin.cyclone.training import train
from stormkin.cyclone.verification import evaluate
from stormkin.models.cyclone import load_model

__all__ = ["estimate", "evaluate", "load_model", "prepare", "reproduce", "train"]
