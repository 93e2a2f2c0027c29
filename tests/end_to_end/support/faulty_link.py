"""A TCP relay on loopback that can be slow, or lose everything, as a network does."""

import select
import socket
import time

from scripted_cameras import Server


class FaultyLink(Server):
    """While it `is_cut`, a connection that carries anything goes silent for good."""

    def __init__(self, port):
        self.is_cut = False
        self.delay = 0  # of all that a client sends, in seconds
        self._onward_port = port
        super().__init__()
        self.port = self.server_address[1]

    def talk(self, client):
        with socket.create_connection(("127.0.0.1", self._onward_port)) as onward:
            while True:
                source = select.select([client, onward], [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                time.sleep(self.delay if source is client else 0)
                if self.is_cut:
                    break
                (client if source is onward else onward).sendall(data)
        while client.recv(65536):
            pass
