"""Video in awkward forms gives the same faces."""

from pathlib import Path

import pytest

from cameras import HttpCamera
from events import checked_events, of_type
from media import ffmpeg
from program import Background, configure, run


def events_of(source, **keys):
    configure({"cameras": {"door": {"source": source} | keys}})
    return checked_events(run("run", "-c", "shop.yaml").stdout)


@pytest.mark.parametrize(
    ("encoding", "size"),
    [
        ("-vf format=yuv444p,pad=849:481 -c:v libx264", [849, 481]),
        ("-vf pad=200:1080 -c:v libx264", [200, 1080]),
        ("-c:v libx265 -x265-params log-level=none -pix_fmt yuv420p10le", [180, 132]),
        ("-c:v mjpeg -q:v 2 -pix_fmt yuvj420p", [180, 132]),
        ("-c:v ffv1 -pix_fmt gray", [180, 132]),
        ("-c:v rawvideo -pix_fmt yuyv422", [180, 132]),
        ("-c:v png -pix_fmt rgb24", [180, 132]),
    ],
)
def test_any_size_depth_or_layout_gives_the_same_face(man, encoding, size):
    ffmpeg("-i", man.path, "-t", 1, *encoding.split(), "odd.mkv")
    [start] = of_type(events_of("odd.mkv"), "track_started")
    assert start["frame_size"] == size
    assert man.is_on_face(start["box"])


@pytest.mark.parametrize(
    ("stored", "tag", "keys"),
    [
        ("transpose=clock", 90, {}),
        ("null", 90, {"rotate": 0}),
        ("transpose=cclock", 0, {"rotate": 90}),
        ("hflip,vflip", 90, {"rotate": 180}),
        ("transpose=clock", 180, {"rotate": 270}),
    ],
)
def test_the_picture_is_turned_by_its_tag_or_by_rotate(man, stored, tag, keys):
    ffmpeg("-i", man.path, "-vf", stored, "stored.mp4")
    ffmpeg("-i", "stored.mp4", "-c", "copy", "-metadata:s:v", f"rotate={tag}", "tagged.mp4")
    [start] = of_type(events_of("tagged.mp4", **keys), "track_started")
    assert start["frame_size"] == list(man.size)
    assert man.is_on_face(start["box"])


def test_a_camera_may_change_its_size_in_mid_stream(man, woman):
    with HttpCamera(man.as_stream("man.ts"), woman.as_stream("woman.ts")) as camera:
        configure({"cameras": {"door": camera.settings()}})
        with Background("run", "-c", "shop.yaml") as daemon:
            daemon.wait_for_camera("door", faces=1)
            camera.switch()
            daemon.wait_for_camera("door", faces=1, frame_size=list(woman.size))
            assert daemon.stop() == 0
    events = checked_events(daemon.output)
    assert len(of_type(events, "camera_online")) == 1
    assert "resized" in [end["reason"] for end in of_type(events, "track_ended")]
    assert woman.is_on_face(of_type(events, "track_started")[-1]["box"])


def test_timestamps_that_jump_hours_and_step_back_are_rebased(man):
    with Path("jumps.ts").open("wb") as joined:
        for offset in (0, 4 * 3600, 100):
            joined.write(
                ffmpeg(
                    "-i", man.path, "-c", "copy", "-output_ts_offset", offset, "-f", "mpegts", "-"
                )
            )
    events = events_of("jumps.ts")
    assert events[-1]["frame"] == 3 * man.frames
    assert events[-1]["stream_time"] == pytest.approx(6, abs=0.1)
    assert 0 < sum(end["duration"] for end in of_type(events, "track_ended")) <= 6


def test_video_that_nvdec_cannot_take_is_decoded_in_software_and_logged_once(man):
    ffmpeg("-i", man.path, "-c:v", "ffv1", "lossless.mkv")
    configure({"cameras": {"door": {"source": "lossless.mkv", "decoder": "nvdec", "loop": True}}})
    with Background("run", "-c", "shop.yaml") as daemon:
        daemon.wait_until(lambda: daemon.camera("door")["frames"] > 3 * man.frames)
        assert daemon.camera("door")["decoder"] == "software"
    assert daemon.log.count("NVDEC cannot decode ffv1") == 1
