"""The Helm chart, against a real API server. test_cluster_failures.py puts its pods to work."""

import base64
import json
import re
from datetime import UTC, datetime

import pytest
import yaml

from cameras import CANARY
from helm import CHART, Release
from history import Log, rows_of, totals_of_events, totals_of_rows
from kubelet import Kubelet, StatefulPod
from kubernetes_server import needs_kubernetes, path_of
from networks import YUNET, needs_yunet
from program import ROOT, run

pytestmark = needs_kubernetes

AWKWARD_TEXT = 'Tür: "a" \\ #1 {{ .Release.Name }} <no value> $(HOME)\n---\nkind: Secret \U0001f600'


@pytest.fixture
def release(control_plane):
    return Release(control_plane, ".")


@pytest.fixture
def kubelet(release):
    with Kubelet(release, ".") as kubelet:
        yield kubelet


def with_camera(**keys):
    return {"config": {"cameras": {"door": {"source": "rtsp://camera.example/stream"} | keys}}}


def token_of(release):
    return base64.b64decode(release.namespace.get("secrets", "shop-token")["data"]["token"])


def test_its_version_is_the_programs():
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert chart["appVersion"] in run("--version").stdout.split()


def test_with_every_option_its_pod_meets_the_restricted_security_standard(release):
    values = {
        "image": {"repository": "registry.example/f", "tag": "1", "pullSecrets": ["registry"]},
        "gpu": {"enabled": True},
        "resources": {"limits": {"memory": "8Gi"}},
        "yunet": {"pull": True},
        "secrets": ["logins"],
        "cameraConfigMaps": ["north", "south"],
        "storage": {"size": "1Ti", "className": "fast"},
        "env": [{"name": "TZ", "value": "Europe/Berlin"}],
        "podAnnotations": {"note": AWKWARD_TEXT},
        "nodeSelector": {"gpu": "true"},
        "tolerations": [{"key": "nvidia.com/gpu", "operator": "Exists"}],
    }
    release.install(values)
    template = release.stateful_set()["template"]
    template["spec"]["volumes"] += [{"name": "data", "persistentVolumeClaim": {"claimName": "d"}}]
    spec = release.namespace.create("pods", "shop-0", spec=template["spec"])["spec"]

    (daemon,), (pull,) = spec["containers"], spec["initContainers"]
    assert daemon["resources"]["limits"] == {"memory": "8Gi", "nvidia.com/gpu": "1"}
    assert daemon["securityContext"]["readOnlyRootFilesystem"]
    assert [mount["name"] for mount in pull["volumeMounts"]] == ["data"]
    assert spec["nodeSelector"] == values["nodeSelector"]
    assert template["metadata"]["annotations"] == values["podAnnotations"]


def test_an_upgrade_keeps_the_token_the_owners_and_the_pods(release):
    release.install({})
    table = {"owners.json": "{}"}
    release.namespace.patch("configmaps", "shop-owners", data=table)
    token, pods = token_of(release), release.stateful_set()["template"]

    release.upgrade(with_camera() | {"capacity": 20, "replicas": 4})
    assert "door" in release.settings()["cameras"]
    assert (token_of(release), release.stateful_set()["template"]) == (token, pods)
    assert token.decode() not in json.dumps(release.namespace.all("configmaps"))

    release.uninstall()
    release.install({})
    assert release.namespace.get("configmaps", "shop-owners")["data"] == table
    assert token_of(release) != token


def test_the_account_reaches_only_its_namespaces_leases_and_its_own_table(release, control_plane):
    release.install({})
    here, token = release.namespace.name, release.namespace.new_token("shop")

    def status_of(method, *place):
        body = None if method == "GET" else {}
        return control_plane.request(method, path_of(*place), body, token)[0]

    assert status_of("GET", here, "leases") == 200
    assert status_of("GET", here, "configmaps", "shop-owners") == 200
    for request in [
        ("GET", "default", "leases"),
        ("GET", here, "secrets", "shop-token"),
        ("GET", here, "configmaps"),
        ("POST", here, "configmaps"),
        ("PUT", here, "configmaps", "shop-config"),
        ("DELETE", here, "configmaps", "shop-owners"),
        ("GET", here, "pods"),
        ("PATCH", here, "statefulsets", "shop"),
    ]:
        assert status_of(*request) == 403, request


