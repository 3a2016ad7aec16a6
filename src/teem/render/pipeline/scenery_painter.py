"""Drawing all but the animals. Nothing is built for a feature until the world has it."""

import functools
from typing import Any

import numpy as np

from teem.render.city import city_painter
from teem.render.deferred.backdrop import Backdrop
from teem.render.drawables import FADE_VIEW_DISTANCES, FrameState
from teem.render.gl.program import Uniforms
from teem.render.lens import ALL_DEPTHS, Lens, Slab
from teem.render.lighting.cascades import Cascade, cascades_for, lookup_uniforms
from teem.render.lighting.light import ground_reach, indoors, light_uniforms, under_water
from teem.render.lighting.shadows import AnimalShadows, SolidShadows
from teem.render.plants.chunks import PlantChunks
from teem.render.plants.painter import Plants
from teem.render.quality import Quality
from teem.render.scenery import Scenery
from teem.render.shapes.painter import Shapes
from teem.render.terrain.ground import Ground
from teem.render.terrain.patterns import noise_pattern, upload_pattern
from teem.render.terrain.shade import TerrainShadows
from teem.render.terrain.water import Water, ripple_uniforms
from teem.render.terrain.waves import Waves

_SHADOW_REACH_IN_PLANT_REACHES = 3.0  # so the last cascade but one ends with the plants
_ANIMAL_SHADOW_CASCADES = 6  # farther off, even a flock's shade is lost in the haze
_FISH_SHADOW_CASCADES = 4
_INDOOR_ENCLOSURES = (0.65, 0.9)
_REACH_IN_SIGHTS = 4.0  # under water
_ENDLESS_M = 1e30


