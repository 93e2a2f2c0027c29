"""facetrackd check, and how run treats the same files."""

from pathlib import Path

import pytest

from program import run


def test_a_valid_file_is_confirmed(man):
    Path("shop.yaml").write_text(f"cameras:\n  a: {{source: {man.path}}}\n  b: {{source: 0}}\n")
    assert run("check", "-c", "shop.yaml").stdout == "shop.yaml: valid, with 2 cameras\n"


@pytest.mark.parametrize("command", ["check", "run"])
def test_all_mistakes_are_reported_with_their_lines(command, man):
    Path("shop.yaml").write_text(
        f"cameras:\n  door:\n    source: {man.path}\n    titel: Door\ndetector:\n  rate: 0\n"
    )
    result = run(command, "-c", "shop.yaml", status=78)
    first, second = result.stderr.splitlines()
    assert first.startswith("shop.yaml:4: cameras.door.titel")
    assert "did you mean title?" in first
    assert second.startswith("shop.yaml:6: detector.rate")
    assert result.stdout == ""


def test_the_files_that_it_names_are_checked_too():
    Path("cut.xml").write_text("<opencv_storage><cascade>")
    Path("shop.yaml").write_text("detector: {model: cut.xml}\ncameras: {a: {source: gone.mp4}}\n")
    log = run("check", "-c", "shop.yaml", status=78).stderr
    assert "cut.xml" in log
    assert "gone.mp4" in log


@pytest.mark.parametrize("command", ["check", "run"])
def test_a_missing_file_is_bad_configuration(command):
    assert "gone.yaml" in run(command, "-c", "gone.yaml", status=78).stderr
