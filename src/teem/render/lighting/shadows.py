"""The shadows of plants and shapes, which are kept from frame to frame, and those of animals."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from teem.bodies import PoseTable, pose_table
from teem.render.animals.impostors import blob_table
from teem.render.animals.painter import pose_places, uploaded_poses
from teem.render.animals.silhouettes import Silhouette
from teem.render.drawables import Drawable
from teem.render.gl.point_sprites import PointSprites
from teem.render.gl.program import Program, Uniforms
from teem.render.lighting.cascades import Cascade, atlas_size
from teem.render.quality import Quality
from teem.render.terrain.landscape import Landscape
from teem.species.body import Body

# Over a slope, a shadow falls farther than over level ground.
_MOST_FALLS = 2.5
_OFFSET, _FALL, _COUNT, _WIDTH = slice(3), 11, 12, 13  # columns
_LOWEST_SUN_SINE = 0.1
_BLOB_FORMAT = "4f 4f 3f 1f 1f 1x4"
_BLOB_NAMES = ("offset_and_size", "orientation", "animation", "fall", "count")
_MOST_STOOD_FOR = 1024
_BLUR_TEXELS = 4.5  # the most that animal_shadow.vert adds around a blob


class SolidShadows:
    """The depth of the first thing that the sun meets, in an atlas of cascades."""

    def __init__(self, gl: Any) -> None:
        self._gl = gl
        self._framebuffer: Any = None
        self._drawn: dict[int, object] = {}
        self.texture = gl.depth_texture((1, 1), np.ones(1, np.float32))
        """The atlas. Until there is something to cast a shadow, it only fills the sampler."""

    def update(self, cascades: list[Cascade], revision: object, draw: Callable[[Cascade], None]) -> None:
        if self._framebuffer is None:
            self.texture.release()
            self.texture = self._gl.depth_texture(atlas_size(cascades[0].texels))
            self._framebuffer = self._gl.framebuffer(depth_attachment=self.texture)
            _clear_whole(self._framebuffer)  # A new texture holds anything, and not every cascade is drawn.
        for cascade in cascades:
            if self._drawn.get(cascade.slot) != (cascade.identity, revision):
                self._drawn[cascade.slot] = (cascade.identity, revision)
                _open(self._framebuffer, cascade)
                draw(cascade)


class Caster(NamedTuple):
    """One body, as its shadows are drawn."""

    table: PoseTable
    blobs: Uniforms
    silhouette: Silhouette


class AnimalShadows:
    """How much of the sun animals block, as blurred blobs or outlines that add up.

    Most are smaller than a texel, and would twinkle in a map of depths. An animal that is itself in the
    shade adds nothing, so all that the sun reaches along its ray lies behind it, and no depth is needed.
    """

    def __init__(self, gl: Any, quality: Quality, defines: tuple[str, ...]) -> None:
        self._gl, self._most_blobs = gl, quality.animal_shadows
        self.texture = gl.texture(atlas_size(quality.shadow_texels), 1, dtype="f2")
        self._framebuffer = gl.framebuffer(self.texture)
        _clear_whole(self._framebuffer)
        self._sprites = PointSprites(gl, "animal_shadow", defines, _BLOB_FORMAT, _BLOB_NAMES)
        self._defines, self._has_ground = defines, "HAS_GROUND" in defines
        self._is_clear = True
        self._bodies: dict[Body, Caster] = {}

    def update(
        self,
        cascades: list[Cascade],
        eye: np.ndarray,
        clearance: float,
        bodies: list[tuple[Caster, np.ndarray]],
        uniforms: Uniforms,
    ) -> None:
        """Nothing that could take a shadow is nearer the eye than `clearance`."""
        gl = self._gl
        if not self._is_clear:
            # A software driver clears a whole texture far faster than a part of it.
            _clear_whole(self._framebuffer)
            self._is_clear = True
        gl.enable_only(gl.BLEND | gl.PROGRAM_POINT_SIZE)
        gl.blend_func = gl.ONE, gl.ONE
        for cascade in cascades:
            if cascade.reach <= clearance:
                continue
            shift, texel = eye - cascade.eye, cascade.width / cascade.texels
            seen = [self._in_view(blobs, cascade, shift) for _, blobs in bodies]
            small = sum(int((blobs[:, _WIDTH] < texel).sum()) for blobs in seen)
            every = min(1 << (max(small - 1, 0) // self._most_blobs).bit_length(), _MOST_STOOD_FOR)
            for (caster, _), blobs in zip(bodies, seen, strict=True):
                if len(kept := _thinned(blobs, texel, every)):
                    self._is_clear = False
                    self._framebuffer.viewport = self._framebuffer.scissor = cascade.viewport
                    self._framebuffer.use()
                    self._draw(caster, kept, texel, {**uniforms, **cascade.uniforms(), "camera": shift})
        gl.blend_func = gl.DEFAULT_BLENDING

    def _draw(self, caster: Caster, rows: np.ndarray, texel: float, uniforms: Uniforms) -> None:
        shares = caster.silhouette.shares(rows[:, _WIDTH], rows[:, _FALL], texel)
        if shares.any():
            outlines = rows.compress(shares > 0, axis=0)
            outlines[:, _COUNT] = shares[shares > 0]
            caster.silhouette.draw(self._outlining, outlines, (_BLOB_FORMAT, *_BLOB_NAMES), uniforms)
            rows[:, _COUNT] *= 1 - shares
            rows = rows.compress(shares < 1, axis=0)
        self._sprites.draw(
            rows, 2 * (2 * rows[:, _WIDTH] / texel + _BLUR_TEXELS), {**uniforms, **caster.blobs}
        )

    @cached_property
    def _outlining(self) -> Program:
        return Program(self._gl, "silhouette.vert", "silhouette.frag", defines=self._defines)

    def _in_view(self, blobs: np.ndarray, cascade: Cascade, shift: np.ndarray) -> np.ndarray:
        radii = 2 * blobs[:, _WIDTH]
        falls = _MOST_FALLS * blobs[:, _FALL] + radii if self._has_ground else np.inf
        return blobs.compress(cascade.sees_spheres(blobs[:, _OFFSET] + shift, radii, falls), axis=0)

    def blobs_of(
        self, drawables: Sequence[Drawable], eye: np.ndarray, sun: np.ndarray, landscape: Landscape | None
    ) -> list[tuple[Caster, np.ndarray]]:
        """For each body its caster, and rows in `_BLOB_FORMAT`, whose count is at first a lot drawn by id."""
        for gone in self._bodies.keys() - {drawable.body for drawable in drawables}:
            self._bodies[gone].blobs["poses"].release()
            self._bodies.pop(gone).silhouette.release()
        bodies: list[tuple[Caster, np.ndarray]] = []
        for drawable in (drawable for drawable in drawables if len(drawable.poses)):
            if drawable.body not in self._bodies:
                table = pose_table(drawable.body)
                blobs = uploaded_poses(self._gl, blob_table(table.levels[1]))
                self._bodies[drawable.body] = Caster(table, blobs, Silhouette(self._gl, table))
            caster, poses = self._bodies[drawable.body], drawable.poses
            heights = np.zeros(len(poses))
            if landscape is not None:
                heights = np.maximum(poses.position[:, 2] - landscape.height_under(poses.position), 0)
            clips = (
                pose_places(caster.table, each, poses.phase, drawable.clip_names)
                for each in (poses.clip, poses.blend_clip)
            )
            columns = (
                *(poses.position - eye, poses.size, poses.orientation, *clips, poses.blend),
                *(heights / max(sun[2], _LOWEST_SUN_SINE), poses.ids % _MOST_STOOD_FOR, drawable.sizes),
            )
            bodies.append((caster, np.column_stack([column.astype(np.float32) for column in columns])))
        return bodies


def _thinned(blobs: np.ndarray, texel: float, every: int) -> np.ndarray:
    """Of blobs too small to tell apart, keep the same few from frame to frame, and make them denser."""
    counts = np.where(blobs[:, _WIDTH] < texel, every, 1)
    is_kept = blobs[:, _COUNT].astype(np.intp) & (counts - 1) == 0
    kept = blobs.compress(is_kept, axis=0)
    kept[:, _COUNT] = counts[is_kept]
    return kept


def _clear_whole(framebuffer: Any) -> None:
    """Clearing obeys the scissor of whichever framebuffer is in use."""
    framebuffer.viewport = framebuffer.scissor = (0, 0, *framebuffer.size)
    framebuffer.use()
    framebuffer.clear()


def _open(framebuffer: Any, cascade: Cascade) -> None:
    """Clear the cascade's part of an atlas, and draw only there."""
    framebuffer.viewport = framebuffer.scissor = cascade.viewport
    framebuffer.use()
    framebuffer.clear(viewport=cascade.viewport)
