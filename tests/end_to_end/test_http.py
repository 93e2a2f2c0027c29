"""The HTTP API, and who may use it."""

import base64
import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import time
from itertools import islice, pairwise
from pathlib import Path

import jsonschema
import pytest
import yaml

from cameras import CANARY, HttpCamera
from events import of_type, written_events
from media import grey_rows
from program import ROOT, Background, configure, reload, run
from web import Web, jpegs, server_sent

OPENAPI = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())
SHAPES = {"zones": {"all": [[0, 0], [1, 0], [1, 1], [0, 1]]}, "lines": {"top": [[0, 0], [1, 0]]}}
TOKEN = f"{CANARY}:token"
DOOR = "/api/v1/cameras/door"


@pytest.fixture
def web():
    return Web()


def write(web, cameras, **http):
    outputs = {"events": {"file": "events.jsonl"}, "shots": {}, "http": web.settings(**http)}
    outputs["clips"] = {"folder": "clips", "event_types": "track_started", "before": 0, "after": 0}
    outputs["history"] = {}
    configure({"detector": {"min_size": 56}, "cameras": cameras, "outputs": outputs})


@contextlib.contextmanager
def serving(web, cameras, **http):
    write(web, cameras, **http)
    with Background("run", "-c", "shop.yaml", "--log-level", "debug") as daemon:
        daemon.wait_for_camera("door", faces=1)
        yield daemon
        assert daemon.stop() == 0, daemon.log
    assert CANARY not in daemon.log


