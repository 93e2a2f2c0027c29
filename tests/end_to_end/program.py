"""Runs facetrackd as a user would."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("FACETRACKD", ROOT / "build/release/facetrackd")).resolve()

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


def wait_until(condition, explain):
    """Returns the first true value of `condition`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.05)
    return value


class Background:
    """A command that runs until it is stopped. Its output goes to files, which never block it."""

    def __init__(self, *arguments):
        self._output = Path("background.out")
        self._log = Path("background.log")
        with self._output.open("w") as output, self._log.open("w") as log:
            self._process = subprocess.Popen(
                [PROGRAM, *map(str, arguments)], stdin=subprocess.DEVNULL, stdout=output, stderr=log
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    @property
    def output(self):
        return self._output.read_text()

    @property
    def log(self):
        return self._log.read_text()

    def wait_until(self, condition):
        def holds():
            assert self._process.poll() is None, f"it ended early:\n{self.log}"
            return condition()

        return wait_until(holds, lambda: self.output + self.log)

    def wait_for_event(self, event_type, count=1):
        def has_come():
            whole_lines = self.output.split("\n")[:-1]
            types = [json.loads(line)["event_type"] for line in whole_lines]
            return types.count(event_type) >= count

        self.wait_until(has_come)

    def exit_status(self):
        return self._process.wait(PATIENCE)

    def stop(self, signal_number=signal.SIGTERM):
        self._process.send_signal(signal_number)
        return self.exit_status()
