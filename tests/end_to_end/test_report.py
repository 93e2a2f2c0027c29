"""`import` and `report`, on logs whose counts are known."""

import json
import random
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from events import written_events
from history import (
    SERIES,
    Log,
    at,
    import_logs,
    report,
    series_of,
    totals_of_events,
    totals_of_rows,
)
from program import RELEASES, configure, run

UTC = ("--timezone", "UTC")


@pytest.fixture(autouse=True)
def _configuration():
    Path("door.mp4").touch()
    cameras = {"door": {"source": "door.mp4"}}
    configure({"cameras": cameras, "outputs": {"history": {"file": "history.db", "max_age": 0}}})


def period_of(time, by, zone):
    local = time.astimezone(zone).replace(minute=0, second=0, microsecond=0)
    if by != "hour":
        local = local.replace(hour=0, fold=0) - timedelta(local.weekday() if by == "week" else 0)
    return local.astimezone(ZoneInfo("UTC")).astimezone(zone).isoformat()


def faces(rows, column):
    return [row[column] for row in rows if row["kind"] == "faces"]


@pytest.mark.parametrize(
    ("zone", "day", "hours"),
    [
        ("Europe/Berlin", "2025-03-30", 23),
        ("Europe/Berlin", "2025-10-26", 25),
        ("America/St_Johns", "2025-11-02", 25),  # half an hour off UTC
        ("America/Santiago", "2025-09-07", 23),  # the day has no midnight
        ("Pacific/Chatham", "2025-06-01", 24),  # three quarters off
    ],
)
def test_periods_agree_with_the_log_when_clocks_change(zone, day, hours):
    dice, log = random.Random(1), Log()
    for second in sorted(dice.sample(range(-200_000, 200_000), 200)):
        log.visit(at(day) + timedelta(seconds=second))
    import_logs(log.save())
    # Limits that no stored sum begins at.
    start, end = at(day) - timedelta(seconds=150_007), at(day) + timedelta(seconds=150_007)
    limits = ("--from", start.isoformat(), "--to", end.isoformat(), "--timezone", zone)
    for by in ("hour", "day", "week"):
        expected = Counter(
            (period_of(time, by, ZoneInfo(zone)), *series_of(event))
            for event in log.events
            if series_of(event) and start <= (time := datetime.fromisoformat(event["time"])) < end
        )
        rows = report("--by", by, *limits)
        found = {(row["period"], *map(row.get, SERIES)): int(row["count"]) for row in rows}
        assert len(found) == len(rows)
        assert +Counter(found) == expected
        if by == "hour":
            assert sum(period.startswith(day) for period in faces(rows, "period")) == hours


def test_a_blind_period_differs_from_a_quiet_one_and_a_stay_belongs_to_its_start():
    killed, later = Log("killed"), Log("later")
    killed.add("camera_online", at("2025-05-05T08:00"))
    killed.visit(at("2025-05-05T08:10"), seconds=10)
    killed.visit(at("2025-05-05T08:59:50"), seconds=30)
    killed.add("camera_offline", at("2025-05-05T10:45"))
    killed.add("camera_online", at("2025-05-05T12:00"))
    killed.visit(at("2025-05-05T12:20"), seconds=60)
    later.add("camera_online", at("2025-05-05T13:30"))
    later.add("camera_offline", at("2025-05-05T14:00"))
    # As a shell lists a rotated log: the newest part first.
    killed.events += later.events
    import_logs(killed.save("a", slice(11, None)), killed.save("a.1", slice(11)))
    rows = report("--by", "hour", "--to", "2025-05-05 14:00", *UTC)
    assert faces(rows, "count") == ["2", "0", "0", "0", "1", "0"]
    assert faces(rows, "blind_seconds") == ["0", "0", "900", "3600", "2340", "1800"]
    assert faces(rows, "mean_dwell") == ["20", "", "", "", "60", ""]
    assert [list(row.values())[1:] for row in rows[1:4]] == [
        ["door", "line", "entry", "in", "2", "", "0"],
        ["door", "line", "entry", "out", "0", "", "0"],
        ["door", "zone", "desk", "", "2", "10", "0"],
    ]


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_releases_log_is_imported_once(release):
    log = release / "events.jsonl"
    assert ", 0 there already" in import_logs(log).stdout
    assert import_logs(log, log).stdout.startswith("events: 0 added")
    assert totals_of_rows(report()) == totals_of_events(written_events(log)) != {}
    assert Path("history.db").stat().st_mode & 0o007 == 0