def test_a_pod_gets_the_values_as_they_are_and_answers_to_the_services_names(release, kubelet):
    values = with_camera(title=AWKWARD_TEXT, enabled=False, username="viewer", password="${DOOR}")
    values["config"]["outputs"] = {
        "http": {"allowed_hosts": "faces.example"},
        "history": {"max_age": 34560000},
        "shots": {},
        "events": None,
    }
    key = {"name": "mine", "key": "door"}
    values["env"] = [{"name": "DOOR", "valueFrom": {"secretKeyRef": key}}]
    release.namespace.create("secrets", "mine", stringData={"token": CANARY, "door": "x"})
    release.install(values | {"replicas": 1, "tokenSecret": "mine"})
    kubelet.sync()

    (pod,) = kubelet.pods
    (door,) = pod.daemon.wait_until(lambda: pod.daemon.status()["cameras"])
    assert door["title"] == AWKWARD_TEXT
    assert pod.path("/var/lib/facetrackd/history.db").exists()
    outputs = {output["name"] for output in pod.daemon.status()["outputs"]}
    assert outputs & {"shots", "events"} == {"shots"}
    pod.web.get("/metrics", status=401)
    pod.web.get("/metrics", {"Authorization": f"Bearer {CANARY}"})
    for host in ("shop", f"shop.{release.namespace.name}.svc.cluster.local", "faces.example"):
        pod.get("/metrics", Host=f"{host}:8420")
    pod.get("/metrics", status=403, Host="other.example")


def test_a_pod_has_the_metrics_that_the_clusters_alerts_name(release, kubelet):
    release.install({"replicas": 1})
    kubelet.sync()
    alerts = (ROOT / "config/alerts.yaml").read_text()
    names = set(re.findall(r"facetrackd_(?:cluster|pod)_[a-z_]+", alerts))
    values = {name: kubelet.pods[0].metric(name) for name in names}
    assert values["facetrackd_pod_capacity"] == values["facetrackd_cluster_capacity"] == 10


def test_the_manuals_report_in_one_pod_has_the_history_of_another(release, kubelet):
    release.install({"replicas": 2})
    kubelet.sync()
    (container,) = release.stateful_set()["template"]["spec"]["containers"]
    manual = (ROOT / "docs/kubernetes.md").read_text()
    command = re.search("exec shop-0 -- facetrackd (report .*?)`", manual)[1].split()
    first, second = kubelet.pods
    log = Log()
    log.visit(datetime.now(UTC))
    second.run(container, ["import", *command[1:], str(log.save())])
    first.daemon.wait_until(lambda: first.metric("facetrackd_cluster_pods") == 2)
    assert totals_of_rows(rows_of(first.run(container, command))) == totals_of_events(log.events)


def test_the_manuals_values_give_a_valid_configuration(release):
    manual = (ROOT / "docs/kubernetes.md").read_text()
    release.namespace.create("secrets", "logins", stringData={"viewer": CANARY})
    release.install(yaml.safe_load(re.search("```yaml\n(.*?)```", manual, re.DOTALL)[1]))
    pod = StatefulPod(release, 0, ".")
    pod.update_volumes()
    (container,) = release.stateful_set()["template"]["spec"]["containers"]
    assert "2 cameras" in pod.run(container, ["check", *container["args"][1:]])


