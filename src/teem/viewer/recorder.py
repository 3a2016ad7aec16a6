"""Recording what the window shows."""

import contextlib
from pathlib import Path

import numpy as np

from teem.render.output.video import video_writer

FPS = 30


class ScreenRecorder:
    """The world moves on by one frame's time for each picture, so the film is smooth on any machine."""

    def __init__(self, path: Path, size: tuple[int, int]) -> None:
        self.path, self.frames = path, 0
        self._width, self._height = (side - side % 2 for side in size)  # H.264 stores color for pairs
        self._output = contextlib.ExitStack()
        self._write = self._output.enter_context(video_writer(path, (self._width, self._height), FPS))

    def add(self, picture: np.ndarray) -> None:
        self._write(np.ascontiguousarray(picture[: self._height, : self._width]))
        self.frames += 1

    def close(self) -> None:
        self._output.close()