def test_a_recording_that_is_scanned_again_under_another_time_counts_once():
    for hour in ("08", "09"):
        log = Log()
        log.visit(at(f"2025-05-05T{hour}:00"))
        log.events = [event | {"file": "door.mp4"} for event in log.events]
        import_logs(log.save())
    assert totals_of_rows(report("--by", "week")) == totals_of_events(log.events)


def test_bad_lines_are_named_and_the_rest_is_imported():
    log = Log()
    log.visit(at("2025-05-05T08:00"))
    log.add("of_a_later_release", at("2025-05-05T08:00"))
    lines = [json.dumps(event) for event in log.events]
    Path("saved").write_text("\ufeff" + "\r\n\r\n".join(lines) + '\r\n{"v":1,"id":"cut')
    assert "saved:12: the last line is cut off" in import_logs("saved").stderr

    log.visit(at("2025-05-05T09:00"))
    bad = [log.events[0] | change for change in ({"v": 2}, {"time": "never"}, {"camera": 7})]
    lines = ["[" * 100_000 + "]" * 100_000, *map(json.dumps, bad + log.events)]
    Path("damaged").write_text("\n".join(lines))
    Path("long").write_text("x" * 2_000_000)
    said = import_logs("damaged", "long", "absent", ".", status=1).stderr
    for words in (
        "damaged:1: it is not a JSON object",
        "damaged:2: it is not an event of version 1",
        "damaged:3: time is not",
        "damaged:4: camera is not",
        "long: line 1 is longer than the limit",
        "absent: No such file",
        ".: Is a directory",
    ):
        assert words in said
    assert totals_of_rows(report("--by", "week")) == totals_of_events(log.events)


def test_hostile_names_stay_text():
    names = ["'); DROP TABLE sums; --", 'a,"b"\nc', "=1+1", "@SUM(A1)", "-A1", "+1"]
    log = Log()
    for name in names:
        log.visit(at("2025-05-05T08:00"), camera=name, zone=name)
    import_logs(log.save())
    rows = [row for row in report("--to", "2025-05-06", *UTC) if row["kind"] == "zone"]
    shown = {*names[:2], *("'" + name for name in names[2:])}
    assert {(row["camera"], row["name"], row["count"]) for row in rows} == {
        (name, name, "1") for name in shown
    }
    assert sum(totals_of_rows(report("--by", "week", "--camera", names[0])).values()) == 3


def test_bad_questions_and_foreign_files_are_refused():
    def refusal(*options, status):
        return run("report", "-c", "shop.yaml", *options, status=status).stderr

    assert "history.db: No such file" in refusal(status=1)
    import_logs(Log().save())
    for options in (
        ("--timezone", "Europe/Atlantis"),
        ("--timezone", "/etc/localtime"),
        ("--from", "2025-02-30"),
        ("--to", "9999-01-01"),
        ("--from", "2025-01-02", "--to", "2025-01-01"),
        ("--from", "1970-01-01", "--by", "hour"),
        ("--camera", "dor"),
    ):
        assert f"{options[0]} " in refusal(*options, status=2)

    for change, words in (
        ("user_version = 2", "its schema has version 2"),
        ("application_id = 0", "not a history"),
    ):
        with closing(sqlite3.connect("history.db")) as database:
            database.execute(f"PRAGMA {change}")
        before = Path("history.db").read_bytes()
        assert words in refusal(status=1)
        assert words in run("run", "-c", "shop.yaml", status=1).stderr
        assert Path("history.db").read_bytes() == before


def test_a_fixed_offset_in_tz_is_followed_and_an_unknown_zone_is_refused(monkeypatch):
    log = Log()
    for hour in range(-30, 50):
        log.visit(at("2025-03-09") + timedelta(hours=hour))
    import_logs(log.save())
    days = ("--from", "2025-03-09", "--to", "2025-03-11")
    for text, zone in [("EST5", "Etc/GMT+5"), ("<+0530>-5:30", "Asia/Kolkata"), ("UTC0", "UTC")]:
        monkeypatch.setenv("TZ", text)
        assert report(*days) == report(*days, "--timezone", zone)
    for text in ("Europe/Berln", "CET-1CEST,M3.5.0,M10.5.0/3", "CET-1CEST"):
        monkeypatch.setenv("TZ", text)
        assert "variable TZ" in run("report", "-c", "shop.yaml", status=2).stderr
        assert report(*UTC)
