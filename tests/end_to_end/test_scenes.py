"""Real faces in scenes that trouble trackers."""

from pathlib import Path

import pytest

from events import checked_events, of_type
from media import SAMPLES, ffmpeg
from program import run


@pytest.fixture
def poster_beside_man(man):
    """His own first frame hangs to his right, in sensor noise."""
    scene = "[0]split[a][b];[b]reverse[r];[a][r]concat,loop=1:96[m];[m][1]hstack=shortest=1"
    still = ["-loop", 1, "-r", 24, "-i", man.save_first_frame("poster.png")]
    noisy = f"{scene},format=yuv420p,noise=c0s=4:c0f=t"
    ffmpeg("-i", man.path, *still, "-filter_complex", noisy, "-g", 24, "room.mp4")
    return "room.mp4"


def test_a_poster_is_flagged_static_and_the_person_beside_it_is_not(poster_beside_man, man):
    events = checked_events(run("run", poster_beside_man).stdout)
    assert len(of_type(events, "track_started")) == 2
    (flagged,) = of_type(events, "track_static")
    assert flagged["static"]
    for end in of_type(events, "track_ended"):
        assert end["static"] == (end["box"][0] > man.size[0])


def test_a_poster_is_static_in_the_dark_despite_noise_and_key_frames(man):
    still = ["-loop", 1, "-r", 24, "-t", 7, "-i", man.save_first_frame("poster.png")]
    night = "format=yuv420p,lutyuv=y=16+(val-16)*0.3,noise=alls=8:allf=t"
    ffmpeg(*still, "-vf", night, "-crf", 28, "-g", 50, "night.mp4")
    assert len(of_type(checked_events(run("run", "night.mp4").stdout), "track_static")) == 1


def test_a_mask_hides_the_poster(poster_beside_man, man):
    mask = "{wall: [[0.5, 0], [1, 0], [1, 1], [0.5, 1]]}"
    Path("c.yaml").write_text(f"cameras: {{room: {{source: {poster_beside_man}, masks: {mask}}}}}")
    (started,) = of_type(checked_events(run("run", "-c", "c.yaml").stdout), "track_started")
    assert man.is_on_face(started["box"])


def test_a_dim_face_is_tracked_unless_opencvs_contrast_limit_is_asked_for(man):
    ffmpeg("-i", man.path, "-vf", "lutyuv=y=16+(val-16)/7", "-crf", 5, "dim.mp4")
    assert len(run("track", "dim.mp4").stdout.splitlines()) > man.frames / 2
    assert run("track", "dim.mp4", "--min-contrast", 10).stdout == ""


def test_two_models_and_a_mirror_give_one_track_for_one_face(man):
    models = [
        "--model",
        "frontalface_alt2",
        "--model",
        "lbp_frontalface",
        "--mirror",
        "profileface",
    ]
    rows = run("track", *models, man.path).stdout.splitlines()
    assert {row.split(",")[1] for row in rows} == {"1"}


def test_the_cuts_of_a_film_end_its_tracks():
    ffmpeg(
        "-i", SAMPLES / "Megamind.avi", "-an", "-vf", "trim=start_frame=158,scale=360:-2", "f.mp4"
    )
    ends = of_type(checked_events(run("run", "f.mp4").stdout), "track_ended")
    assert [end["reason"] for end in ends] == ["scene_cut", "end_of_stream"]
