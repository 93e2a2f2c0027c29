"""A camera's MQTT topics and Home Assistant entities, while it moves between pods."""

import json
import signal

import pytest

from events import of_type
from faulty_link import FaultyLink
from kubernetes_pods import Pods
from kubernetes_server import needs_kubernetes
from media import FRAME_RATE
from receivers import Broker, Subscriber

pytestmark = needs_kubernetes

PREFIX = "facetrackd/shop"
ZONES = {"zones": {"all": [[0, 0], [1, 0], [1, 1], [0, 1]]}}


class Home(Subscriber):
    """Reads the topics as Home Assistant does."""

    def announcements(self, camera):
        """All that were sent; an empty one removes the device."""
        ending = f"_{camera}/config"
        return [json.loads(m.payload or "{}") for m in self.messages if m.topic.endswith(ending)]

    def is_available(self, camera):
        announced = self.announcements(camera)
        topics = announced[-1].get("availability") if announced else None
        return bool(topics) and all(self.latest().get(one["topic"]) == "online" for one in topics)

    def state(self, camera, leaf):
        return self.latest().get(f"{PREFIX}/cameras/{camera}/{leaf}")

    def shows(self, owners):
        return all(
            self.is_available(camera)
            and self.announcements(camera)[-1]["availability"][0]["topic"] == availability_of(pod)
            and (self.state(camera, "owner"), self.state(camera, "count")) == (pod.name, "1")
            for camera, pod in owners.items()
        )

    def topics_of(self, camera):
        """The retained ones."""
        return {
            topic
            for topic in self.latest()
            if f"{camera}/" in topic and not topic.endswith(("/events", "/snapshot"))
        }

    def cleared(self):
        return {message.topic for message in self.messages if not message.payload}


def availability_of(pod):
    return f"{PREFIX}/pods/{pod.name}/available"


def cameras_of(pod, owners):
    return [camera for camera, owner in owners.items() if owner is pod]


@pytest.fixture
def broker():
    with Broker() as server:
        yield server


@pytest.fixture
def home(broker):
    with Home(broker) as subscriber:
        yield subscriber


@pytest.fixture
def settings(man, broker):
    return {
        "detector": {"min_size": 56},
        "tracker": {"update_rate": 2},
        "cameras": {name: man.looped() | ZONES for name in ("door", "gate", "till", "yard")},
        "outputs": {"mqtt": {"port": broker.port, "snapshot": True}, "shots": {}},
    }


def only(settings, *cameras):
    return settings | {"cameras": {name: settings["cameras"][name] for name in cameras}}


def wait_until_shown(pods, home):
    pods.wait_until(lambda: home.shows(pods.wait_until_shared()))
    return pods.owners()


def test_entities_stay_the_same_through_a_death_a_return_and_a_stop(control_plane, settings, home):
    with Pods(control_plane, settings, count=2) as pods:
        owners = wait_until_shown(pods, home)
        orphans = cameras_of(pods[1], owners)
        pods[1].kill()
        pods.wait_until(lambda: not any(map(home.is_available, orphans)))
        assert all(map(home.is_available, cameras_of(pods[0], owners)))
        wait_until_shown(pods, home)

        snapshots = {one: len(home.payloads(f"{PREFIX}/cameras/{one}/snapshot")) for one in owners}
        pods[1].start()
        moved = cameras_of(pods[1], wait_until_shown(pods, home))[0]
        pods.wait_until(
            lambda: home.payloads(f"{PREFIX}/cameras/{moved}/snapshot")[snapshots[moved] :]
        )
        assert pods[0].daemon.stop() == 0
        wait_until_shown(pods, home)
        assert home.latest()[availability_of(pods[0])] == "offline"

        ended = {one["id"] for one in of_type(pods[0].events(), "camera_offline")}
        assert ended
        pods.wait_until(lambda: ended <= {one["id"] for one in home.events()})
        assert pods[1].daemon.stop() == 0
        pods.wait_until(lambda: not any(map(home.is_available, owners)))

    assert home.cleared() == set()
    assert f"{PREFIX}/available" not in home.latest()
    for camera in owners:
        announcements = home.announcements(camera)
        named = {one["availability"].pop(0)["topic"] for one in announcements}
        assert named == {availability_of(pods[0]), availability_of(pods[1])}
        assert all(one == announcements[0] for one in announcements)


