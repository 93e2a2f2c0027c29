"""A real control plane on loopback: etcd and kube-apiserver. It has no controllers and no nodes."""

import http.client
import json
import os
import secrets
import shutil
import signal
import ssl
import subprocess
from pathlib import Path

import pytest

from events import written_events
from program import PATIENCE, ROOT, wait_until
from receivers import StoppedOnExit
from web import free_port

ETCD, KUBE_APISERVER, HELM = (
    shutil.which(name, path=f"{ROOT}/build/tools/kubernetes/bin:{os.environ['PATH']}")
    for name in ("etcd", "kube-apiserver", "helm")
)
needs_kubernetes = pytest.mark.skipif(
    not (ETCD and KUBE_APISERVER and HELM), reason="needs etcd, kube-apiserver and helm"
)

_GROUPS = {
    "leases": "apis/coordination.k8s.io/v1",
    "poddisruptionbudgets": "apis/policy/v1",
    "rolebindings": "apis/rbac.authorization.k8s.io/v1",
    "roles": "apis/rbac.authorization.k8s.io/v1",
    "selfsubjectrulesreviews": "apis/authorization.k8s.io/v1",
    "statefulsets": "apis/apps/v1",
}


def path_of(namespace, resource, name=""):
    return f"/{_GROUPS.get(resource, 'api/v1')}/namespaces/{namespace}/{resource}/{name}".rstrip(
        "/"
    )


class ControlPlane(StoppedOnExit):
    """It takes seconds to start, so tests share one and each makes a `Namespace` in it."""

    def __init__(self, folder, is_audited=False):
        self._folder = folder = Path(folder).resolve()
        self.port, self._etcd_port, self._peer_port = free_port(), free_port(), free_port()
        self.ca_file = folder / "apiserver.crt"
        self.kubeconfig = folder / "kubeconfig"
        self._admin_token = secrets.token_hex(16)
        self._processes = []
        (folder / "tokens.csv").write_text(f"{self._admin_token},admin,admin,system:masters\n")
        new_key = "openssl ecparam -genkey -name prime256v1 -noout -out accounts.key"
        subprocess.run(new_key.split(), cwd=folder, check=True)
        self._write_kubeconfig()
        self._audit_options = self._write_audit_policy() if is_audited else ""
        try:
            self.start()
        except BaseException:
            self.stop()
            raise

    def _write_kubeconfig(self):
        url = f"https://127.0.0.1:{self.port}"
        cluster = {"server": url, "certificate-authority": str(self.ca_file)}
        config = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "admin", "user": {"token": self._admin_token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "current-context": "test",
        }
        self.kubeconfig.touch(0o600)
        self.kubeconfig.write_text(json.dumps(config))

    def _write_audit_policy(self):
        rule = {"level": "Metadata", "userGroups": ["system:serviceaccounts"]}
        policy = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [rule]}
        (self._folder / "audit.json").write_text(json.dumps(policy))
        return "--audit-policy-file=audit.json --audit-log-path=audit.log"

    def audit(self):
        """The records of all service accounts' requests, if it `is_audited`."""
        return written_events(self._folder / "audit.log")

    def start(self):
        """With the port and the data that it had before."""
        clients, peers = (f"http://127.0.0.1:{port}" for port in (self._etcd_port, self._peer_port))
        self._run(
            ETCD,
            f"--data-dir=etcd --listen-client-urls={clients} --advertise-client-urls={clients}"
            f" --listen-peer-urls={peers} --initial-advertise-peer-urls={peers}"
            f" --initial-cluster=default={peers}",
        )
        self._run(
            KUBE_APISERVER,
            f"--etcd-servers={clients} --bind-address=127.0.0.1 --secure-port={self.port}"
            " --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --cert-dir=."
            " --service-cluster-ip-range=10.96.0.0/24 --authorization-mode=RBAC"
            " --token-auth-file=tokens.csv --service-account-issuer=https://127.0.0.1"
            " --service-account-key-file=accounts.key"
            f" --service-account-signing-key-file=accounts.key {self._audit_options}",
        )
        wait_until(self._is_ready, self._log)

    def _run(self, program, options):
        with (self._folder / "servers.log").open("a") as log:
            self._processes.append(
                subprocess.Popen(
                    [program, *options.split()], cwd=self._folder, stdout=log, stderr=log
                )
            )

    def _log(self):
        return (self._folder / "servers.log").read_text()[-5000:]

    def _is_ready(self):
        assert all(process.poll() is None for process in self._processes), self._log()
        try:
            return self.request("GET", "/readyz")[0] == 200
        except OSError:
            return False

    def freeze(self):
        """Requests hang, until `stop`."""
        for process in self._processes:
            process.send_signal(signal.SIGSTOP)

    def stop(self):
        """Both die without a goodbye."""
        while self._processes:
            process = self._processes.pop()
            process.kill()
            process.wait()

    def request(self, method, path, body=None, token=None):
        """The status and the text of the answer. Without a token it is the administrator's."""
        kind = "merge-patch+json" if method == "PATCH" else "json"
        headers = {
            "Authorization": f"Bearer {token or self._admin_token}",
            "Content-Type": f"application/{kind}",
        }
        tls = ssl.create_default_context(cafile=self.ca_file)
        client = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE, context=tls)
        try:
            client.request(method, path, None if body is None else json.dumps(body), headers)
            response = client.getresponse()
            return response.status, response.read().decode()
        finally:
            client.close()

    def ask(self, method, path, body=None, token=None):
        """The object that a request gives, which must succeed."""
        status, text = self.request(method, path, body, token)
        assert status < 300, (method, path, status, text)
        return json.loads(text)

    def environment(self):
        """What Kubernetes gives to every container."""
        return {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(self.port)}


class Namespace:
    """A new one, as its administrator sees it. A resource is a plural, such as `leases`."""

    def __init__(self, plane, labels=None):
        self.plane = plane
        metadata = {"generateName": "test-", "labels": labels or {}}
        created = plane.ask("POST", "/api/v1/namespaces", {"metadata": metadata})
        self.name = created["metadata"]["name"]

    def get(self, resource, name):
        return self.plane.ask("GET", path_of(self.name, resource, name))

    def all(self, resource):
        return self.plane.ask("GET", path_of(self.name, resource))["items"]

    def create(self, resource, name, **fields):
        body = {"metadata": {"name": name}} | fields
        return self.plane.ask("POST", path_of(self.name, resource), body)

    def patch(self, resource, name, **fields):
        return self.plane.ask("PATCH", path_of(self.name, resource, name), fields)

    def delete(self, resource, name):
        self.plane.ask("DELETE", path_of(self.name, resource, name))

    def new_token(self, account, bound_to=None):
        """One that is bound to a Secret is refused once that is deleted."""
        spec = {"boundObjectRef": {"kind": "Secret", "name": bound_to}} if bound_to else {}
        path = path_of(self.name, "serviceaccounts", f"{account}/token")
        return self.plane.ask("POST", path, {"spec": spec})["status"]["token"]

    def account_files(self, token):
        """What a pod finds in its service account's folder."""
        return {"token": token, "ca.crt": self.plane.ca_file.read_text(), "namespace": self.name}

    def owners(self, cluster):
        """Each camera's pod and epoch, from the table that the daemons keep."""
        data = self.get("configmaps", f"{cluster}-owners").get("data", {})
        pods = json.loads(data.get("owners.json", "{}")).get("pods", {})
        return {
            camera: (pod, epoch)
            for pod, share in pods.items()
            for camera, epoch in share.get("cameras", {}).items()
        }
