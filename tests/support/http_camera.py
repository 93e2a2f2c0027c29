"""A camera for tests: sends MPEG-TS files over HTTP, looped and in real time, on 127.0.0.1 only.

Prints its URL once it is listening. SIGUSR1 switches to the next file in mid-stream.
"""

import argparse
import contextlib
import itertools
import signal
import socketserver
import time
from pathlib import Path

PACKET_BYTES = 188
FRAME_INTERVAL = 1 / 24
# The sync byte, the flag for a payload's start, and the stream number that FFmpeg gives to video.
FRAME_START = b"\x47\x41\x00"


def frames_of(path):
    data = path.read_bytes()
    starts = [at for at in range(0, len(data), PACKET_BYTES) if data.startswith(FRAME_START, at)]
    return [data[start:end] for start, end in itertools.pairwise([0, *starts[1:], len(data)])]


class Client(socketserver.StreamRequestHandler):
    def handle(self):
        with contextlib.suppress(ConnectionError):
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: video/mp2t\r\n\r\n")
            due = time.monotonic()
            while True:
                clip = self.server.clip
                for frame in clip:
                    if clip is not self.server.clip:
                        break
                    self.wfile.write(frame)
                    due = max(due + FRAME_INTERVAL, time.monotonic())
                    time.sleep(max(0, due - time.monotonic()))


class Camera(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, nargs="+")
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    arguments = parser.parse_args()
    clips = itertools.cycle([frames_of(path) for path in arguments.clips])
    with Camera(("127.0.0.1", arguments.port), Client) as camera:
        camera.clip = next(clips)
        signal.signal(signal.SIGUSR1, lambda *_: setattr(camera, "clip", next(clips)))
        print(f"http://127.0.0.1:{camera.server_address[1]}/camera.ts", flush=True)
        camera.serve_forever()


if __name__ == "__main__":
    main()
