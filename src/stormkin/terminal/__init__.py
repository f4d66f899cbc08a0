"""Convective weather around an airport: how bad it is, when it was last seen, and what happened next."""

from stormkin.models.terminal import load_model
from stormkin.terminal.action_log import actions, add_action, log, remove_actions
from stormkin.terminal.aftermath import action_summary, outcome_summary, zone_timing
from stormkin.terminal.blockage import outlook
from stormkin.terminal.briefing import report
from stormkin.terminal.checking import check_source
from stormkin.terminal.classes import classify, finetune, worth_labelling
from stormkin.terminal.diagnosis import diagnose
from stormkin.terminal.fetching import fetch
from stormkin.terminal.filters import Filters
from stormkin.terminal.index import open_index
from stormkin.terminal.ingest import add
from stormkin.terminal.labelling import add_label, label, labels, remove_label
from stormkin.terminal.live import watch
from stormkin.terminal.precedents import similar
from stormkin.terminal.queries import read_times
from stormkin.terminal.reproduction import reproduce
from stormkin.terminal.results import add_outcomes, outcomes
from stormkin.terminal.shares import coverage
from stormkin.terminal.site import init, open_site
from stormkin.terminal.training import train
from stormkin.terminal.verification import evaluate

__all__ = [
    "Filters",
    "action_summary",
    "actions",
    "add",
    "add_action",
    "add_label",
    "add_outcomes",
    "check_source",
    "classify",
    "coverage",
    "diagnose",
    "evaluate",
    "fetch",
    "finetune",
    "init",
    "label",
    "labels",
    "load_model",
    "log",
    "open_index",
    "open_site",
    "outcome_summary",
    "outcomes",
    "outlook",
    "read_times",
    "remove_actions",
    "remove_label",
    "report",
    "reproduce",
    "similar",
    "train",
    "watch",
    "worth_labelling",
    "zone_timing",
]
