"""Drawing a group: instances of its body, each with as much detail as its size on screen can show."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from teem.bodies import PosedMesh, PoseTable
from teem.render.animals.impostors import blob_table, mean_paint
from teem.render.gl.drawing import stream
from teem.render.gl.program import Program, Uniforms
from teem.render.lens import Lens, Slab
from teem.simulation.poses import Poses

# The least width on screen, in pixels, for the first levels of a pose table. Anything smaller is an impostor.
_LEVEL_PIXELS = np.array([140.0, 34.0, 17.0, 10.0])
# Each animal has its own thresholds, so that a flock changes level bit by bit and shows no border.
_THRESHOLD_SPREAD = 0.3
_GOLDEN_RATIO = 0.6180339887

_POSE_ROW_TEXELS = 2048  # as in poses.glsl
_COAT_BLURRINGS = 4  # past which its tiles would run into each other
_JUST_UNDER_ONE = 1 - 1e-4
# In pixels: the usual pattern of four samples.
_SAMPLE_JITTERS = ((0.125, 0.375), (-0.375, 0.125), (0.375, -0.125), (-0.125, -0.375))

_INSTANCE_FORMAT = "4f 4f 3f 3f"
_INSTANCE_NAMES = ("offset_and_size", "orientation", "animation", "own_color")


class VisibleAnimals(NamedTuple):
    """The animals of one group that are in view."""

    positions: np.ndarray
    radii: np.ndarray
    depths: np.ndarray
    levels: np.ndarray
    instances: np.ndarray
    ids: np.ndarray

    def rows_in(self, slab: Slab) -> np.ndarray:
        # A mesh may be cut between two slabs. An impostor is translucent, and must be drawn only once.
        margin = self.radii * (self.levels < len(_LEVEL_PIXELS))
        return (self.depths + margin >= slab.near) & (self.depths - margin < slab.far)


class AnimalPrograms(NamedTuple):
    mesh: Program
    coated_mesh: Program
    impostor: Program

    @classmethod
    def compiled(cls, gl: Any, defines: tuple[str, ...]) -> "AnimalPrograms":
        kinds = (("body", ()), ("body", ("HAS_COAT",)), ("impostor", ()))
        return cls(
            *(Program(gl, f"{name}.vert", f"{name}.frag", defines=defines + more) for name, more in kinds)
        )


class _Batch(NamedTuple):
    """What draws all animals at one level of detail."""

    program: Program
    vertex_array: Any
    uniforms: Uniforms


def pose_places(
    table: PoseTable, clips: np.ndarray, phase: np.ndarray, clip_names: Sequence[str]
) -> np.ndarray:
    """Where each animal is among all the table's poses, with the way to the next as a fraction."""
    rows = np.array([table.clip_index(name) for name in clip_names])
    poses = table.levels[0].positions.shape[1]
    steps = poses - np.array(table.plays_once)[rows]
    return (rows * poses)[clips] + steps[clips] * np.clip(phase, 0, _JUST_UNDER_ONE)


