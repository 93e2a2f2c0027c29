"""The chart's pods share twelve RTSP cameras, through one failure after another.

The tests take turns with one cluster, and each leaves it as it found it. They assert how long a
camera goes unwatched, since that is the promise; `pytest -s` prints those times.
"""

import json
import signal
import time
from collections import Counter

import pytest

from cameras import CANARY, PASSWORD, RtspCamera
from cluster_events import by_epoch, check_epochs, longest_blindness, overlaps, sightings, time_of
from events import SCHEMA, of_type
from helm import Release
from kafka_cluster import Cluster as Kafka
from kubelet import Kubelet
from kubernetes_server import ControlPlane, needs_kubernetes, path_of
from media import ffmpeg
from program import wait_until

pytestmark = needs_kubernetes

# In seconds.
MOST_AFTER_A_DEATH = 15
MOST_IN_A_HANDOVER = 5
API_SERVER_OUTAGE = 60

IN_VALUES = [f"door-{number}" for number in range(8)]
INCLUDED = [f"till-{number}" for number in range(4)]
CAMERAS = IN_VALUES + INCLUDED


class Shop:
    """The release and its pods, and the cameras and brokers that they reach."""

    def __init__(self, release, kubelet, url, kafka):
        self.release, self.kubelet, self.kafka = release, kubelet, kafka
        self.namespace, self.pods = release.namespace, kubelet.pods
        self._url = url

    def install(self):
        self.namespace.create("secrets", "logins", stringData={"viewer": PASSWORD})
        self.namespace.create("configmaps", "tills", data=self._included_file(INCLUDED))
        self.release.install(self._values())
        self.kubelet.sync()

    def _cameras(self, names, secrets):
        login = {"username": "viewer", "password_file": f"{secrets}/viewer"}
        return {name: {"source": f"{self._url}?{name}"} | login for name in names}

    def _included_file(self, names):
        return {"tills.yaml": json.dumps({"cameras": self._cameras(names, "../secrets")})}

    def _values(self, cameras=IN_VALUES):
        config = {
            "backend": "cpu",
            "detector": {"model": "frontalface_alt2", "min_size": 56},
            "tracker": {"update_rate": 2},
            "cameras": self._cameras(cameras, "secrets"),
            "outputs": {"kafka": self.kafka.settings()},
        }
        return {"config": config, "secrets": ["logins"], "cameraConfigMaps": ["tills"]}

    def upgrade(self, cameras=IN_VALUES, **values):
        self.release.upgrade(self._values(cameras) | values)
        self.kubelet.sync()

    def include(self, names):
        self.namespace.patch("configmaps", "tills", data=self._included_file(names))
        self.kubelet.sync()

    def set_password(self, password):
        self.namespace.patch("secrets", "logins", stringData={"viewer": password})
        self.kubelet.sync()

    def owners(self):
        return self.namespace.owners(self.release.name)

    def events(self, since=0):
        return [event for pod in self.pods for event in pod.events() if time_of(event) > since]

    def wait_until(self, condition):
        def unhurried():
            # Reading all logs as often as wait_until asks would slow the pods.
            return condition() or time.sleep(0.3)

        return wait_until(unhurried, self._explain)

    def _explain(self):
        logs = "".join(f"\n{pod.name}:\n{pod.daemon.log[-3000:]}" for pod in self.pods)
        return f"{self.owners()}{logs}"

    def settle(self, pods=None, count=None):
        """Until these pods have even shares of all cameras, and see their faces. Gives owners()."""
        names = {pod.name for pod in pods or self.kubelet.running()}
        start = time.time()

        def settled():
            owners = self.owners()
            shares = Counter(pod for pod, _ in owners.values())
            if shares.keys() != names or len(owners) != (count or len(CAMERAS)):
                return None
            if max(shares.values()) - min(shares.values()) > 1:
                return None
            seen = {
                (e["camera"], (e["instance"], e["epoch"])) for e in sightings(self.events(start))
            }
            return owners.items() <= seen and owners

        return self.wait_until(settled)

    def blindness(self, start, cameras=CAMERAS):
        seconds = longest_blindness(self.events(), cameras, start, time.time())
        print(f"{len(cameras)} cameras were unwatched for at most {seconds:.1f} s")
        return seconds

    def check_kafka(self):
        """It has all that is logged, with each epoch's events first seen in the log's order."""
        logged = self.events()
        ids = {event["id"] for event in logged}

        def all_read():
            read = {event["id"]: event for event in self.kafka.events() if event["id"] in ids}
            return len(read) == len(ids) and read

        assert by_epoch(self.wait_until(all_read).values()) == by_epoch(logged)


