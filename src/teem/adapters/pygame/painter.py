"""Drawing one group on a surface."""

import math

import numpy as np
import pygame

from teem.simulation.group import Group
from teem.simulation.poses import Poses
from teem.simulation.world import World
from teem.species.body import Body
from teem.sprites import Facing, Sprites, sprites_of
from teem.sprites.atlas import Atlas, atlas_of
from teem.sprites.blitting import Blits, Canvas, RotationCache, blit, cache_for

_MOST_TEXELS = 384  # along a body
_FINEST = 2  # texels to a pixel
_MOST_INKS = 4
_MOST_DRAWN_EXACTLY = 1000
_RED_FIRST, _BLUE_FIRST = (0xFF, 0xFF00, 0xFF0000), (0xFF0000, 0xFF00, 0xFF)


class Painter:
    def __init__(self, world: World, group: Group) -> None:
        self._group, self._view, self._facing = group, world.view, Facing(world.view)
        box = world._state.environment.space.box
        self._period, self._seam = np.array(box.period[:2]), np.array(box.seam[:2])
        self._species = group.species
        self._atlases: dict[tuple[int, bool], tuple[Atlas, RotationCache, list[Sprites]]] = {}

    def draw(self, surface: pygame.Surface, corner: np.ndarray, pixels_per_meter: float) -> None:
        """`corner` is the place in the world of the surface's top left."""
        masks = tuple(surface.get_masks()[:3])
        if surface.get_bytesize() != 4 or masks not in (_RED_FIRST, _BLUE_FIRST):
            layer = pygame.Surface(surface.get_size(), pygame.SRCALPHA, 32)
            self.draw(layer, corner, pixels_per_meter)
            surface.blit(layer, (0, 0))
            return
        atlas, cache, bodies = self._atlas(pixels_per_meter, masks == _BLUE_FIRST)
        blits = self._blits(self._group.poses(), bodies, corner, pixels_per_meter)
        # A subsurface's rows lie within its parent's.
        whole, (right, down) = surface.get_abs_parent(), surface.get_abs_offset()
        clip, pitch = surface.get_clip(), whole.get_pitch() // 4
        pixels = np.frombuffer(whole.get_buffer(), np.uint32)[down * pitch + right :]  # type: ignore[call-overload]
        has_alpha = bool(surface.get_flags() & pygame.SRCALPHA)
        canvas = Canvas(pixels, pitch, (clip.left, clip.top, clip.right, clip.bottom), has_alpha)
        blit(canvas, atlas, blits, cache, is_crowd=len(self._group) > _MOST_DRAWN_EXACTLY)

    def _blits(self, poses: Poses, bodies: list[Sprites], corner: np.ndarray, zoom: float) -> Blits:
        frames, texel_sizes, first = np.empty(len(poses), np.intp), np.empty(len(poses), np.float32), 0
        for kind, sprites in enumerate(bodies):
            rows = poses.kind == kind if len(bodies) > 1 else slice(None)
            clips, phases = sprites.frames_for(poses, self._group.clip_names)
            frames[rows] = (first + clips * sprites.colors.shape[1] + phases)[rows]
            texel_sizes[rows] = sprites.pixel_size * zoom
            first += math.prod(sprites.colors.shape[:2])
        angles, is_mirrored = self._facing(poses)
        x, y = (poses.position[:, 0] - corner[0]) * zoom, (corner[1] - poses.position[:, 1]) * zoom
        blits = Blits(frames, x, y, angles, texel_sizes * poses.size, is_mirrored, poses.color.copy())
        reach = max(max(sprites.size) for sprites in bodies) * poses.size.max(initial=0) * zoom
        seams = (self._seam - corner) * (zoom, -zoom)
        for axis, name in enumerate("xy"):
            if np.isfinite(self._period[axis]):
                period = self._period[axis] * zoom
                blits = _with_wrapped_copies(blits, name, seams[axis] - axis * period, period, reach)
        return blits

    def _atlas(
        self, pixels_per_meter: float, is_blue_first: bool
    ) -> tuple[Atlas, RotationCache, list[Sprites]]:
        species = self._group.species
        if species is not self._species and species.bodies != self._species.bodies:
            self._atlases.clear()
        self._species = species
        # One serves for half an octave of zoom.
        finest = _MOST_TEXELS / min(max(body.length, body.span) for body in species.bodies)
        step = round(2 * math.log2(min(pixels_per_meter * species.scale, finest)))
        if (step, is_blue_first) not in self._atlases:
            if len(self._atlases) >= _MOST_INKS:
                del self._atlases[next(iter(self._atlases))]
            bodies = [self._sprites(body, 2 ** (step / 2)) for body in species.bodies]
            atlas = atlas_of(bodies, is_blue_first)
            self._atlases[step, is_blue_first] = atlas, cache_for(atlas), [each for each, _ in bodies]
        return self._atlases[step, is_blue_first]

    def _sprites(self, body: Body, pixels_per_meter: float) -> tuple[Sprites, int]:
        if body.sprite and not body.sprite.smooth:
            return sprites_of(body, view=self._view), 1
        pixels = max(body.length, body.span) * pixels_per_meter
        fineness = int(np.clip(_MOST_TEXELS // pixels, 1, _FINEST))
        texels = int(np.clip(round(pixels * fineness), 4, _MOST_TEXELS))
        return sprites_of(body, view=self._view, pixels=texels), fineness


def _with_wrapped_copies(blits: Blits, axis: str, low: float, period: float, reach: float) -> Blits:
    """An animal that crosses an edge that wraps shows at both."""
    places = getattr(blits, axis)
    rows = np.flatnonzero((places < low + reach) | (places > low + period - reach))
    shifted = places[rows] + np.copysign(period, low + period / 2 - places[rows])
    copies = Blits(*(column[rows] for column in blits))._replace(**{axis: shifted})
    order = np.argsort(np.append(np.arange(len(places)), rows), kind="stable")
    return Blits(*(np.concatenate(pair)[order] for pair in zip(blits, copies, strict=True)))
