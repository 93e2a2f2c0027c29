"""A short soak. $FACETRACKD_SOAK_SECONDS makes it a long one."""

import json
import os

from receivers import Broker, Receiver
from soak import soak


def test_the_daemon_outlasts_its_cameras_and_its_reloads(man, woman, long_clip):
    streams = [man.as_stream("man.ts"), woman.as_stream("woman.ts")]
    seconds = float(os.environ.get("FACETRACKD_SOAK_SECONDS", "15"))
    with Broker() as broker, Receiver() as receiver:
        hook = receiver.settings() | {"attach_jpeg": True}
        outputs = {"mqtt": broker.settings() | {"snapshot": True}, "webhooks": {"log": hook}}
        figures = soak(streams, seconds, seed=1, rtsp_clip=long_clip, outputs=outputs)
    print(json.dumps(figures))
    assert {"kill", "freeze", "switch", "reloads"} <= figures.keys()
    assert figures["tracks"] > 16
    assert figures["endings"].keys() & {"camera_offline", "resized", "reconfigured"}
    assert any("jpeg" in event for event in receiver.events())
