"""Whole jobs on real files, beside the least that each must do. Usage: files.py DATA"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from timing import report, side_by_side

from stormkin import cyclone, terminal
from stormkin.core.output import to_csv
from stormkin.core.parallel import parallel_map


def on_all_cores(function: object, items: list[Path]) -> None:
    for _ in parallel_map(function, items):
        pass


def estimate(data: Path, work: Path, count: int) -> None:
    listed = pd.read_csv(data / "cyclones/frames.csv").tail(count)
    for column in ("path", "calibration"):
        listed[column] = [(data / "cyclones" / name).resolve() for name in listed[column]]
    listed.to_csv(work / "frames.csv", index=False)
    bundle, field = cyclone.load_model(), np.full((1, 1, 176, 176), 250, "float32")

    def least(path: Path) -> None:
        Image.open(path).load()
        bundle.encoder(field=field)

    rivals = {
        f"only decoding and encoding {count} frames": lambda: on_all_cores(least, list(listed.path)),
        "estimate, files to CSV": lambda: to_csv(cyclone.estimate(work / "frames.csv")),
    }
    report(side_by_side(rivals, 2, warm_up=count < 500))


def add(data: Path, work: Path, count: int) -> None:
    pictures, sites = sorted(data.glob("radar/frames/2026/08/*/*.webp"))[-count:], iter(range(99))

    def ours() -> None:
        terminal.add(terminal.init(work / f"{count}-{next(sites)}", "LJLJ", source="arso"), pictures)

    rivals = {f"only decoding {count} pictures": lambda: on_all_cores(lambda path: Image.open(path).load(), pictures)}
    report(side_by_side(rivals | {"add, with embeddings": ours}, 2, warm_up=count < 500))


def processes(data: Path, site: Path) -> None:
    def command(*arguments: object) -> object:
        return lambda: subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)

    rivals = {
        "python -c 'import torch, timm'": command("-c", "import torch, timm"),
        "cyclone estimate, one file": command(
            "-m", "stormkin", "cyclone", "estimate", min(data.glob("samples/hursat/*"))
        ),
        "terminal similar, one time": command(
            "-m", "stormkin", "terminal", "similar", site, "--at", "2026-08-18T12:00"
        ),
        "--help": command("-m", "stormkin", "--help"),
    }
    report(side_by_side(rivals, 3))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for size in (200, 2000):
            estimate(Path(sys.argv[1]), Path(folder), size)
            add(Path(sys.argv[1]), Path(folder), size)
        processes(Path(sys.argv[1]), Path(folder, "2000-0"))
