"""What a real server gets from `restream` shows no face, whatever happens to either end."""

import socket
import subprocess
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from cameras import CANARY, HttpCamera
from delivery import start, wait_for_trouble
from media import AS_A_CAMERA_SENDS_IT, FRAME_RATE, ffmpeg
from program import configure, reload, run
from relay import MEDIAMTX, Relay
from scripted_cameras import self_signed
from web import Web, jpegs

pytestmark = pytest.mark.skipif(not MEDIAMTX, reason="scripts/test gets mediamtx with micromamba")

WIDTH, HEIGHT, FRAMES = 320, 240, 64
HEAD = 96
BITS, BIT_SIDE = 6, 16
CHEAP_SCANS = {"detector": {"min_size": 48}}
# The corners of nine parts of the face, from the brows to the mouth, in pixels of its head.
PARTS = [(x, y) for x in (24, 40, 56) for y in (28, 44, 60)]
PART_SIDE = 16
CLEAR = 0.8
GREY_TO_PIPE = ["-pix_fmt", "gray", "-f", "rawvideo", "-"]


class Scene:
    """One face walks in from the left, and across. Another appears at once, between two scans.
    Each frame has its number in binary at its top left."""

    def __init__(self, man, path):
        crop = f"crop=120:120:{man.nose[0] - 60}:0,scale={HEAD}:{HEAD}"
        pixels = ffmpeg("-i", man.path, "-vf", crop, "-frames:v", 1, *GREY_TO_PIPE)
        head = np.frombuffer(pixels, np.uint8).reshape(HEAD, HEAD)
        frames = np.full((FRAMES, HEIGHT, WIDTH + 2 * HEAD), 60, np.uint8)
        for number, frame in enumerate(frames):
            for x, y in self.heads_in(number):
                frame[y : y + HEAD, HEAD + x : 2 * HEAD + x] = head
            bits = [255 * (number >> bit & 1) for bit in range(BITS)]
            frame[:8, HEAD : HEAD + BITS * BIT_SIDE] = np.repeat(bits, BIT_SIDE)
        self.frames = frames[:, :, HEAD:-HEAD]
        self.settings = {"source": path, "loop": True, "pace": True} | CHEAP_SCANS
        command = (
            f"ffmpeg -v error -f rawvideo -pix_fmt gray -s {WIDTH}x{HEIGHT} -r {FRAME_RATE} -i -"
        )
        subprocess.run(
            [*command.split(), *AS_A_CAMERA_SENDS_IT, "-crf", "12", path],
            input=self.frames.tobytes(),
            check=True,
        )

    @staticmethod
    def heads_in(number):
        walker = [(12 * (number - 4) - HEAD, 48)] if 4 < number < 39 else []
        return walker + ([(200, 144)] if 41 <= number < 58 else [])

    @staticmethod
    def number_of(picture):
        return sum(1 << bit for bit in range(BITS) if picture[3, BIT_SIDE * bit + 8] > 128)

    def clearness(self, picture):
        """From 0 to 1: how well the best-kept part of a face matches the source's fine detail."""
        number = self.number_of(picture)
        best = 0
        for left, top in self.heads_in(number):
            for x, y in ((left + x, top + y) for x, y in PARTS):
                if 0 <= x <= WIDTH - PART_SIDE:
                    part = np.s_[y : y + PART_SIDE, x : x + PART_SIDE]
                    a, b = slopes(picture[part]), slopes(self.frames[number][part])
                    best = max(best, a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1))
        return best

    def check_masked(self, pictures):
        """Returns their numbers. That those can be read shows that the rest is not masked."""
        seen = [(self.number_of(picture), self.clearness(picture)) for picture in pictures]
        assert [(number, clearness) for number, clearness in seen if clearness > CLEAR] == []
        return {number for number, _ in seen}

    def check_entries_are_masked(self, read_more):
        """Reads on until it has had both faces' first frames, since a busy host drops some."""
        unseen = {8, 9, 10, 41, 42}
        for _ in range(10):
            if not (unseen := unseen - self.check_masked(read_more())):
                return
        pytest.fail(f"these frames never came: {unseen}")


def slopes(part):
    return np.concatenate([np.diff(part.astype(float), axis=axis).ravel() for axis in (0, 1)])


