"""Best shots: their choice, their files, and how long they stay."""

import csv
import os
import time
from pathlib import Path

import pytest

from events import checked_events, of_type, repeatable_part, written_events
from media import ffmpeg, grey_rows
from program import Background, configure, run


def configure_shots(camera, **shots):
    outputs = {"events": {"file": "events.jsonl"}, "shots": {"folder": "shots"} | shots}
    configure({"cameras": {"door": camera}, "outputs": outputs})


def events_of(camera, **shots):
    Path("events.jsonl").unlink(missing_ok=True)
    configure_shots(camera, **shots)
    run("run", "-c", "shop.yaml")
    return checked_events(Path("events.jsonl").read_text())


def stored(name, age, size=10):
    file = Path("shots/door", name)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(bytes(size))
    os.utime(file, (time.time() - age, time.time() - age))
    return file


@pytest.mark.parametrize("rotate", [0, 90])
def test_a_track_gets_an_early_and_a_final_crop_of_its_face(man, rotate):
    turn = "transpose=cclock" if rotate else "null"
    ffmpeg("-i", man.path, "-vf", f"pad=400:300:101:63,{turn}", "room.mp4")
    camera = {"source": "room.mp4", "rotate": rotate}
    events = events_of(camera, margin=0.25)
    early, final = of_type(events, "best_shot")
    assert (early["final"], final["final"]) == (False, True)
    assert 0 < early["quality"] <= final["quality"]

    file = Path(final["path"])
    assert file.stat().st_mode & 0o007 == 0
    x, y, width, height = final["box_in_shot"]
    assert [width, height] == final["box"][2:]
    assert x == pytest.approx(width / 4, abs=1)
    rows = grey_rows(file.read_bytes())
    assert (len(rows[0]), len(rows)) == (width + 2 * x, height + 2 * y)
    (found,) = csv.DictReader(run("detect", "--min-size", 56, file).stdout.splitlines())
    assert [int(found[key]) for key in "xywh"] == pytest.approx(final["box_in_shot"], abs=width / 5)
    assert repeatable_part(events_of(camera, margin=0.25)) == repeatable_part(events)


@pytest.mark.parametrize(
    "spoiling",
    [
        "gblur=sigma=2:enable='not(between(n,30,53))'",
        "avgblur=4:sizeY=1:enable='not(between(n,30,53))'",
    ],
)
def test_the_final_shot_is_from_the_sharp_second(man, spoiling):
    still = ["-loop", 1, "-r", 24, "-t", 3.5, "-i", man.save_first_frame("face.png")]
    ffmpeg(*still, "-vf", f"format=yuv420p,{spoiling}", "-crf", 12, "blurred.mp4")
    early, final = of_type(events_of({"source": "blurred.mp4"}), "best_shot")
    assert early["shot_frame"] < 30 < final["shot_frame"] <= 54


@pytest.mark.parametrize(
    ("keys", "count"),
    [
        ({"privacy": {"pictures": "pixelate"}}, 0),
        ({"privacy": {"pictures": "none"}}, 0),
        ({"privacy": {"pictures": "none"}, "best_shots": True}, 2),
        ({"best_shots": False}, 0),
    ],
)
def test_privacy_decides_whether_there_are_shots(man, keys, count):
    assert len(of_type(events_of({"source": man.path} | keys), "best_shot")) == count
    assert bool(list(Path("shots").rglob("*.jpg"))) == (count > 0)


def test_shots_go_by_age_and_by_bytes_and_other_files_stay(man):
    week = 7 * 86400
    expired = stored(f"door-{'a' * 24}.jpg", week + 60)
    older, newer = (stored(f"door-{digit * 24}.jpg", 99 - int(digit), 60_000) for digit in "12")
    foreign = stored("holiday.jpg", 2 * week, 200_000)
    configure_shots(man.looped(), max_bytes="100 kB")
    with Background("run", "-c", "shop.yaml") as daemon:
        daemon.wait_until(lambda: not expired.exists() and not older.exists())
        daemon.wait_until(lambda: of_type(written_events(), "best_shot"))
        assert newer.exists()
    assert foreign.exists()


def test_a_shot_that_is_made_while_running_expires_too(man):
    configure_shots(man.looped(), max_age=1)
    with Background("run", "-c", "shop.yaml") as daemon:
        shot = daemon.wait_until(lambda: of_type(written_events(), "best_shot"))[0]
        daemon.wait_until(lambda: not Path(shot["path"]).exists())


def test_a_folder_that_cannot_be_written_costs_only_the_shots(man):
    Path("shots").mkdir()
    Path("shots/door").touch()
    configure_shots(man.looped())
    with Background("run", "-c", "shop.yaml") as daemon:
        daemon.wait_until(lambda: daemon.output_named("shots")["lost"] > 0)
        assert "shots" in daemon.output_named("shots")["trouble"]
        Path("shots/door").unlink()
        assert daemon.stop() == 0
    assert of_type(checked_events(Path("events.jsonl").read_text()), "best_shot")[-1]["final"]