@needs_yunet
def test_a_pod_pulls_yunet_from_a_config_map(release, kubelet, man):
    weights = {YUNET.name: base64.b64encode(YUNET.read_bytes()).decode()}
    release.namespace.create("configmaps", "weights", binaryData=weights)
    config = {"cameras": {"door": man.looped()}}
    release.install({"replicas": 1, "yunet": {"configMap": "weights"}, "config": config})
    kubelet.sync()
    daemon = kubelet.pods[0].daemon
    daemon.wait_until(lambda: "yunet" in json.dumps(daemon.status()["cameras"]))


def test_the_service_monitor_finds_each_pod_once_and_has_the_token(release):
    monitor = {"enabled": True, "labels": {"release": "prometheus"}}
    objects = release.render({"serviceMonitor": monitor, "replicas": None})
    spec = objects["ServiceMonitor", "shop"]["spec"]
    (service,) = (
        item
        for (kind, _), item in objects.items()
        if kind == "Service"
        and spec["selector"]["matchLabels"].items() <= item["metadata"]["labels"].items()
    )
    (endpoint,) = spec["endpoints"]
    credentials = endpoint["authorization"]["credentials"]
    assert credentials["key"] in objects["Secret", credentials["name"]]["data"]
    assert endpoint["port"] == service["spec"]["ports"][0]["name"]
    assert service["metadata"]["labels"][spec["jobLabel"]] == "facetrackd"
    assert objects["ServiceMonitor", "shop"]["metadata"]["labels"]["release"] == "prometheus"
    assert "replicas" not in objects["StatefulSet", "shop"]["spec"]


def with_outputs(**outputs):
    return {"config": {"outputs": outputs}}


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"image": {}}, "set image.repository"),
        ({"replica": 3}, "'replica' not allowed"),
        ({"capacity": 0.001}, "/capacity"),
        ({"config": {"include": "more"}}, "use the value cameraConfigMaps"),
        (with_outputs(http={"listen": "127.0.0.1:80"}), "/config/outputs/http/listen"),
        (with_outputs(http={"token": CANARY}), "use the value tokenSecret"),
        (with_camera(password=CANARY), "config.cameras.door.password would put a secret"),
        (with_camera(source=f"rtsp://viewer:{CANARY}@camera.example/"), "door.source would put"),
        (with_camera(source=f"rtsp://a@b.example:@{CANARY}@camera.example/"), "source would put"),
        (with_camera(source=f"rtsp://viewer:a/{CANARY}@camera.example/"), "source would put"),
        (with_outputs(kafka={"properties": {"ssl.key.pem": CANARY}}), "ssl.key.pem would put"),
        (with_outputs(kafka={"properties": {"sasl.password": CANARY}}), "sasl.password would put"),
        (with_outputs(webhooks={"a": {"headers": {"X-ApiKey": CANARY}}}), "X-ApiKey would put"),
    ],
)
def test_a_mistake_in_the_values_is_named_and_installs_nothing(release, values, cause):
    result = release.install(values, status=1)
    assert cause in result.stderr
    assert CANARY not in result.stdout + result.stderr
    assert release.namespace.all("secrets") == []


def test_a_url_without_a_password_of_its_own_is_accepted(release):
    urls = ["viewer:${DOOR}@camera.example/a@b", "camera.example:554/a@b", "[fd00::1]:554/a@b"]
    cameras = {f"c{number}": {"source": f"rtsp://{url}"} for number, url in enumerate(urls)}
    objects = release.render({"config": {"cameras": cameras}})
    assert (
        json.loads(objects["ConfigMap", "shop-config"]["data"]["config.yaml"])["cameras"] == cameras
    )


def test_two_files_of_one_name_are_refused(release):
    for name in ("north", "south"):
        release.namespace.create("configmaps", name, data={"cameras.yaml": ""})
    result = release.install({"cameraConfigMaps": ["north", "south"]}, status=1)
    assert "north and south both have the key cameras.yaml" in result.stderr


def test_a_name_that_a_service_cannot_have_is_refused(control_plane):
    result = Release(control_plane, ".", name="7.shop").install({}, status=1)
    assert "must start with a letter" in result.stderr
