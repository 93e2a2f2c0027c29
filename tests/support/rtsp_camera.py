#!/usr/bin/python3
"""An RTSP camera for tests: serves an H.264 MP4 file in real time, on 127.0.0.1 only.

Prints its URL on the first line of standard output once it is listening. Each client gets the
clip from its start, and the stream ends when the clip does. Runs until SIGTERM or SIGINT.
"""

import argparse
import signal
import sys
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtsp", "1.0")
gi.require_version("GstRtspServer", "1.0")

# The versions must be chosen before this import.
from gi.repository import GLib, Gst, GstRtsp, GstRtspServer  # noqa: E402

ADDRESS = "127.0.0.1"
MOUNT_POINT = "/camera"
ROLE = "viewer"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="an MP4 file with H.264 video")
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--user", help="ask for this login, by digest authentication")
    parser.add_argument("--password")
    arguments = parser.parse_args()
    if (arguments.user is None) != (arguments.password is None):
        parser.error("--user and --password go together")
    if not arguments.clip.is_file():
        parser.error(f"{arguments.clip} is not a file")
    return arguments


def make_factory(clip: Path) -> GstRtspServer.RTSPMediaFactory:
    location = str(clip).replace("\\", "\\\\").replace('"', '\\"')
    factory = GstRtspServer.RTSPMediaFactory()
    factory.set_launch(
        f'( filesrc location="{location}" ! qtdemux ! h264parse'
        " ! rtph264pay name=pay0 pt=96 config-interval=-1 )"
    )
    # UDP would open further ports, on every interface.
    factory.set_protocols(GstRtsp.RTSPLowerTrans.TCP)
    return factory


def require_login(
    server: GstRtspServer.RTSPServer,
    factory: GstRtspServer.RTSPMediaFactory,
    user: str,
    password: str,
) -> None:
    token = GstRtspServer.RTSPToken()
    token.set_string("media.factory.role", ROLE)
    auth = GstRtspServer.RTSPAuth()
    auth.set_supported_methods(GstRtsp.RTSPAuthMethod.DIGEST)
    auth.add_digest(user, password, token)
    server.set_auth(auth)
    permissions = GstRtspServer.RTSPPermissions()
    for permission in ("media.factory.access", "media.factory.construct"):
        permissions.add_permission_for_role(ROLE, permission, True)
    factory.set_permissions(permissions)


def main() -> None:
    arguments = parse_arguments()
    Gst.init(None)
    server = GstRtspServer.RTSPServer()
    server.set_address(ADDRESS)
    server.set_service(str(arguments.port))
    factory = make_factory(arguments.clip)
    if arguments.user is not None:
        require_login(server, factory, arguments.user, arguments.password)
    server.get_mount_points().add_factory(MOUNT_POINT, factory)
    if server.attach(None) == 0:
        sys.exit(f"cannot listen on {ADDRESS}:{arguments.port}")

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    print(f"rtsp://{ADDRESS}:{server.get_bound_port()}{MOUNT_POINT}", flush=True)
    GLib.MainLoop().run()


if __name__ == "__main__":
    main()
