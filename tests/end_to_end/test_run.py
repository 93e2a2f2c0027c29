"""facetrackd run, with files as cameras."""

import fcntl
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from events import checked_events, of_type, repeatable_part, written_events
from program import PATIENCE, PROGRAM, Background, configure, run, wait_until


def test_sources_become_numbered_cameras_that_end_with_their_files(man, woman):
    cameras = repeatable_part(checked_events(run("run", man.path, woman.path).stdout))
    assert cameras.keys() == {"cam1", "cam2"}
    for events, clip in [(cameras["cam1"], man), (cameras["cam2"], woman)]:
        assert [(event["event_type"], event.get("reason")) for event in events] == [
            ("camera_online", "connected"),
            ("track_started", None),
            ("track_ended", "end_of_stream"),
            ("camera_offline", "end_of_stream"),
        ]
        assert events[1]["track"] == 1
        assert clip.is_on_face(events[1]["box"])
        assert events[-1]["frame"] == clip.frames
        assert events[-1]["frame_size"] == list(clip.size)


def test_file_cameras_give_the_same_events_on_every_run_and_with_any_threads(man, woman):
    Path("four.yaml").write_text(f"""
        tracker: {{update_rate: every}}
        cameras:
          a: {{source: {man.path}}}
          b: {{source: {woman.path}}}
          c: {{source: {man.path}, detector: {{rate: 12}}}}
          d: {{source: {woman.path}, tracker: {{illumination: "off"}}}}
        """)
    runs = [
        checked_events(run("run", "-c", "four.yaml", "--threads", threads).stdout)
        for threads in (1, 1, 2, 7)
    ]
    assert {event["camera"] for event in of_type(runs[0], "track_updated")} == set("abcd")
    for events in runs[1:]:
        assert repeatable_part(events) == repeatable_part(runs[0])


def test_events_are_filtered_and_appended_to_a_file_beside_the_configuration(man):
    Path("etc").mkdir()
    Path("etc/shop.yaml").write_text(f"""
        instance: shop-1
        cameras:
          door: {{source: {man.path}}}
          yard: {{source: {man.path}}}
        outputs:
          events: {{file: events.jsonl, cameras: door, event_types: [track_started, track_ended]}}
        """)
    for _ in range(2):
        assert run("run", "-c", "etc/shop.yaml").stdout == ""
    events = [json.loads(line) for line in Path("etc/events.jsonl").read_text().splitlines()]
    assert len({event["id"] for event in events}) == 4
    assert len({event["track_uid"] for event in events}) == 2
    assert [event["event_type"] for event in events] == ["track_started", "track_ended"] * 2
    assert {(event["instance"], event["camera"]) for event in events} == {("shop-1", "door")}


def test_a_bad_file_fails_the_run_but_not_the_other_camera(man):
    Path("text.mp4").write_text("not a video")
    cameras = repeatable_part(checked_events(run("run", "text.mp4", man.path, status=1).stdout))
    assert [event["reason"] for event in cameras["cam1"]] == ["bad_data"]
    assert cameras["cam2"][-1]["frame"] == man.frames


def test_a_missing_source_is_bad_configuration():
    assert "gone.mp4" in run("run", "gone.mp4", status=78).stderr


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("pace", ["true", "false"])
def test_a_signal_ends_the_tracks_and_then_the_daemon(signal_number, pace, man):
    camera = f"{{source: {man.path}, loop: true, pace: {pace}}}"
    Path("loop.yaml").write_text(f"cameras:\n  door: {camera}\n")
    with Background("run", "-c", "loop.yaml") as daemon:
        daemon.wait_for_event("track_started")
        assert daemon.stop(signal_number) == 0
        events = checked_events(daemon.output)
    assert [(event["event_type"], event["reason"]) for event in events[-2:]] == [
        ("track_ended", "shutdown"),
        ("camera_offline", "shutdown"),
    ]


def test_a_log_that_nobody_reads_holds_up_nothing(man):
    configure({"cameras": {"door": man.looped()}, "outputs": {"events": {"file": "events.jsonl"}}})
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    with subprocess.Popen([PROGRAM, "run", "-c", "shop.yaml"], stderr=writer) as daemon:
        try:
            wait_until(lambda: of_type(written_events(), "track_started"), written_events)
            daemon.terminate()
            assert daemon.wait(PATIENCE) == 0
        finally:
            os.close(reader)
            os.close(writer)
            daemon.kill()
    assert of_type(written_events(), "track_ended")


def test_a_signal_hurries_the_last_events_of_files_that_have_ended(man):
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    log = Path("log.txt")
    with (
        log.open("w") as log_file,
        subprocess.Popen([PROGRAM, "run", man.path], stdout=writer, stderr=log_file) as daemon,
    ):
        try:
            wait_until(lambda: "ended" in log.read_text(), log.read_text)
            time.sleep(0.5)
            daemon.terminate()
            assert daemon.wait(PATIENCE) == 1
        finally:
            os.close(reader)
            os.close(writer)
            daemon.kill()
    # The last resort, which takes ten seconds, ends the process without a word.
    assert "4 events in all were not written" in log.read_text()
