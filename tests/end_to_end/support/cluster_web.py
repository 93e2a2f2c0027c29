"""What the tests of a cluster's page, API and reports share."""

import signal
from contextlib import contextmanager
from datetime import timedelta
from random import Random

import jsonschema
import yaml

from history import Log, at
from program import ROOT, run

TOKEN = "open sesame"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
COMPONENTS = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())["components"]


def settings_with(cameras, **outputs):
    outputs = {"http": {"token": TOKEN}, "history": {"max_age": 0}} | outputs
    return {"detector": {"min_size": 56}, "cameras": cameras, "outputs": outputs}


def get(pod, route, status=200, headers=None, **more):
    return pod.web.get(f"/api/v1/{route}", BEARER | (headers or {}), status, **more)


def get_json(pod, route, schema):
    answer = get(pod, route).json()
    jsonschema.validate(answer, COMPONENTS["schemas"][schema] | {"components": COMPONENTS})
    return answer


def missing_in(answer):
    return [entry["pod"] for entry in answer["missing_pods"]]


def wait_until_whole(pods, *running):
    """Until each of these pods gets answers from just these, and they share the cameras evenly."""

    def is_whole(pod):
        pod.daemon.status()
        status = get(pod, "cameras").json()
        owners = {name: owner.name for name, owner in pods.owners().items()}
        enabled = [camera for camera in status["cameras"] if camera["enabled"]]
        shares = [sum(one["pod"] == other.name for one in enabled) for other in running]
        return (
            [other["name"] for other in status["pods"]] == [other.name for other in running]
            and not status["missing_pods"]
            and {camera["name"]: camera["pod"] for camera in status["cameras"]} == owners
            and all(camera["state"] == "online" for camera in enabled)
            and max(shares) - min(shares) <= 1
        )

    pods.wait_until(lambda: all(map(is_whole, running)))
    return pods.owners()


@contextmanager
def frozen(pod):
    pod.daemon.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        pod.daemon.process.send_signal(signal.SIGCONT)


def import_wandering_logs(pods):
    """Two cameras move among three pods for two days, with gaps and overlaps. Returns the logs."""
    dice, logs = Random(1), [Log(f"run{number}") for number in range(3)]
    for camera, zone in (("door", "desk"), ("yard", "gate")):
        time = at("2024-10-26T00:20")
        for turn in range(14):
            log, minutes = logs[turn % 3], dice.randrange(100, 300)
            log.add("camera_online", time, camera)
            for minute in sorted(dice.sample(range(minutes - 1), 1 + turn % 5)):
                log.visit(time + timedelta(minutes=minute), camera, zone, dice.randrange(1, 50))
            log.add("camera_offline", time + timedelta(minutes=minutes), camera, reason="moved")
            time += timedelta(minutes=minutes + dice.choice([-20, 0, 15]))
    for log in logs:  # so that pages end among tracks of one time
        for _ in range(3):
            log.visit(at("2024-10-29T12:00"), "gone")
    files = [log.save(f"{log.name}.jsonl") for log in logs]
    for number, file in enumerate(files):
        run("import", "-c", pods[number].config, file)
    return logs
