"""Drives one page of headless Chromium, by its DevTools protocol over a pair of pipes."""

import base64
import fcntl
import json
import os
import select
import shutil
import subprocess
import tempfile
import time

from file_formats import read_png

NAMES = (os.environ.get("TSBM_CHROMIUM"), "chromium-headless-shell", "chromium", "chromium-browser",
         "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, filter(None, NAMES))), None)
PATIENCE = 180  # Seconds. It is only there so that a test which fails also ends.

UNTIL = """new Promise((done) => {
  const look = () => { const value = (%s); value ? done(value) : setTimeout(look, 5); };
  look();
})"""


class Browser:
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory()
        theirs_in, self.orders = os.pipe()
        self.answers, theirs_out = os.pipe()

        def give_pipes():
            for number, pipe in zip((3, 4), [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5)
                                             for end in (theirs_in, theirs_out)]):
                os.dup2(pipe, number)

        flags = ["--headless", "--remote-debugging-pipe", f"--user-data-dir={self.profile.name}",
                 "--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic",
                 "--disable-gpu-compositing", "--disable-gpu-watchdog", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--disable-extensions", "--disable-dev-shm-usage", "--no-proxy-server",
                 "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")  # It does not start as root with one.
        self.process = subprocess.Popen(
            [CHROMIUM, *flags, "about:blank"], preexec_fn=give_pipes, close_fds=False,
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(theirs_in)
        os.close(theirs_out)
        self.unread = b""
        self.sent = 0
        self.complaints = []  # Console errors and warnings, and exceptions.
        self.requests = []
        self.session = {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        os.close(self.orders)  # That asks it to end.
        try:
            self.process.wait(30)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        os.close(self.answers)
        shutil.rmtree(self.profile.name, ignore_errors=True)
        self.profile.cleanup()

    def receive(self, deadline):
        while b"\0" not in self.unread:
            ready, _, _ = select.select([self.answers], [], [], max(deadline - time.monotonic(), 0))
            more = os.read(self.answers, 1 << 20) if ready else b""
            if not more:
                raise AssertionError(f"no answer from the browser; it said {self.complaints}")
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def send(self, method, **params):
        self.sent += 1
        order = {"id": self.sent, "method": method, "params": params, **self.session}
        os.write(self.orders, json.dumps(order).encode() + b"\0")
        deadline = time.monotonic() + PATIENCE
        while (message := self.receive(deadline)).get("id") != self.sent:
            self.note(message.get("method"), message.get("params"))
        if "error" in message:
            raise AssertionError(f"{method}: {message['error']}")
        return message["result"]

    def note(self, event, facts):
        if event == "Network.requestWillBeSent":
            self.requests.append(facts["request"]["url"])
        elif event in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled"):
            self.complaints.append(str(facts))
        elif event == "Log.entryAdded" and facts["entry"]["level"] in ("warning", "error"):
            # Showing a frame that software drew means reading it back, which the driver remarks on.
            if "GPU stall due to ReadPixels" not in facts["entry"]["text"]:
                self.complaints.append(facts["entry"]["text"])

    def open(self, url, width, height):
        self.send("Page.navigate", url="about:blank")
        self.resize(width, height)
        self.complaints.clear()
        self.requests.clear()
        self.send("Page.navigate", url=url)

    def resize(self, width, height):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def run(self, script):
        answer = self.send("Runtime.evaluate", expression=script, awaitPromise=True,
                           returnByValue=True, userGesture=True)
        if "exceptionDetails" in answer:
            raise AssertionError(f"{script}: {answer['exceptionDetails']}")
        return answer["result"].get("value")

    def until(self, condition):
        try:
            return self.run(UNTIL % condition)
        except AssertionError as error:
            raise AssertionError(f"waiting for {condition}: {error}") from None

    def next_frame(self):
        self.run("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

    def text(self, selector):
        """What can be seen of it."""
        return self.run(f"(e => e.checkVisibility() ? e.innerText : '')"
                        f"(document.querySelector({json.dumps(selector)}))")

    def mouse(self, kind, x, y, **more):
        self.send("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **more)

    def drag(self, start, end, button="left"):
        self.mouse("Moved", *start)
        self.mouse("Pressed", *start, button=button, clickCount=1)
        self.mouse("Moved", *end, button=button, buttons={"left": 1, "right": 2}[button])
        self.mouse("Released", *end, button=button, clickCount=1)
        self.next_frame()

    def click(self, x, y):
        self.drag((x, y), (x, y))

    def click_on(self, selector):
        self.click(*self.run(f"(b => [b.x + b.width / 2, b.y + b.height / 2])(document"
                             f".querySelector({json.dumps(selector)}).getBoundingClientRect())"))

    def press(self, *keys, **more):
        for key in keys:
            for kind in ("keyDown", "keyUp"):
                self.send("Input.dispatchKeyEvent", type=kind, key=key, **more)
        self.next_frame()

    def screenshot(self, **how):
        return base64.b64decode(self.send("Page.captureScreenshot", **how)["data"])

    def colour(self, x, y):
        """Red, green and blue."""
        clip = {"x": x, "y": y, "width": 1, "height": 1, "scale": 1}
        return tuple(read_png(self.screenshot(clip=clip))[-1][:3])
