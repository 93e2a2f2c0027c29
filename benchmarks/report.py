"""What the measuring scripts share: running programs, and printing tables."""

import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

Argument = str | int | Path


def run(*command: Argument) -> subprocess.CompletedProcess[str]:
    """Ends the script, with the program's own message, if it fails."""
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{' '.join(words)} failed:\n{result.stderr}")
    return result


def print_table(title: str, head: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"{title}\n\n| {' | '.join(head)} |\n|---|{'---:|' * (len(head) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()
