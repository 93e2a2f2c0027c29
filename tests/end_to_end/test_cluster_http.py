"""Any pod's API covers the cameras, pictures and events of all pods."""

import json
import time
from contextlib import ExitStack
from itertools import islice, takewhile
from pathlib import Path
from random import Random

import pytest

from cluster_web import (
    BEARER,
    TOKEN,
    frozen,
    get,
    get_json,
    missing_in,
    settings_with,
    wait_until_whole,
)
from events import of_type
from kubernetes_pods import Pods
from kubernetes_server import needs_kubernetes
from media import grey_rows
from program import PATIENCE, run
from web import jpegs, server_sent

pytestmark = needs_kubernetes

ZONES = {"all": [[0, 0], [1, 0], [1, 1], [0, 1]]}


@pytest.fixture
def settings(man):
    cameras = {name: man.looped() | {"zones": ZONES} for name in ("yard", "door")}
    return settings_with(cameras, shots={"folder": "shots"}, clips={"folder": "clips"})


@pytest.fixture
def pods(control_plane, settings):
    with Pods(control_plane, settings, count=2) as pods:
        yield pods


def owner_and_other(pods):
    """Of the door."""
    owners = wait_until_whole(pods, *pods)
    return owners["door"], owners["yard"]


def messages_in(response):
    """Heartbeats would keep a wait for an event that never comes going for ever."""
    deadline = time.monotonic() + PATIENCE
    return server_sent(takewhile(lambda _: time.monotonic() < deadline, response))


def events_in(response):
    """Yields each message's data, with the name that a notice has."""
    for message in messages_in(response):
        if "data" in message:
            yield json.loads(message["data"]) | {"name": message.get("event")}


def test_a_pod_serves_the_cameras_and_pictures_of_another(pods, settings, man):
    owner, other = owner_and_other(pods)
    status = get_json(other, "cameras", "status")
    assert [(one["name"], one["pod"]) for one in status["cameras"]] == [
        ("yard", other.name),
        ("door", owner.name),
    ]
    pods.wait_until(
        lambda: any(
            man.is_on_face(one["box"])
            for one in get_json(other, "cameras/door/tracks", "tracks")["tracks"]
        )
    )
    assert (
        get_json(other, "cameras/door/counts", "counts")["zones"]["all"]["points"] == ZONES["all"]
    )
    assert get(other, "cameras/door/shapes").body == get(owner, "cameras/door/shapes").body
    assert len(grey_rows(get(other, "cameras/door/frame.jpg?width=90").body)[0]) == 90
    with other.web.open("/api/v1/cameras/door/live.mjpeg", BEARER) as video:
        assert len(set(islice(jpegs(video), 5))) > 1
    for route, code in [("door/frame.jpg?width=1", 400), ("door/x", 404), ("attic/counts", 404)]:
        assert (
            get(other, f"cameras/{route}", code).body == get(owner, f"cameras/{route}", code).body
        )
    get(other, "cameras/door/%2e%2e/%2e%2e/%2e%2e/%2e%2e/cameras", 404)
    other.web.get("/api/v1/cameras/door/frame.jpg", status=401)
    owner.web.get(f"/api/v1/pods/{owner.name}/cameras/door/frame.jpg", status=401)
    get(other, f"pods/{owner.name}/cameras", 421)

    shot = pods.wait_until(lambda: of_type(owner.events(), "best_shot"))[0]
    assert other.web.get(shot["url"], BEARER).body == Path(owner.folder, shot["path"]).read_bytes()
    get(other, f"shots/door-{'0' * (len(Path(shot['path']).stem) - 5)}.jpg", 404)
    # As an earlier owner of the yard would have left it.
    name, content = "yard-20260314T091502.250Z-7960-8000.mp4", Random(1).randbytes(9_000_000)
    (owner.folder / "clips/yard").mkdir(exist_ok=True)
    (owner.folder / "clips/yard" / name).write_bytes(content)
    whole = get(other, f"clips/{name}")
    assert (whole.headers["Content-Length"], whole.headers["Content-Type"]) == (
        "9000000",
        "video/mp4",
    )
    assert whole.body == content
    for last in (1099, 7_000_000):
        part = get(other, f"clips/{name}?pod={owner.name}", 206, {"Range": f"bytes=1000-{last}"})
        assert part.headers["Content-Range"] == f"bytes 1000-{last}/9000000"
        assert part.body == content[1000 : last + 1]
    get(other, f"clips/{name}", 416, {"Range": "bytes=9000000-"})

    # The owner has yet to hear of stricter settings.
    def tighten(pictures):
        stricter = {"privacy": {"pictures": pictures}, "best_shots": False}
        cameras = {name: camera | stricter for name, camera in settings["cameras"].items()}
        other.configure(settings | {"cameras": cameras})

    with other.web.open("/api/v1/cameras/door/live.mjpeg", BEARER) as video:
        next(jpegs(video))
        tighten("pixelate")
        pods.wait_until(lambda: not video.read(1 << 16))
    assert "same privacy" in get(other, "cameras/door/frame.jpg", 503).json()["error"]
    get(other, "cameras/door/frame.jpg/", 404)
    other.web.get(shot["url"], BEARER, 403)
    get(other, f"clips/{name}", 403)
    get(owner, f"clips/{name}")
    tighten("none")
    pods.wait_until(lambda: other.daemon.camera("yard")["pictures"] == "none")
    get(other, "cameras/door/frame.jpg", 403)


