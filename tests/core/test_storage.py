import pytest

from stormkin.core.errors import StormkinError
from stormkin.core.storage import replacing, sole_writer


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    def fail_halfway():
        with replacing(tmp_path / "out.csv") as scratch:
            scratch.write_text("ne")
            raise OSError("disk full")

    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(OSError, match="disk full"):
        fail_halfway()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_second_writer_is_turned_away(tmp_path):
    with sole_writer(tmp_path), pytest.raises(StormkinError, match="another stormkin"), sole_writer(tmp_path):
        pass
