"""The section `cluster`, outside any pod."""

import json
from pathlib import Path

import pytest

from program import configure, run

CLUSTER = {"cluster": {"kubernetes": {"name": "shop", "capacity": 4}}}
CAMERA = {"source": "rtsp://camera.example/"}
HTTP = {"listen": "0.0.0.0:8420", "token": "12345678"}


def check(settings, status):
    configure(settings)
    result = run("check", "-c", "shop.yaml", status=status)
    return result.stdout + result.stderr


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"cluster": {"kubernetes": {"capacity": 1}}}, "needs a name"),
        ({"cluster": {"kubernetes": {"name": "Shop/1"}}}, "expected up to 63 of a-z and 0-9"),
        ({"cameras": {"door": CAMERA | {"weight": 5}}}, "more than a pod's capacity of 4"),
        ({"cameras": {"door": {"source": "shop.yaml"}}}, "needs loop: true and pace: true"),
        ({"outputs": {"http": HTTP}}, "set cluster.kubernetes.address"),
        ({"outputs": {"http": HTTP | {"edit": True}}}, "edit must be false"),
    ],
)
def test_what_cannot_work_in_a_cluster_is_refused(settings, cause):
    assert cause in check(CLUSTER | settings, status=78)


@pytest.mark.parametrize(
    ("count", "name_length", "status", "verdict"),
    [
        (30_000, 12, 0, "valid, with 30000 cameras"),
        (30_001, 12, 78, "limit of 30000 cameras in all"),
        (10_000, 64, 0, "valid, with 10000 cameras"),
        (11_000, 64, 78, "limit of 800000 bytes"),
    ],
)
def test_a_cluster_has_limits_of_its_own(count, name_length, status, verdict):
    Path("cameras.d").mkdir()
    for first in range(0, count, 5000):
        names = (f"{number:0{name_length}}" for number in range(first, min(first + 5000, count)))
        text = json.dumps({"cameras": dict.fromkeys(names, CAMERA)})
        Path(f"cameras.d/{first}.yaml").write_text(text)
    assert verdict in check(CLUSTER | {"include": "cameras.d"}, status)


def test_a_pod_needs_no_camera_but_an_api_server(monkeypatch):
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    assert "valid, with 0 cameras" in check(CLUSTER, status=0)
    assert "works only in a pod" in run("run", "-c", "shop.yaml", status=1).stderr
