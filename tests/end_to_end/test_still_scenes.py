"""Only what changed is scanned, and still nobody is missed."""

import csv

import pytest

from media import FRAME_RATE, SAMPLES, ffmpeg, grey_rows
from networks import YUNET, needs_yunet
from program import Background, configure, run
from web import Web

MODELS = ["frontalface_alt2", pytest.param(YUNET, marks=needs_yunet, id="yunet")]
NIGHT = "lutyuv=y=16+(val-16)/5,"


def room_with(man, place, seconds, light=""):
    """A photo of him hangs in a noisy room, where the overlay filter's `place` says."""
    still = ["-loop", 1, "-r", FRAME_RATE, "-i"]
    photo = man.save_first_frame("man.png", "crop=120:132:35:0")
    scene = (
        f"[0]scale=640:360[room];[room][1]overlay={place},format=yuv420p,{light}noise=alls=6:allf=t"
    )
    inputs = [*still, SAMPLES / "building.jpg", *still, photo]
    ffmpeg(*inputs, "-filter_complex", scene, "-t", seconds, "-preset", "ultrafast", "room.mp4")
    return "room.mp4"


def tracked_times(video, *options):
    rows = list(csv.reader(run("track", video, *options).stdout.splitlines()))
    assert {row[1] for row in rows} == {"1"}
    return [(int(row[0]) - 1) / FRAME_RATE for row in rows]


@pytest.mark.parametrize("light", ["", NIGHT], ids=["day", "night"])
@pytest.mark.parametrize("model", MODELS)
def test_a_face_that_appears_has_its_id_within_half_a_second(man, model, light):
    video = room_with(man, "400:150:enable='gte(t,2.1)'", 3, light)
    assert 2.1 <= tracked_times(video, "--model", model)[0] <= 2.6


@pytest.mark.parametrize("model", MODELS)
def test_someone_who_creeps_in_is_found_as_soon_as_when_all_is_scanned(man, model):
    video = room_with(man, "'-70+12*t':100", 4.8, NIGHT)
    first = tracked_times(video, "--model", model)[0]
    assert 1 < first <= tracked_times(video, "--model", model, "--scan-everything")[0] + 0.25


@pytest.mark.parametrize("model", MODELS)
def test_someone_who_is_there_from_the_start_and_never_moves_is_kept(man, model):
    times = tracked_times(room_with(man, "300:100", 7), "--model", model)
    assert times[0] <= 0.5
    assert len(times) >= 6.5 * FRAME_RATE


def test_status_and_views_show_what_is_scanned(man):
    source = {"source": room_with(man, "400:150", 4), "loop": True, "pace": True}
    detector = {"min_size": 60}
    cameras = {
        "changes": source | {"detector": detector},
        "all": source | {"detector": detector | {"skip_unchanged": False}},
        "private": source | {"detector": detector, "privacy": {"pictures": "pixelate"}},
    }
    web = Web()
    configure({"cameras": cameras, "outputs": {"http": web.settings()}})

    def is_tinted(rows, plain, y, x):
        differences = (abs(rows[y][x + step] - plain[y][x + step]) for step in range(20))
        return sum(differences) / 20 > 6

    def shows_only_the_face():
        plain, rows = (
            grey_rows(web.get(f"/api/v1/cameras/changes/frame.jpg?overlay=0&scanned={on}").body)
            for on in (0, 1)
        )
        # The tint hardly changes the grey of skin, so this looks at the dark beside his ear.
        return is_tinted(rows, plain, 250, 402) and not is_tinted(rows, plain, 330, 40)

    with Background("run", "-c", "shop.yaml") as daemon:
        daemon.wait_until(lambda: daemon.camera("changes")["scans"] >= 15)
        shares = {
            camera["name"]: camera["scanned_pictures"] / camera["scans"]
            for camera in daemon.status()["cameras"]
        }
        assert shares["changes"] < 0.6
        assert shares["all"] == shares["private"] == 1
        daemon.wait_until(shows_only_the_face)
