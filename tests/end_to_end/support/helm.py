"""The project's chart, installed by helm into a real API server."""

import json
import subprocess
from pathlib import Path

import yaml

from kubernetes_server import HELM, Namespace
from program import PATIENCE, ROOT

CHART = ROOT / "deploy/helm/facetrackd"


class Release:
    """In a new namespace. Values are whole each time, as from a user's file."""

    def __init__(self, plane, folder, name="shop"):
        self.name = name
        self.namespace = Namespace(plane, {"pod-security.kubernetes.io/enforce": "restricted"})
        self._folder = Path(folder).resolve()
        # A controller would publish this.
        certificate = {"ca.crt": plane.ca_file.read_text()}
        self.namespace.create("configmaps", "kube-root-ca.crt", data=certificate)

    def _helm(self, *arguments, status=0):
        result = subprocess.run(
            [HELM, *arguments, "--namespace", self.namespace.name],
            env={"HOME": self._folder, "KUBECONFIG": self.namespace.plane.kubeconfig},
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
            check=False,
        )
        assert result.returncode == status, result.stderr
        return result

    def _with_values(self, command, values, status=0):
        file = self._folder / "values.yaml"
        file.write_text(yaml.safe_dump({"image": {"repository": "registry.example/f"}} | values))
        return self._helm(command, self.name, CHART, "--values", file, status=status)

    def install(self, values, status=0):
        return self._with_values("install", values, status)

    def upgrade(self, values):
        self._with_values("upgrade", values)

    def uninstall(self):
        self._helm("uninstall", self.name)

    def render(self, values):
        """The objects by kind and name, without installing them."""
        objects = yaml.safe_load_all(self._with_values("template", values).stdout)
        return {(item["kind"], item["metadata"]["name"]): item for item in objects if item}

    def stateful_set(self):
        return self.namespace.get("statefulsets", self.name)["spec"]

    def settings(self):
        config = self.namespace.get("configmaps", f"{self.name}-config")
        return json.loads(config["data"]["config.yaml"])
