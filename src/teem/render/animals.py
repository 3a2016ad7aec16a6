"""Drawing a group: instances of its body, each with as much detail as its size on screen can show."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from teem.bodies import PosedMesh, PoseTable
from teem.render.lens import Lens, Slab
from teem.render.program import Program, Uniforms
from teem.render.specks import blob_table, mean_paint
from teem.simulation.poses import Poses

# The least width on screen, in pixels, for the first levels of a pose table. Anything smaller is a speck.
_LEVEL_PIXELS = np.array([70.0, 20.0, 10.0])
# Each animal has its own thresholds, so that a flock changes level bit by bit and shows no border.
_THRESHOLD_SPREAD = 0.3
_GOLDEN_RATIO = 0.6180339887

_INSTANCE_FORMAT = "4f 4f 4f 3f"
_INSTANCE_NAMES = ("offset_and_size", "orientation", "animation", "own_color")


class Sighting(NamedTuple):
    """The animals of one group that are in view."""

    positions: np.ndarray
    radii: np.ndarray
    depths: np.ndarray
    levels: np.ndarray
    instances: np.ndarray

    def rows_in(self, slab: Slab) -> np.ndarray:
        # A mesh may be cut between two slabs. A speck is translucent, and must be drawn only once.
        margin = self.radii * (self.levels < len(_LEVEL_PIXELS))
        return (self.depths + margin >= slab.near) & (self.depths - margin < slab.far)


class AnimalPrograms(NamedTuple):
    mesh: Program
    speck: Program

    @classmethod
    def compiled(cls, gl: Any, defines: tuple[str, ...]) -> "AnimalPrograms":
        return cls(
            *(Program(gl, f"{name}.vert", f"{name}.frag", defines=defines) for name in ("body", "speck"))
        )


class Figure:
    """One body, uploaded."""

    def __init__(self, gl: Any, programs: AnimalPrograms, table: PoseTable) -> None:
        self._gl = gl
        self._programs = programs
        self._clip_names = table.clip_names
        self._radius = table.radius
        self._instances = gl.buffer(reserve=1, dynamic=True)
        self._resources = [self._instances]
        self._meshes = [self._upload_mesh(mesh) for mesh in table.levels[: len(_LEVEL_PIXELS)]]
        finest = table.levels[0]
        self._blobs = self._upload_poses(blob_table(finest))
        self._speck_uniforms = dict(zip(("color", "tint", "translucency"), mean_paint(finest), strict=True))
        self._poses_per_clip = finest.positions.shape[1]
        content = [(self._instances, _INSTANCE_FORMAT, *_INSTANCE_NAMES)]
        self._specks = self._kept(gl.vertex_array(programs.speck.handle, content, mode=gl.POINTS))

    def sight(self, lens: Lens, poses: Poses, clip_names: Sequence[str]) -> Sighting:
        offsets, radii = poses.position - lens.eye, poses.size * self._radius
        rows = np.flatnonzero(
            lens.sees_spheres(offsets, radii + 2 * lens.pixel_angle * offsets @ lens.axes[2])
        )
        offsets, radii = offsets[rows], radii[rows]
        depths = offsets @ lens.axes[2]
        pixels = 2 * radii / (np.maximum(depths, radii) * lens.pixel_angle)
        pixels *= 1 + _THRESHOLD_SPREAD * (poses.ids[rows] * _GOLDEN_RATIO % 1 - 0.5)
        # A clip that the body lacks is played as its first one.
        clips = np.array(
            [self._clip_names.index(name) if name in self._clip_names else 0 for name in clip_names]
        )
        animation = (
            clips[poses.clip[rows]],
            clips[poses.blend_clip[rows]],
            poses.blend[rows],
            poses.phase[rows],
        )
        columns = (offsets, poses.size[rows], poses.orientation[rows], *animation, poses.color[rows])
        instances = np.column_stack([column.astype(np.float32) for column in columns])
        return Sighting(poses.position[rows], radii, depths, np.digitize(pixels, _LEVEL_PIXELS), instances)

    def draw_meshes(self, sighting: Sighting, slab: Slab, uniforms: Uniforms) -> None:
        self._gl.enable_only(self._gl.DEPTH_TEST)
        in_slab = sighting.rows_in(slab)
        for level in range(len(_LEVEL_PIXELS)):
            if count := self._load(sighting.instances[in_slab & (sighting.levels == level)]):
                vertex_array, poses = self._meshes[min(level, len(self._meshes) - 1)]
                self._programs.mesh.set({**uniforms, "poses": poses, "poses_per_clip": self._poses_per_clip})
                vertex_array.render(instances=count)

    def draw_specks(self, sighting: Sighting, slab: Slab, uniforms: Uniforms) -> None:
        gl = self._gl
        if count := self._load(
            sighting.instances[sighting.rows_in(slab) & (sighting.levels == len(_LEVEL_PIXELS))]
        ):
            gl.enable_only(gl.DEPTH_TEST | gl.BLEND | gl.PROGRAM_POINT_SIZE)
            own = {"poses": self._blobs, "poses_per_clip": self._poses_per_clip, "body_radius": self._radius}
            self._programs.speck.set({**uniforms, **self._speck_uniforms, **own})
            self._specks.render(vertices=count)

    def release(self) -> None:
        for resource in self._resources:
            resource.release()

    def _load(self, instances: np.ndarray) -> int:
        if len(instances):
            self._instances.orphan(instances.nbytes)
            self._instances.write(instances)
        return len(instances)

    def _upload_mesh(self, mesh: PosedMesh) -> tuple[Any, Any]:
        gl = self._gl
        paint = self._kept(gl.buffer(np.column_stack([mesh.colors, mesh.tint, mesh.translucency])))
        content = [
            (paint, "3f 1f 1f", "color", "tint", "translucency"),
            (self._instances, f"{_INSTANCE_FORMAT}/i", *_INSTANCE_NAMES),
        ]
        triangles = self._kept(gl.buffer(mesh.triangles.tobytes()))
        vertex_array = self._kept(gl.vertex_array(self._programs.mesh.handle, content, triangles))
        interleaved = np.stack([mesh.positions, mesh.normals], axis=3)
        return vertex_array, self._upload_poses(interleaved.reshape(*mesh.positions.shape[:2], -1, 3))

    def _upload_poses(self, table: np.ndarray) -> Any:
        """A texture with a row for each pose of each clip."""
        clips, poses, width, _ = table.shape
        texture = self._gl.texture((width, clips * poses), 3, table.astype(np.float32).tobytes(), dtype="f4")
        texture.filter = (self._gl.NEAREST, self._gl.NEAREST)
        return self._kept(texture)

    def _kept(self, resource: Any) -> Any:
        self._resources.append(resource)
        return resource
