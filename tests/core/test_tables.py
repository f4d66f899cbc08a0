import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stormkin.core.errors import StormkinError
from stormkin.core.output import to_csv
from stormkin.core.tables import read_table
from stormkin.core.times import parse_time

CLEAN = "name,time,wind_kt\nZoë,2026-08-17T17:30Z,45.5\nB,2026-08-03T00:00Z,\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    table = read_table(tmp_path / "t.csv", ["name", "time"])
    return list(table.text("name")), list(table.times("time")), list(table.numbers("wind_kt").fillna(-1))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace("\n", "\r\n"), "cp1252"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace(",", ";").replace(".", ","), "utf-8"),
        (CLEAN.replace(",", " , "), "utf-8"),
        ("Storms of August, by time\n\n" + CLEAN.replace("\n", "\n,,\n"), "utf-8"),
        ("sep=;\nName;Time;Wind (kt);\nZoë;17.08.2026 17:30;45,5;\nB;03.08.2026 00:00;n/a;\n", "utf-8"),
        ("name,time,wind_kt\nZoë,8/17/2026 5:30 PM,45.5\nB,8/3/2026 12:00 AM\n", "utf-8"),
        ("name,time,wind_kt\nZoë,17/08/2026 17:30,45.5\nB,03/08/2026,\n", "utf-8"),
        ("name,time,wind_kt\nZoë,2026-08-17 19:30 UTC+2,45.5\nB,2026080300,\n", "utf-8"),
        ("name,time,wind_kt\nZoë,17 Aug 2026 17:30,45.5\nB,2026/08/03 02:00+02:00,\n", "utf-8"),
    ],
)
def test_as_people_save_it(tmp_path, text, encoding):
    times = [pd.Timestamp("2026-08-17T17:30Z"), pd.Timestamp("2026-08-03T00:00Z")]
    assert read(tmp_path, text, encoding) == (["Zoë", "B"], times, [45.5, -1])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("A,03/04/2026,1", "line 3.*day/month or month/day"),
        ("A,17:30,1", "line 3.*not a time"),
        ("A,2026-08-17T15:00:00 02:00,1", "line 3.*two clock times"),
        ("A,2026-02-30 10:00,1", "line 3.*not a time"),
        ("A,2026-08-17 17:30 XYZ,1", "line 3.*not a time"),
        ("A,2026-08-17,fast", "line 3.*'fast' is not a number"),
        ('A,2026-08-17,"1,005"', "line 3.*decimal comma or a thousands mark"),
        ("A,2026-08-17,45,5", "line 3.*4 cells under 3"),
        ('"A,2026-08-17,4', "line 3.*broken quoting"),
    ],
)
def test_doubt_is_reported_with_its_line(tmp_path, row, message):
    with pytest.raises(StormkinError, match=message):
        read(tmp_path, f"name,time,wind_kt\n\n{row}\n")


@pytest.mark.parametrize("row", ["A;2026-08-17;1.005;12,5", 'A,2026-08-17,"1,005",12.5'])
def test_other_numbers_settle_a_thousands_mark(tmp_path, row):
    assert read(tmp_path, f"{row[1].join(['name', 'time', 'wind_kt', 'lat'])}\n{row}\n")[2] == [1005]


def test_a_missing_column_is_named(tmp_path):
    with pytest.raises(StormkinError, match="no column named time"):
        read(tmp_path, "name,when\nA,B\n")


def test_local_clocks():
    assert parse_time("2026-07-01 12:00", "America/Chicago") == pd.Timestamp("2026-07-01T17:00Z")
    with pytest.raises(StormkinError, match="clocks change"):
        parse_time("2026-11-01 01:30", "America/Chicago")


@given(st.lists(st.text('ab=+-@,;"\n é', min_size=1).map(lambda text: text.strip() or "x"), min_size=1, max_size=5))
def test_exported_text_is_no_formula_and_reads_back(tmp_path_factory, names):
    folder = tmp_path_factory.mktemp("round")
    text = to_csv(pd.DataFrame({"name": names, "time": pd.Timestamp("2026-01-01T00:00Z")}))
    assert read(folder, text)[0] == names
    assert not pd.read_csv(folder / "t.csv").name.str[0].isin(list("=+-@")).any()


@given(st.text('0123456789-/.:TZ ,;"\nnametime', max_size=60))
def test_no_text_ends_in_a_traceback(tmp_path_factory, body):
    try:
        names, times, _ = read(tmp_path_factory.mktemp("fuzz"), "name,time,wind_kt\n" + body)
    except StormkinError:
        return
    assert len(names) == len(times)