class SceneryPainter:
    def __init__(self, gl: Any, size: tuple[int, int], scenery: Scenery, quality: Quality) -> None:
        self._gl, self._scenery, self._quality = gl, scenery, quality
        landscape = scenery.landscape
        self.defines = ("HAS_GROUND",) * (landscape is not None)
        fine_detail = self._fine_detail = ("HAS_FINE_DETAIL",) * quality.has_fine_detail
        self.backdrop = Backdrop(gl, size)
        self._noise = upload_pattern(gl, noise_pattern())
        self._no_water = gl.texture((1, 1), 1, bytes(4), dtype="f4")
        self._ground = Ground(gl, landscape, self.backdrop, fine_detail) if landscape else None
        self._plant_chunks = PlantChunks(scenery)
        self._shapes = Shapes(gl, scenery.habitat.solids, self.defines)
        self._city = city_painter(gl, scenery.habitat, quality)
        self._solid_shadows = SolidShadows(gl)
        self._shade: TerrainShadows | None = None
        self._has_plants = self._has_shapes = False

    def draw(self, lens: Lens, frame: FrameState, clearances: np.ndarray) -> Uniforms:
        """Make the backdrop, and return the uniforms that light animals and set them into it.

        Among them, "medium" is what the animals' shaders should define.
        `clearances` has rows of x, y and height above the ground, for the animals in view.
        """
        lens, landscape = lens.scaled(self.backdrop.size), self._scenery.landscape
        self._catch_up(frame, lens.eye)
        if self._city and self._city.aim(lens):
            self._has_shapes = True
        uniforms = {**self._light_and_haze(frame, lens.eye), **_fading(frame, lens.eye)}
        defines = self.defines + uniforms["medium"] + self._cast_shadows(lens, frame, uniforms)
        uniforms["reach"] = ground_reach(landscape, lens.eye) if landscape else _ENDLESS_M
        if uniforms["medium"]:
            uniforms["reach"] = min(uniforms["reach"], _REACH_IN_SIGHTS / uniforms["murk"])
        uniforms["plant_reach"] = self._quality.plant_reach if self._has_plants else 0.0
        uniforms["planted_area"] = self._plant_chunks.planted_area - lens.eye[:2]
        if self._ground:
            self._ground.aim(lens, uniforms["reach"], clearances, self._quality.ground_coarseness)
        if self._has_plants:
            self._plants.aim(lens)
        self.backdrop.gather(
            lambda slab: self._draw_surfaces(lens, slab, {**uniforms, **lens.uniforms(slab)})
        )
        has_water = self._find_water(lens, frame, uniforms)
        defines += ("HAS_SHAPES",) * self._has_shapes + self._fine_detail
        defines += ("HAS_SHAFTS",) * (uniforms["indoors"] > 0 and uniforms["has_solid_shadows"])
        uniforms["nearness"] = self.backdrop.nearness
        if not self._quality.is_transparent:
            self.backdrop.light(lens, uniforms, defines, has_water)
            self._shapes.draw_glass(lens, {**uniforms, **lens.uniforms(ALL_DEPTHS)}, uniforms["medium"])
        return {**uniforms, "backdrop": self.backdrop.colors}

    @functools.cached_property
    def _plants(self) -> Plants:
        return Plants(self._gl, self._plant_chunks, self._quality)

    @functools.cached_property
    def _water(self) -> Water:
        return Water(self._gl, self.backdrop.size, self._scenery.habitat.water, self._scenery.landscape)

    @functools.cached_property
    def _waves(self) -> Waves:
        return Waves(self._gl)

    @functools.cached_property
    def _animal_shadows(self) -> AnimalShadows:
        return AnimalShadows(self._gl, self._quality, self.defines)

    def _catch_up(self, frame: FrameState, eye: np.ndarray) -> None:
        self._has_plants = frame.shows_plants and self._plant_chunks.refresh()
        self._has_shapes = self._shapes.refresh()
        landscape = self._scenery.landscape
        if landscape is None or self._ground is None:
            return
        changes = landscape.take_changes()
        for rectangle in changes:
            self._ground.forget(rectangle)
        lag = self._quality.shade_lag * self._scenery.has_day
        if self._shade is None or changes or not self._shade.serves(frame.sky, eye, lag):
            if self._shade is not None:
                self._shade.texture.release()
            self._shade = TerrainShadows(self._gl, landscape, frame.sky, eye)

    def _light_and_haze(self, frame: FrameState, eye: np.ndarray) -> Uniforms:
        light = light_uniforms(frame.sky, self._scenery.landscape)
        inside = float(np.interp(self._scenery.enclosure(eye[None]), _INDOOR_ENCLOSURES, (0, 1)))
        if (depth := self._scenery.depth(eye)) > 0:
            light, inside = (
                {**under_water(light, frame.sky, depth), **self._waves.uniforms(eye, frame.time)},
                0.0,
            )
        return {
            **indoors(light, inside),
            **(self._shade.uniforms(eye) if self._shade else {}),
            "noise": self._noise,
            "indoors": inside,
            "shaft_steps": self._quality.shaft_steps,
            "medium": ("IS_SUBMERGED",) * (depth > 0),
            "sea_level": max(self._scenery.habitat.water.sea, -_ENDLESS_M),
        }

    def _cast_shadows(self, lens: Lens, frame: FrameState, uniforms: dict[str, Any]) -> tuple[str, ...]:
        """Adds to `uniforms`, and returns what the lighting should define."""
        sun, quality = uniforms["sun"], self._quality
        is_sunny = uniforms["sunlight"].any()
        has_solids = bool(is_sunny and (self._has_plants or self._has_shapes))
        cascades = cascades_for(
            lens, sun, _SHADOW_REACH_IN_PLANT_REACHES * quality.plant_reach, quality.shadow_texels
        )
        if has_solids:
            revision = (self._shapes.revision, self._has_plants and self._plant_chunks.revision)
            self._solid_shadows.update(cascades, revision, lambda each: self._draw_casters(each, lens.eye))
        uniforms |= lookup_uniforms(cascades, lens.eye)
        uniforms |= {"solid_shadows": self._solid_shadows.texture, "has_solid_shadows": has_solids}
        if quality.is_transparent or not (
            is_sunny and frame.drawables and (self._ground or self._has_shapes)
        ):
            return ("HAS_SHADOWS",) * has_solids
        blobs = self._animal_shadows.blobs_of(frame.drawables, lens.eye, sun, self._scenery.landscape)
        clearance = 0.0 if has_solids else self._scenery.clearance(lens.eye)
        self._animal_shadows.update(
            cascades[: _FISH_SHADOW_CASCADES if uniforms["medium"] else _ANIMAL_SHADOW_CASCADES],
            lens.eye,
            clearance,
            blobs,
            {**uniforms, "eye_height": lens.eye[2]},
        )
        uniforms["animal_shadows"] = self._animal_shadows.texture
        return ("HAS_SHADOWS",) * has_solids + ("HAS_ANIMAL_SHADOWS",)

    def _draw_casters(self, cascade: Cascade, eye: np.ndarray) -> None:
        self._shapes.cast_shadows(cascade)
        if self._city:
            self._city.cast_shadows(cascade)
        if self._has_plants and cascade.reach < 2 * self._quality.plant_reach:
            self._plants.cast_shadows(cascade, eye)

    def _draw_surfaces(self, lens: Lens, slab: Slab, uniforms: Uniforms) -> None:
        # The ground goes first, since its cover goes over all that has been drawn.
        if self._ground:
            self._ground.draw(slab, uniforms, self._city.clear_ground if self._city else None)
        if self._city:
            self._city.draw(slab, uniforms)
        self._shapes.draw(lens, slab, uniforms)
        if self._has_plants:
            self._plants.draw(slab, uniforms)

    def _find_water(self, lens: Lens, frame: FrameState, uniforms: dict[str, Any]) -> bool:
        """Adds to `uniforms`, and tells whether there is any."""
        own, brought = self._scenery.habitat.water, self._ground.water() if self._ground else []
        uniforms["water_nearness"] = self._no_water
        if not (brought or own.lakes or np.isfinite(own.sea)):
            return False
        self._water.draw(lens, brought)
        uniforms |= ripple_uniforms(lens.eye, frame.time)
        uniforms |= {
            "water_nearness": self._water.nearness,
            "reflection_steps": self._quality.reflection_steps,
        }
        return True


def _fading(frame: FrameState, eye: np.ndarray) -> Uniforms:
    if frame.observer is None:
        return {"observer": np.zeros(3), "fade_ranges": (_ENDLESS_M, 2 * _ENDLESS_M)}
    ranges = (frame.view_distance, FADE_VIEW_DISTANCES * frame.view_distance)
    return {"observer": np.subtract(frame.observer, eye), "fade_ranges": ranges}
