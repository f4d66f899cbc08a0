"""A folder of experiments, each run once: a reproduction that is stopped carries on with the next."""

import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from stormkin.core.errors import StormkinError, unknown_name
from stormkin.core.storage import PathLike, read_fields, replacing, write_text

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Study:
    folder: Path

    @classmethod
    def open(cls, out: Path, plan: dict[str, Any]) -> "Study":
        """`plan` is whatever must not change between sittings."""
        record = out / "work" / "plan.json"
        if record.exists() and read_fields(record) != json.loads(json.dumps(plan)):
            raise StormkinError(f"{out} holds a reproduction with other data or settings; choose a new folder")
        write_text(record, json.dumps(plan))
        return cls(record.parent)

    def once(self, name: str, experiment: Callable[[Path], Arrays]) -> Arrays:
        """An experiment's arrays. It is given a folder for checkpoints, which goes when it has finished."""
        scratch = self.folder / re.sub(r"[^\w.]+", "-", name)
        path = scratch.with_name(f"{scratch.name}.npz")
        if not path.exists():
            arrays = experiment(scratch)
            with replacing(path) as written:
                np.savez_compressed(written, allow_pickle=False, **arrays)
        shutil.rmtree(scratch, ignore_errors=True)
        with np.load(path) as stored:
            return dict(stored)


def expectation(seconds: float, memory_bytes: float) -> str:
    taken = f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{max(1, round(seconds / 60))} minutes"
    return f"From the start this should take about {taken} on this machine, and {memory_bytes / 1e9:.1f} GB of memory."


def verdict(low: float, high: float) -> str:
    """Of a claim that some difference is positive, given that difference's interval."""
    return "held" if low > 0 else "reversed" if high < 0 else "inconclusive"


def read_scale(shipped: Path, scale: PathLike) -> dict[str, Any]:
    """The changes that a scale makes to recipes: one of those in the folder `shipped`, or a `.toml` file."""
    names = sorted(path.stem for path in shipped.glob("*.toml"))
    if Path(scale).suffix != ".toml" and str(scale) not in names:
        raise unknown_name("scale", str(scale), names)
    return read_fields(shipped / "full.toml") | read_fields(
        shipped / f"{scale}.toml" if scale in names else Path(scale)
    )