@pytest.fixture(scope="module")
def scene(man):
    return Scene(man, man.path.with_name("entries.mp4"))


@pytest.fixture
def relay():
    with Relay() as server:
        yield server


def write(cameras, **outputs):
    configure({"cameras": cameras, "outputs": {"events": {"file": "events.jsonl"}} | outputs})


def test_no_entering_face_is_clear_before_or_after_the_server_restarts(scene, relay):
    write({"door": scene.settings | {"restream": relay.settings("door")}})
    with start() as daemon:
        scene.check_entries_are_masked(lambda: relay.read("door", FRAMES))
        relay.stop()
        wait_for_trouble(daemon, "restream-door", f"rtsp://127.0.0.1:{relay.ports['rtsp']}: ")
        relay.start()
        scene.check_entries_are_masked(lambda: relay.read("door", FRAMES))
        daemon.wait_until(lambda: "rtsp:" not in daemon.output_named("restream-door")["trouble"])
        assert daemon.stop() == 0
    assert CANARY not in daemon.log


def test_a_view_masks_entering_faces_too_and_a_clear_one_fails_that_check(scene):
    web = Web()
    # A rate at which both faces could come and go between two scans.
    masked = {"privacy": {"pictures": "pixelate"}, "detector": {"min_size": 48, "rate": 0.2}}
    write({"clear": scene.settings, "masked": scene.settings | masked}, http=web.settings())

    def read(camera):
        with web.open(f"/api/v1/cameras/{camera}/live.mjpeg?overlay=0&fps=60") as stream:
            Path("view.mjpeg").write_bytes(b"".join(islice(jpegs(stream), FRAMES)))
        pixels = ffmpeg("-i", "view.mjpeg", *GREY_TO_PIPE)
        return np.frombuffer(pixels, np.uint8).reshape(-1, HEIGHT, WIDTH)

    with start() as daemon:
        daemon.wait_for_camera("masked", state="online")
        daemon.wait_for_camera("clear", state="online")
        with_faces = [one for one in read("clear") if 9 <= scene.number_of(one) <= 34]
        assert min(map(scene.clearness, with_faces)) > CLEAR
        scene.check_entries_are_masked(lambda: read("masked"))


def test_rtmp_and_srt_carry_it_too_and_reconnect(scene, relay):
    protocols = ("rtmp", "srt")
    write({name: scene.settings | {"restream": relay.settings(name, name)} for name in protocols})
    with start() as daemon:
        daemon.wait_until(lambda: len(relay.publishers()) == 2)
        relay.stop()
        relay.start()
        for name in protocols:
            assert len(scene.check_masked(relay.read(name, FRAMES))) > 1
        assert daemon.stop() == 0
    assert CANARY not in daemon.log


def test_a_server_that_refuses_or_hangs_hurts_only_its_own_and_no_secret_shows(scene, relay):
    web = Web()
    idle = scene.settings | {"detector": {"min_size": 999}}
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hanging = f"127.0.0.1:{silent.getsockname()[1]}"
        restreams = {
            "good": relay.settings("good"),
            "refused": {"url": f"rtsp://sender:{CANARY}@127.0.0.1:{relay.ports['rtsp']}/refused"},
            "keyed": {"url": f"rtmp://127.0.0.1:{relay.ports['rtmp']}/live/{CANARY}"},
            "hanging": {"url": f"rtsp://sender:{CANARY}@{hanging}/door"},
        }
        cameras = {name: idle | {"restream": keys} for name, keys in restreams.items()}
        write(cameras, http=web.settings())
        with start() as daemon:
            wait_for_trouble(daemon, "restream-refused", "the login was refused")
            wait_for_trouble(daemon, "restream-keyed", "rtmp://127.0.0.1")
            daemon.wait_until(lambda: daemon.output_named("restream-hanging")["lost"] > 0)
            relay.read("good", 4)
            wait_for_trouble(daemon, "restream-hanging", "timed out after 10 s")
            assert daemon.output_named("restream-hanging")["waiting"] <= FRAME_RATE + 1
            assert daemon.camera("hanging")["state"] == "online"
            metrics = web.get("/metrics").body.decode()
            assert 'facetrackd_output_failing{output="restream-refused"} 1' in metrics
            shown = metrics + str(daemon.status()) + web.get("/api/v1/cameras").body.decode()
            assert daemon.stop() == 0
    assert CANARY not in shown + daemon.log