@pytest.fixture(scope="module")
def endless_face(man):
    """Twenty minutes of a shot that plays forth and back, so that no jump ends its track."""
    once, path = man.path.with_name("swing.mp4"), man.path.with_name("endless.mp4")
    swing = "fps=8,split[forth][copy];[copy]reverse[back];[forth][back]concat"
    ffmpeg("-i", man.path, "-vf", swing, "-r", 8, "-c:v", "libx264", "-g", 4, "-bf", 0, once)
    ffmpeg("-stream_loop", 300, "-i", once, "-c", "copy", path)
    return path


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("kubernetes"), is_audited=True) as plane:
        yield plane


@pytest.fixture(scope="module")
def installed(plane, endless_face, tmp_path_factory):
    folder = tmp_path_factory.mktemp("node")
    release = Release(plane, folder)
    with RtspCamera(endless_face) as camera, Kafka() as kafka, Kubelet(release, folder) as kubelet:
        shop = Shop(release, kubelet, camera.url, kafka)
        shop.install()
        yield shop


@pytest.fixture
def shop(installed):
    """What holds through every failure is checked after each."""
    installed.settle()
    yield installed
    assert installed.kubelet.running() == installed.pods[:3]
    installed.settle()
    check_epochs(installed.events())
    installed.check_kafka()
    for pod in installed.pods:
        assert CANARY not in pod.daemon.log


def share_of(pod, owners):
    return [camera for camera, (name, _) in owners.items() if name == pod.name]


def changed(before, after):
    return {camera for camera in before if after.get(camera) != before[camera]}


def test_a_killed_pods_cameras_move_and_its_events_outlast_a_broker_outage(shop):
    before, victim = shop.owners(), shop.pods[2]
    shop.kafka.go_down()
    outage = time.time()
    shop.wait_until(lambda: time_of(victim.events()[-1]) > outage + 1)

    start = time.time()
    victim.kill()
    after = shop.settle()
    assert shop.blindness(start) <= MOST_AFTER_A_DEATH
    assert changed(before, after) == set(share_of(victim, before))

    shop.kafka.come_up()
    assert victim.events()[-1] not in shop.kafka.events()
    shop.kubelet.sync()


def test_another_pod_writes_the_table_when_its_writer_is_killed(shop):
    before, writer, start = shop.owners(), shop.pods[0], time.time()
    writer.kill()
    after = shop.settle()
    assert shop.blindness(start) <= MOST_AFTER_A_DEATH
    assert changed(before, after) == set(share_of(writer, before))
    shop.kubelet.sync()


def test_a_killed_pod_that_restarts_at_once_has_new_epochs(shop):
    before, victim, start = shop.owners(), shop.pods[1], time.time()
    victim.kill()
    shop.kubelet.sync()
    after = shop.settle()
    assert shop.blindness(start) <= MOST_AFTER_A_DEATH
    assert changed(before, after) >= set(share_of(victim, before))


def test_a_rolling_restart_hands_each_camera_over(shop):
    start = time.time()
    for pod in reversed(shop.kubelet.running()):
        pod.stop()
        shop.kubelet.sync()
    shop.settle()
    assert shop.blindness(start) <= MOST_IN_A_HANDOVER
    assert not overlaps(shop.events(start))


@pytest.mark.parametrize("number", [0, 2], ids=["the table's writer", "another"])
def test_a_frozen_pod_gives_up_what_it_lost(shop, number):
    before, frozen, start = shop.owners(), shop.pods[number], time.time()
    lost = {(camera, before[camera][1]) for camera in share_of(frozen, before)}
    frozen.daemon.process.send_signal(signal.SIGSTOP)
    try:
        shop.settle([pod for pod in shop.kubelet.running() if pod is not frozen])
        assert shop.blindness(start) <= MOST_AFTER_A_DEATH
    finally:
        resumed = time.time()
        frozen.daemon.process.send_signal(signal.SIGCONT)

    after = shop.settle()
    groups = by_epoch(frozen.events())
    for camera, epoch in lost:
        last = groups[camera, epoch][-1]
        # Its reader may notice the long silence first.
        assert last["event_type"] == "camera_offline"
        assert last["reason"] in ("moved", "timeout")
        assert time_of(last) - resumed <= MOST_IN_A_HANDOVER
        assert after[camera][1] > epoch
    assert set(overlaps(shop.events(start))) <= lost
    running = {camera["name"] for camera in frozen.daemon.status()["cameras"]}
    assert running == set(share_of(frozen, after))


