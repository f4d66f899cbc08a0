"""Real kills and a full disk, through the command line."""

import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

from stormkin import terminal
from stormkin.core.errors import StormkinError
from stormkin.cyclone.readers import read_frames
from stormkin.cyclone.simulation import simulate
from tests.cyclone.files import write_frame_list
from tests.terminal.files import arso_picture


def command(*arguments):
    return [sys.executable, "-m", "stormkin", *map(str, arguments)]


def kill_once_written(arguments, folder):
    with subprocess.Popen(command(*arguments), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not any(folder.glob("[!.]*.nc")):
            time.sleep(0.002)
        process.kill()
    assert process.returncode == -signal.SIGKILL


def with_no_room(*arguments):
    """A cap on file size fails writes as a full disk does."""
    return subprocess.run(
        command(*arguments),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600)),
    )


def test_add_survives_a_kill_and_a_full_disk(tmp_path, cli):
    times = pd.date_range("2026-07-01", periods=24, freq="12h")
    for step, when in enumerate(times):
        arso_picture(tmp_path / "in", when, (0, 2 * step, 5, 48))
    site, whole = (terminal.init(tmp_path / name, "LJLJ", source="arso") for name in ("site", "whole"))
    arguments = ("terminal", "add", site.folder, tmp_path / "in")
    failed = with_no_room(*arguments)
    assert (failed.returncode, failed.stderr, len(site.archive.times())) == (1, "stormkin: File too large\n", 0)
    kill_once_written(arguments, site.archive.folder)
    assert cli(*arguments).returncode == 0
    terminal.add(whole, tmp_path / "in")
    np.testing.assert_array_equal(terminal.outlook(site, times).probability, terminal.outlook(whole, times).probability)


def test_a_half_prepared_set_is_not_read_and_is_finished_by_running_again(tmp_path, cli):
    listed = write_frame_list(tmp_path / "in", *(simulate(frames=3, storm=f"S{k}") for k in range(8)))
    arguments = ("cyclone", "prepare", listed, "--out", tmp_path / "set")
    kill_once_written(arguments, tmp_path / "set")
    with pytest.raises(StormkinError, match="half prepared"):
        read_frames(tmp_path / "set")
    cli(*arguments)
    assert len(read_frames(tmp_path / "set")) == 24


def test_a_full_disk_keeps_the_old_output(tmp_path):
    listed, out = write_frame_list(tmp_path, simulate(frames=3)), tmp_path / "out.csv"
    out.write_text("old")
    failed = with_no_room("cyclone", "estimate", listed, "--out", out)
    assert (failed.returncode, failed.stderr, out.read_text()) == (1, "stormkin: File too large\n", "old")
