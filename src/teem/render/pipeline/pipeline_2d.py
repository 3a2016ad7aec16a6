"""The order in which a 2D picture is drawn: shadows, backdrop, solids, animals, and what floats over them."""

import contextlib
import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from teem.habitat.shapes import Shape
from teem.render.drawables import FrameState
from teem.render.flat.shores import Shores
from teem.render.flat.sprite_painter import SpriteBatch, SpritePainter
from teem.render.flat.tile_pictures import TilePictures, is_pictured
from teem.render.gl.full_screen import FullScreenPass
from teem.render.gl.program import Uniforms
from teem.render.gl.targets import picture_framebuffer, plain_texture
from teem.render.labels.sheet import Coverage, LabelSheet
from teem.render.lens import ALL_DEPTHS, Lens
from teem.render.quality import Quality
from teem.render.scenery import Scenery
from teem.render.shapes.painter import Shapes
from teem.render.terrain.patterns import noise_pattern, upload_pattern
from teem.render.terrain.waves import Waves

_SHADOW_ROWS = 180
_USUAL_FISH_M = 0.6  # ripples and pebbles grow and shrink with the fish, in whole powers of two
_SHADOW_FALL = 0.3  # meters, for such a fish
_GRAIN_REPEAT_M = 64.0  # as in flat_backdrop.frag
_NO_EDGE_M = 1e9


