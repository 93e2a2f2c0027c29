"""Pods on a real API server, in the situations that an operator brings about."""

import json
import re
from pathlib import Path

import pytest

from faulty_link import FaultyLink
from kubernetes_pods import Pod, Pods
from kubernetes_server import needs_kubernetes
from program import ROOT, run

pytestmark = needs_kubernetes


@pytest.fixture
def shop(man):
    camera = man.looped() | {"detector": {"rate": 0.1}}
    return {"cameras": {f"c{number}": dict(camera) for number in range(4)}}


def online_at(pod):
    cameras = pod.daemon.status()["cameras"]
    return {camera["name"] for camera in cameras if camera["state"] == "online"}


def wait_until_running(pods):
    owners = pods.wait_until_shared()
    pods.wait_until(lambda: all(camera in online_at(pod) for camera, pod in owners.items()))
    return owners


def test_a_camera_ends_at_one_pod_before_it_starts_at_the_next(control_plane, shop):
    with Pods(control_plane, shop, count=1) as pods:
        wait_until_running(pods)
        pods.add()
        moved = {camera for camera, pod in wait_until_running(pods).items() if pod is pods[1]}
        status = run("status", "--socket", pods[1].folder / "facetrackd.sock").stdout
        assert "cluster shop: 2 pods, 4 cameras, 0 without an owner" in status
        for pod in (pods[1], pods[0]):
            assert pod.daemon.stop() == 0
        assert pods.namespace.all("leases") == []
    ends = {event["camera"]: event for event in pods[0].events() if event.get("reason") == "moved"}
    assert ends.keys() == moved
    for start in (event for event in pods[1].events() if event.get("reason") == "connected"):
        assert start["instance"] == "shop-1"
        assert start["time"] >= ends[start["camera"]]["time"]
        assert start["epoch"] > ends[start["camera"]]["epoch"]


def test_a_new_weight_or_an_emptied_table_restarts_no_camera(control_plane, shop):
    with Pods(control_plane, shop, count=2) as pods:
        wait_until_running(pods)
        before = pods.namespace.owners("shop")
        pods.namespace.patch("configmaps", "shop-owners", data=None)
        shop["cameras"]["c0"]["weight"] = 2.5
        shop["cameras"]["new"] = shop["cameras"]["c1"]
        pods.configure(shop)
        wait_until_running(pods)
        pods.wait_until(lambda: pods[1].daemon.status()["cluster"]["weight"] == 6.5)
        assert before.items() <= pods.namespace.owners("shop").items()
        assert all(event.get("reason") != "reconfigured" for pod in pods for event in pod.events())


def test_a_camera_counts_as_unowned_until_its_pod_has_the_new_file(control_plane, shop):
    with Pods(control_plane, shop, count=2) as pods:
        wait_until_running(pods)
        shop["cameras"] |= dict.fromkeys(["new1", "new2"], shop["cameras"]["c0"])
        pods[0].configure(shop)
        pods.wait_until(lambda: len(pods.owners()) == 6)
        pods.wait_until(lambda: len(online_at(pods[0])) == 3)
        pods.wait_until(lambda: pods[0].daemon.status()["cluster"]["unowned"] == 1)
        pods.configure(shop)
        wait_until_running(pods)
        pods.wait_until(lambda: pods[0].daemon.status()["cluster"]["unowned"] == 0)


def test_included_files_are_read_again_only_when_they_change(control_plane, shop):
    file = Path("included/all.yaml").resolve()
    file.parent.mkdir()
    file.write_text(json.dumps(shop, default=str))
    with Pods(control_plane, {"include": file.parent}, count=1) as pods:
        pods.wait_until(lambda: len(online_at(pods[0])) == 4)
        # With thousands of cameras it would take seconds, while this pod's wait.
        assert "reloaded" not in pods[0].daemon.log
        file.unlink()
        pods.wait_until(lambda: not online_at(pods[0]))


