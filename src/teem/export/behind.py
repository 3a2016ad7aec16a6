"""Writing frames on another thread while the next ones are simulated."""

import collections
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from teem.export.tracks import Frame, Frames

# The writer may fall this many rows behind, so that its slow frames don't hold the simulation up.
_MOST_ROWS = 400_000
_ROWS_A_FRAME = 1000


def write_behind(frames: Frames, write: Callable[[Frame], None]) -> None:
    """Call `write` with each frame in turn. It must not touch the world."""
    waiting, behind = collections.deque[tuple[Future[None], int]](), 0
    writer = ThreadPoolExecutor(1)
    try:
        for frame in frames:
            rows = _ROWS_A_FRAME + sum(len(tracks["id"]) for tracks in frame.groups)
            while waiting and (behind + rows > _MOST_ROWS or waiting[0][0].done()):
                behind -= waiting[0][1]
                waiting.popleft()[0].result()
            waiting.append((writer.submit(write, frame), rows))
            behind += rows
        for each, _ in waiting:
            each.result()
    finally:
        writer.shutdown(cancel_futures=True)
