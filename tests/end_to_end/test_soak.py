"""A short soak. $FACETRACKD_SOAK_SECONDS makes it a long one."""

import json
import os

from soak import soak


def test_the_daemon_outlasts_its_cameras_and_its_reloads(man, woman, long_clip):
    streams = [man.as_stream("man.ts"), woman.as_stream("woman.ts")]
    seconds = float(os.environ.get("FACETRACKD_SOAK_SECONDS", "15"))
    figures = soak(streams, seconds, seed=1, rtsp_clip=long_clip)
    print(json.dumps(figures))
    assert {"kill", "freeze", "switch", "reloads"} <= figures.keys()
    assert figures["tracks"] > 16
