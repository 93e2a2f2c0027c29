"""What the daemon tells systemd, and takes from it."""

import os
import socket
import subprocess
from pathlib import Path

import pytest

from cameras import PASSWORD, HttpCamera, RtspCamera
from program import PATIENCE, PROGRAM, Background, configure, reload


@pytest.fixture
def next_message(monkeypatch, tmp_path):
    """Waits for a notification with this key, and returns all its fields."""

    def wait_for(key):
        while True:
            fields = dict(line.split("=", 1) for line in systemd.recv(4096).decode().splitlines())
            if key in fields:
                return fields

    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("notify")
        systemd.settimeout(PATIENCE)
        monkeypatch.setenv("NOTIFY_SOCKET", str(tmp_path / "notify"))
        monkeypatch.setenv("WATCHDOG_USEC", "2000000")
        yield wait_for


def test_systemd_hears_of_ready_watchdog_reloading_and_stopping(next_message, man):
    with HttpCamera(man.as_stream("man.ts")) as camera:
        camera.freeze()
        configure({"cameras": {"dead": camera.settings()}})
        with Background("run", "-c", "shop.yaml") as daemon:
            assert "0 of 1" in next_message("READY")["STATUS"]
            for _ in range(6):
                assert next_message("WATCHDOG")["WATCHDOG"] == "1"

            configure({"cameras": {"dead": camera.settings(), "door": man.looped()}})
            reload()
            assert int(next_message("RELOADING")["MONOTONIC_USEC"]) > 0
            assert "of 2" in next_message("READY")["STATUS"]
            daemon.wait_until(lambda: "1 of 2; faces: 1" in next_message("STATUS")["STATUS"])

            configure({})
            reload(status=78)
            next_message("RELOADING")
            assert "refused" in next_message("READY")["STATUS"]

            daemon.process.terminate()
            assert next_message("STOPPING")["STOPPING"] == "1"
            assert daemon.exit_status() == 0


def test_a_secret_that_cannot_be_read_comes_from_the_credentials(monkeypatch, tmp_path, long_clip):
    Path("credentials").mkdir()
    Path("credentials/secrets_door").write_text(PASSWORD)
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path / "credentials"))
    with RtspCamera(long_clip) as camera:
        door = {"source": camera.url, "username": "viewer", "password_file": "secrets/door"}
        configure({"cameras": {"door": door}})
        with Background("run", "-c", "shop.yaml") as daemon:
            daemon.wait_for_camera("door", state="online")


@pytest.mark.parametrize(
    ("settings", "first_line"),
    [
        ({"backend": "cpu", "cameras": {"door": {"source": "text.mp4"}}}, "<6>back end: cpu"),
        ({"threads": -1, "backend": "abacus"}, "<3>shop.yaml:1: "),
    ],
)
def test_the_journal_gets_a_priority_on_every_line_and_no_times(settings, first_line):
    Path("text.mp4").write_text("not a video")
    configure(settings)
    with Path("journal").open("w") as journal:
        stream = os.fstat(journal.fileno())
        subprocess.run(
            [PROGRAM, "run", "-c", "shop.yaml"],
            env=os.environ | {"JOURNAL_STREAM": f"{stream.st_dev}:{stream.st_ino}"},
            stdout=subprocess.DEVNULL,
            stderr=journal,
            timeout=PATIENCE,
            check=False,
        )
    first, *others = Path("journal").read_text().splitlines()
    assert first.startswith(first_line)
    assert {line[:3] for line in others} == {"<3>"}
