"""Prints the tables of docs/performance.md, and keeps the figures for its plot."""

import argparse
import itertools
import json
import math
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from report import Argument, print_table, run

MODELS = ("frontalface_default", "frontalface_alt2", "lbp_frontalface")
OUR_MODEL = "ilbp_frontalface"  # which OpenCV cannot read
PANELS = (*(("crowded", model) for model in MODELS), ("blank", MODELS[0]))
SIZES = ((320, 240), (640, 480), (1280, 720), (1920, 1080), (3840, 2160), (7680, 4320))
# Each detector's options for facetrackd, or its arguments for the peer.
OURS = {name: ["--backend", name.lower()] for name in ("CUDA", "OpenCL", "CPU")}
THEIRS = {"OpenCV OpenCL": "opencl", "OpenCV CPU": "cpu"}
SWEPT = ("CUDA", "CPU", *THEIRS)
CORES = len(os.sched_getaffinity(0))

Figures = dict[str, float]


def figures_of(*command: Argument) -> Figures:
    """Empty if the command fails, as it does without a GPU."""
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    lines = [line for line in (result.stdout + result.stderr).splitlines() if line.startswith("{")]
    return dict(json.loads(lines[-1])) if result.returncode == 0 and lines else {}


def cell(figures: Figures, key: str) -> str:
    if key not in figures:
        return "-"
    return f"{figures[key]:,.0f}" if figures[key] >= 100 else f"{figures[key]:.3g}"


class Bench:
    def __init__(self, programs: Path, video: Path, seconds: str) -> None:
        self.program = programs / "facetrackd"
        self.peer = next(programs.rglob("opencv_peer"))
        self.video = video
        self.seconds = seconds

    def detect(self, name: str, source: Path, model: str, threads: int = 0) -> Figures:
        if name in THEIRS:
            options: list[Argument] = [THEIRS[name], source, model, threads or CORES, self.seconds]
            return figures_of(self.peer, "detect", *options)
        options = ["--model", model, "--threads", threads, "--seconds", self.seconds, "--json"]
        return figures_of(self.program, "bench", "detect", source, *OURS[name], *options)

    def print_video_tables(self) -> None:
        columns = {
            "CUDA": ("CUDA", 0),
            "OpenCL": ("OpenCL", 0),
            "OpenCV OpenCL": ("OpenCV OpenCL", 0),
            f"CPU, {CORES} threads": ("CPU", 0),
            f"OpenCV, {CORES}": ("OpenCV CPU", 0),
            "CPU, 1 thread": ("CPU", 1),
            "OpenCV, 1": ("OpenCV CPU", 1),
        }
        found = {
            model: [self.detect(name, self.video, model, count) for name, count in columns.values()]
            for model in (*MODELS, OUR_MODEL)
        }
        for title, key in (
            ("Scans a second", "frames_per_second"),
            ("One frame alone, ms", "latency_ms_p50"),
            ("The same from ordinary memory, ms", "unpinned_latency_ms_p50"),
            ("Joules a frame", "joules_per_frame"),
            ("Seconds from the open device to the first frame", "first_frame_seconds"),
        ):
            rows = ([model, *(cell(each, key) for each in row)] for model, row in found.items())
            print_table(title, ["Model", *columns], rows)

    def print_tracking_table(self) -> None:
        rows = []
        for name, threads in (("CUDA", 0), ("OpenCL", 0), ("CPU", 1)):
            options: list[Argument] = [*OURS[name], "--threads", threads, "--json"]
            found = figures_of(self.program, "bench", "track", self.video, *options)
            rows.append([name, cell(found, "faces_per_second"), cell(found, "latency_ms_p50")])
        frame, _, *box = run(self.program, "track", self.video).stdout.split(",")[:6]
        csrt = figures_of(self.peer, "track", "csrt", self.video, frame, *box)
        rows.append(
            ["CSRT", cell(csrt, "faces_per_second"), f"{1000 / csrt['faces_per_second']:.3g}"]
        )
        print_table(
            "Tracking; on one thread unless on a GPU", ["", "Faces a second", "One face, ms"], rows
        )

    def sweep(self, picture: Path) -> Iterator[list[Argument]]:
        for (content, model), (width, height) in itertools.product(PANELS, SIZES):
            run(self.peer, "picture", content, self.video, width, height, picture)
            found = [self.detect(name, picture, model) for name in SWEPT]
            rates = [f"{figures.get('frames_per_second', math.nan):.5g}" for figures in found]
            yield [content, model, width, height, *rates]

    def write_sweep(self, path: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch, path.open("w") as file:
            print("content", "model", "width", "height", *SWEPT, sep=",", file=file)
            for row in self.sweep(Path(scratch) / "picture.pgm"):
                print(*row, sep=",", file=file, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/speed", description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument(
        "--tables",
        nargs="+",
        choices=["video", "tracking", "sizes"],
        default=["video", "tracking", "sizes"],
    )
    parser.add_argument("--csv", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--seconds", default="2", help="for each figure")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()

    bench = Bench(options.build, options.video, options.seconds)
    if "video" in options.tables:
        bench.print_video_tables()
    if "tracking" in options.tables:
        bench.print_tracking_table()
    if "sizes" in options.tables:
        bench.write_sweep(options.csv)


if __name__ == "__main__":
    main()
