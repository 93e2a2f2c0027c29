"""Changing the settings of a running daemon."""

import os
import shutil
import signal
import socket
import stat
from pathlib import Path

import pytest

from events import checked_events, of_type, written_events
from program import Background, configure, reload, run

STOCK_MODELS = Path("/usr/share/opencv4/haarcascades")


def start(settings):
    configure(settings)
    return Background("run", "-c", "shop.yaml")


def changes_of(events, camera):
    return [
        event["reason"]
        for event in events
        if event["camera"] == camera and event["event_type"].startswith("camera_")
    ]


def test_only_the_cameras_that_changed_are_touched(man):
    camera = man.looped()
    with start({"cameras": dict.fromkeys(["kept", "changed", "removed"], camera)}) as daemon:
        daemon.wait_for_event("track_started", count=3)
        configure(
            {"cameras": {"added": camera, "changed": camera | {"title": "B"}, "kept": camera}}
        )
        assert "1 added, 1 changed, 1 removed, 1 untouched" in reload().stdout
        assert [one["name"] for one in daemon.status()["cameras"]] == ["added", "changed", "kept"]
        daemon.wait_for_event("track_started", count=5)
        assert daemon.stop() == 0
    events = checked_events(daemon.output)
    assert changes_of(events, "kept") == changes_of(events, "added") == ["connected", "shutdown"]
    assert changes_of(events, "removed") == ["connected", "reconfigured"]
    assert changes_of(events, "changed") == ["connected", "reconfigured", "connected", "shutdown"]
    ends = [(end["camera"], end["track"], end["reason"]) for end in of_type(events, "track_ended")]
    assert ("kept", 1, "shutdown") in ends
    assert {("changed", 1, "reconfigured"), ("changed", 2, "shutdown")} <= set(ends)
    times = [event["stream_time"] for event in events if event["camera"] == "changed"]
    assert times == sorted(times)


def test_a_camera_that_comes_back_counts_on(man):
    with start({"cameras": {"door": man.looped()}}) as daemon:
        daemon.wait_for_event("track_started")
        configure({"cameras": {"yard": man.looped() | {"detector": {"min_size": 500}}}})
        reload()
        configure({"cameras": {"door": man.looped()}})
        reload()
        daemon.wait_for_event("track_started", count=2)
        assert daemon.stop() == 0
    starts = of_type(checked_events(daemon.output), "track_started")
    assert [start["track"] for start in starts] == [1, 2]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"detector": {"rate": 0}, "tracker": {"gaet": True}}, "did you mean gate?"),
        ({"outputs": {"events": {"file": "/proc/events.jsonl"}}}, "cannot open /proc/events.jsonl"),
    ],
)
def test_a_bad_file_is_refused_and_the_old_settings_stay(man, change, complaint):
    good = {"cameras": {"door": man.looped()}}
    with start(good) as daemon:
        daemon.wait_for_event("track_started")
        configure({"cameras": {"yard": man.looped()}} | change)
        assert complaint in reload(status=78).stderr
        assert complaint in run("status").stdout
        configure(good)
        assert "1 untouched" in reload().stdout
        assert "refused" not in run("status").stdout
        assert daemon.stop() == 0
    assert complaint in daemon.log
    assert changes_of(checked_events(daemon.output), "door") == ["connected", "shutdown"]


def test_sighup_reloads_and_outputs_change_without_touching_a_camera(man):
    settings = {"tracker": {"update_rate": "every"}, "cameras": {"door": man.looped()}}
    with start(settings) as daemon:
        daemon.wait_for_event("track_updated")
        configure(settings | {"instance": "new", "outputs": {"events": {"file": "events.jsonl"}}})
        daemon.process.send_signal(signal.SIGHUP)
        daemon.wait_until(written_events)
        assert daemon.stop() == 0
    events = checked_events(daemon.output + Path("events.jsonl").read_text())
    assert changes_of(events, "door") == ["connected", "shutdown"]
    assert {event["instance"] for event in written_events()} == {"new"}
    numbers = [int(event["id"].split("-")[1]) for event in events]
    assert numbers == list(range(1, len(events) + 1))