def test_the_event_stream_has_each_event_of_every_pod_once_and_resumes_at_another(pods, settings):
    owner, other = owner_and_other(pods)
    route = "/api/v1/events?event_types=camera_online,camera_offline"

    def logged():
        events = [event for pod in pods for event in pod.events()]
        return {event["id"] for event in events if event["event_type"].startswith("camera_")}

    def switch(cameras, enabled):
        cameras = {name: camera | {"enabled": enabled} for name, camera in cameras.items()}
        pods.configure(settings | {"cameras": cameras})

    pods.wait_until(lambda: all(of_type(pod.events(), "camera_online") for pod in pods))
    earlier = logged()
    with owner.web.open(f"{route}&recent=100", BEARER) as stream:
        messages = messages_in(stream)
        backlog = [json.loads(one["data"])["id"] for one in islice(messages, len(earlier))]
        last_id = next(messages)["id"]
    assert sorted(backlog) == sorted(earlier)
    with other.web.open(f"{route}&recent=1", BEARER) as stream:
        first, second = islice(messages_in(stream), 2)
        assert (json.loads(first["data"])["id"], list(second)) == (backlog[-1], ["id"])
    with other.web.open(route, BEARER | {"Last-Event-ID": "of another kind"}) as stream:
        assert next(events_in(stream))["name"] == "gap"

    switch(settings["cameras"], False)
    pods.wait_until(lambda: len(logged() - earlier) == 2)
    with other.web.open(route, BEARER | {"Last-Event-ID": last_id}) as stream:
        events = (event for event in events_in(stream) if event["name"] != "missing_pods")
        seen = [event["id"] for event in islice(events, 2)]
        assert set(seen) == logged() - earlier
        added = pods.add()
        switch(settings["cameras"] | {"hall": settings["cameras"]["door"]}, True)
        wait_until_whole(pods, *pods)
        pods.wait_until(lambda: of_type(added.events(), "camera_online"))
        while not set(seen) >= logged() - earlier:
            seen.append(next(events)["id"])
    assert len(seen) == len(set(seen))
    assert not earlier & set(seen)


def test_a_frozen_pod_is_named_and_holds_nothing_up(pods, settings, control_plane, request):
    owner, other = owner_and_other(pods)
    shot = pods.wait_until(lambda: of_type(owner.events(), "best_shot"))[0]
    # Without the API server, a silent pod stays a member.
    control_plane.stop()
    request.addfinalizer(control_plane.start)
    off = {name: camera | {"enabled": False} for name, camera in settings["cameras"].items()}
    with other.web.open("/api/v1/events?event_types=camera_offline", BEARER) as stream:
        events = events_in(stream)
        notices = (event for event in events if event["name"] == "missing_pods")
        with frozen(owner):
            status = get_json(other, "cameras", "status")
            assert missing_in(status) == [owner.name]
            assert [(one["pod"], one["state"], one["cause"]) for one in status["cameras"]] == [
                (other.name, "online", ""),
                (owner.name, "unknown", "pod_silent"),
            ]
            for route in ("/api/v1/cameras/door/counts", shot["url"]):
                assert missing_in(other.web.get(route, BEARER, 503).json()) == [owner.name]
            assert missing_in(next(notices)) == [owner.name]
            pods.configure(settings | {"cameras": off})
            assert next(event["camera"] for event in events if "camera" in event) == "yard"
        last = list(islice((event for event in events if not event.get("missing_pods")), 2))
        assert [event["camera"] for event in last if "camera" in event] == ["door"]
        assert [missing_in(event) for event in last if event["name"]] == [[]]


def test_the_limits_for_users_do_not_part_the_pods(pods, settings):
    owner, other = owner_and_other(pods)
    route = "/api/v1/events?event_types=camera_online&cameras=door&recent=1"
    with ExitStack() as streams:
        for pod in pods:
            for _ in range(64):
                stream = streams.enter_context(pod.web.open(route, BEARER))
                assert stream.status == 200
            assert next(events_in(stream))["instance"] == owner.name
            get(pod, "events", 503)
        assert missing_in(get(other, "cameras").json()) == []

    # Here all clients have one address.
    for guess in range(10):
        owner.web.get("/api/v1/cameras", {"Authorization": f"Bearer {guess}"}, 401)
    get(owner, "cameras", 429)
    get(other, "cameras/door/counts")


def test_a_new_token_parts_the_pods_only_until_both_have_it(pods, settings):
    owner, other = owner_and_other(pods)
    token = "a newer token"
    newer = settings | {"outputs": settings["outputs"] | {"http": {"token": token}}}
    with other.web.open("/api/v1/events?event_types=track_updated", BEARER) as stream:
        events = events_in(stream)
        notices = (event for event in events if event["name"] == "missing_pods")
        owner.daemon.stop()
        owner.configure(newer)
        owner.start()
        pods.wait_until(lambda: "401" in str(get(other, "cameras").json()["missing_pods"]))
        result = run("report", "-c", other.config, status=3)
        assert f"{owner.name}: it answers 401" in result.stderr
        assert any("401" in str(notice["missing_pods"]) for notice in notices)

        other.configure(newer)
        pods.wait_until(lambda: not stream.read1())
    assert run("report", "-c", other.config).stderr == ""
    outputs = result.stderr + owner.daemon.log + other.daemon.log
    assert TOKEN not in outputs
    assert token not in outputs
