"""Measures reports and pages of the gallery, on a history with a month of very many events."""

import argparse
import json
import os
import socket
import sqlite3
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from report import print_table
from running_daemon import Daemon

START, MONTH = 1_759_276_800_000, 31 * 86_400_000  # October 2025, in milliseconds
EVENTS_OF_A_TRACK = 5

# What `import` would store of tracks that each cross a line and visit a zone, but far sooner.
# Each camera has also been blind for a moment in every hour of 400 days.
FILL = """
CREATE TEMP TABLE made AS
  WITH RECURSIVE numbers(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM numbers WHERE id < {tracks})
  SELECT id, {start} + (id - 1) * {month} / {tracks} AS time, abs(random() % {cameras}) AS camera
  FROM numbers;
CREATE TEMP TABLE kinds AS SELECT column1 AS place, column2 AS kind, column3 AS name,
  column4 AS direction FROM (VALUES (0, 'faces', '', ''), (1, 'line', 'entry', 'in'),
  (2, 'line', 'entry', 'out'), (3, 'zone', 'desk', ''));
INSERT INTO series SELECT 4 * camera + place, 'cam' || camera, kind, name, direction, 0, 0,
  {start} + {month} FROM (SELECT DISTINCT camera FROM made), kinds;
INSERT INTO sight WITH RECURSIVE hours(until) AS (SELECT {start} + {month} UNION ALL
  SELECT until - 3600000 FROM hours LIMIT 400 * 24)
  SELECT camera, until - 3590000, until FROM (SELECT DISTINCT camera FROM series) CROSS JOIN hours;
INSERT INTO tracks SELECT id, 'run-' || id, 'cam' || camera, time, time, 4000, 0, 0, '' FROM made;
INSERT INTO shots SELECT id, printf('cam%d-%024x', camera, id), 0.5 FROM made;
INSERT INTO crossings SELECT id, time, 'entry', iif(id % 2, 'out', 'in') FROM made;
INSERT INTO visits SELECT id, time, 'desk', 2000, 'cam' || camera, time FROM made;
INSERT INTO events SELECT time, id || '-' || column1, 4 * camera + ifnull(column2, 1 + id % 2),
  column3, column4, 0 FROM made CROSS JOIN (VALUES (1, 0, 1, NULL), (2, NULL, 1, NULL),
  (3, 3, 1, NULL), (4, 3, 0, 2000), (5, 0, 0, 4000));
INSERT INTO sums SELECT 900000, time - time % 900000, series, sum(count), count(dwell), total(dwell)
  FROM events GROUP BY 2, 3;
INSERT INTO sums SELECT column1, time - time % column1, series, sum(count), sum(stays), sum(dwell)
  FROM sums, (VALUES (1800000), (3600000)) GROUP BY 1, 2, 3;
"""


def timed(work: Callable[[], bytes], processor: Callable[[], float]) -> list[str]:
    """The mean of three tries, and the size of the answer."""
    begun, used = time.monotonic(), processor()
    sizes = [len(work()) for _ in range(3)]
    seconds = (time.monotonic() - begun, processor() - used)
    return [*(f"{each / len(sizes):.2f} s" for each in seconds), f"{sizes[0] / 1000:,.0f} kB"]


def output_of(command: list[str]) -> bytes:
    return subprocess.check_output(command)


def fetch(url: str) -> bytes:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return bytes(response.read())


def measure(options: argparse.Namespace, folder: Path) -> Iterator[list[str]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    outputs = {"history": {"file": "history.db", "max_age": 0}, "http": {"listen": address}}
    camera = {"source": "rtsp://camera.example/", "enabled": False}
    settings = {"cameras": {"cam0": camera}, "outputs": outputs}
    config = str(folder / "bench.yaml")
    Path(config).write_text(json.dumps(settings))
    output_of([options.program, "import", "-c", config, "/dev/null"])
    tracks = options.events // EVENTS_OF_A_TRACK
    with closing(sqlite3.connect(folder / "history.db")) as database:
        database.executescript(
            FILL.format(tracks=tracks, cameras=options.cameras, start=START, month=MONTH)
        )
    yield ["The file", "", "", f"{(folder / 'history.db').stat().st_size / 1000:,.0f} kB"]

    report = [options.program, "report", "-c", config, "--from", "2025-10-01", "--to", "2025-11-01"]
    for zone in ("Europe/Berlin", "Asia/Kolkata"):
        for by in ("day", "hour"):
            work = partial(output_of, [*report, "--by", by, "--timezone", zone])
            yield [f"`report` by {by}, {zone}", *timed(work, lambda: sum(os.times()[2:4]))]
    late = f"after={START + MONTH // 100}-1"
    filters = ("", late, f"camera=cam1&{late}", f"zone=desk&{late}", "camera=cam1&zone=none")
    routes = [f"tracks?limit=500&{each}".rstrip("&") for each in filters]
    with Daemon(options.program, folder, settings) as daemon:
        daemon.status()
        for route in ("counts?from=2025-10-01&to=2025-11-01", *routes):
            work = partial(fetch, f"http://{address}/api/v1/history/{route}")
            yield [f"`{route}`", *timed(work, lambda: daemon.totals()["processor"])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--events", type=int, default=10_000_000)
    parser.add_argument("--cameras", type=int, default=180)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = measure(options, Path(folder))
        print_table("History", ["Question", "Time", "Processor time", "Size"], rows)


if __name__ == "__main__":
    main()
