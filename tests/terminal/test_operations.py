import json

import numpy as np
import pandas as pd
import pytest

from stormkin import terminal
from stormkin.core.errors import StormkinError
from stormkin.core.output import to_csv
from stormkin.terminal.summary import summarise_answer
from tests.terminal.files import CLEAR, cell, site_with, write_zones

NOON = "2026-06-07T15:00Z"
T = pd.Timestamp


def test_polygons_fixes_and_lines_become_zones(tmp_path):
    zones = write_zones(
        tmp_path,
        ("Box", "Polygon", [[[10.2, 9.9], [10.4, 9.9], [10.4, 10.1], [10.2, 10.1], [10.2, 9.9]]], {}),
        ("GATE", "Point", [10, 10.5], {"radius_NM": "5"}),
        ("final", "LineString", [[9.8, 10], [10, 10]], {"radius_km": 0.1}),
    )
    site = site_with(tmp_path / "site", {"2026-06-01": cell(55, 0)}, zones=zones)
    assert site.zones.masks.sum(axis=(1, 2))[:2] == pytest.approx([21.93 * 22.12, np.pi * 9.26**2], rel=0.05)
    assert terminal.coverage(site).set_index("zone").blocked.to_dict() == {"Box": False, "GATE": True, "final": False}
    assert list(terminal.outlook(site).query("lead_min == 30 and probability > 0.3").zone) == ["GATE"]


@pytest.mark.parametrize(
    ("feature", "cause"),
    [
        (("A", "Point", [10, 10], {}), "needs radius_nm"),
        (("A", "Point", [50, 10], {"radius_nm": 3}), "longitude first"),
        (("A", "Blob", [], {}), "feature 1"),
    ],
)
def test_bad_zones_are_named(tmp_path, feature, cause):
    with pytest.raises(StormkinError, match=cause):
        terminal.init(tmp_path / "site", lat=10, lon=10, zones=write_zones(tmp_path, feature))
    assert not (tmp_path / "site").exists()


def test_focus_and_clear(tmp_path):
    east, west, north = cell(0, 40), cell(0, -40), cell(40, 0)
    site = site_with(
        tmp_path,
        {
            "2026-06-01": east,
            "2026-06-02": np.maximum(west, north),
            "2026-06-09": np.maximum.reduce([east, west, north]),
        },
    )

    def best_day(**filters):
        return terminal.similar(site, k=1, filters=terminal.Filters(**filters)).match_time[0].day

    assert [best_day(), best_day(focus=["e"]), best_day(clear=["W"])] == [2, 1, 1]
    assert terminal.similar(site, k=1).reasons[0] == "Agrees: N, W blocked. Differs: E open then."
    with pytest.raises(StormkinError, match="unknown zone 'X'; choose from: field"):
        best_day(focus=["X"])


def test_filters_use_local_time_classes_and_the_log(own_site):
    terminal.init(own_site, time_zone="Asia/Tokyo")
    terminal.add_action(own_site, "2026-06-03 17:00", "2026-06-03 17:30", "GS", value="09L")

    def matches(**filters):
        return terminal.similar(own_site, NOON, k=3, filters=terminal.Filters(**filters)).match_time

    assert set(matches(hours="23-0").dt.hour) <= {14, 15}
    assert set(matches(weekdays="tue", hours="0-12").dt.day) == {1}  # Monday's late afternoon is Tuesday in Tokyo.
    assert matches(months="jul-may").isna().all()
    assert matches(after="2026-06-05").min() >= T("2026-06-05T00:00Z")
    assert set(terminal.classify(own_site, matches(classes=["Mild"]))["class"]) == {"mild"}
    assert matches(logged=["ground stop", "value=09l"]).between(T("2026-06-03T14:00Z"), T("2026-06-03T18:30Z")).all()


