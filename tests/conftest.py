import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")

COMMAND = [sys.executable, "-m", "stormkin"]


@pytest.fixture(scope="session")
def real_data():
    """Real imagery, which is not part of the project: see docs/development.md."""
    folder = Path(os.environ.get("STORMKIN_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not (folder / "cyclones").is_dir():
        pytest.skip("no real data; set STORMKIN_DATA")
    return folder


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command in this process, and return what a subprocess would."""
    from stormkin.cli.app import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["stormkin", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code
        if isinstance(code, str):
            code, err = 1, f"{err}{code}\n"
        return subprocess.CompletedProcess(arguments, code, out, err)

    return run