def promtool(*arguments, text=None):
    program = shutil.which("promtool", path=f"{os.environ['PATH']}:{ROOT / 'build/tools'}")
    result = subprocess.run([program, *arguments], input=text, capture_output=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def detail_of(jpeg, box):
    """The share of the box's pixels that differ clearly from their neighbours."""
    x, y, width, height = box
    rows = grey_rows(jpeg)[y : y + height]
    steps = [abs(a - b) for row in rows for a, b in pairwise(row[x : x + width])]
    return sum(step > 2 for step in steps) / len(steps)


def test_every_route_answers_as_the_openapi_file_says(web, man):
    with serving(web, {"door": man.looped() | SHAPES}) as daemon:
        shot = daemon.wait_until(lambda: of_type(written_events(), "best_shot"))[0]
        clip = daemon.wait_until(lambda: list(Path("clips").glob("door/*.mp4")))[0]
        for route, methods in OPENAPI["paths"].items():
            if not methods.keys() & {"get", "post"}:
                continue  # those that write have tests of their own
            method = "get" if "get" in methods else "post"
            (kind, content), *_ = methods[method]["responses"]["200"]["content"].items()
            path = route.format(camera="door", shot=Path(shot["path"]).stem, clip=clip.stem)
            with web.open(path, method=method.upper()) as response:
                assert (response.status, response.headers.get_content_type()) == (200, kind)
                if "schema" in content:
                    schema = content["schema"] | {"components": OPENAPI["components"]}
                    jsonschema.validate(json.load(response), schema)

        assert web.get(shot["url"]).body == Path(shot["path"]).read_bytes()
        assert man.is_on_face(
            daemon.wait_until(lambda: web.get(f"{DOOR}/tracks").json()["tracks"])[0]["box"]
        )
        counts = web.get(f"{DOOR}/counts").json()
        assert counts["count"] == counts["zones"]["all"]["count"] >= 1
        rows = grey_rows(web.get(f"{DOOR}/frame.jpg?width=90").body)
        assert (len(rows[0]), len(rows)) == (90, 66)
        assert web.get("/healthz", method="HEAD").body == b""
        for path in ["/nothing", f"{DOOR}x/counts", DOOR, "/api/v1/shots/..%2F..%2Fshop.yaml.jpg"]:
            assert web.get(path, status=404).json()["error"]
        assert "width" in web.get(f"{DOOR}/frame.jpg?width=0", status=400).json()["error"]
        web.get("/metrics", method="DELETE", status=405)


def test_promtool_accepts_the_metrics_and_the_rules_name_only_these(web, man):
    with HttpCamera(man.as_stream("man.ts")) as dead:
        dead.kill()
    with serving(web, {"door": man.looped() | SHAPES, "dead": dead.settings()}) as daemon:
        daemon.wait_for_camera("dead", state="offline")
        metrics = web.get("/metrics")
        assert CANARY.encode() not in metrics.body + web.get("/api/v1/cameras").body
    assert metrics.headers["Content-Type"] == "text/plain; version=0.0.4"
    promtool("check", "metrics", text=metrics.body)
    promtool("check", "rules", ROOT / "config/alerts.yaml")
    lines = metrics.body.decode().splitlines()
    values = dict(line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    assert float(values['facetrackd_camera_online{camera="dead"}']) == 0
    frames = values['facetrackd_frames_total{camera="door"}']
    assert values['facetrackd_frame_latency_seconds_bucket{camera="door",le="+Inf"}'] == frames

    def names_in(path):
        # test_chart.py checks those that only a cluster has.
        return set(re.findall(r"facetrackd_(?!cluster_|pod_)[a-z_]+", (ROOT / path).read_text()))

    names = {line.split()[2] for line in lines if line.startswith("# TYPE")}
    assert names_in("config/alerts.yaml") <= names == names_in("docs/http.md")


def test_an_event_stream_resumes_after_its_last_id(web, man):
    with serving(web, {"door": man.looped() | {"tracker": {"update_rate": 20}}}) as daemon:
        with web.open("/api/v1/events") as stream:
            heard = list(islice(server_sent(stream), 3))
        seen = len(written_events())
        daemon.wait_until(lambda: len(written_events()) > seen + 5)
        with web.open("/api/v1/events", {"Last-Event-ID": heard[-1]["id"]}) as stream:
            heard += islice(server_sent(stream), 10)
        with web.open(
            "/api/v1/events?event_types=camera_online", {"Last-Event-ID": "old"}
        ) as stream:
            gap, first = islice(server_sent(stream), 2)
    events = written_events()
    start = [event["id"] for event in events].index(heard[0]["id"])
    assert [json.loads(fields["data"]) for fields in heard] == events[start : start + 13]
    assert (gap["event"], first["id"]) == ("gap", events[0]["id"])


def test_a_token_is_taken_in_three_ways_and_a_new_one_ends_the_streams(web, man):
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    basic = {"Authorization": "Basic " + base64.b64encode(f"anyone:{TOKEN}".encode()).decode()}
    with serving(web, {"door": man.looped()}, token=TOKEN):
        for path in ["/", "/metrics", "/api/v1/cameras", "/api/v1/events", f"{DOOR}/frame.jpg"]:
            web.get(path, status=401)
            web.get(path, {"Authorization": f"Bearer {TOKEN}x", "Cookie": "a=b"}, status=401)
        web.get("/healthz")
        cookie = web.get("/api/v1/session", bearer, method="POST").headers["Set-Cookie"]
        assert CANARY not in cookie
        ways = [bearer, basic, {"Cookie": f"a=b; {cookie.split(';')[0]}"}]
        for headers in ways:
            web.get("/api/v1/cameras", headers)

        with web.open(f"{DOOR}/live.mjpeg", bearer) as stream:
            assert len(set(islice(jpegs(stream), 3))) == 3
            write(web, {"door": man.looped()}, token="another token")
            assert reload().stdout.endswith("1 untouched\n")
            stream.read()
        for headers in ways:
            web.get("/api/v1/cameras", headers, status=401)


def test_foreign_hosts_and_origins_are_refused(web, man):
    with serving(web, {"door": man.looped()}, allowed_hosts="NVR.example"):
        for headers in [
            {"Host": "rebound.example"},
            {"Host": "localhost.rebound.example"},
            {"Origin": "http://other.example"},
            {"Origin": f"http://127.0.0.1:{web.port + 1}"},
            {"Origin": "null"},
        ]:
            web.get("/api/v1/cameras", headers, status=403)
        for headers in [
            {"Host": f"localhost:{web.port}", "Origin": f"http://localhost:{web.port}"},
            {"Host": f"[::1]:{web.port}"},
            {"Host": "nvr.example"},
            {"Origin": "https://nvr.example"},
        ]:
            web.get("/api/v1/cameras", headers)


def test_no_crowd_of_clients_starves_the_health_check_or_delays_the_end(web, man):
    with contextlib.ExitStack() as clients, serving(web, {"door": man.looped()}):
        web.get("/healthz", {"X-Large": "x" * 8000, "X-Larger": "x" * 8000, "X": "x" * 999}, 431)
        web.get("/api/v1/session", method="POST", body=bytes(100_000), status=413)
        web.get("/api/v1/session", method="POST", body=iter([b"chunk"]), status=413)
        paths = [f"{DOOR}/live.mjpeg?fps=1"] * 4 + ["/api/v1/events"] * 60
        streams = [clients.enter_context(web.open(path)) for path in paths]
        assert {stream.status for stream in streams} == {200}
        assert "too many" in web.get("/api/v1/events", status=503).json()["error"]
        for _ in range(200):
            clients.enter_context(web.connect(b"GET /heal"))
        web.get("/healthz")
        assert len(list(islice(jpegs(streams[0]), 2))) == 2


def test_privacy_holds_in_every_view_and_a_reload_applies_it(web, man):
    def set_pictures(word):
        write(web, {"door": man.looped() | {"privacy": {"pictures": word}}})
        reload()

    face = (man.nose[0] - 25, man.nose[1] - 25, 50, 50)
    with serving(web, {"door": man.looped()}) as daemon:
        shot = daemon.wait_until(lambda: of_type(written_events(), "best_shot"))[0]
        assert detail_of(web.get(f"{DOOR}/frame.jpg?overlay=0").body, face) > 0.4
        set_pictures("pixelate")
        assert detail_of(web.get(f"{DOOR}/frame.jpg?overlay=0").body, face) < 0.2
        web.get(shot["url"], status=403)
        with web.open(f"{DOOR}/live.mjpeg?overlay=0") as stream:
            assert all(detail_of(jpeg, face) < 0.2 for jpeg in list(islice(jpegs(stream), 4)))
            set_pictures("none")
            stream.read()
        web.get(f"{DOOR}/frame.jpg", status=403)
        web.get(f"{DOOR}/live.mjpeg", status=403)


def test_a_port_in_use_is_an_error_and_a_reload_moves_the_server(web, man):
    with serving(web, {"door": man.looped()}):
        second = run("run", "-c", "shop.yaml", "--socket", "second.sock", status=1)
        assert f"cannot listen on 127.0.0.1:{web.port}" in second.stderr
        moved = Web()
        write(moved, {"door": man.looped()})
        reload()
        moved.get("/healthz")
        with pytest.raises(ConnectionRefusedError):
            web.get("/healthz")


@pytest.mark.parametrize(
    ("outputs", "complaint"),
    [
        ({"http": {"listen": "0.0.0.0:8420"}}, "needs a token"),
        ({"http": {"listen": "[::]:8420"}}, "needs a token"),
        ({"http": {"listen": "127.0.0.1"}}, "an IP address and a port"),
        ({"http": {"token": "short"}}, "at least 8"),
        ({"mqtt": {"host": f"mqtt://me:{CANARY}@broker"}}, "without a scheme"),
        ({"mqtt": {"prefix": "site/#"}}, "without +, #"),
        ({"mqtt": {"ca_file": "shop.yaml"}}, "only with tls"),
        ({"webhooks": {"a": {"url": f"ftp://host/{CANARY}"}}}, "http:// or https://"),
        ({"webhooks": {"../a": {"url": "http://host"}}}, "a webhook's name"),
        ({"webhooks": {"a": {"url": "http://host", "attach_jpeg": True}}}, "needs outputs.shots"),
    ],
)
def test_check_refuses_unsafe_or_senseless_outputs(man, outputs, complaint):
    configure({"cameras": {"door": {"source": man.path}}, "outputs": outputs})
    said = run("check", "-c", "shop.yaml", status=78).stderr
    assert complaint in said
    assert CANARY not in said


def test_a_removed_cameras_shots_are_not_served(web, man):
    with serving(web, {"door": man.looped()}) as daemon:
        shot = daemon.wait_until(lambda: of_type(written_events(), "best_shot"))[0]
        write(web, {"yard": man.looped()})
        reload()
        web.get(shot["url"], status=403)


def test_a_trickling_request_is_dropped_and_a_quiet_stream_is_not(web, man):
    def has_hung_up(client):
        try:
            client.sendall(b"x")
        except OSError:
            return True
        return False

    with (
        serving(web, {"door": man.looped()}) as daemon,
        web.open("/api/v1/events?cameras=yard") as quiet,
    ):
        time.sleep(1)  # so that the stream has been quiet for longer than the request may take
        with web.connect(b"GET /") as trickling:
            daemon.wait_until(lambda: has_hung_up(trickling))
        write(web, {"door": man.looped(), "yard": man.looped()})
        reload()
        assert len(list(islice(server_sent(quiet), 3))) == 3


def test_one_connection_serves_many_requests_and_a_huge_body_is_not_awaited(web, man):
    request = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
    huge = b"POST /api/v1/session HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000000\r\n\r\n"
    with serving(web, {"door": man.looped()}), web.connect(3 * request + huge) as client:
        statuses = re.findall(rb"HTTP/1.1 (\d+)", client.makefile("rb").read())
    assert statuses == [b"200", b"200", b"200", b"413"]


@pytest.mark.parametrize(
    "more",
    [
        b"Transfer-Encoding: chunked",
        b"Content-Length: 5\r\nExpect: 100-continue",
        b"Content-Length: 0\r\nContent-Length: 5",
    ],
)
def test_a_body_that_is_only_announced_is_refused_at_once(web, man, more):
    request = b"GET /healthz HTTP/1.1\r\nHost: localhost \r\n" + more + b"\r\n\r\n"
    with serving(web, {"door": man.looped()}), web.connect(request) as client:
        assert re.match(rb"HTTP/1.1 (413|400)", client.makefile("rb").read())


def test_other_programs_cookies_do_not_hide_the_session(web, man):
    with serving(web, {"door": man.looped()}, token=TOKEN):
        bearer = {"Authorization": f"Bearer {TOKEN}"}
        with web.open("/api/v1/session", bearer, "POST") as login:
            ours = login.headers["Set-Cookie"].split(";")[0]
        for theirs in ['prefs={"a":1,"b":2}', 'q="x', "flag", ours[:-4]]:
            web.get(DOOR + "/counts", {"Cookie": theirs}, status=401)
            web.get(DOOR + "/counts", {"Cookie": f"{theirs}; {ours}"})


def test_a_request_that_hangs_on_the_disk_does_not_hold_up_a_new_port(web, man):
    moved = Web()
    with serving(web, {"door": man.looped()}) as daemon:
        shot = daemon.wait_until(lambda: of_type(written_events(), "best_shot"))[0]
        pipe = Path(shot["path"]).with_name(f"door-{'0' * 24}.jpg")
        os.mkfifo(pipe)
        with web.connect(f"GET /api/v1/shots/{pipe.name} HTTP/1.0\r\n\r\n".encode()):
            time.sleep(0.5)  # for the request to reach the disk
            write(moved, {"door": man.looped()})
            daemon.process.send_signal(signal.SIGHUP)
            daemon.wait_until(lambda: f":{moved.port}/" in daemon.log)
            moved.get("/healthz")
            pipe.write_bytes(b"")