def test_a_pod_that_was_frozen_and_cut_off_leaves_its_old_cameras_to_their_owner(
    control_plane, settings, broker, home
):
    def wait_for_its_events():
        """It still runs the cameras, and reaches the broker."""
        count = len(stale.events())
        later = pods.wait_until(lambda: stale.events()[count + 4 :])[0]
        pods.wait_until(lambda: later in home.events())

    with FaultyLink(control_plane.port) as link, Pods(control_plane, settings, count=1) as pods:
        stale = pods.add(api_port=link.port)
        lost = cameras_of(stale, wait_until_shown(pods, home))
        stale.daemon.process.send_signal(signal.SIGSTOP)
        link.is_cut = True
        pods.wait_until(lambda: home.shows(dict.fromkeys(lost, pods[0])))
        home.messages.clear()

        stale.daemon.process.send_signal(signal.SIGCONT)
        wait_for_its_events()
        home.client.publish("homeassistant/status", "online")
        pods.wait_until(lambda: all(map(home.announcements, lost)))
        broker.stop()
        broker.start()
        wait_for_its_events()
        assert stale.daemon.stop() == 0
        pods.wait_until(lambda: home.latest().get(availability_of(stale)) == "offline")

    for camera in lost:
        named = {one["availability"][0]["topic"] for one in home.announcements(camera)}
        assert named == {availability_of(pods[0])}
        assert stale.name.encode() not in home.payloads(f"{PREFIX}/cameras/{camera}/owner")
        assert b"offline" not in home.payloads(f"{PREFIX}/cameras/{camera}/status")
    assert home.cleared() == set()


def test_an_owner_undoes_late_writes_even_without_the_api_server(control_plane, settings, home):
    def write_late(**texts):
        for leaf, text in (texts | {"zones/old/count": "3"}).items():
            home.client.publish(f"{door}/{leaf}", text, retain=True)
        pods.wait_until(lambda: b"3" in home.payloads(f"{door}/zones/old/count")[seen:])
        pods.wait_until(lambda: home.topics_of("door") == topics and home.shows({"door": pod}))

    door = f"{PREFIX}/cameras/door"
    settings = only(settings, "door")
    with FaultyLink(control_plane.port) as link, Pods(control_plane, settings, count=0) as pods:
        pod = pods.add(api_port=link.port)
        wait_until_shown(pods, home)
        topics, seen = home.topics_of("door"), 0
        home.client.publish(next(one for one in topics if one.endswith("/config")), retain=True)
        write_late(status="offline", owner="shop-9")

        link.is_cut = True
        past_its_lease = pod.daemon.camera("door")["frames"] + 10 * FRAME_RATE
        pods.wait_until(lambda: pod.daemon.camera("door")["frames"] > past_its_lease)
        seen = len(home.payloads(f"{door}/zones/old/count"))
        write_late(status="offline")


def test_a_removed_camera_is_cleared_and_one_without_room_is_unavailable(
    control_plane, settings, home
):
    with Pods(control_plane, settings, count=2) as pods:
        owners = wait_until_shown(pods, home)
        first, second = cameras_of(pods[1], owners)
        third, fourth = cameras_of(pods[0], owners)
        removed = home.topics_of(first) | home.topics_of(second)

        # Its owner is the first to see one camera go, and the last to see another go.
        pods[1].configure(only(settings, second, third, fourth))
        pods.wait_until(lambda: not home.topics_of(first))
        pods[0].configure(only(settings, third, fourth))
        pods.wait_until(lambda: not home.topics_of(second))
        assert home.cleared() == removed

        # While no pod runs, one is removed and another grows too heavy for the pod that returns.
        pods[0].kill()
        pods[1].kill()
        settings = only(settings, first, fourth) | {"cluster": {"kubernetes": {"capacity": 2}}}
        settings["cameras"][first] |= {"weight": 2}
        removed |= home.topics_of(third)
        pods[0].configure(settings)
        pods[0].start()
        pods.wait_until(lambda: home.shows({first: pods[0]}) and not home.topics_of(third))
        pods.wait_until(lambda: home.state(fourth, "owner") == "-")
        assert not home.is_available(fourth)
        assert home.cleared() == removed
