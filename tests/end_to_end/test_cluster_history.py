"""Any pod's counts, tracks and `report` cover the histories of all pods."""

import http.client
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from cluster_web import (
    BEARER,
    TOKEN,
    frozen,
    get,
    get_json,
    import_wandering_logs,
    missing_in,
    settings_with,
    wait_until_whole,
)
from events import of_type
from history import Log, at, import_logs, rows_of, totals_of_events, totals_of_rows
from kubernetes_pods import Pods
from kubernetes_server import needs_kubernetes
from program import Background, configure, run
from web import Web

pytestmark = needs_kubernetes

RANGE = {"from": "2024-10-25", "to": "2024-11-01", "timezone": "Europe/Berlin"}
ALL = [[0, 0], [1, 0], [1, 1], [0, 1]]


def options_of(question):
    return [f"--{name}={value}" for name, value in question.items()]


def pages_of(pod, route, question, schema, cursor):
    pages = [get_json(pod, f"{route}?{urlencode(question)}", schema)]
    while following := pages[-1]["next"]:
        pages.append(get_json(pod, f"{route}?{urlencode(question | {cursor: following})}", schema))
    return pages


def counts_of(pod, question):
    pages = pages_of(pod, "history/counts", question, "report", "from")
    return [row for page in pages for row in page["rows"]]


def tracks_of(pod, question):
    pages = pages_of(pod, "history/tracks", question, "stored_tracks", "after")
    assert all(len(page["tracks"]) == question["limit"] for page in pages[:-1])
    return [track for page in pages for track in page["tracks"]]


@pytest.fixture
def idle_cameras(man):
    off = man.looped() | {"enabled": False, "lines": {"entry": [[0, 0], [1, 1]]}}
    return {"door": off | {"zones": {"desk": ALL}}, "yard": off | {"zones": {"gate": ALL}}}


@pytest.fixture
def pods(control_plane, idle_cameras, monkeypatch):
    # Nothing listens there.
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{Web().port}")
    with Pods(control_plane, settings_with(idle_cameras), count=3) as pods:
        wait_until_whole(pods, *pods)
        yield pods


def test_three_histories_answer_as_one_that_has_all_their_events(pods, idle_cameras):
    logs = import_wandering_logs(pods)
    crowd = Log("crowd")  # more than one page of a table, all in one pod
    for second in range(600):
        crowd.visit(at(f"2024-10-27T03:{second // 60:02}:{second % 60:02}.5"), "hall")
    run("import", "-c", pods[1].config, crowd.save("crowd.jsonl"))
    single = SimpleNamespace(web=Web())
    configure(settings_with(idle_cameras, http=single.web.settings(token=TOKEN)))
    import_logs(*(f"{log.name}.jsonl" for log in [*logs, crowd]))
    with Background("run", "-c", "shop.yaml") as daemon:
        daemon.status()
        questions = [
            RANGE | {"by": "hour"},
            RANGE | {"by": "day", "camera": "gone"},
            {"by": "week", "to": "2025-01-01"},
            {"by": "hour", "from": "2024-10-26T01:07:11", "to": "2024-10-27T13:01:02Z"}
            | {"timezone": "Asia/Kathmandu"},
            {"by": "hour", "from": "2024-09-20", "to": "2024-10-29", "camera": "yard"},
        ]
        for number, question in enumerate(questions):
            pod = pods[number % 3]
            expected = run("report", "-c", "shop.yaml", *options_of(question)).stdout
            assert totals_of_rows(rows_of(expected))
            result = run("report", "-c", pod.config, *options_of(question))
            assert (result.stdout, result.stderr) == (expected, "")
            table = get(pod, f"history/counts?format=csv&{urlencode(question)}")
            assert (table.body.decode(), table.headers["X-Missing-Pods"]) == (expected, None)
            assert counts_of(pod, question) == counts_of(single, question)

        for question in (
            {"limit": 500},
            {"limit": 2, "camera": "gone"},
            {"limit": 7, "zone": "gate"},
        ):
            found, expected = tracks_of(pods[0], question), tracks_of(single, question)
            assert [one["started"] for one in found] == [one["started"] for one in expected] != []
            holders = {track["track_uid"]: track.pop("pod") for track in found}
            assert sorted(map(str, found)) == sorted(map(str, expected))
            assert all(pod == f"shop-{uid[3]}" for uid, pod in holders.items() if "run" in uid)
        found, expected = (
            rows_of(get(one, "history/tracks?format=csv").body.decode())
            for one in (pods[2], single)
        )
        assert [row["started"] for row in found] == [row["started"] for row in expected]
        assert sorted(map(str, found)) == sorted(map(str, expected))

        for route in ["counts?by=year", "counts?camera=attic", "counts?from=x", "tracks?after=x"]:
            assert (
                get(pods[0], f"history/{route}", 400).body
                == get(single, f"history/{route}", 400).body
            )
    assert (
        "--camera is neither"
        in run("report", "-c", pods[0].config, "--camera=attic", status=2).stderr
    )

    uid = next(uid for uid, pod in holders.items() if pod == "shop-2")
    deleted = get(pods[0], f"history/tracks/{uid}", method="DELETE").json()
    assert deleted == {"deleted": uid, "missing_pods": []}
    assert {one["track_uid"] for one in tracks_of(pods[1], question)} == holders.keys() - {uid}
    get(pods[0], f"history/tracks/{uid}", 404, method="DELETE")


