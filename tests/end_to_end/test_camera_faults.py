"""Cameras that hang, freeze, go black or outrun the host, and a disk that fills."""

import contextlib
import os
import resource
import socket
import time
from pathlib import Path
from urllib.parse import quote

import pytest

from cameras import CANARY, PASSWORD, HttpCamera, RtspCamera
from events import checked_events, of_type, written_events
from media import AS_A_CAMERA_SENDS_IT, FRAME_RATE, SAMPLES, ffmpeg
from program import Background, configure, reload, run

PROMISED_STOP_SECONDS = 2


@pytest.fixture
def hanging_cameras(man, long_clip):
    """Yields a daemon with one sound camera, and with one that hangs in each known way."""
    stream = man.as_stream("man.ts")
    os.mkfifo("unopened.ts")
    os.mkfifo("stalled.ts")
    with contextlib.ExitStack() as stack:
        silent = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        frozen = [
            stack.enter_context(RtspCamera(long_clip)),
            stack.enter_context(HttpCamera(stream)),
        ]
        pipe = stack.enter_context(Path("stalled.ts").open("r+b", buffering=0))
        pipe.write(stream.read_bytes()[:30_000])
        cameras = {
            "sound": man.looped(),
            "rtsp": frozen[0].settings(),
            "http": frozen[1].settings(),
            "silent": {"source": f"rtsp://127.0.0.1:{silent.getsockname()[1]}/camera"},
            "unopened": {"source": "unopened.ts"},
            "stalled": {"source": "stalled.ts"},
            "capture": {"source": "gst: videotestsrc ! identity sleep-time=600000000"},
        }
        configure({"cameras": cameras})
        daemon = stack.enter_context(Background("run", "-c", "shop.yaml"))
        for name in ("sound", "rtsp", "http"):
            daemon.wait_for_camera(name, faces=1)
        for camera in frozen:
            camera.freeze()
        yield daemon


def test_sigterm_ends_the_daemon_in_time_whatever_hangs(hanging_cameras):
    hanging_cameras.wait_for_camera("http", state="online", cause="stalled")
    assert hanging_cameras.camera("sound")["cause"] == ""
    start = time.monotonic()
    assert hanging_cameras.stop() == 0
    assert time.monotonic() - start < PROMISED_STOP_SECONDS
    ends = of_type(checked_events(hanging_cameras.output), "track_ended")
    assert {end["camera"] for end in ends if end["reason"] == "shutdown"} >= {
        "sound",
        "rtsp",
        "http",
    }


def test_a_reload_abandons_whatever_hangs(hanging_cameras, man):
    configure({"cameras": {"sound": man.looped()}})
    assert "6 removed, 1 untouched" in reload().stdout
    assert hanging_cameras.stop() == 0
    ends = of_type(checked_events(hanging_cameras.output), "track_ended")
    assert {end["camera"] for end in ends if end["reason"] == "reconfigured"} >= {"rtsp", "http"}


def test_sigterm_ends_a_start_that_hangs():
    os.mkfifo("shop.yaml")
    with Background("run", "-c", "shop.yaml") as daemon, Path("shop.yaml").open("w"):
        assert daemon.stop() == 0


def test_the_status_names_a_black_or_frozen_picture_but_not_an_empty_room(man):
    still = "trim=end_frame=1,loop=-1:1,setpts=N/24/TB"
    streams = {
        "black": man.as_stream("black.ts", "drawbox=c=black:t=fill"),
        "frozen": man.as_stream("frozen.ts", f"{still},trim=duration=2"),
        "room": man.as_stream("room.ts", f"{still},trim=duration=40,noise=alls=4:allf=t"),
    }
    live = man.as_stream("live.ts")
    with contextlib.ExitStack() as stack:
        cameras = {name: stack.enter_context(HttpCamera(s, live)) for name, s in streams.items()}
        configure({"cameras": {name: camera.settings() for name, camera in cameras.items()}})
        daemon = stack.enter_context(Background("run", "-c", "shop.yaml"))
        for name in ("black", "frozen"):
            daemon.wait_for_camera(name, state="online", cause=name)
        assert "all show the same picture" in run("status").stdout
        for name in ("black", "frozen"):
            cameras[name].switch()
            daemon.wait_for_camera(name, state="online", cause="")
    assert "camera room is online" in daemon.log
    assert "camera room: the picture" not in daemon.log


