"""Runs clang-tidy on all cores, and skips the sources that it has already found clean.

Usage, from the project's root: clang_tidy.py BUILD_FOLDER FILE...
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

CLANG = "clang++-22"
CLANG_TIDY = "clang-tidy-22"
ROOT = Path.cwd()
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "facetrackd-lint"
CUDA_FOLDER = Path("gpu/cuda")
SOURCE_SUFFIXES = (".cpp", ".cu")

# At its default of 225,000 nodes a function, the analyser takes up to 90% of the time, mostly
# inside the standard library. In tests it only explores the branches of GoogleTest's macros.
ANALYSER_BUDGET = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=20000"]
WITHOUT_ANALYSER = "--checks=-clang-analyzer-*"


class Outcome(Enum):
    CLEAN = "clean"
    UNCHANGED = "unchanged since found clean"
    FAULTY = "with findings"


def includes_of(file: Path) -> list[Path]:
    return list(map(Path, re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE)))


def sources_in(compiled: Path) -> list[Path]:
    """A unity build's file stands for the sources that it includes."""
    return includes_of(compiled) if compiled.parent.name == "Unity" else [compiled]


@dataclass(frozen=True)
class Build:
    """What CMake knows of how the sources are compiled."""

    commands: dict[Path, list[str]]

    @staticmethod
    def read(folder: Path) -> "Build":
        entries = json.loads((folder / "compile_commands.json").read_text())
        return Build(
            {
                source: shlex.split(entry["command"])
                for entry in entries
                for source in sources_in(Path(entry["file"]))
            }
        )

    @functools.cached_property
    def cuda_toolkit(self) -> Path | None:
        compilers = [words[0] for source, words in self.commands.items() if source.suffix == ".cu"]
        return Path(compilers[0]).parent.parent if compilers else None

    def flags_for(self, source: Path) -> list[str]:
        """Keeps only what decides the code's meaning: clang knows few of g++'s and nvcc's flags."""
        flags = ["-std=c++20", f"-I{ROOT}"]
        words = iter(self.commands.get(ROOT / source, []))
        for word in words:
            if word == "-isystem":
                flags += [word, next(words)]
            elif word.startswith("-isystem="):
                flags += word.split("=", 1)
            elif word.startswith(("-D", "-I")):
                flags.append(word)
        if source.suffix == ".cu":
            flags += ["-xcuda", f"--cuda-path={self.cuda_toolkit}", "--cuda-host-only"]
            flags += ["--cuda-gpu-arch=sm_75", "-nocudalib", "-Wno-unknown-cuda-version"]
            flags += ["-isystem", f"{self.cuda_toolkit}/include/cccl"]
        return flags


@functools.cache
def included_by(file: Path) -> frozenset[Path]:
    """The project's headers that a file includes, directly or not."""
    direct = frozenset(path for path in includes_of(file) if path.exists())
    return direct.union(*map(included_by, direct))


def sources_covering(files: list[Path], build: Build) -> list[Path]:
    """The sources among the files, and for each header left over a source that includes it."""
    sources = [file for file in files if file.suffix in SOURCE_SUFFIXES]
    built = [path.relative_to(ROOT) for path in build.commands if path.is_relative_to(ROOT)]
    for header in files:
        if header in sources or any(header in included_by(source) for source in sources):
            continue
        users = [source for source in built if header in included_by(source)]
        if not users:
            sys.exit(f"{header}: no source includes it")
        sources.append(min(users, key=lambda source: source.stem != header.stem))
    return sources


def output_of(*command: str | Path) -> bytes:
    return subprocess.run(command, capture_output=True, check=False).stdout


def fingerprint(source: Path, command: list[str], flags: list[str]) -> str:
    """Covers all that can change the findings, and is the same in every clone."""
    parts = [
        shlex.join(command).encode(),
        output_of(CLANG_TIDY, "--version"),
        output_of(CLANG_TIDY, "--dump-config", source, "--"),
        # Unlike plain preprocessing, this keeps macros and NOLINT comments.
        output_of(CLANG, "-E", "-frewrite-includes", *flags, source),
    ]
    return hashlib.sha256(b"\0".join(parts).replace(bytes(ROOT), b"")).hexdigest()


def lint(source: Path, build: Build) -> Outcome:
    flags = build.flags_for(source)
    options = [WITHOUT_ANALYSER] if source.is_relative_to("tests") else []
    command = [CLANG_TIDY, "--quiet", *options, str(source), "--", *flags, *ANALYSER_BUDGET]
    before = fingerprint(source, command, flags)
    if (CACHE / before).exists():
        return Outcome.UNCHANGED
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
        return Outcome.FAULTY
    # A file that was saved meanwhile may not be the one that was checked.
    if fingerprint(source, command, flags) == before:
        (CACHE / before).touch()
    return Outcome.CLEAN


def main() -> int:
    build = Build.read(Path(sys.argv[1]))
    files = [Path(argument) for argument in sys.argv[2:]]
    if build.cuda_toolkit is None:
        print(f"This build has no CUDA, so clang-tidy leaves out {CUDA_FOLDER}")
        files = [file for file in files if not file.is_relative_to(CUDA_FOLDER)]
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        sources = sources_covering(files, build)
        outcomes = Counter(pool.map(functools.partial(lint, build=build), sources))
    print("Sources:", ", ".join(f"{outcomes[outcome]} {outcome.value}" for outcome in Outcome))
    return 1 if outcomes[Outcome.FAULTY] else 0


if __name__ == "__main__":
    sys.exit(main())
