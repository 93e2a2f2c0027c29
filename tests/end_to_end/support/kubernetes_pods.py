"""Daemons that share cameras through a real API server, without the chart."""

import json
import os
from pathlib import Path

from events import written_events
from kubernetes_server import Namespace
from program import Background, wait_until
from receivers import StoppedOnExit
from web import Web

CLUSTER = "shop"


def create_cluster_objects(namespace):
    create, table = namespace.create, f"{CLUSTER}-owners"
    leases = {"apiGroups": ["coordination.k8s.io"], "resources": ["leases"], "verbs": ["*"]}
    owners = {"apiGroups": [""], "resources": ["configmaps"], "resourceNames": [table]}
    create("configmaps", table)
    create("serviceaccounts", CLUSTER)
    create("roles", CLUSTER, rules=[leases, owners | {"verbs": ["get", "update"]}])
    create(
        "rolebindings",
        CLUSTER,
        roleRef={"kind": "Role", "name": CLUSTER},
        subjects=[{"kind": "ServiceAccount", "name": CLUSTER}],
    )


class Pod:
    """Its folder, named as it is, and its HTTP port outlive each run of its `daemon`."""

    def __init__(self, name, namespace, api_port=None):
        self.name, self.folder, self.web = name, Path(name), Web()
        self.config = self.folder / "shop.yaml"
        self.daemon = None
        self._environment = os.environ | namespace.plane.environment()
        if api_port:
            self._environment["KUBERNETES_SERVICE_PORT"] = str(api_port)
        (self.folder / "account").mkdir(parents=True)
        for file, text in namespace.account_files(namespace.new_token(CLUSTER)).items():
            (self.folder / "account" / file).write_text(text)

    def configure(self, settings):
        """Adds what differs between pods, and an event log. Paths start at the pod's folder."""
        own = {"name": CLUSTER, "pod": self.name, "service_account": "account"}
        own |= settings.get("cluster", {}).get("kubernetes", {})
        outputs = {"events": {"file": "events.jsonl"}} | settings.get("outputs", {})
        outputs["http"] = self.web.settings(**outputs.get("http", {}))
        whole = settings | {"cluster": {"kubernetes": own}, "outputs": outputs}
        draft = self.config.with_suffix(".draft")
        draft.write_text(json.dumps(whole, default=str))
        draft.replace(self.config)

    def start(self):
        self.daemon = Background(
            "run", "-c", self.config, folder=self.folder, environment=self._environment
        )

    def kill(self):
        self.daemon.__exit__()

    def is_running(self):
        return self.daemon.process.poll() is None

    def events(self):
        """Of all its runs."""
        return written_events(self.folder / "events.jsonl")


class Pods(StoppedOnExit):
    """One cluster in a namespace of its own. `pods[0]` is shop-0."""

    def __init__(self, plane, settings, count):
        self.namespace = Namespace(plane)
        self._settings = settings
        self._pods = []
        create_cluster_objects(self.namespace)
        for _ in range(count):
            self.add()

    def __getitem__(self, index):
        return self._pods[index]

    def add(self, api_port=None):
        """`api_port` is that of a relay to the API server."""
        pod = Pod(f"{CLUSTER}-{len(self._pods)}", self.namespace, api_port)
        pod.configure(self._settings)
        pod.start()
        self._pods.append(pod)
        return pod

    def configure(self, settings):
        """Each daemon reloads by itself."""
        self._settings = settings
        for pod in self._pods:
            pod.configure(settings)

    def owners(self):
        """Each camera's `Pod`, by the table."""
        pods = {pod.name: pod for pod in self._pods}
        return {camera: pods[name] for camera, (name, _) in self.namespace.owners(CLUSTER).items()}

    def wait_until(self, condition):
        return wait_until(
            condition, lambda: "".join(f"{pod.name}:\n{pod.daemon.log}" for pod in self._pods)
        )

    def wait_until_shared(self):
        """Until the pods that run have all of `cameras`, in even numbers. Returns `owners()`."""

        def shared():
            owners = self.owners()
            counts = [list(owners.values()).count(pod) for pod in self._pods if pod.is_running()]
            is_whole = sum(counts) == len(self._settings["cameras"])
            return is_whole and max(counts) - min(counts) <= 1 and owners

        return self.wait_until(shared)

    def stop(self):
        for pod in self._pods:
            pod.daemon.process.kill()
        for pod in self._pods:
            pod.kill()
