"""The daemon against a real RTSP server on loopback."""

from pathlib import Path
from urllib.parse import quote

from cameras import CANARY, PASSWORD, RtspCamera
from events import checked_events, of_type
from program import Background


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
    with RtspCamera(long_clip) as camera, start_daemon(camera.url, PASSWORD) as daemon:
        daemon.wait_for_event("track_updated", count=5)
        camera.kill()
        daemon.wait_for_event("camera_offline")
        daemon.wait_for_camera("door", state="offline", cause="unreachable", faces=0, frame_rate=0)
        earlier_tracks = daemon.output.count('"track_started"')
        camera.start()
        daemon.wait_for_event("track_started", count=earlier_tracks + 1)
        daemon.wait_for_camera("door", state="online", cause="", detail="", faces=1)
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
    with RtspCamera(long_clip) as camera:
        with_login = camera.url.replace("//", f"//viewer:{quote(PASSWORD, safe='')}@")
        with Background("run", with_login, "--log-level", "debug") as daemon:
            daemon.wait_for_event("track_started")
            events = stop(daemon)
    assert camera.url in daemon.log
    assert man.is_on_face(of_type(events, "track_started")[0]["box"])


def test_a_wrong_password_is_reported_and_the_daemon_stays_up(man):
    with RtspCamera(man.path) as camera, start_daemon(camera.url, f"{CANARY}-wrong") as daemon:
        daemon.wait_for_event("camera_offline")
        assert daemon.camera("door")["cause"] == "login_refused"
        [event] = stop(daemon)
    assert (event["camera"], event["reason"], event["frame"]) == ("door", "login_refused", 0)