def uploaded_poses(gl: Any, table: np.ndarray) -> dict[str, Any]:
    """The uniforms of poses.glsl, from (clips, poses, texels, 3)."""
    texels = table.reshape(-1, 3).astype(np.float32)
    texels = np.pad(texels, ((0, -len(texels) % _POSE_ROW_TEXELS), (0, 0)))
    texture = gl.texture((_POSE_ROW_TEXELS, len(texels) // _POSE_ROW_TEXELS), 3, texels.tobytes(), dtype="f4")
    texture.filter = (gl.NEAREST, gl.NEAREST)
    return {"poses": texture, "poses_per_clip": table.shape[1], "texels_per_pose": table.shape[2]}


class InstancedBody:
    """One body on the graphics card, which draws all animals that wear it."""

    def __init__(self, gl: Any, programs: AnimalPrograms, table: PoseTable) -> None:
        self._gl = gl
        self._programs = programs
        self._table = table
        self._radius = table.radius
        self._instances = gl.buffer(reserve=1, dynamic=True)
        self._resources = [self._instances]
        # A first picture shows few of the bodies, at few of their levels, so each is uploaded on use.
        self._meshes: dict[int, _Batch] = {}

    def cull(self, lens: Lens, poses: Poses, clip_names: Sequence[str]) -> VisibleAnimals:
        offsets, radii = poses.position - lens.eye, poses.size * self._radius
        depths = offsets @ lens.axes[2]
        rows = np.flatnonzero(
            lens.sees_spheres(offsets, radii + 2 * lens.pixel_angle * depths) & (depths > -radii)
        )
        offsets, radii, depths = offsets[rows], radii[rows], depths[rows]
        pixels = 2 * radii / (np.maximum(depths, radii) * lens.pixel_angle)
        pixels *= 1 + _THRESHOLD_SPREAD * (poses.ids[rows] * _GOLDEN_RATIO % 1 - 0.5)
        phase = poses.phase[rows]
        animation = (
            pose_places(self._table, poses.clip[rows], phase, clip_names),
            pose_places(self._table, poses.blend_clip[rows], phase, clip_names),
            poses.blend[rows],
        )
        columns = (offsets, poses.size[rows], poses.orientation[rows], *animation, poses.color[rows])
        instances = np.column_stack([column.astype(np.float32) for column in columns])
        levels = np.digitize(pixels, _LEVEL_PIXELS)
        return VisibleAnimals(poses.position[rows], radii, depths, levels, instances, poses.ids[rows])

    def draw_meshes(self, visible: VisibleAnimals, slab: Slab, uniforms: Uniforms) -> None:
        self._gl.enable_only(self._gl.DEPTH_TEST)
        in_slab = visible.rows_in(slab)
        for level in range(len(self._table.levels)):
            if count := self._load(visible.instances[in_slab & (visible.levels == level)]):
                batch = self._mesh(level)
                batch.program.set({**uniforms, **batch.uniforms})
                batch.vertex_array.render(instances=count)

    def draw_impostors(self, visible: VisibleAnimals, slab: Slab, uniforms: Uniforms) -> None:
        gl = self._gl
        if count := self._load(
            visible.instances[visible.rows_in(slab) & (visible.levels == len(_LEVEL_PIXELS))]
        ):
            gl.enable_only(gl.DEPTH_TEST | gl.BLEND | gl.PROGRAM_POINT_SIZE)
            # The usual blending would square the alpha.
            gl.blend_func = gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA
            self._impostors.program.set({**uniforms, **self._impostors.uniforms})
            self._impostors.vertex_array.render(vertices=count)
            gl.blend_func = gl.DEFAULT_BLENDING

    def draw_labels(
        self, visible: VisibleAnimals, rows: np.ndarray, cells: np.ndarray, uniforms: Uniforms, samples: int
    ) -> None:
        """Draw animals into a label sheet. A mesh covers a pixel if it meets any of its samples."""
        instances, levels = visible.instances[rows], visible.levels[rows]
        instances[:, -3:] = cells
        for level in range(len(self._table.levels)):
            if count := self._load(instances[levels == level]):
                batch = self._mesh(level)
                for jitter in _SAMPLE_JITTERS if samples > 1 else [(0.0, 0.0)]:
                    batch.program.set({**uniforms, **batch.uniforms, "jitter": jitter})
                    batch.vertex_array.render(instances=count)
        if count := self._load(instances[levels == len(_LEVEL_PIXELS)]):
            self._impostors.program.set({**uniforms, **self._impostors.uniforms})
            self._impostors.vertex_array.render(vertices=count)

    def release(self) -> None:
        for resource in self._resources:
            resource.release()

    def _load(self, instances: np.ndarray) -> int:
        if len(instances):
            stream(self._instances, instances)
        return len(instances)

    def _mesh(self, level: int) -> _Batch:
        if level not in self._meshes:
            self._meshes[level] = self._upload_mesh(self._table.levels[level], self._coat)
        return self._meshes[level]

    @cached_property
    def _coat(self) -> Uniforms:
        coat, textures = self._table.coat, {}
        if coat:
            for name, pixels in (("coat", coat.colors), ("coat_dye", coat.dye)):
                texture = self._gl.texture(pixels.shape[1::-1], pixels.shape[2], pixels.tobytes())
                texture.build_mipmaps(max_level=_COAT_BLURRINGS)
                texture.repeat_x = texture.repeat_y = False
                textures[name] = self._kept(texture)
        return textures

    def _upload_mesh(self, mesh: PosedMesh, coat: Uniforms) -> _Batch:
        gl = self._gl
        if coat:
            program, columns = self._programs.coated_mesh, (mesh.uvs, mesh.back_uvs)
            layout: tuple[str, ...] = ("4f 1f", "uvs", "translucency")
        else:
            program, columns = self._programs.mesh, (mesh.colors, mesh.dye)
            layout = ("3f 3f 1f", "color", "dye", "translucency")
        paint = self._kept(gl.buffer(np.column_stack([*columns, mesh.translucency]).tobytes()))
        content = [(paint, *layout), (self._instances, f"{_INSTANCE_FORMAT}/i", *_INSTANCE_NAMES)]
        triangles = self._kept(gl.buffer(mesh.triangles.tobytes()))
        vertex_array = self._kept(gl.vertex_array(program.handle, content, triangles, skip_errors=True))
        interleaved = np.stack([mesh.positions, mesh.normals], axis=3)
        poses = self._upload_poses(interleaved.reshape(*mesh.positions.shape[:2], -1, 3))
        return _Batch(program, vertex_array, {**poses, **coat})

    @cached_property
    def _impostors(self) -> _Batch:
        gl, program = self._gl, self._programs.impostor
        content = [(self._instances, _INSTANCE_FORMAT, *_INSTANCE_NAMES)]
        vertex_array = self._kept(gl.vertex_array(program.handle, content, mode=gl.POINTS, skip_errors=True))
        finest, medium, *_ = self._table.levels
        own = {**self._upload_poses(blob_table(medium)), **mean_paint(finest)}
        return _Batch(program, vertex_array, own)

    def _upload_poses(self, table: np.ndarray) -> Uniforms:
        uniforms = uploaded_poses(self._gl, table)
        self._kept(uniforms["poses"])
        return {**uniforms, "gloss": self._table.gloss}

    def _kept(self, resource: Any) -> Any:
        self._resources.append(resource)
        return resource