def test_a_host_that_is_too_slow_drops_and_counts_frames_and_stays_current():
    ffmpeg("-i", SAMPLES / "Megamind.avi", "-an", "-t", 4, *AS_A_CAMERA_SENDS_IT, "large.ts")
    with HttpCamera("large.ts") as camera:
        slow = {"backend": "reference", "threads": 1, "detector": {"scale_factor": 1.02}}
        configure(slow | {"cameras": {"door": camera.settings()}})
        with Background("run", "-c", "shop.yaml") as daemon:
            daemon.wait_until(lambda: daemon.camera("door")["dropped"] > FRAME_RATE)
            before, start = daemon.camera("door"), time.monotonic()
            daemon.wait_until(
                lambda: daemon.camera("door")["dropped"] > before["dropped"] + 4 * FRAME_RATE
            )
            after, seconds = daemon.camera("door"), time.monotonic() - start
    # What is neither tracked nor dropped waits, and so makes every later frame older.
    handled = sum(after[key] - before[key] for key in ("frames", "dropped"))
    assert seconds * FRAME_RATE - handled < 2 * FRAME_RATE
    assert "frames dropped" in daemon.log


def test_a_full_disk_is_named_and_costs_no_event(man):
    earlier = "\n" * 100_000  # so that the limit spares the log
    Path("events.jsonl").write_text(earlier)
    outputs = {"events": {"file": "events.jsonl"}}
    configure(
        {"tracker": {"update_rate": 24}, "cameras": {"door": man.looped()}, "outputs": outputs}
    )
    with Background("run", "-c", "shop.yaml") as daemon:
        limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(
            daemon.process.pid, resource.RLIMIT_FSIZE, (len(earlier) + 3000, limits[1])
        )
        daemon.wait_until(lambda: daemon.status()["outputs"][0]["waiting"] > FRAME_RATE)
        assert "File too large" in run("status").stdout
        assert "cannot write events" in daemon.log
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, limits)
        daemon.wait_until(lambda: "writing events again (0 lost" in daemon.log)
        assert daemon.stop() == 0
    events = checked_events(Path("events.jsonl").read_text().lstrip())
    assert int(events[-1]["id"].split("-")[1]) == len(events)


def test_rotated_files_hold_whole_lines_however_often_the_daemon_is_killed(man):
    outputs = {"events": {"file": "events.jsonl", "rotate": {"size": "8 KiB"}}}
    cameras = {"door": man.looped() | {"pace": False}}
    configure({"tracker": {"update_rate": "every"}, "cameras": cameras, "outputs": outputs})
    for files in (3, 6, 9):
        with Background("run", "-c", "shop.yaml") as daemon:
            daemon.wait_until(lambda files=files: len(list(Path().glob("events.*"))) >= files)
    with Background("run", "-c", "shop.yaml") as daemon:
        daemon.status()
        assert daemon.stop() == 0
    ids = []
    for file in Path().glob("events.*"):
        assert file.stat().st_size <= 8192
        assert file.stat().st_mode & 0o137 == 0
        assert file.read_text()[-1:] in ("\n", "")
        ids += [event["id"] for event in written_events(file)]
    assert len(set(ids)) == len(ids) > 100


@pytest.mark.parametrize("level", ["debug", "error"])
def test_a_password_reaches_no_output(level, long_clip, monkeypatch):
    monkeypatch.setenv("DOOR_PASSWORD", PASSWORD)
    Path("door.secret").write_text(PASSWORD)
    with RtspCamera(long_clip) as camera, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"127.0.0.1:{closed.getsockname()[1]}"
        login = {"source": camera.url, "username": "viewer"}
        cameras = {
            "plain": camera.settings(),
            "variable": login | {"password": "${DOOR_PASSWORD}"},
            "file": login | {"password_file": "door.secret"},
            "wrong": login | {"password": f"{CANARY}-wrong"},
            "no_path": camera.settings() | {"source": f"{camera.url}/missing?key={CANARY}"},
            "refused": {"source": f"http://viewer:{quote(PASSWORD, safe='')}@{nowhere}/"},
            "pipeline": {"source": f"gst: filesrc location=rtsp://viewer:{CANARY}@{nowhere}/"},
        }
        configure({"cameras": cameras})
        with Background("run", "-c", "shop.yaml", "--log-level", level) as daemon:
            daemon.wait_for_event("camera_online", count=3)
            daemon.wait_for_event("camera_offline", count=4)
            results = [run("status"), run("status", "--json")]
            results.append(run("doctor", "-c", "shop.yaml", "--log-level", level, status=1))
            configure({"cameras": {"door": login | {"pasword": PASSWORD, "loop": PASSWORD}}})
            results += [
                reload(status=78),
                run("status"),
                run("doctor", "-c", "shop.yaml", status=1),
            ]
            assert daemon.stop() == 0
    said = daemon.output + daemon.log + "".join(one.stdout + one.stderr for one in results)
    assert camera.url in said
    assert CANARY not in said
