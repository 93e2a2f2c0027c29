"""Runs facetrackd as a user would."""

import json
import os
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PROGRAM = Path(os.environ.get("FACETRACKD", ROOT / "build/release/facetrackd")).resolve()
RELEASES = sorted((ROOT / "tests/released").iterdir())

# Only a hang should reach this, however busy the machine.
PATIENCE = 60


def run(*arguments, status=0, stdout=subprocess.PIPE):
    """Runs a command to its end, and checks its exit status."""
    result = subprocess.run(
        [PROGRAM, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=stdout,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="surrogateescape",
        timeout=PATIENCE,
        check=False,
    )
    assert result.returncode == status, result.stderr
    return result


def findings_of(output):
    """From `doctor`: each subject's grade, and all that is said of it."""
    found = re.findall(r"^(\w+) +([^:]+): (.*(?:\n .*)*)", output, re.MULTILINE)
    return {subject: (grade, text) for grade, subject, text in found}


def configure(settings):
    """Writes shop.yaml whole. JSON is YAML too."""
    Path("shop.draft").write_text(json.dumps(settings, default=str))
    Path("shop.draft").replace("shop.yaml")


def reload(status=0):
    return run("reload", "--socket", "facetrackd.sock", status=status)


def wait_until(condition, explain):
    """Returns the first true value of `condition`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.05)
    return value


class Background:
    """A command that runs until it is stopped. Its output goes to files, which never block it."""

    def __init__(self, *arguments, folder=None, environment=None):
        """Several at once each need a `folder`, for that output and the control socket."""
        self._output = Path(folder or "", "background.out")
        self._log = Path(folder or "", "background.log")
        self._socket = Path(folder or "", "facetrackd.sock")
        if folder:
            environment = (environment or os.environ) | {"XDG_RUNTIME_DIR": str(folder.resolve())}
        with self._output.open("w") as output, self._log.open("w") as log:
            self.process = subprocess.Popen(
                [PROGRAM, *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=log,
                env=environment,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        assert "Sanitizer" not in self.log, self.log

    @property
    def output(self):
        return self._output.read_text()

    @property
    def log(self):
        return self._log.read_text()

    def wait_until(self, condition):
        def holds():
            assert self.process.poll() is None, f"it ended early:\n{self.log}"
            return condition()

        return wait_until(holds, lambda: self.output + self.log)

    def wait_for_event(self, event_type, count=1):
        def has_come():
            whole_lines = self.output.split("\n")[:-1]
            types = [json.loads(line)["event_type"] for line in whole_lines]
            return types.count(event_type) >= count

        self.wait_until(has_come)

    def status(self):
        """Waits until the daemon answers."""

        def answer():
            # `status --json` prints the same, but starting it costs more than all else here.
            with socket.socket(socket.AF_UNIX) as client:
                if client.connect_ex(str(self._socket)) != 0:
                    return None
                client.settimeout(PATIENCE)
                client.sendall(b"status\n")
                with client.makefile(encoding="utf-8") as text:
                    return json.load(text)

        return self.wait_until(answer)

    def camera(self, name):
        return next(camera for camera in self.status()["cameras"] if camera["name"] == name)

    def output_named(self, name):
        return next(output for output in self.status()["outputs"] if output["name"] == name)

    def wait_for_camera(self, name, **fields):
        """Until its status has these values."""
        self.wait_until(lambda: fields.items() <= self.camera(name).items())

    def exit_status(self):
        return self.process.wait(PATIENCE)

    def stop(self, signal_number=signal.SIGTERM):
        self.process.send_signal(signal_number)
        return self.exit_status()