def test_a_minute_without_the_api_server_blinds_no_camera(shop, plane):
    before, pods, start = shop.owners(), shop.kubelet.running(), time.time()
    try:
        for fail in (plane.freeze, plane.stop):
            fail()
            time.sleep(API_SERVER_OUTAGE / 2)
        for pod in pods:
            assert pod.metric("facetrackd_cluster_connected") == 0
            assert pod.passes("livenessProbe")
            assert pod.passes("readinessProbe")
    finally:
        plane.stop()
        plane.start()

    wait_for_renewals(shop)
    assert shop.settle() == before
    assert shop.blindness(start) <= MOST_IN_A_HANDOVER
    assert not of_type(shop.events(start), "camera_offline")
    assert all(pod.metric("facetrackd_cluster_connected") == 1 for pod in pods)


def wait_for_renewals(shop):
    """Twice, so that each pod has also judged the others in between."""

    def versions():
        leases = shop.namespace.all("leases")
        assert len(leases) == len(shop.kubelet.running())
        return {lease["metadata"]["resourceVersion"] for lease in leases}

    for _ in range(2):
        old = versions()
        shop.wait_until(lambda old=old: old.isdisjoint(versions()))


def test_pods_go_on_with_a_rotated_token(shop, plane):
    before, pods = shop.owners(), shop.kubelet.running()
    old_tokens = [pod.token for pod in pods]
    for pod in pods:
        pod.rotate_token()
    leases = path_of(shop.namespace.name, "leases")
    for token in old_tokens:
        shop.wait_until(lambda token=token: plane.request("GET", leases, token=token)[0] == 401)
    wait_for_renewals(shop)
    assert shop.owners() == before


def test_a_changed_config_map_is_a_reload_that_leaves_the_other_cameras_alone(shop):
    before, start = shop.owners(), time.time()
    shop.upgrade([*IN_VALUES, "gate"])
    shop.include([*INCLUDED, "yard"])
    after = shop.settle(count=14)
    assert after.keys() - before.keys() == {"gate", "yard"}
    assert not changed(before, after)
    assert not of_type(shop.events(start), "camera_offline")

    shop.upgrade()
    shop.include(INCLUDED)
    assert shop.settle().keys() == before.keys()


def test_a_changed_secret_reaches_every_camera(shop):
    before, start = shop.owners(), time.time()

    def refused():
        offline = of_type(shop.events(start), "camera_offline")
        return {event["camera"] for event in offline if event["reason"] == "login_refused"}

    shop.set_password("mistyped")
    shop.wait_until(lambda: refused() == set(CAMERAS))
    shop.set_password(PASSWORD)
    assert shop.settle() == before


def test_an_added_pod_takes_its_share_and_gives_it_back(shop):
    before, start = shop.owners(), time.time()
    shop.upgrade(replicas=4)
    after = shop.settle()
    assert changed(before, after) == set(share_of(shop.pods[3], after))
    shop.upgrade()
    shop.settle()
    assert shop.blindness(start) <= MOST_IN_A_HANDOVER
    assert not overlaps(shop.events(start))


def test_cameras_beyond_the_capacity_are_reported_as_unowned(shop):
    def all_report(**values):
        return all(
            pod.metric(f"facetrackd_{name}") == value
            for pod in shop.kubelet.running()
            for name, value in values.items()
        )

    shop.upgrade(capacity=3)
    shop.settle(count=9)
    shop.wait_until(lambda: all_report(cluster_cameras_unowned=3, cluster_capacity=9, pod_weight=3))
    shop.upgrade()
    shop.wait_until(lambda: all_report(cluster_cameras_unowned=0, cluster_weight=12))


def test_the_pods_use_every_right_that_the_chart_grants_and_ask_for_no_other(shop, plane):
    shop.pods[2].stop()
    shop.kubelet.sync()
    rules = shop.namespace.get("roles", "shop")["rules"]
    granted = {(*rule["resources"], verb) for rule in rules for verb in rule["verbs"]}
    assert {(asked["objectRef"]["resource"], asked["verb"]) for asked in plane.audit()} == granted


def test_each_kind_of_event_follows_the_schema(shop):
    kinds = {(event["event_type"], event.get("reason")): event for event in shop.events()}
    for event in kinds.values():
        SCHEMA.validate(event)
