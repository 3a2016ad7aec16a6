"""The shadows of plants and shapes, which are kept from frame to frame, and those of animals."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from teem.render.cascades import Cascade, atlas_size
from teem.render.cast import Cast
from teem.render.landscape import Landscape
from teem.render.program import Program, Uniforms
from teem.render.quality import Quality

# Over a slope, a shadow falls farther than over level ground.
_MOST_FALLS = 2.5
_OFFSET, _FALL, _LENGTH, _SPAN, _COUNT = slice(3), 3, 8, 9, 12  # columns
_LOWEST_SUN_SINE = 0.1
_FOLDED_CLIPS = {"idle", "rest"}
_STILL_CLIPS = {"glide", *_FOLDED_CLIPS}
_BLOB_FORMAT = "4f 4f 4f 1f"
_BLOB_NAMES = ("offset_and_fall", "orientation", "form", "count")
_MOST_STOOD_FOR = 1024


class SolidShadows:
    """The depth of the first thing that the sun meets, in an atlas of cascades."""

    def __init__(self, gl: Any) -> None:
        self._gl = gl
        self._framebuffer: Any = None
        self._drawn: dict[int, object] = {}
        self.texture = gl.depth_texture((1, 1))
        """Until there is something to cast a shadow, this only fills the sampler."""

    def update(self, cascades: list[Cascade], revision: object, draw: Callable[[Cascade], None]) -> None:
        if self._framebuffer is None:
            self.texture.release()
            self.texture = self._gl.depth_texture(atlas_size(cascades[0].texels))
            self._framebuffer = self._gl.framebuffer(depth_attachment=self.texture)
        for cascade in cascades:
            if self._drawn.get(cascade.slot) != (cascade.identity, revision):
                self._drawn[cascade.slot] = (cascade.identity, revision)
                _open(self._framebuffer, cascade)
                draw(cascade)


class AnimalShadows:
    """How much of the sun animals block, as blurred blobs that add up.

    Most are smaller than a texel, and would twinkle in a map of depths. An animal that is itself in the
    shade adds nothing, so all that the sun reaches along its ray lies behind it, and no depth is needed.
    """

    def __init__(self, gl: Any, quality: Quality, defines: tuple[str, ...]) -> None:
        self._gl, self._most_blobs = gl, quality.animal_shadows
        self.texture = gl.texture(atlas_size(quality.shadow_texels), 1, dtype="f2")
        self._framebuffer = gl.framebuffer(self.texture)
        self._framebuffer.clear()
        self._program = Program(gl, "animal_shadow.vert", "animal_shadow.frag", defines=defines)
        self._blobs = gl.buffer(reserve=1, dynamic=True)
        self._points = gl.vertex_array(
            self._program.handle, [(self._blobs, _BLOB_FORMAT, *_BLOB_NAMES)], mode=gl.POINTS
        )
        self._has_ground = "HAS_GROUND" in defines
        self._is_clear = True

    def update(
        self,
        cascades: list[Cascade],
        eye: np.ndarray,
        clearance: float,
        blobs: np.ndarray,
        uniforms: Uniforms,
    ) -> None:
        """Nothing that could take a shadow is nearer the eye than `clearance`."""
        gl = self._gl
        if not self._is_clear:
            # A software driver clears a whole texture far faster than a part of it.
            self._framebuffer.viewport = self._framebuffer.scissor = (0, 0, *self.texture.size)
            self._framebuffer.use()
            self._framebuffer.clear()
            self._is_clear = True
        self._program.set(uniforms)
        gl.enable_only(gl.BLEND | gl.PROGRAM_POINT_SIZE)
        gl.blend_func = gl.ONE, gl.ONE
        radii = blobs[:, _LENGTH] + blobs[:, _SPAN]
        falls = _MOST_FALLS * blobs[:, _FALL] + radii if self._has_ground else np.inf
        for cascade in cascades:
            shift = eye - cascade.eye
            seen = blobs[:0]
            if cascade.reach > clearance:
                seen = blobs.compress(cascade.sees_spheres(blobs[:, _OFFSET] + shift, radii, falls), axis=0)
                seen = _thinned(seen, cascade.width / cascade.texels, self._most_blobs)
            if len(seen):
                self._is_clear = False
                self._framebuffer.viewport = self._framebuffer.scissor = cascade.viewport
                self._framebuffer.use()
                self._blobs.orphan(seen.nbytes)
                self._blobs.write(seen)
                self._program.set({**cascade.uniforms(), "camera": shift})
                self._points.render(vertices=len(seen))
        gl.blend_func = gl.DEFAULT_BLENDING


def animal_blobs(
    casts: Sequence[Cast], eye: np.ndarray, sun: np.ndarray, landscape: Landscape | None
) -> np.ndarray:
    """A row for each animal, in `_BLOB_FORMAT`. Until it is thinned, its count is a lot drawn by id."""
    rows = [np.empty((0, 13), np.float32)]
    for cast in (cast for cast in casts if len(cast.poses)):
        body, poses = cast.body, cast.poses
        heights = np.zeros(len(poses))
        if landscape is not None:
            heights = np.maximum(poses.position[:, 2] - landscape.height_under(poses.position), 0)
        fall = heights / max(sun[2], _LOWEST_SUN_SINE)
        beats = _by_clip(cast, lambda name: name not in _STILL_CLIPS)
        opened = _by_clip(cast, lambda name: name not in _FOLDED_CLIPS)
        lift = beats * np.cos(2 * np.pi * poses.phase)
        form = (poses.size * body.length, poses.size * body.span, lift, opened)
        columns = (poses.position - eye, fall, poses.orientation, *form, poses.ids % _MOST_STOOD_FOR)
        rows.append(np.column_stack([column.astype(np.float32) for column in columns]))
    return np.vstack(rows)


def _thinned(blobs: np.ndarray, texel: float, most: int) -> np.ndarray:
    """Of blobs too small to tell apart, keep the same few from frame to frame, and make them denser."""
    is_small = np.maximum(blobs[:, _LENGTH], blobs[:, _SPAN]) < texel
    every = min(1 << (max(int(is_small.sum()) - 1, 0) // most).bit_length(), _MOST_STOOD_FOR)
    counts = np.where(is_small, every, 1)
    is_kept = blobs[:, _COUNT].astype(np.intp) & (counts - 1) == 0
    kept = blobs.compress(is_kept, axis=0)
    kept[:, _COUNT] = counts[is_kept]
    return kept


def _by_clip(cast: Cast, holds: Callable[[str], bool]) -> np.ndarray:
    values, poses = np.array([holds(name) for name in cast.clip_names], np.float32), cast.poses
    return values[poses.clip] + poses.blend * (values[poses.blend_clip] - values[poses.clip])


def _open(framebuffer: Any, cascade: Cascade) -> None:
    """Clear the cascade's part of an atlas, and draw only there."""
    framebuffer.viewport = framebuffer.scissor = cascade.viewport
    framebuffer.use()
    framebuffer.clear(viewport=cascade.viewport)
