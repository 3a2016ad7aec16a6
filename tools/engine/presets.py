"""A small pack for each preset. Servers and exporters leave them as they are, so they are compressed here."""

import functools
import gzip
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import teem
from teem.body_plans import BODY_PLANS
from teem.embedding.looks import looks_of, sprites_for
from teem.engine.disk_cache import cached
from teem.simulation.storage import packing
from teem.species.body import Body
from teem.species.presets import built_in
from teem.species.screen import on_screen

LEVELS = 4
PIXELS_PER_METER = 100
_TIERS = ("0", "1", "2", "top", "side")
# Birds stand up, so an overhead view shows them at a slant. It has the top view's presets of all others.
_DIRECTIONS, _SLANTED_PIXELS, _SLANTED_PHASES = 8, 72, 8
# A sprite is larger than its plan's `screen_pixels`, for a dense display.
_SPRITE_PIXELS = 88
# Half the poses, and places within a thousandth of a body, look the same and compress to a third.
_POSES, _PLACE_STEP, _NORMAL_STEP = 16, 32, 4
RECIPE = "".join(file.read_text("utf-8") for file in (Path(__file__), *built_in("species").values()))
"""What is cached must be made anew when this changes."""


def files() -> list[str]:
    return [
        "presets/none.bin",
        *(f"presets/{name}.{tier}.bin" for name in built_in("species") for tier in _TIERS),
        *(f"presets/{name}.overhead.bin" for name in slanted()),
    ]


@functools.cache
def slanted() -> list[str]:
    """The species that have a preset of their own for an overhead view."""
    loaded = {name: teem.Species.load(name) for name in built_in("species")}
    return [
        name
        for name, each in loaded.items()
        if each.body.shape == "bird" and "rest" in each.routine.state_names
    ]


def preset(file: str) -> bytes:
    """One of the `files`."""
    return _preset(*file.removeprefix("presets/").split(".")[:2], RECIPE)


@cached
def _preset(name: str, tier: str, _: str) -> bytes:
    if name == "none":
        return packed(teem.World(), [], 0)
    species = teem.Species.load(name)
    if tier.isdigit():
        return packed(teem.World(), [(name, species)], int(tier))
    species = species.changed(body={"directions": _DIRECTIONS}) if tier == "overhead" else species
    size = BODY_PLANS[species.body.shape].screen_pixels / PIXELS_PER_METER / (2 * species.radius)
    return packed(teem.World(), [(name, on_screen(species, size, PIXELS_PER_METER))], LEVELS - 1, tier)


def packed(
    world: teem.World, species: Sequence[tuple[str, teem.Species]], detail: int, view: str | None = None
) -> bytes:
    """One that has animals is only for the playground, and can't be opened in Python."""
    looks = functools.partial(_looks, detail=detail, view=view)
    packing.pack(world._state, file := io.BytesIO(), species, looks, has_source=not world.groups)
    return gzip.compress(file.getvalue(), 7, mtime=0)


def _looks(
    body: Body, clips: Sequence[str], _: Sequence[str], detail: int, view: str | None
) -> dict[str, Any]:
    looks = looks_of(body, clips, (), detail=detail)
    for level in looks["levels"]:
        level["positions"] = _rounded(_fewer(level["positions"], looks["plays_once"]) / _PLACE_STEP, np.int16)
        level["normals"] = _rounded(
            np.fix(_fewer(level["normals"], looks["plays_once"]) / _NORMAL_STEP), np.int8
        )
        level["normals"] *= _NORMAL_STEP
    if detail == 2:
        # So far off, the coarsest coat is enough.
        looks["coat"] = looks_of(body, clips, (), detail=3)["coat"]
    sprites = {}
    if view == "overhead":
        sprites["top"] = sprites_for(body, clips, "top", _SLANTED_PIXELS, _SLANTED_PHASES)
    elif view:
        sprites[view] = sprites_for(body, clips, view, _SPRITE_PIXELS)
    return looks | {"poses": _POSES, "step": looks["step"] * _PLACE_STEP, "sprites": sprites}


def _fewer(poses: np.ndarray, plays_once: np.ndarray) -> np.ndarray:
    count = poses.shape[1]
    places = [np.linspace(0, count - once, _POSES, endpoint=once) for once in plays_once.tolist()]
    return np.array([clip[np.rint(own).astype(int)] for clip, own in zip(poses, places, strict=True)])


def _rounded(numbers: np.ndarray, dtype: type) -> np.ndarray:
    return np.rint(numbers).astype(dtype)
