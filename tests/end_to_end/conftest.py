import pytest

from media import Clip

pytest.register_assert_rewrite("events", "program")


@pytest.fixture(autouse=True)
def _scratch_folder_and_no_display(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISPLAY", raising=False)


@pytest.fixture(scope="session")
def man(tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "man.mp4"
    return Clip(path, size=(180, 132), frames=48, nose=(95, 58), face_width=78).cut(205)


@pytest.fixture(scope="session")
def woman(tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "woman.mp4"
    return Clip(path, size=(240, 176), frames=40, nose=(108, 82), face_width=67).cut(158)
