"""facetrackd bench detect: what it reports, never how fast it is."""

import json

from program import run


def test_json_reports_the_run(man):
    options = ["--frames", 5, "--threads", 2, "--model", "lbp_frontalface", "--json"]
    report = json.loads(run("bench", "detect", man.path, "--backend", "reference", *options).stdout)
    assert report["backend"] == "reference"
    assert report["model"] == "lbp_frontalface"
    assert report["frame_size"] == list(man.size)
    assert (report["frames"], report["threads"]) == (5, 2)
    assert report["frames_per_second"] > 0
    assert 0 < report["latency_ms_p50"] <= report["latency_ms_p99"]


def test_a_picture_is_scanned_as_often_as_asked(man):
    text = run("bench", "detect", man.save_first_frame("face.png"), "--frames", 3).stdout
    assert "frames/s over 3 frames" in text


def test_a_missing_video_fails():
    assert "gone.mp4" in run("bench", "detect", "gone.mp4", status=1).stderr