def test_it_follows_reloads_and_stays_connected_where_it_can(man, relay):
    door = man.looped() | {"detector": {"min_size": 999}, "restream": relay.settings("door")}
    left_half = {"privacy": {"hide": {"window": [[0, 0], [0.5, 0], [0.5, 1], [0, 1]]}}}

    def change(**keys):
        write({"door": door | keys})
        reload()

    def brightest_at_left():
        picture = relay.read("door", 1)[0]
        assert picture[:, picture.shape[1] // 2 :].max() > 60
        return picture[:, : picture.shape[1] // 2 - 2].max()

    write({"door": door})
    with start() as daemon:
        assert brightest_at_left() > 60
        before = relay.publishers()
        change(**left_half)
        assert brightest_at_left() < 12
        assert relay.publishers() == before or "no tracked frames" in daemon.log

        change(rotate=90, restream=relay.settings("small") | {"max_width": 67})
        assert relay.read("small", 1).shape == (1, 90, 66)
        change(privacy={"pictures": "none"})
        daemon.wait_until(lambda: not relay.publishers())
        assert "no restream while privacy.pictures is none" in daemon.log


@pytest.mark.parametrize("protocol", ["rtsps", "rtmps"])
def test_the_certificate_is_checked_only_if_asked(man, protocol):
    def camera(name, tls):
        restream = relay.settings(name, protocol) | {"tls": tls}
        return man.looped() | {"detector": {"min_size": 999}, "restream": restream}

    self_signed("relay")
    self_signed("foreign")
    refused = {"system": {"verify": True}, "other_authority": {"ca_file": "foreign.pem"}}
    accepted = {"unchecked": {}, "checked": {"ca_file": "relay.pem"}}
    with Relay(certificate="relay") as relay:
        write({name: camera(name, tls) for name, tls in (refused | accepted).items()})
        with start() as daemon:
            for name in refused:
                wait_for_trouble(daemon, f"restream-{name}", "certificate")
            assert relay.read("checked", 10).shape == (10, 132, 180)
            daemon.wait_until(lambda: relay.publishers().keys() == accepted.keys())
            assert daemon.stop() == 0


def test_it_ends_with_its_camera_and_comes_back_in_another_size(man, relay):
    streams = man.as_stream("small.ts"), man.as_stream("large.ts", "scale=360:264")
    with HttpCamera(*streams) as camera:
        keys = {"detector": {"min_size": 999}, "restream": relay.settings("door")}
        write({"door": camera.settings() | keys})
        with start() as daemon:
            assert relay.read("door", 1).shape == (1, 132, 180)
            before = relay.publishers()
            camera.switch()
            daemon.wait_until(lambda: relay.publishers() not in ({}, before))
            assert relay.read("door", 1).shape == (1, 264, 360)
            camera.kill()
            wait_for_trouble(daemon, "restream-door", "the camera gives no tracked frames")
            daemon.wait_until(lambda: not relay.publishers())
            camera.start()
            relay.read("door", 1)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"restream": {}}, "needs a url"),
        ({"restream": {"url": f"file:///{CANARY}"}}, "starts with one of rtsp://"),
        ({"restream": {"url": f"srt://relay.example?passphrase={CANARY}"}}, "names no port"),
        ({"restream": {"url": f"rtmp://relay.example/{CANARY} live=1"}}, "has no spaces"),
        ({"restream": {"url": "rtsp://relay.example/" + 200 * CANARY}}, "limit of 1000"),
        ({"restream": {"url": "rtmp://relay.example/a", "username": "b"}}, "only to RTSP"),
        ({"restream": {"url": "rtsp://relay.example/a", "tls": {}}}, "one of rtsps, rtmps"),
        ({"restream": {"url": "rtsp://relay.example/a", "password": CANARY}}, "username"),
        ({"restream": {"url": "rtsp://relay.example/a"}, "pace": False}, "needs a live camera"),
    ],
)
def test_a_mistake_in_its_keys_is_named(man, keys, words):
    write({"door": man.looped() | keys})
    said = run("check", "-c", "shop.yaml", status=78).stderr
    assert words in said
    assert CANARY not in said
