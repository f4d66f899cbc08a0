import subprocess
import sys
from pathlib import Path

import torch

from tests.conftest import TORCHRUN


def test_two_processes_get_the_gradients_of_one(tmp_path):
    script = Path(__file__).with_name("one_step.py")
    subprocess.run([sys.executable, script, tmp_path / "one"], check=True)
    subprocess.run([*TORCHRUN, script, tmp_path / "two"], check=True, timeout=300)
    alone = torch.load(tmp_path / "one/0.pt")
    assert len(alone) == 5
    for rank in (0, 1):
        for expected, found in zip(alone, torch.load(tmp_path / f"two/{rank}.pt"), strict=True):
            for ours, theirs in zip(expected, found, strict=True):
                assert (ours - theirs).norm() < 1e-3 * ours.norm()