class Pipeline2D:
    """Draws into `framebuffer`, in a context that the caller owns and has made current."""

    def __init__(self, gl: Any, size: tuple[int, int], scenery: Scenery, quality: Quality) -> None:
        self._gl, self._scenery, self._is_transparent = gl, scenery, quality.is_transparent
        self.framebuffer = picture_framebuffer(gl, size, quality.animal_samples, quality.dtype)
        self.nearness = plain_texture(gl, (1, 1), 1, "f4")
        """All zeros, since nothing hides an overlay in 2D."""
        self.nearness.write(bytes(4))
        self._backdrop = _scaled_framebuffer(gl, size, min(quality.backdrop_scale, 1))
        self._silhouettes, self._shadows = (
            _scaled_framebuffer(gl, size, min(_SHADOW_ROWS / size[1], 1)) for _ in range(2)
        )
        self._full_screen = FullScreenPass(gl).draw
        self._noise = upload_pattern(gl, noise_pattern())
        # Only a map's own pictures can show front walls. Other solids are drawn as their footprints.
        habitat, tilemap = scenery.habitat.data, scenery.habitat.tilemap
        lift = habitat.lift if tilemap and is_pictured(tilemap) else 0.0
        self._sprites = SpritePainter(gl, scenery.view, habitat, lift)
        solids, lakes = scenery.habitat.solids, scenery.habitat.water.lakes
        self._solids = Shapes(
            gl, solids, ("IS_FLAT",), lambda shape: not (_is_overhead(shape) or is_pictured(shape))
        )
        self._overhead = Shapes(gl, solids, ("IS_FLAT",), _is_overhead)
        self._tiles = TilePictures(gl, solids)
        self._shores = lakes and Shores(gl, lakes)
        self._scale, self._has_fish = 1.0, False

    def draw(self, lens: Lens, frame: FrameState) -> None:
        self._solids.refresh()
        self._overhead.refresh()
        uniforms, defines = self._backdrop_inputs(lens, frame)
        batches = self._sprites.cull(lens, frame.drawables, frame.time)
        if self._is_transparent:
            self._draw_animals_alone(lens, batches, uniforms)
        else:
            self._draw_all(lens, batches, uniforms, defines)
        self._drawn = batches, uniforms

    def _draw_animals_alone(self, lens: Lens, batches: list[SpriteBatch], uniforms: Uniforms) -> None:
        """Only what floats over the animals hides them, by erasing."""
        gl = self._gl
        self.framebuffer.use()
        self.framebuffer.clear()
        with _premultiplied(gl):
            unshaded = [batch._replace(shadows=np.empty(0)) for batch in batches]
            self._sprites.draw(unshaded, {**uniforms, "tinting": 0.0})
            gl.blend_func = gl.ZERO, gl.ZERO
            self._overhead.draw_silhouettes(lens, uniforms)

    def _draw_all(
        self, lens: Lens, batches: list[SpriteBatch], uniforms: Uniforms, defines: tuple[str, ...]
    ) -> None:
        gl = self._gl
        if "IS_WET" in defines and "FROM_SIDE" not in defines:
            self._cast_shadows(lens, batches, uniforms)
        self._backdrop.use()
        self._full_screen(
            "flat_backdrop.frag", {**uniforms, "shade": self._shadows.color_attachments[0]}, defines
        )
        self.framebuffer.use()
        self.framebuffer.clear()
        self._full_screen("resize.frag", {"backdrop": self._backdrop.color_attachments[0]})
        with _premultiplied(gl):
            self._tiles.draw(lens, uniforms)
        self._solids.draw_flat(lens, uniforms)
        with _premultiplied(gl):
            self._sprites.draw(batches, uniforms)
        self._overhead.draw_flat(lens, uniforms)

    def coverage(self, lens: Lens, sheet: LabelSheet) -> Iterator[Coverage]:
        """The pixels of the animals that were last drawn. Each is nearer than those drawn before it."""
        (batches, uniforms), before = self._drawn, 0
        is_overhung = self._overhung(lens, uniforms)
        for batch in batches:
            draw, rows = functools.partial(self._sprites.draw_labels, batch), np.arange(len(batch.ids))
            for own, x, y, is_drawn in sheet.coverage(lens, rows, batch.instances[:, :3], batch.radii, draw):
                is_hidden = is_overhung[y.clip(0, lens.size[1] - 1), x.clip(0, lens.size[0] - 1)]
                is_hidden |= is_drawn == 0
                yield Coverage(
                    batch.ids[own], x, y, np.where(is_hidden, 0, before + own + 1).astype(np.float32)
                )
            before += len(rows)

    def _overhung(self, lens: Lens, uniforms: Uniforms) -> np.ndarray:
        self._overhangs.use()
        self._overhangs.clear()
        self._gl.enable_only(self._gl.NOTHING)
        self._overhead.draw_silhouettes(lens, {**uniforms, "ink": (1, 0, 0)})
        return np.frombuffer(self._overhangs.read(components=1), np.uint8).reshape(lens.size[::-1]) > 0

    @functools.cached_property
    def _overhangs(self) -> Any:
        return _scaled_framebuffer(self._gl, self.framebuffer.size, 1)

    @functools.cached_property
    def _waves(self) -> Waves:
        return Waves(self._gl)

    def _backdrop_inputs(self, lens: Lens, frame: FrameState) -> tuple[Uniforms, tuple[str, ...]]:
        """Uniforms and defines. Once fish have shown the scene stays water, so that the last one may go."""
        scenery, eye = self._scenery, lens.eye
        if not self._has_fish and (school := frame.school) is not None:
            self._has_fish = True
            self._scale = 2.0 ** max(round(math.log2(school.sizes.mean() / _USUAL_FISH_M)), -1)
        sea, bounds, is_side = scenery.habitat.water.sea, scenery.bounds, scenery.view == "side"
        is_wet = self._has_fish or scenery.habitat.has_water
        box = np.outer([-1, 1], [_NO_EDGE_M] * 2)
        if bounds is not None:
            box = np.array([bounds.min[:2], bounds.max[:2]]) - eye[:2]
        has_shores = self._shores is not None and not np.isfinite(sea)
        uniforms = {
            **lens.uniforms(ALL_DEPTHS),
            **(self._waves.uniforms(eye, frame.time, self._scale) if is_wet else {}),
            **(self._shores.uniforms(eye) if self._shores else {}),
            "noise": self._noise,
            "scale": self._scale,
            "eye_in_grain": eye[:2] / self._scale % _GRAIN_REPEAT_M,
            "box": box,
            "sea_rise": float(np.clip(sea - eye[1], -_NO_EDGE_M, _NO_EDGE_M)),
            "tinting": float(is_wet),
            "shift": np.zeros(2),
        }
        switches = {
            "IS_WET": is_wet,
            "FROM_SIDE": is_side,
            "HAS_SHORES": has_shores,
            "HAS_SEA": np.isfinite(sea),
            "HAS_BOX": bounds is not None,
            "HAS_FLOOR": bounds is not None and bounds.edge == "turn",
        }
        return uniforms, tuple(name for name, is_on in switches.items() if is_on)

    def _cast_shadows(self, lens: Lens, batches: list[SpriteBatch], uniforms: Uniforms) -> None:
        """Red is shade on the bed, and green is where solids stand."""
        gl, fall = self._gl, self._scale * _SHADOW_FALL * np.array([0.6, -0.8])
        self._silhouettes.use()
        self._silhouettes.clear()
        gl.enable_only(gl.BLEND)
        gl.blend_equation = gl.MAX
        self._sprites.draw(batches, {**uniforms, "shift": fall}, is_shadow=True)
        layers = (
            (self._solids, 0.0, (0, 1, 0)),
            (self._solids, 0.5, (1, 0, 0)),
            (self._overhead, 1.0, (1, 0, 0)),
        )
        for shapes, share, ink in layers:
            shapes.draw_silhouettes(lens, {**uniforms, "shift": share * fall, "ink": ink})
        gl.blend_equation = gl.FUNC_ADD
        self._shadows.use()
        self._full_screen("blur.frag", {"backdrop": self._silhouettes.color_attachments[0]})


@contextlib.contextmanager
def _premultiplied(gl: Any) -> Iterator[None]:
    gl.enable_only(gl.BLEND)
    gl.blend_func = gl.ONE, gl.ONE_MINUS_SRC_ALPHA
    yield
    gl.blend_func = gl.DEFAULT_BLENDING


def _scaled_framebuffer(gl: Any, size: tuple[int, int], scale: float) -> Any:
    texture = gl.texture([max(round(side * scale), 1) for side in size], 4)
    texture.repeat_x = texture.repeat_y = False
    return gl.framebuffer(texture)


def _is_overhead(shape: Shape) -> bool:
    """Whether it lies wholly above the animals' plane, as a lily pad does."""
    return shape.at[2] > 0 and bool(shape.triangles()[..., 2].min() > 0)
