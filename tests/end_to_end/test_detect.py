"""facetrackd detect."""

import csv
import io
import os
import shutil
from pathlib import Path

import pytest

from media import SAMPLES, ffmpeg
from program import run


def rows_of(result):
    reader = csv.DictReader(io.StringIO(result.stdout))
    assert reader.fieldnames[:7] == ["image", "frame", "x", "y", "w", "h", "score"]
    return list(reader)


def detect(*arguments):
    return rows_of(run("detect", *arguments))


def box_of(row):
    return [int(row[key]) for key in "xywh"]


def score_of(row):
    return float(row["score"])


def faces(*arguments):
    return [box_of(row) for row in detect(*arguments) if row["x"]]


@pytest.fixture
def portrait(man):
    return man.save_first_frame("portrait.png")


@pytest.mark.parametrize("name", ["face.png", "face.jpg", "face.bmp"])
def test_a_picture_gives_a_row_on_its_face(name, man):
    [row] = detect(man.save_first_frame(name))
    assert (row["image"], row["frame"]) == (name, "1")
    assert man.is_on_face(box_of(row))
    assert score_of(row) > 3


def test_a_photographs_best_score_is_on_its_face():
    x, y, width, height = box_of(max(detect(SAMPLES / "messi5.jpg"), key=score_of))
    assert x < 245 < x + width < x + 60
    assert y < 112 < y + height


@pytest.mark.parametrize("size", ["1x1", "64x48"])
def test_a_picture_without_faces_has_one_row_with_empty_fields(size):
    ffmpeg("-f", "lavfi", "-i", "color=gray", "-s", size, "-frames:v", 1, "wall.png")
    assert run("detect", "wall.png").stdout.splitlines()[1:] == ["wall.png,1,,,,,"]


def test_a_video_gives_every_frame_in_order(man):
    rows = detect(man.path, "--threads", 4)
    numbers = [int(row["frame"]) for row in rows]
    assert numbers == sorted(numbers)
    assert set(numbers) == set(range(1, man.frames + 1))
    assert sum(man.is_on_face(box_of(row)) for row in rows if row["x"]) > 0.9 * man.frames
    assert rows == detect(man.path, "--threads", 1)


def test_a_folder_is_searched_in_order_for_visible_media(portrait):
    Path("album/b").mkdir(parents=True)
    for name in ["c.png", "a.PNG", "b/inner.png", ".hidden.png", "notes.txt"]:
        shutil.copy(portrait, f"album/{name}")
    Path("album/loop").symlink_to(".")
    names = [row["image"] for row in detect("album")]
    assert names == ["album/a.PNG", "album/b/inner.png", "album/c.png"]


def test_an_empty_folder_gives_a_warning():
    Path("album").mkdir()
    result = run("detect", "album")
    assert rows_of(result) == []
    assert "album: the folder holds no pictures" in result.stderr


def test_bad_files_are_reported_and_the_rest_go_on(portrait):
    Path("cut.png").write_bytes(portrait.read_bytes()[:500])
    Path("empty.jpg").touch()
    Path("text.mp4").write_text("not a video")
    bad = ["cut.png", "empty.jpg", "text.mp4", "gone.png"]
    result = run("detect", *bad, portrait, status=1)
    assert [row["image"] for row in rows_of(result)] == [portrait.name]
    assert [name for name in bad if name not in result.stderr] == []


def test_odd_names_come_back_as_given(portrait):
    stems = ["a b", "a,b", 'a"b', "a\nb", "gesicht-ü-顔", "%d", "a:b", "{}", os.fsdecode(b"\xff")]
    names = [shutil.copy(portrait, f"{stem}.png") for stem in stems]
    assert [row["image"] for row in detect(*names)] == names


def test_a_name_that_a_spreadsheet_would_run_is_made_a_plain_path(portrait):
    [row] = detect(portrait.rename("=1+1.png"))
    assert row["image"] == "./=1+1.png"


def test_equalize_finds_a_face_in_a_picture_with_little_contrast(man):
    dim = man.save_first_frame("dim.png", "format=gray,lut=val/10")
    assert faces(dim) == []
    assert any(map(man.is_on_face, faces(dim, "--equalize")))


def test_size_limits_leave_out_other_faces(portrait):
    assert len(faces(portrait, "--min-size", 60, "--max-size", 120)) == 1
    assert faces(portrait, "--min-size", 125) == []
    assert faces(portrait, "--max-size", 40) == []


def test_min_neighbors_sets_how_many_hits_a_face_needs(portrait):
    [row] = detect(portrait)
    hits = int(row["score"])
    assert len(faces(portrait, "--min-neighbors", 0)) >= hits
    assert len(faces(portrait, "--min-neighbors", hits - 1)) == 1
    assert faces(portrait, "--min-neighbors", hits) == []


def test_a_finer_scale_factor_gives_more_hits(portrait):
    raw = [portrait, "--min-neighbors", 0]
    assert len(faces(*raw, "--scale-factor", 1.05)) > len(faces(*raw, "--scale-factor", 1.3))


def test_a_model_is_named_by_short_name_stock_name_or_path(portrait):
    stock = "haarcascade_frontalface_default.xml"
    shutil.copy(f"/usr/share/opencv4/haarcascades/{stock}", "mine.xml")
    expected = detect(portrait, "--model", "frontalface_default")
    assert expected != detect(portrait)
    assert detect(portrait, "--model", stock) == expected
    assert detect(portrait, "--model", "mine.xml") == expected


def test_an_unknown_model_is_refused_with_the_known_ones(portrait):
    assert "frontalface_alt2" in run("detect", portrait, "--model", "face", status=1).stderr
