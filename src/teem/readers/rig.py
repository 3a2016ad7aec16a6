"""An animal's model: its parts, and its animations if it has any."""

import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from teem.errors import TeemError
from teem.files import current_finder, note_inputs, noting_inputs
from teem.readers.gltf.skins import RiggedScene, Skeleton
from teem.readers.mesh import read_mesh
from teem.readers.model import Part, check_positions

MOST_TRIANGLES = 200_000
MOST_PARTS = 256


@dataclass(frozen=True, eq=False)
class Rig:
    parts: list[Part]
    omissions: list[str]
    bones: list[tuple[str, np.ndarray]]
    """The name and the place at rest of each node that moves vertices."""
    skeleton: Skeleton | None

    @property
    def clip_seconds(self) -> dict[str, float]:
        animations = self.skeleton.animations if self.skeleton else {}
        return {name: animation.seconds for name, animation in animations.items()}

    def positions(self, clip: str | None, seconds: np.ndarray, rows: np.ndarray | None) -> np.ndarray:
        """The vertices as (times, rows, 3) in the file's coordinates, at `seconds` into a clip, or at rest.

        `rows` rise among all parts' vertices, and None is all of them.
        """
        if self.skeleton:
            return self.skeleton.positions(clip, seconds, rows)
        at_rest = np.concatenate([part.positions for part in self.parts])
        return np.tile(at_rest if rows is None else at_rest[rows], (len(seconds), 1, 1))


def read_rig(path: Path) -> Rig:
    """Read a model, which is cached until the file changes. The caller names the file in errors."""
    facts = path.stat()
    rig, companions = _read(path.absolute(), facts.st_mtime_ns, facts.st_size, current_finder())
    note_inputs(companions)
    return rig


@functools.lru_cache(maxsize=8)
def _read(path: Path, *_version: object) -> tuple[Rig, set[Path]]:
    with noting_inputs() as companions:
        return _rig_in(path), companions


def _rig_in(path: Path) -> Rig:
    if path.suffix.lower() in (".gltf", ".glb"):
        scene = RiggedScene(path)
        return checked_rig(Rig(scene.parts, scene.omissions, scene.bones, scene.skeleton))
    model = read_mesh(path)
    return checked_rig(Rig(model.parts, model.omissions, [], None))


def checked_rig(rig: Rig) -> Rig:
    if not rig.parts:
        raise TeemError("has no mesh; export it again with its meshes included")
    triangles = sum(len(part.faces) for part in rig.parts)
    if triangles > MOST_TRIANGLES or len(rig.parts) > MOST_PARTS:
        raise TeemError(
            f"has {triangles:,} triangles in {len(rig.parts):,} parts, and an animal may have "
            f"{MOST_TRIANGLES:,} in {MOST_PARTS}; simplify it, and join its parts"
        )
    for name, seconds in ((None, 0.0), *rig.clip_seconds.items()):
        poses = rig.positions(name, np.array([seconds / 3, seconds]), None)
        check_positions(poses)
        if np.median(np.ptp(poses, axis=1).max(axis=0)) == 0:
            raise TeemError(
                f"has no size{f' in {name!r}' if name else ''}: it is a point or a line; check its scale"
            )
    return rig
