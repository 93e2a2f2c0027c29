"""MediaMTX on loopback, to which restreams are pushed and from which they are read."""

import json
import os
import shutil
import socket
import subprocess
from pathlib import Path
from urllib.parse import quote

import numpy as np

from cameras import CANARY
from program import PATIENCE, ROOT, wait_until
from receivers import StoppedOnExit
from web import Web, free_port

MEDIAMTX = shutil.which("mediamtx", path=f"{os.environ['PATH']}:{ROOT}/build/tools/mediamtx/bin")
PASSWORD = f"{CANARY}#@+"


class Relay(StoppedOnExit):
    """Anyone may read, and publishing takes a login. With a `certificate` it offers TLS too."""

    def __init__(self, certificate=None):
        protocols = ("rtsp", "rtsps", "rtmp", "rtmps", "srt")
        self.ports = {protocol: free_port() for protocol in protocols}
        self._api = Web()
        users = [
            {"user": "sender", "pass": PASSWORD, "permissions": [{"action": "publish"}]},
            {"user": "plain", "pass": CANARY, "permissions": [{"action": "publish"}]},
            {"user": "any", "permissions": [{"action": "read"}, {"action": "api"}]},
        ]
        ports = self.ports | {"api": self._api.port}
        settings = {f"{name}Address": f"127.0.0.1:{port}" for name, port in ports.items()} | {
            "api": True,
            "hls": False,
            "webrtc": False,
            "rtspTransports": ["tcp"],
            "readTimeout": f"{PATIENCE}s",
            "authInternalUsers": users,
            "paths": {"all_others": {}},
        }
        for protocol in ("rtsp", "rtmp") if certificate else ():
            settings |= {
                f"{protocol}Encryption": "optional",
                f"{protocol}ServerCert": f"{certificate}.pem",
                f"{protocol}ServerKey": f"{certificate}.key",
            }
        Path("relay.yml").write_text(json.dumps(settings))
        self.start()

    def start(self):
        with Path("relay.log").open("a") as log:
            self.process = subprocess.Popen([MEDIAMTX, "relay.yml"], stdout=log)
        wait_until(self._listens, Path("relay.log").read_text)

    def _listens(self):
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self._api.port)) == 0

    def stop(self):
        """It dies without a goodbye."""
        self.process.kill()
        self.process.wait()

    def settings(self, path, protocol="rtsp"):
        url = f"{protocol}://127.0.0.1:{self.ports[protocol]}"
        return {
            "rtsp": {"url": f"{url}/{path}", "username": "sender", "password": PASSWORD},
            "rtmp": {"url": f"{url}/{path}?user=sender&pass={quote(PASSWORD)}"},
            "srt": {"url": f"{url}?streamid=publish:{path}:plain:{CANARY}"},
        }[protocol.removesuffix("s")]

    def publishers(self):
        """The id of the connection that feeds each path."""
        paths = json.loads(self._api.get("/v3/paths/list").body)["items"]
        return {path["name"]: path["source"]["id"] for path in paths if path["ready"]}

    def read(self, path, count):
        """The next frames over RTSP, as grey levels from 0 to 255."""
        wait_until(lambda: path in self.publishers(), Path("relay.log").read_text)
        command = (
            "ffmpeg -nostdin -v error -analyzeduration 1 -fpsprobesize 0 -rtsp_transport tcp"
            f" -i rtsp://127.0.0.1:{self.ports['rtsp']}/{path}"
            f" -vsync passthrough -frames:v {count} -c:v pgm -f image2pipe -"
        )
        pictures = subprocess.run(
            command.split(), stdout=subprocess.PIPE, timeout=PATIENCE, check=True
        ).stdout
        width, height = map(int, pictures.split(b"\n", 2)[1].split())
        pixels = np.frombuffer(pictures, np.uint8).reshape(count, -1)[:, -width * height :]
        return pixels.reshape(count, height, width).astype(float)
