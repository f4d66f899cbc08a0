import shutil

import pytest

from stormkin import terminal
from stormkin.terminal.simulation import simulate_site


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """Shared, so not to be changed."""
    site = simulate_site(tmp_path_factory.mktemp("simulated") / "site", days=8)
    terminal.open_index(site)
    return site.folder


@pytest.fixture
def own_site(simulated, tmp_path):
    return shutil.copytree(simulated, tmp_path / "site")


@pytest.fixture
def ljlj(tmp_path):
    return terminal.init(tmp_path / "ljlj", "LJLJ", source="arso")