def test_entries_are_imported_once_corrected_removed_and_exported(own_site, tmp_path):
    file = tmp_path / "log.csv"
    file.write_text(
        "Start,End,Type,Resource,Value,Note,Runway\n2026-06-01 14:00,,MIT,W,20,=1+1,27\n2026-06-01 15:00,,GS,,,,\n"
    )
    assert terminal.log(own_site, file) == {"added": 2, "corrected": 0, "unchanged": 0}
    assert terminal.log(own_site, file)["unchanged"] == 2
    file.write_text(to_csv(terminal.actions(own_site)).replace("T14:00", "T13:50"))
    assert "'=1+1" in file.read_text()
    assert terminal.log(own_site, file) == {"added": 0, "corrected": 1, "unchanged": 1}
    entries = terminal.actions(own_site)
    assert entries.loc[0, ["start", "note", "runway"]].tolist() == [T("2026-06-01T13:50Z"), "=1+1", "27"]
    with pytest.raises(StormkinError, match="nothing was removed"):
        terminal.remove_actions(own_site, [entries.id[0], "nonesuch"])
    terminal.remove_actions(own_site, [entries.id[1]])
    assert list(terminal.actions(own_site).type) == ["MIT"]


def test_bts_clocks_across_zones_midnight_and_daylight_saving(tmp_path):
    site = terminal.init(tmp_path, "KATL")
    (tmp_path / "bts.csv").write_text(
        "FL_DATE,ORIGIN,DEST,CRS_DEP_TIME,DEP_DELAY,CRS_ARR_TIME,ARR_DELAY,CANCELLED,DIVERTED,\n"
        "3/7/2026 12:00:00 AM,LAX,ATL,2230,0,0645,30.00,0.00,0.00,\n"  # Lands after the clocks go forward.
        "3/17/2026 12:00:00 AM,ATL,ORD,2400,-5,0105,0,0.00,0.00,\n"
        "3/17/2026 12:00:00 AM,ATL,ORD,0900,,1005,,1.00,0.00,\n"
        "3/17/2026 12:00:00 AM,BHM,ATL,0800,0,0955,,0.00,1.00,\n"
        "3/17/2026 12:00:00 AM,LAX,ORD,0800,0,1400,90,0.00,0.00,\n"
    )
    for _ in range(2):
        terminal.add_outcomes(site, tmp_path / "bts.csv")
    table = terminal.outcomes(site).fillna(-1)
    assert {f"{row.time:%d %H}": list(row[2:]) for row in table.itertuples()} == {
        "08 10": [30, 0, 0, 0],
        "08 11": [-1, -1, -1, 1],
        "17 13": [-1, 1, 1, 0],
        "18 03": [-1, -1, -1, 1],
        "18 04": [0, 0, 0, 0],
    }


@pytest.fixture
def three_events(tmp_path):
    """The east is blocked on three days; the field then closes after 20, 40 or no minutes, for half an hour."""
    fields = {"2026-06-09 12:00": cell(0, 40)}
    for day, closes_min in ((1, 20), (2, 40), (3, 999)):
        for minute in range(0, 181, 10):
            storm = cell(0, minute / 100, 3) if closes_min <= minute < closes_min + 30 else CLEAR
            fields[T(f"2026-06-0{day} 12:00") + pd.Timedelta(minutes=minute)] = storm if minute else cell(0, 40)
    return site_with(tmp_path / "site", fields)


def test_when_zones_closed_and_reopened(three_events):
    timing = terminal.zone_timing(three_events, terminal.similar(three_events, k=3)).set_index("zone")
    assert timing.loc["field"].tolist() == [3, 2, 30, 20, 40, 2, 60, 50, 70, 0]
    assert timing.loc["E", ["closed", "closed_median_min", "reopened_median_min"]].tolist() == [3, 0, 10]
    assert timing.closed["W"] == 0


def test_actions_and_outcomes_are_summed_up_and_nothing_logged_is_not_no_action(three_events, tmp_path):
    terminal.add_action(three_events, "2026-06-01 12:10", "2026-06-01 12:50", "Ground stop", note="<i>")
    terminal.add_action(three_events, "2026-06-02 12:30", "2026-06-02 13:20", "GS")
    (tmp_path / "o.csv").write_text(
        "time,delay,throughput\n2026-06-01 12:00,10,30\n2026-06-01 13:00,50,10\n2026-06-01 15:00,99,9\n"
    )
    terminal.add_outcomes(three_events, tmp_path / "o.csv")
    index = terminal.open_index(three_events)
    matches = terminal.similar(index, k=3).sort_values("match_time")
    assert list(matches.actions) == ["Ground stop (<i>) at +10 min for 40", "GS at +30 min for 50", "nothing logged"]
    assert matches[["delay_min", "throughput"]].iloc[0].tolist() == [20, 40]
    assert matches[["delay_min", "cancellations"]].iloc[1].isna().all()
    text = summarise_answer(index, matches)
    assert "ground stop in 2 of 3, median 45 min" in text
    assert "nothing logged for 1 of 3" in text
    page = terminal.report(index, tmp_path / "r.html", k=3).read_text()
    assert ("&lt;i&gt;" in page, "<i>" in page, "data:image/png" in page) == (True, False, True)