def test_a_pod_that_is_cut_off_runs_its_cameras_until_it_is_back(control_plane, shop):
    with FaultyLink(control_plane.port) as link, Pods(control_plane, shop, count=0) as pods:
        cut_off, other = pods.add(link.port), pods.add()
        wait_until_running(pods)
        link.is_cut = True
        pods.wait_until(lambda: len(online_at(other)) == 4)
        assert len(online_at(cut_off)) == 2
        assert "cannot be reached" in cut_off.daemon.status()["cluster"]["trouble"]
        taken = max(epoch for _, epoch in pods.namespace.owners("shop").values())

        link.is_cut = False
        wait_until_running(pods)
        pods.wait_until(lambda: cut_off.events()[-1]["epoch"] > taken)
        link.is_cut = True
        assert cut_off.daemon.stop() == 0
        assert "the cameras move once this pod is found dead" in cut_off.daemon.log


def test_only_a_dead_pod_loses_its_cameras_while_the_api_server_is_slow(control_plane, shop):
    with FaultyLink(control_plane.port) as link, Pods(control_plane, shop, count=0) as pods:
        *_, victim = [pods.add(link.port) for _ in range(3)]
        wait_until_running(pods)
        owners = pods.namespace.owners("shop").items()
        kept = {(camera, grant) for camera, grant in owners if grant[0] != victim.name}
        link.delay = 2.2  # longer than from one renewal to the next
        victim.kill()
        wait_until_running(pods)
        assert kept <= pods.namespace.owners("shop").items()


def test_a_pod_gives_way_to_a_later_process_of_its_name(control_plane, shop):
    with Pods(control_plane, shop, count=1) as pods:
        wait_until_running(pods)
        successor = Pod("successor", pods.namespace)
        successor.configure(shop | {"cluster": {"kubernetes": {"pod": "shop-0"}}})
        successor.start()
        with successor.daemon:
            pods.wait_until(lambda: "another process has joined as the pod" in pods[0].daemon.log)
            pods.wait_until(lambda: len(online_at(successor)) == 4 and not online_at(pods[0]))
            assert not pods[0].daemon.status()["cluster"]["joined"]
            assert successor.daemon.stop() == 0
        pods.wait_until(lambda: len(online_at(pods[0])) == 4)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (None, "the ConfigMap shop-owners is missing"),
        ("{", "the table of owners is damaged"),
        (json.dumps({"version": 2}), "needs a newer release"),
    ],
)
def test_a_pod_is_not_ready_until_it_can_read_the_table(control_plane, shop, table, cause):
    with Pods(control_plane, shop, count=0) as pods:
        if table is None:
            pods.namespace.delete("configmaps", "shop-owners")
        else:
            pods.namespace.patch("configmaps", "shop-owners", data={"owners.json": table})
        pod = pods.add()
        pods.wait_until(lambda: cause in pod.daemon.status()["cluster"]["trouble"])
        pod.web.get("/healthz")
        pod.web.get("/readyz", status=503)
        assert pods.namespace.all("leases") == []
        if table is not None:
            pods.namespace.delete("configmaps", "shop-owners")
        pods.namespace.create("configmaps", "shop-owners")
        wait_until_running(pods)
        pod.web.get("/readyz")


def test_a_reload_cannot_take_a_pod_to_another_cluster(control_plane, shop):
    with Pods(control_plane, shop, count=1) as pods:
        wait_until_running(pods)
        pods.configure(shop | {"cluster": {"kubernetes": {"name": "other"}}})
        pods.wait_until(lambda: "without a restart" in pods[0].daemon.status()["reload_refused"])
        assert len(online_at(pods[0])) == 4


def test_the_manual_lists_the_metrics_that_a_pod_adds(control_plane, shop):
    with Pods(control_plane, shop, count=1) as pods:
        wait_until_running(pods)
        metrics = pods[0].web.get("/metrics").body.decode()
    added = r"facetrackd_(?:cluster_|pod_|camera_epoch)[a-z_]*"
    manual = (ROOT / "docs/kubernetes.md").read_text()
    assert set(re.findall(added, metrics)) == set(re.findall(added, manual))
    assert "\nfacetrackd_pod_weight 4\n" in metrics
