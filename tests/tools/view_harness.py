"""Runs `tsbm view`, and asks it for what its page would."""

import array
import http.client
import json
import os
import signal
import struct
import subprocess
import tempfile
import time
from urllib.parse import urlencode, urlsplit

from harness import BIN, INTERRUPTED, ToolTest, environment

PATIENCE = 180  # Seconds. It is only there so that a test which fails also ends.
# Many minutes of work, which is too fine for a draft of a 2 m cell to show.
ENDLESS = "brush mode=smooth radius=2m half-side=300m\nstroke spacing=1mm 200m,300m 600m,300m\n"


class Server:
    def __init__(self, folder, *words, env=None):
        self.log = tempfile.TemporaryFile()
        self.process = subprocess.Popen(
            [BIN / "tsbm", "view", *map(str, words), "--json"], cwd=folder, env=environment(env),
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=self.log,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.url = json.loads(self.process.stdout.readline())["url"]
        self.port, self.root = urlsplit(self.url).port, urlsplit(self.url).path
        self.state = {"serial": 0}
        self.said = None

    def stop(self):
        """Interrupts it, which must be what ends it. Returns what it wrote on standard error."""
        if self.said is None:
            self.process.send_signal(signal.SIGINT)
            self.process.communicate()
            self.log.seek(0)
            self.said = self.log.read().decode()
            self.log.close()
            assert self.process.returncode == INTERRUPTED, self.said
            assert "Sanitizer" not in self.said, self.said
        return self.said

    def request(self, path, method="GET", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, path, headers=headers)
            reply = connection.getresponse()
            reply.body = reply.read()
            return reply
        finally:
            connection.close()

    def get(self, name, **query):
        reply = self.request(f"{self.root}{name}?{urlencode(query)}")
        assert reply.status in (200, 204), (reply.status, reply.body)
        return reply.body

    def until(self, holds):
        """The first new state of which that holds."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            self.state = json.loads(self.get("state", after=self.state["serial"]))
            if holds(self.state):
                return self.state
        raise AssertionError(f"the state is still {self.state}")

    @property
    def world(self):
        return self.state.get("world", {"version": 0})

    def next_world(self):
        """Waits for a terrain after the last that was seen, and that is no draft."""
        seen = self.world["version"]
        self.until(lambda _: self.world["version"] > seen
                   and self.world["level"] == self.world["whole"])
        return self.world

    def next_error(self):
        seen = self.state.get("error")
        return self.until(lambda state: state.get("error") not in (None, seen))["error"]

    def planes(self, level=None, x=0, y=0, across=1, down=1, layer="", have=()):
        """A hash and bytes for each plane of each tile, once they are ready."""
        query = {"level": self.world["level"] if level is None else level, "x": x, "y": y,
                 "across": across, "down": down, "layer": layer,
                 "have": ".".join(str(each) for each, _ in have)}
        while not (body := self.get("tiles", version=self.world["version"], **query)):
            seen = self.state["deliveries"]
            self.until(lambda state: state["deliveries"] != seen)
        planes, at = [], 0
        while at < len(body):
            number, size = struct.unpack_from("=II", body, at)
            planes.append((number, body[at + 8:at + 8 + size]))
            at += 8 + size + -size % 4
        return planes

    def heights(self, **tile):
        return [self.world["datum"] + each for each in array.array("f", self.planes(**tile)[0][1])]


class ViewTest(ToolTest):
    def view(self, *words, **how):
        server = Server(self.dir, *words, "--no-open", **how)
        self.addCleanup(server.stop)
        return server

    def save(self, name, content):
        """As an editor that saves by renaming does."""
        os.replace(self.write(".swap", content), self.dir / name)
