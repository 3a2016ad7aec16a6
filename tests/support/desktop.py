"""A virtual screen, and a `teem view` on it that is worked with real key and mouse events."""

import contextlib
import os
import shutil
import subprocess
import sys
import time

import numpy as np
from PIL import ImageGrab

from support.environment import skip_or_fail_in_ci

SCREEN = (960, 600)
PATIENCE_S = 300  # A first run compiles, on a machine that may be busy.


@contextlib.contextmanager
def virtual_display(*options):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        skip_or_fail_in_ci("the viewer's tests need Xvfb and xdotool")
    screen = "{}x{}x24".format(*SCREEN)
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", screen, "-noreset", "-nolisten", "tcp", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def environment(display):
    plain = {key: value for key, value in os.environ.items() if key not in ("DISPLAY", "WAYLAND_DISPLAY")}
    return plain | ({"DISPLAY": display} if display else {})


class Viewing:
    def __init__(self, display, folder, *arguments):
        self.display, self.folder, self._log = display, folder, folder / "log.txt"
        command = [sys.executable, "-m", "teem", "view", *arguments, "--size", "{}x{}".format(*SCREEN)]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                command, cwd=folder, env=environment(display), stdout=log, stderr=log
            )

    def __enter__(self):
        self.do("mousemove", 5, 300)
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()

    def do(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=environment(self.display), capture_output=True, text=True).stdout

    def press(self, *keys):
        self.do("key", *keys)

    def click(self, x, y):
        self.do("mousemove", round(x), round(y), "click", 1)

    def title(self):
        return self.do("search", "--name", "^teem", "getwindowname").strip()

    def screen(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.display).convert("RGB"))

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            is_hopeful = self.process.poll() is None and time.monotonic() < deadline
            assert is_hopeful, f"{self.title()}\n{self._log.read_text()}"
            time.sleep(0.03)

    def until_titled(self, text):
        self.until(lambda: text in self.title())

    def until_shown(self, condition):
        self.until(lambda: condition(self.screen()))

    def until_written(self, name):
        self.until((self.folder / name).exists)
        return self.folder / name

    def quit(self):
        self.press("ctrl+q")
        assert self.process.wait(PATIENCE_S) == 0, self._log.read_text()
        return self._log.read_text()
