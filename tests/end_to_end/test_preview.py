"""The preview window, under Xvfb."""

import subprocess
from pathlib import Path

import pytest

from events import checked_events, of_type
from media import RGB_TO_PIPE, ffmpeg, upright_lines
from program import PATIENCE, Background, run


@pytest.fixture
def display(monkeypatch):
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-noreset"]
    with subprocess.Popen([*command, "-nolisten", "tcp"], stdout=subprocess.PIPE) as server:
        try:
            name = f":{int(server.stdout.readline())}"
            monkeypatch.setenv("DISPLAY", name)
            yield name
        finally:
            server.terminate()


def xdotool(*arguments):
    command = ["xdotool", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)
    return result.stdout.split()


def find_window(daemon):
    search = ["search", "--onlyvisible", "--name", "^facetrackd$"]
    return daemon.wait_until(lambda: xdotool(*search))[0]


def start_preview(clip):
    camera = f"{{source: {clip.path}, loop: true, pace: true}}"
    Path("two.yaml").write_text(f"cameras:\n  left: {camera}\n  right: {camera}\n")
    return Background("run", "-c", "two.yaml", "--preview")


def cameras_boxed(display, window):
    """How many of the window's halves show the sides of a track's box."""
    width, height = 720, 264
    grab = ["-f", "x11grab", "-draw_mouse", 0, "-window_id", window, "-i", display, "-frames:v", 1]
    try:
        pixels = ffmpeg(*grab, "-s", f"{width}x{height}", *RGB_TO_PIPE)
    except subprocess.CalledProcessError:
        return 0  # the window was just changing its size
    lines = upright_lines(pixels, width, range(height // 3, height // 2))
    return len({2 * x // width for x in lines})


def test_the_window_shows_each_camera_with_a_box(display, man):
    with start_preview(man) as daemon:
        window = find_window(daemon)
        daemon.wait_until(lambda: cameras_boxed(display, window) == 2)
        assert daemon.stop() == 0
        started = of_type(checked_events(daemon.output), "track_started")
    assert {event["camera"] for event in started} == {"left", "right"}


@pytest.mark.usefixtures("display")
@pytest.mark.parametrize("key", ["q", "Escape"])
def test_a_key_stops_the_daemon_cleanly(key, man):
    with start_preview(man) as daemon:
        daemon.wait_for_event("track_started")
        xdotool("windowfocus", "--sync", find_window(daemon), "key", key)
        assert daemon.exit_status() == 0
        assert checked_events(daemon.output)[-1]["reason"] == "shutdown"


def test_without_a_display_it_warns_and_tracks_anyway(man):
    result = run("run", man.path, "--preview")
    assert "warning: no preview window" in result.stderr
    assert of_type(checked_events(result.stdout), "track_started") != []