def test_answers_name_a_frozen_pod_and_later_a_former_one(pods, control_plane, idle_cameras):
    logs = import_wandering_logs(pods)
    rest = totals_of_events(logs[0].events + logs[1].events)
    query = urlencode(RANGE)

    def check_that_answers_lack_the_last_pod(cause):
        counts = get_json(pods[0], f"history/counts?{query}", "report")
        assert missing_in(counts) == ["shop-2"]
        assert cause in counts["missing_pods"][0]["cause"]
        assert totals_of_rows(counts["rows"]) == rest
        table = get(pods[1], f"history/tracks?format=csv&{query}")
        assert table.headers["X-Missing-Pods"] == "shop-2"
        assert {row["track_uid"][:4] for row in rows_of(table.body.decode())} == {"run0", "run1"}
        result = run("report", "-c", pods[1].config, *options_of(RANGE), status=3)
        assert f"shop-2: {cause}" in result.stderr
        assert totals_of_rows(rows_of(result.stdout)) == rest

    # Without the API server, a silent pod stays a member.
    control_plane.stop()
    try:
        with frozen(pods[2]):
            check_that_answers_lack_the_last_pod("silent for")
        # This table is far larger than the sockets' buffers, so the pod dies before it is made.
        with pods[0].web.open(
            "/api/v1/history/counts?format=csv&by=hour&from=2016-01-01", BEARER
        ) as table:
            assert (table.status, table.headers["X-Missing-Pods"]) == (200, None)
            pods[2].kill()
            with pytest.raises(http.client.IncompleteRead):
                table.read()
        assert missing_in(get(pods[0], "history/tracks/run2-1", 503, method="DELETE").json()) == [
            "shop-2"
        ]
    finally:
        control_plane.start()

    wait_until_whole(pods, pods[0], pods[1])
    check_that_answers_lack_the_last_pod("it left the cluster at")
    assert missing_in(get(pods[0], "history/tracks/run2-1", 404, method="DELETE").json()) == [
        "shop-2"
    ]
    assert missing_in(get(pods[0], "history/tracks?from=2100-01-01").json()) == []
    assert run("report", "-c", pods[0].config, "--from=2100-01-01").stderr == ""
    assert "inside a running pod" in run("report", "-c", pods[2].config, status=1).stderr

    later = Log("later")
    for _ in range(2):
        later.visit(datetime.now(UTC) + timedelta(seconds=2))
    run("import", "-c", pods[1].config, later.save())
    assert missing_in(get(pods[0], "history/tracks?limit=2").json()) == []
    assert missing_in(get(pods[0], "history/tracks?limit=3").json()) == ["shop-2"]

    # By now its records would have been deleted.
    pods[0].configure(settings_with(idle_cameras, history={"max_age": 1}))
    pods.wait_until(lambda: not missing_in(get(pods[0], "history/counts").json()))
    assert run("report", "-c", pods[0].config).stderr == ""


def test_a_pod_that_does_not_know_the_others_gives_no_part_for_the_whole(
    control_plane, idle_cameras
):
    with Pods(control_plane, settings_with(idle_cameras), count=0) as pods:
        pod = pods.add(api_port=Web().port)  # nothing listens there
        pod.daemon.status()
        assert "not joined" in run("report", "-c", pod.config, status=1).stderr
        for route in ("history/counts", "history/tracks", "events"):
            get(pod, route, 503)
        get(pod, "history/tracks/run-1", 503, method="DELETE")
        pods.wait_until(lambda: get_json(pod, "cameras", "status")["cluster"]["trouble"])


def test_a_camera_that_moves_has_one_report_and_totals_that_start_anew(control_plane, man):
    cameras = {"door": man.looped() | {"zones": {"all": ALL}}}
    with Pods(control_plane, settings_with(cameras), count=2) as pods:
        first = wait_until_whole(pods, *pods)["door"]
        (second,) = (pod for pod in pods if pod is not first)

        def hand_over(old, new):
            pods.wait_until(lambda: get(old, "cameras/door/counts").json()["tracks"] > 0)
            old.daemon.stop()
            wait_until_whole(pods, new)
            old.start()
            assert wait_until_whole(pods, *pods)["door"] is new

        hand_over(first, second)
        hand_over(second, first)
        pods.wait_until(lambda: get(first, "cameras/door/counts").json()["tracks"] > 0)
        pods.configure(settings_with({"door": cameras["door"] | {"enabled": False}}))
        pods.wait_until(lambda: first.events()[-1]["event_type"] == "camera_offline")
        events = sorted(first.events() + second.events(), key=lambda event: event["time"])
        changes = [one for one in events if one["event_type"].startswith("camera_")]
        blind = sum(
            (
                datetime.fromisoformat(after["time"]) - datetime.fromisoformat(before["time"])
            ).total_seconds()
            for before, after in pairwise(changes)
            if before["event_type"] == "camera_offline"
        )
        start, end = changes[0]["time"], changes[-1]["time"]
        # The last 10 s are not judged.
        pods.wait_until(
            lambda: datetime.now().timestamp() > datetime.fromisoformat(end).timestamp() + 10
        )
        rows = rows_of(
            run("report", "-c", second.config, "--by=week", "--from", start, "--to", end).stdout
        )
        assert totals_of_rows(rows) == totals_of_events(events)
        faces = [row for row in rows if row["kind"] == "faces"]
        assert sum(int(row["blind_seconds"]) for row in faces) == pytest.approx(blind, abs=1.1)
        durations = [event["duration"] for event in of_type(events, "track_ended")]
        stayed = sum(float(row["mean_dwell"] or 0) * int(row["count"]) for row in faces)
        assert stayed == pytest.approx(sum(durations), abs=0.001 * len(durations))

        # The owner's history also has the tracks of its earlier turn.
        epochs = [event["epoch"] for event in of_type(first.events(), "track_started")]
        total = get(second, "cameras/door/counts").json()["tracks"]
        assert total == epochs.count(epochs[-1]) < len(epochs)
