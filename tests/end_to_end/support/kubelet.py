"""Stands in for the kubelet: runs the pods of an installed StatefulSet as plain processes.

Only two things differ from the pod's specification: its volumes lie below a folder, and it listens
on a free port of loopback.
"""

import base64
import contextlib
import re
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

from events import written_events
from program import PATIENCE, PROGRAM, ROOT, Background
from web import Web

IMAGE_ENVIRONMENT = dict(
    re.findall(r"^ENV (\w+)=(.*)", (ROOT / "deploy/Containerfile").read_text(), re.MULTILINE)
)


def write_volume(folder, files):
    """Each file is a link through `..data`, which is swapped if any of them differs."""
    data = folder / "..data"
    old_folder = data.resolve() if data.exists() else None
    old_files = {file.name: file.read_bytes() for file in data.iterdir()} if old_folder else {}
    if old_folder and files == old_files:
        return
    new_folder = Path(tempfile.mkdtemp(prefix="..", dir=folder))
    for name, content in files.items():
        (new_folder / name).write_bytes(content)
    (folder / "..data_tmp").symlink_to(new_folder.name)
    (folder / "..data_tmp").replace(data)
    for name in files.keys() - old_files.keys():
        (folder / name).symlink_to(f"..data/{name}")
    for name in old_files.keys() - files.keys():
        (folder / name).unlink()
    if old_folder:
        shutil.rmtree(old_folder)


def files_in(stored, items=None):
    """Of a ConfigMap or a Secret."""
    decode = base64.b64decode if stored["kind"] == "Secret" else str.encode
    files = {key: decode(text) for key, text in stored.get("data", {}).items()}
    files |= {key: base64.b64decode(text) for key, text in stored.get("binaryData", {}).items()}
    return {item["path"]: files[item["key"]] for item in items} if items else files


