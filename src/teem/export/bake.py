"""Running a world into a file."""

from collections.abc import Callable
from pathlib import Path

from teem.errors import TeemError
from teem.export.csv import write_csv
from teem.export.npz import write_npz
from teem.export.tracks import Frames, Tracker
from teem.files import PathLike, whole_output
from teem.simulation.frames import frame_count, frames
from teem.simulation.world import World

_WRITERS = {".npz": write_npz, ".csv": write_csv}


def bake(
    world: World,
    output: PathLike,
    *,
    seconds: float = 10,
    fps: float = 30,
    progress: Callable[[int, int], object] | None = None,
) -> None:
    """Run `world` and write every animal's track to `.npz` or `.csv`, whole or not at all.

    The first frame is the world as it stands. `progress` is called with the frames done and their total.
    """
    write = _WRITERS.get(Path(output).suffix.lower())
    if write is None:
        raise TeemError(
            f"{output}: can't bake to this kind of file; end its name with {' or '.join(_WRITERS)}"
        )
    total = frame_count(seconds, fps)
    trackers = [Tracker(group) for group in world.groups.values()]

    def tracked() -> Frames:
        for frame in frames(world, seconds, fps):
            yield frame / fps, [tracker.read() for tracker in trackers]
            if progress:
                progress(frame + 1, total)

    with whole_output(output) as draft:
        write(draft, world, tracked(), fps)
