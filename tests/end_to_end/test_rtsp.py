"""The daemon against a real RTSP server on loopback."""

import contextlib
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest

from events import checked_events, of_type
from media import ffmpeg
from program import ROOT, Background

# Every encoding of the password still holds the canary.
CANARY = "canary7Qx"
PASSWORD = f"{CANARY}@:/ #%"


@pytest.fixture
def long_clip(man):
    """A minute of the same shot, so that the stream lasts until the test ends it."""
    ffmpeg("-stream_loop", 29, "-i", man.path, "-c", "copy", "long.mp4")
    return "long.mp4"


@contextlib.contextmanager
def rtsp_camera(clip, port=0):
    """Yields the camera's URL. At the end the camera dies without a goodbye."""
    command = [sys.executable, ROOT / "tests/support/rtsp_camera.py", clip, "--port", str(port)]
    command += ["--user", "viewer", "--password", PASSWORD]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            assert url, "the RTSP server did not start"
            yield url
        finally:
            server.kill()


def start_daemon(url, password):
    Path("door.secret").write_text(password + "\n")
    Path("shop.yaml").write_text(f"""
        tracker: {{update_rate: 10}}
        cameras:
          door: {{source: "{url}", username: viewer, password_file: door.secret}}
        """)
    return Background("run", "-c", "shop.yaml", "--log-level", "debug")


def stop(daemon):
    assert daemon.stop() == 0
    assert CANARY not in daemon.output + daemon.log
    return checked_events(daemon.output)


def test_a_face_is_tracked_before_and_after_an_outage(man, long_clip):
    with contextlib.ExitStack() as until_the_end:
        with rtsp_camera(long_clip) as url:
            daemon = until_the_end.enter_context(start_daemon(url, PASSWORD))
            daemon.wait_for_event("track_updated", count=5)
        daemon.wait_for_event("camera_offline")
        earlier_tracks = daemon.output.count('"track_started"')
        with rtsp_camera(long_clip, urlsplit(url).port):
            daemon.wait_for_event("track_started", count=earlier_tracks + 1)
            events = stop(daemon)

    changes = [event for event in events if event["event_type"].startswith("camera_")]
    assert [event["event_type"] for event in changes] == ["camera_online", "camera_offline"] * 2
    online, outage, back, shutdown = changes
    assert (online["frame"], online["frame_size"]) == (1, list(man.size))
    assert back["frame"] > outage["frame"]
    assert back["stream_time"] > outage["stream_time"]
    assert shutdown["reason"] == "shutdown"

    assert events[events.index(outage) - 1]["reason"] == "camera_offline"
    numbers = [event["track"] for event in of_type(events, "track_started")]
    assert numbers == list(range(1, len(numbers) + 1))
    assert [event for event in events if "box" in event and not man.is_on_face(event["box"])] == []


def test_a_login_in_the_url_works_and_stays_secret(man, long_clip):
    with rtsp_camera(long_clip) as url:
        with_login = url.replace("//", f"//viewer:{quote(PASSWORD, safe='')}@")
        with Background("run", with_login, "--log-level", "debug") as daemon:
            daemon.wait_for_event("track_started")
            events = stop(daemon)
    assert url in daemon.log
    assert man.is_on_face(of_type(events, "track_started")[0]["box"])


def test_a_wrong_password_is_reported_and_the_daemon_stays_up(man):
    with rtsp_camera(man.path) as url, start_daemon(url, f"{CANARY}-wrong") as daemon:
        daemon.wait_for_event("camera_offline")
        [event] = stop(daemon)
    assert (event["camera"], event["reason"], event["frame"]) == ("door", "login_refused", 0)