def test_a_new_model_under_the_old_name_is_a_change(man):
    shutil.copyfile(STOCK_MODELS / "haarcascade_frontalface_alt2.xml", "mine.xml")
    with start({"detector": {"model": "mine.xml"}, "cameras": {"door": man.looped()}}) as daemon:
        daemon.wait_for_event("track_started")
        shutil.copyfile(STOCK_MODELS / "haarcascade_russian_plate_number.xml", "mine.xml")
        assert "1 changed" in reload().stdout
        frames = daemon.camera("door")["frames"]
        daemon.wait_until(lambda: daemon.camera("door")["frames"] > frames + man.frames)
    assert daemon.output.count("track_started") == 1


def test_a_mended_or_replaced_video_is_played(man, woman):
    Path("clip.mp4").write_text("half a copy")
    cameras = {"door": man.looped(), "clip": man.looped() | {"source": "clip.mp4"}}
    with start({"cameras": cameras}) as daemon:
        daemon.wait_for_camera("clip", state="offline")
        shutil.copyfile(man.path, "clip.mp4")
        reload()
        daemon.wait_for_camera("clip", state="online")
        shutil.copyfile(woman.path, "new.mp4")
        Path("new.mp4").replace("clip.mp4")
        reload()
        daemon.wait_for_camera("clip", frame_size=list(woman.size))
        assert daemon.stop() == 0


def test_events_wait_while_their_folder_is_gone_and_move_to_the_next_file(man):
    Path("logs").mkdir()
    settings = {"tracker": {"update_rate": "every"}, "cameras": {"door": man.looped()}}
    with start(settings | {"outputs": {"events": {"file": "logs/old.jsonl"}}}) as daemon:
        daemon.status()
        with Path("logs/old.jsonl").open() as old:
            # In place, the daemon could make the file anew before its folder is gone.
            shutil.rmtree(Path("logs").rename("gone"))
            daemon.wait_until(lambda: daemon.output_named("events")["waiting"] > 5)
            assert "No such file" in daemon.output_named("events")["trouble"]
            configure(settings | {"outputs": {"events": {"file": "events.jsonl"}}})
            reload()
            assert daemon.stop() == 0
            events = checked_events(old.read() + Path("events.jsonl").read_text())
    assert [int(event["id"].split("-")[1]) for event in events] == list(range(1, len(events) + 1))


def test_what_needs_a_restart_is_named(man):
    with start({"cameras": {"door": man.looped()}}) as daemon:
        daemon.status()
        configure({"backend": "reference", "cameras": {"door": man.looped()}})
        assert "only at the next start" in reload().stdout


def test_a_daemon_without_a_file_refuses_and_runs_on(man, long_clip):
    with Background("run", "--pace", long_clip) as daemon:
        daemon.status()
        daemon.process.send_signal(signal.SIGHUP)
        assert "without a configuration file" in reload(status=78).stderr
        assert daemon.stop() == 0


def test_the_socket_is_private_is_not_stolen_and_survives_a_crash(man):
    path = Path("facetrackd.sock")
    with start({"cameras": {"door": man.looped()}}) as daemon:
        daemon.status()
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert "another daemon" in run("run", man.path, "--socket", path, status=1).stderr
        assert "cannot reach this daemon" in run("run", man.path).stderr
        with socket.socket(socket.AF_UNIX) as silent, socket.socket(socket.AF_UNIX) as garbled:
            silent.connect(str(path))
            garbled.connect(str(path))
            garbled.sendall(os.urandom(5000))
            assert daemon.camera("door")
    assert "no daemon listens" in run("status", "--socket", path, status=1).stderr
    with Background("run", "-c", "shop.yaml") as daemon:
        daemon.wait_for_event("camera_online")
        assert daemon.camera("door")
        assert daemon.stop() == 0
    assert not path.exists()


def test_a_file_is_not_replaced_by_the_socket(man):
    Path("notes").write_text("mine")
    assert "no socket" in run("run", man.path, "--socket", "notes", status=1).stderr
    assert Path("notes").read_text() == "mine"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_another_user_gets_no_answer_even_from_an_open_socket(man):
    with start({"cameras": {"door": man.looped()}}) as daemon:
        daemon.status()
        Path("facetrackd.sock").chmod(0o666)
        Path.cwd().chmod(0o755)
        with socket.socket(socket.AF_UNIX) as client:
            os.seteuid(65534)
            try:
                client.connect("facetrackd.sock")
            finally:
                os.seteuid(0)
            client.settimeout(60)
            try:
                client.sendall(b"status\n")
                answer = client.recv(100)
            except ConnectionError:
                answer = b""
    assert answer == b""