def test_a_list_given_its_predecessor_changes_less(simulated):
    index, times = terminal.open_index(simulated), pd.date_range("2026-06-07T14:00Z", periods=12, freq="10min")

    def changes(steady):
        answers = [terminal.similar(index, times[0])]
        for time in times[1:]:
            answers.append(terminal.similar(index, time, previous=answers[-1] if steady else None))
        return (np.diff([answer.match_time.dt.day for answer in answers], axis=0) != 0).sum()

    assert changes(steady=True) < changes(steady=False) / 2


def test_onset_and_clearing_are_scored_apart(simulated):
    skill = terminal.evaluate(simulated).set_index(["case", "method", "lead_min"]).brier_skill
    assert skill["onset", "persistence", 30] < 0 < skill["onset", "outlook", 30]
    assert skill["clearing", "persistence", 30] < skill["clearing", "outlook", 30]


def test_the_command_s_parts(cli, three_events):
    zones = json.loads(
        cli("terminal", "similar", three_events.folder, "-k", 3, "--show", "zones", "--format", "json").stdout
    )
    assert zones[0]["closed_median_min"] == 30
    assert cli("terminal", "similar", three_events.folder, "--show", "actions", "--format", "csv").stdout.startswith(
        "type,events"
    )
    assert "is no weekday" in cli("terminal", "similar", three_events.folder, "--weekday", "noday").stderr


def test_a_storm_on_the_field_is_severe_whatever_the_zones(tmp_path):
    zones = write_zones(tmp_path, ("GATE", "Point", [10, 10.5], {"radius_nm": 5}))
    assert (
        terminal.classify(site_with(tmp_path / "site", {"2026-06-01": cell(0, 0)}, zones=zones))["class"][0] == "severe"
    )


def test_a_row_corrects_a_hand_entry_but_reused_ids_overwrite_nothing(own_site, tmp_path):
    def load(text):
        (tmp_path / "log.csv").write_text(text)
        return terminal.log(own_site, tmp_path / "log.csv")

    terminal.add_action(own_site, "2026-06-01 14:00", None, "ground stop")
    assert load("start,end,type\n2026-06-01 14:00,2026-06-01 15:00,GS\n")["corrected"] == 1
    load("id,start,type\n1,2026-06-02 14:00,GS\n")
    with pytest.raises(StormkinError, match="id 1 belongs to an entry on another day"):
        load("id,start,type\n1,2026-07-02 14:00,GS\n")


def test_a_note_is_no_action(three_events):
    terminal.add_action(three_events, "2026-06-01 12:10", None, "note", note="busy")
    terminal.add_action(three_events, "2026-06-02 12:10", None, "GS")
    summary = terminal.action_summary(three_events, terminal.similar(three_events, k=3))
    assert summary[["type", "events", "events_logged", "events_in_all"]].to_numpy().tolist() == [
        ["ground stop", 1, 1, 3]
    ]


def test_a_flight_imported_again_as_cancelled_loses_its_delay(tmp_path):
    site, header = (
        terminal.init(tmp_path, lat=33.64, lon=-84.43),
        "FlightDate,Origin,Dest,CRSDepTime,CRSArrTime,DepDelay,ArrDelay,Cancelled",
    )
    for ending in ("60,60,0", ",,1"):
        (tmp_path / "bts.csv").write_text(f"{header}\n6/1/2026,ATL,ORD,0900,1005,{ending}\n")
        terminal.add_outcomes(site, tmp_path / "bts.csv")
    assert terminal.outcomes(site).fillna(-1).to_numpy().tolist() == [[T("2026-06-01T13:00Z"), -1, 1, -1, 0]]