class StatefulPod:
    """Its volumes and its port outlive each run of its `daemon`."""

    def __init__(self, release, number, folder):
        self.name, self.web = f"{release.name}-{number}", Web()
        self.daemon = None
        self._release, self._namespace = release, release.namespace
        self._folder = Path(folder).resolve() / self.name
        self._root = self._folder / "root"
        self._fields = {
            "metadata.name": self.name,
            "metadata.namespace": self._namespace.name,
            "status.podIP": "127.0.0.1",
        }
        self._spec = release.stateful_set()["template"]["spec"]
        self._issue_token()

    def _issue_token(self):
        self._token_holder = f"token-{secrets.token_hex(8)}"
        self._namespace.create("secrets", self._token_holder)
        self.token = self._namespace.new_token(self._spec["serviceAccountName"], self._token_holder)

    def rotate_token(self):
        """The old one is revoked, since none can be made to expire within ten minutes."""
        old_holder = self._token_holder
        self._issue_token()
        self.update_volumes()
        self._namespace.delete("secrets", old_holder)

    def path(self, path_in_container):
        return self._root / path_in_container.lstrip("/")

    def _mounts(self):
        containers = self._spec.get("initContainers", []) + self._spec["containers"]
        return {m["name"]: m["mountPath"] for each in containers for m in each["volumeMounts"]}

    def _relocated(self, text):
        is_mounted = any(Path(text).is_relative_to(mount) for mount in self._mounts().values())
        return str(self.path(text)) if is_mounted else text

    def _files_from(self, source):
        match source:
            case {"projected": {"sources": sources}}:
                return dict(file for each in sources for file in self._files_from(each).items())
            case {"configMap": {"name": name} as chosen}:
                return files_in(self._namespace.get("configmaps", name), chosen.get("items"))
            case {"secret": {"name": name} as chosen}:
                return files_in(self._namespace.get("secrets", name), chosen.get("items"))
            case {"serviceAccountToken": {"path": path}}:
                return {path: self.token.encode()}
            case {"downwardAPI": {"items": items}}:
                return {item["path"]: self._value_from(item).encode() for item in items}
        raise NotImplementedError(source)

    def _value_from(self, source):
        if key := source.get("secretKeyRef"):
            return files_in(self._namespace.get("secrets", key["name"]))[key["key"]].decode()
        return self._fields[source["fieldRef"]["fieldPath"]]

    def update_volumes(self):
        volumes = {each["name"]: each for each in self._spec["volumes"] if "emptyDir" not in each}
        for name, mount in self._mounts().items():
            self.path(mount).mkdir(parents=True, exist_ok=True)
            if name in volumes:
                files = self._files_from(volumes[name])
                if "config.yaml" in files:
                    address = self.web.settings()["listen"].encode()
                    files["config.yaml"] = files["config.yaml"].replace(b"0.0.0.0:8420", address)
                write_volume(self.path(mount), files)

    def _environment(self, container):
        variables = IMAGE_ENVIRONMENT | self._namespace.plane.environment()
        for each in container["env"]:
            source = each.get("valueFrom")
            variables[each["name"]] = self._value_from(source) if source else each["value"]
        # Like the image, which has no OpenCL driver.
        variables["OCL_ICD_VENDORS"] = str(self.path("/etc/OpenCL/vendors"))
        return {name: self._relocated(value) for name, value in variables.items()}

    def run(self, container, arguments):
        """Another command in that container, to its end. Returns its output."""
        result = subprocess.run(
            [PROGRAM, *map(self._relocated, arguments)],
            env=self._environment(container),
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
            check=False,
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    def start(self):
        """From the StatefulSet as it is now."""
        self._spec = self._release.stateful_set()["template"]["spec"]
        self.update_volumes()
        for container in self._spec.get("initContainers", []):
            self.run(container, container["args"])
        (container,) = self._spec["containers"]
        self.daemon = Background(
            *map(self._relocated, container["args"]),
            folder=self._folder,
            environment=self._environment(container),
        )
        return self

    def passes(self, probe):
        path = self._spec["containers"][0][probe]["httpGet"]["path"]
        with contextlib.suppress(ConnectionError), self.web.open(path) as response:
            return response.status == 200
        return False

    def wait_until_ready(self):
        self.daemon.wait_until(lambda: self.passes("startupProbe"))
        self.daemon.wait_until(lambda: self.passes("readinessProbe"))

    def stop(self):
        assert self.daemon.stop() == 0, self.daemon.log

    def kill(self):
        self.daemon.__exit__()

    def is_running(self):
        return self.daemon is not None and self.daemon.process.poll() is None

    def get(self, path, status=200, **headers):
        """With the page's token."""
        token = self.path("/etc/facetrackd/secrets/page-token").read_text()
        return self.web.get(path, {"Authorization": f"Bearer {token}"} | headers, status)

    def metric(self, name):
        return float(re.search(rf"^{name} (.*)", self.get("/metrics").body.decode(), re.M)[1])

    def events(self):
        """Of all its runs."""
        return written_events(self.path("/var/lib/facetrackd/events.jsonl"))


class Kubelet(contextlib.AbstractContextManager):
    """It acts only when it is told to. `pods` keeps those that were scaled away."""

    def __init__(self, release, folder):
        self._release, self._folder = release, folder
        self.pods = []

    def __exit__(self, *_):
        with contextlib.ExitStack() as stack:
            for pod in self.pods:
                if pod.daemon:
                    stack.callback(pod.kill)

    def running(self):
        return [pod for pod in self.pods if pod.is_running()]

    def sync(self):
        """Updates the volumes, and starts or stops pods until `replicas` are ready."""
        replicas = self._release.stateful_set()["replicas"]
        for number in range(len(self.pods), replicas):
            self.pods.append(StatefulPod(self._release, number, self._folder))
        for pod in self.pods[replicas:]:
            if pod.is_running():
                pod.stop()
        for pod in self.pods[:replicas]:
            if pod.is_running():
                pod.update_volumes()
            else:
                pod.start()
        for pod in self.pods[:replicas]:
            pod.wait_until_ready()
