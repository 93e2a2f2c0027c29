"""Runs many pods' ownership code, without video, against a real API server."""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from kubernetes_pods import CLUSTER, create_cluster_objects
from kubernetes_server import ControlPlane, Namespace
from report import print_table

HEADS = ["Step", "Settled in", "Cameras moved", "Of others", "Run twice", "Requests a second"]
# Longer than a Lease lasts, so that a member that was wrongly taken for dead would show.
QUIET_SECONDS = 15
PATIENCE = 300


class Members:
    """The processes, and which of them runs which camera, by their own output."""

    def __init__(self, options: argparse.Namespace, folder: Path, namespace: Any) -> None:
        self._options, self._folder = options, folder
        self._environment = os.environ | namespace.plane.environment()
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._read: Counter[str] = Counter()
        self.owners: dict[str, str] = {}
        self.run_twice = 0
        self.last_change = 0.0
        self.granted: set[str] = set()
        for name, text in namespace.account_files(namespace.new_token(CLUSTER)).items():
            (folder / name).write_text(text)

    def __enter__(self) -> "Members":
        return self

    def __exit__(self, *_: object) -> None:
        for pod in list(self._processes):
            self.kill(pod)

    def start(self, *pods: str) -> None:
        options = self._options
        for pod in pods:
            arguments = [str(self._folder), pod, str(options.cameras), str(options.capacity)]
            with (self._folder / f"{pod}.out").open("a") as output:
                self._processes[pod] = subprocess.Popen(
                    [options.program, *arguments], stdout=output, env=self._environment
                )

    def kill(self, pod: str) -> None:
        with self._processes.pop(pod) as process:
            process.kill()
        self.owners = {camera: owner for camera, owner in self.owners.items() if owner != pod}

    def stop(self, pod: str) -> None:
        with self._processes.pop(pod) as process:
            process.terminate()

    def _new_lines(self) -> Iterator[tuple[float, str, str, str]]:
        for file in self._folder.glob("*.out"):
            with file.open() as output:
                output.seek(self._read[file.stem])
                whole, end, _ = output.read().rpartition("\n")
            self._read[file.stem] += len(whole + end)
            for when, camera, epoch in map(str.split, whole.splitlines()):
                yield float(when), camera, epoch, file.stem

    def follow(self) -> None:
        for when, camera, epoch, pod in sorted(self._new_lines()):
            self.last_change = when
            if epoch != "0":
                self.run_twice += self.owners.get(camera, pod) != pod
                self.owners[camera] = pod
                self.granted.add(camera)
            elif self.owners.get(camera) == pod:
                del self.owners[camera]

    def are_even(self) -> bool:
        held = Counter(self.owners.values())
        counts = [held[pod] for pod in self._processes]
        return sum(counts) == self._options.cameras and max(counts) - min(counts) <= 1


def requests_so_far(plane: Any) -> float:
    """Those for the members' two kinds of object, by the API server's own count."""
    pattern = r'^apiserver_request_total\{.*resource="(?:leases|configmaps)".*\} (\S+)$'
    return sum(map(float, re.findall(pattern, plane.request("GET", "/metrics")[1], re.MULTILINE)))


def measure(
    name: str, members: Members, plane: Any, action: Callable[[], None], lost: str = ""
) -> list[str]:
    before, twice = dict(members.owners), members.run_twice
    members.granted.clear()
    requests, start = requests_so_far(plane), time.monotonic()
    action()
    while not members.are_even() or (
        time.monotonic() < max(start, members.last_change) + QUIET_SECONDS
    ):
        if time.monotonic() > start + PATIENCE:
            raise SystemExit(f"{name}: the cameras do not settle")
        time.sleep(1)
        members.follow()
    rate = (requests_so_far(plane) - requests) / (time.monotonic() - start)
    moved = members.granted & before.keys()
    return [
        name,
        f"{members.last_change - start:.1f} s" if members.last_change > start else "",
        str(len(moved)),
        str(sum(before[camera] != lost for camera in moved)) if lost else "",
        str(members.run_twice - twice),
        f"{rate:.0f}",
    ]


def steps(members: Members, plane: Any, count: int) -> Iterator[list[str]]:
    pods = [f"{CLUSTER}-{number}" for number in range(count)]
    writer, middle, last = pods[0], pods[count // 2], pods[-1]
    yield measure("All start at once", members, plane, lambda: members.start(*pods))
    yield measure("Nothing happens", members, plane, lambda: None)
    yield measure("One is killed", members, plane, lambda: members.kill(middle), middle)
    yield measure("The writer is killed", members, plane, lambda: members.kill(writer), writer)
    yield measure("One stops", members, plane, lambda: members.stop(last), last)
    yield measure("Three join", members, plane, lambda: members.start(writer, middle, last))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="cluster_member")
    parser.add_argument("--members", type=int, default=100)
    parser.add_argument("--cameras", type=int, default=10_000)
    parser.add_argument("--capacity", type=int, default=180)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ControlPlane(folder) as plane:
        namespace = Namespace(plane)
        create_cluster_objects(namespace)
        with Members(options, Path(folder), namespace) as members:
            title = f"{options.members} members with {options.cameras} cameras"
            print_table(title, HEADS, steps(members, plane, options.members))
            for resource in ("configmaps", "leases"):
                sizes = (
                    len(json.dumps(item, separators=(",", ":"))) for item in namespace.all(resource)
                )
                print(f"The largest of the {resource} has {max(sizes):,} bytes as JSON.")


if __name__ == "__main__":
    main()
