import pytest

from disks import FaultyDisk, build_library
from media import Clip, ffmpeg

pytest.register_assert_rewrite("events", "page", "program", "soak", "web")


@pytest.fixture(autouse=True)
def _scratch_folder_and_no_display(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DISPLAY", raising=False)
    for variable in ("NOTIFY_SOCKET", "STATE_DIRECTORY", "http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(variable, raising=False)
    # So that no test sees the user's own models, or pulls into their folder.
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("FACETRACKD_MODELS", str(tmp_path / "pulled"))
    # So that each test's commands find its own daemon, and no other.
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    # Loading PoCL's compiler would slow every start. The tests of OpenCL take this away.
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path / "no-drivers"))


@pytest.fixture(scope="session")
def man(tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "man.mp4"
    return Clip(path, size=(180, 132), frames=48, nose=(95, 58), face_width=78).cut(205)


@pytest.fixture(scope="session")
def woman(tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "woman.mp4"
    return Clip(path, size=(240, 176), frames=40, nose=(108, 82), face_width=67).cut(158)


@pytest.fixture(scope="session")
def long_clip(man):
    """A minute of the same shot, so that a stream lasts until the test ends it."""
    path = man.path.with_name("long.mp4")
    ffmpeg("-stream_loop", 29, "-i", man.path, "-c", "copy", path)
    return path


@pytest.fixture(scope="module")
def browser():
    from page import start_chromium  # so that only the page's tests need Selenium

    with start_chromium() as driver:
        yield driver


@pytest.fixture(scope="module")
def control_plane(tmp_path_factory):
    from kubernetes_server import ControlPlane  # so that the other tests do not load its imports

    with ControlPlane(tmp_path_factory.mktemp("kubernetes")) as plane:
        yield plane


@pytest.fixture(scope="session")
def faulty_library(tmp_path_factory):
    return build_library(tmp_path_factory.mktemp("library"))


@pytest.fixture
def disk(faulty_library, monkeypatch):
    return FaultyDisk(faulty_library, monkeypatch)
