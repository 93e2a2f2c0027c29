"""The choice of back end on a host that has no GPU."""

from pathlib import Path

import pytest

from program import run

pytestmark = pytest.mark.skipif(
    Path("/dev/nvidiactl").exists() or Path("/dev/dxg").exists(), reason="this host has a GPU"
)


@pytest.mark.parametrize("command", ["run", "detect", "track", "bench detect"])
def test_asking_for_cuda_fails_and_says_why(command, man):
    result = run(*command.split(), man.path, "--backend", "cuda", status=1)
    assert "CUDA" in result.stderr or "NVIDIA" in result.stderr
    assert result.stdout == ""


def test_asking_for_opencl_without_a_driver_fails_and_says_why(man):
    assert "OpenCL" in run("track", man.path, "--backend", "opencl", status=1).stderr
    assert "FAIL  OpenCL" in run("doctor", "--backend", "opencl", status=1).stdout


def test_auto_says_that_it_does_without_a_gpu(man):
    result = run("track", man.path)
    assert "not using CUDA" in result.stderr
    assert "not using OpenCL" in result.stderr
    assert result.stdout == run("track", man.path, "--backend", "reference").stdout


@pytest.mark.parametrize(("backend", "grade", "status"), [("auto", "warn", 0), ("cuda", "FAIL", 1)])
def test_doctor_minds_a_missing_driver_only_if_cuda_is_required(backend, grade, status):
    output = run("doctor", "--backend", backend, status=status).stdout
    assert f"{grade}  driver: no NVIDIA driver" in output
