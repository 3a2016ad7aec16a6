"""A coral reef, whose settings are also the keys of a scene's `[reef]` table."""

import math
from collections.abc import Iterator

import numpy as np

from teem.errors import TeemError
from teem.habitat.shapes import Decor
from teem.habitat.terrain import Terrain
from teem.settings import Coordinate, Settings, setting

_AREA_OF_A_MOUND_M2 = 30.0
_MOUND_WIDTHS_M = (1.5, 3.6)
_CORALS_A_METER = 4.8  # of a mound's width
_TUFTS_OF_A_MOUND = 2
_MODELS_OF_A_FORM = 12  # which differ in size and turn besides
_ANEMONE_WIDTH_M = 0.85
_ANEMONE_CLEARING_M = 0.9
# Each coral's share of the reef, and its usual width in meters.
_CORALS = {
    "staghorn_coral": (0.3, 0.95),
    "brain_coral": (0.23, 0.7),
    "table_coral": (0.19, 1.1),
    "tube_sponge": (0.15, 0.8),
    "sea_fan": (0.13, 1.15),
}


class Reef(Settings):
    """Mounds of rock and coral on the bed, with sea grass and anemones between them."""

    at: tuple[Coordinate, Coordinate] = setting((0, 0), "Its middle, as [x, y].", unit="m")
    radius: float = setting(15.0, "How far it reaches.", unit="m", ge=1, le=50)
    density: float = setting(1.0, "A factor on the number of mounds.", ge=0, le=3)
    anemones: tuple[tuple[Coordinate, Coordinate], ...] = setting(
        (), "Places for anemones, each in a clearing, as [[x, y], …].", unit="m", max_length=1000
    )
    seed: int = setting(0, "Another gives another reef. In a scene, the scene's by default.", ge=0, lt=2**64)

    def on(self, terrain: object) -> list[Decor]:
        """The shapes, for a habitat's `solids`."""
        if not isinstance(terrain, Terrain):
            raise TeemError('a reef needs a bounded terrain as its bed; add one, such as generate = "hills"')
        random, decor = np.random.default_rng(self.seed), []

        def put(form: str, size: float, place: complex, rise: float = 0.0) -> Decor:
            at = place.real, place.imag, float(terrain.height((place.real, place.imag))) + rise
            turn, seed = random.uniform(0, 360), int(random.integers(_MODELS_OF_A_FORM))
            decor.append(Decor(form, size, seed=seed, at=at, rotation=turn))
            return decor[-1]

        for home in self.anemones:
            put("anemone", _ANEMONE_WIDTH_M, complex(*home), 0.05)
        for middle, width in list(self._mounds(random)):
            rocks = [put("rock", width, middle, 0.04 * width)]
            rocks += [put("rock", 0.5 * width, middle + 0.4 * width * _way(random)) for _ in range(2)]
            tops = np.vstack([rock.triangles().mean(axis=1) for rock in rocks])
            for _ in range(round(_CORALS_A_METER * width)):
                form = str(random.choice(list(_CORALS), p=[share for share, _ in _CORALS.values()]))
                place = middle + 0.56 * width * math.sqrt(random.random()) * _way(random)
                size = _CORALS[form][1] * random.uniform(0.7, 1.45)
                put(form, size, place, _rise(tops, place, terrain, 0.09 * width))
            patch = middle + 0.8 * width * _way(random)
            for _ in range(_TUFTS_OF_A_MOUND):
                put("sea_grass", random.uniform(0.8, 1.3), patch + complex(*random.normal(0, 0.55, 2)))
        return decor

    def _mounds(self, random: np.random.Generator) -> Iterator[tuple[complex, float]]:
        wanted = math.ceil(self.density * math.pi * self.radius**2 / _AREA_OF_A_MOUND_M2)
        taken = [(complex(*place), 2 * _ANEMONE_CLEARING_M) for place in self.anemones]
        for _ in range(20 * wanted):
            # Mounds are thickest in the middle, so that the reef has no edge.
            middle = complex(*self.at) + self.radius * random.random() ** 0.8 * _way(random)
            width = random.uniform(*_MOUND_WIDTHS_M)
            if wanted and all(abs(middle - place) > 0.55 * (width + other) for place, other in taken):
                taken.append((middle, width))
                wanted -= 1
                yield middle, width


def _way(random: np.random.Generator) -> complex:
    return complex(np.exp(1j * random.uniform(0, math.tau)))


def _rise(tops: np.ndarray, place: complex, terrain: Terrain, reach: float) -> float:
    """The height over the bed at which a coral takes root, a little way into the rock."""
    bed = float(terrain.height((place.real, place.imag)))
    near = tops[np.abs(tops[:, 0] + 1j * tops[:, 1] - place) < reach, 2] - bed
    highest = near.max(initial=0)
    return float(near[near >= highest - 2 * reach].min(initial=highest).clip(0))
