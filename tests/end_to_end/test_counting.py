"""Zones and lines, on a generated video whose crossings and stays are known."""

from itertools import pairwise

import pytest

from events import checked_events, of_type
from media import FRAME_RATE, ffmpeg
from program import configure, run

WIDTH, HEIGHT = 640, 132
LINE, DESK = 320, 440
WAVERING = [(3 + step / 2, LINE + (12 if step % 2 else -12)) for step in range(8)]
# Seconds, and where the nose then is: it wavers on the line, crosses, stays at the desk, goes
# back, and then only touches the line.
WALK = [(0, 120), (1, 120), *WAVERING, (8, 520), (10, 520), (13, 160), (15, 330), (17, 120)]


def passing_times(x):
    return [
        start + (end - start) * (x - here) / (there - here)
        for (start, here), (end, there) in pairwise(WALK)
        if min(here, there) < x < max(here, there)
    ]


def band(left, right):
    return [[left / WIDTH, 0], [right / WIDTH, 0], [right / WIDTH, 1], [left / WIDTH, 1]]


@pytest.fixture(scope="module")
def walk(man, tmp_path_factory):
    folder = tmp_path_factory.mktemp("walk")
    nose = f"{WALK[0][1]}" + "".join(
        f"+({there - here})*clip((t-{start})/{end - start},0,1)"
        for (start, here), (end, there) in pairwise(WALK)
    )
    ffmpeg(
        *["-f", "lavfi", "-i", f"color=0x402820:{WIDTH}x{HEIGHT}:r={FRAME_RATE}:d={WALK[-1][0]}"],
        *["-i", man.save_first_frame(folder / "face.png")],
        *["-filter_complex", f"overlay=x='{nose}-{man.nose[0]}'", "-preset", "ultrafast"],
        folder / "walk.mp4",
    )
    return folder / "walk.mp4"


def events_of(camera):
    configure({"detector": {"min_size": 56}, "cameras": {"hall": camera}})
    return checked_events(run("run", "-c", "shop.yaml").stdout)


def test_a_walk_is_counted_exactly(walk):
    lines = {
        "entry": [[0.5, 0], [0.5, 1]],
        "upwards": [[0.5, 1], [0.5, 0]],
        "overhead": [[0.5, 0], [0.5, 0.1]],
    }
    zones = {
        "desk": band(DESK, WIDTH),
        "right": band(LINE, WIDTH),
        "passed": {"points": band(200, 240), "min_dwell": 2},
    }
    events = events_of({"source": walk, "lines": lines, "zones": zones})
    assert len(of_type(events, "track_started")) == 1
    crossings = [(event["line"], event["direction"]) for event in of_type(events, "line_crossed")]
    assert crossings == [("entry", "in"), ("upwards", "out"), ("entry", "out"), ("upwards", "in")]

    stays = [(event["zone"], event["dwell"]) for event in of_type(events, "zone_left")]
    arrival, departure = passing_times(DESK)
    first, *_, back, touch, retreat = passing_times(LINE)
    assert stays == [
        ("desk", pytest.approx(departure - arrival, abs=0.2)),
        ("right", pytest.approx(back - first, abs=0.2)),
        ("right", pytest.approx(retreat - touch, abs=0.2)),
    ]


def test_a_poster_leaves_its_zone_once_it_is_static(man):
    ffmpeg("-loop", 1, "-r", 24, "-t", 6, "-i", man.save_first_frame("poster.png"), "poster.mp4")
    events = events_of({"source": "poster.mp4", "zones": {"all": band(0, WIDTH)}})
    (left,) = of_type(events, "zone_left")
    assert (left["reason"], left["frame"]) == (
        "static",
        of_type(events, "track_static")[0]["frame"],
    )


@pytest.mark.parametrize(
    ("shapes", "complaint"),
    [
        ({"zones": {"a/b": band(0, 9)}}, "a zone's name has only"),
        ({"zones": {"desk": {"min_dwell": 1}}}, "needs points"),
        ({"zones": {"desk": [[0, 0], [1, 1]]}}, "3 to 256 corners"),
        ({"lines": {"door": [[0, 0], [640, 480]]}}, "from 0 to 1"),
        ({"lines": {"door": [[0, 0], [0, 0]]}}, "the same place"),
    ],
)
def test_a_bad_shape_is_named(man, shapes, complaint):
    configure({"cameras": {"hall": {"source": man.path} | shapes}})
    assert complaint in run("check", "-c", "shop.yaml", status=78).stderr
