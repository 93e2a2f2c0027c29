"""The OpenCL back end in the daemon, on whatever device comes first: PoCL if there is no GPU."""

import os
import re
from pathlib import Path

import pytest

from events import checked_events, of_type, repeatable_part
from program import Background, configure, run

OWN_DRIVERS = os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors")

pytestmark = pytest.mark.skipif(
    not any(Path(OWN_DRIVERS).glob("*.icd")) and "FACETRACKD_REQUIRE_OPENCL" not in os.environ,
    reason="there is no OpenCL driver",
)


@pytest.fixture(autouse=True)
def _with_drivers(_scratch_folder_and_no_display, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", OWN_DRIVERS)


def test_the_daemon_gives_the_references_events(man, woman):
    ilbp = {"model": "ilbp_frontalface"}
    configure(
        {
            "tracker": {"update_rate": "every"},
            "cameras": {
                "haar": {"source": man.path},
                "ilbp": {"source": woman.path, "detector": ilbp},
                "gated": {"source": man.path, "detector": ilbp, "tracker": {"preset": "published"}},
            },
        }
    )
    expected = checked_events(run("run", "-c", "shop.yaml", "--backend", "reference").stdout)
    result = run("run", "-c", "shop.yaml", "--backend", "opencl")
    assert "back end: opencl (" in result.stderr
    assert len({event["camera"] for event in of_type(expected, "track_updated")}) == 3
    assert repeatable_part(checked_events(result.stdout)) == repeatable_part(expected)


def test_a_signal_ends_the_tracks_although_a_driver_has_compiled(man, monkeypatch):
    monkeypatch.setenv("CACHE_DIRECTORY", "fresh")
    settings = {"backend": "opencl", "detector": {"model": "ilbp_frontalface"}}
    configure(settings | {"cameras": {"door": man.looped()}})
    with Background("run", "-c", "shop.yaml") as daemon:
        daemon.wait_for_event("track_started")
        assert daemon.stop() == 0
        assert checked_events(daemon.output)[-1]["reason"] == "shutdown"
    assert len(list(Path("fresh").glob("*.program"))) == 3


def test_doctor_lists_the_devices_and_auto_takes_only_a_gpu():
    output = run("doctor").stdout
    first = re.search(r"OpenCL device 0: (.+)", output)[1]
    assert ("back end: cpu" in output) == ("no GPU" in first)


def test_doctor_finds_that_the_device_gives_right_results():
    assert "ok    back end: opencl (" in run("doctor", "--backend", "opencl").stdout


def test_a_missing_device_is_named(man):
    result = run("track", man.path, "--backend", "opencl", "--devices", 63, status=1)
    assert "no OpenCL device 63" in result.stderr
