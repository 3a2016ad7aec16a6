"""The city that a user asks for. Its arguments are also the keys of a scene's `[city]` table."""

import warnings
from collections.abc import Mapping
from typing import Self

import numpy as np

from teem.city_plan import CityPlan
from teem.errors import TeemError, TeemWarning, unknown
from teem.files import PathLike, existing_file, keeps_sources
from teem.generators import city as generator
from teem.habitat.terrain import Terrain
from teem.habitat.terrain_settings import Size
from teem.readers.city import read_city
from teem.readers.city.projection import between
from teem.readers.georeference import Georeference
from teem.settings import SettingError, Settings, setting
from teem.typos import checks_keywords


class GeneratedCity(Settings):
    seed: int = setting(0, "Each seed gives a different city.")
    size: Size = setting(generator.USUAL_SIZE_M, "The extent from west to east and south to north.", unit="m")


class MappedCity(Settings):
    credit: str | None = setting(None, "Whom the data is from.", max_length=300)


class City:
    """Buildings, streets, parks and street furniture, to give a `Habitat`. Make one with a class method."""

    def __init__(
        self,
        plan: CityPlan,
        source: str = "",
        georeference: Georeference | None = None,
        skipped: Mapping[str, int] | None = None,
    ) -> None:
        if not isinstance(plan, CityPlan):
            raise TeemError('make a city with City.generate("downtown") or City.from_file(…)')
        self._plan, self._source = plan, source
        self._georeference = georeference
        """The longitude and latitude of the city's middle."""
        self._skipped = dict(skipped or {})
        """How many things in the file could not be used, by the reason."""

    @classmethod
    @checks_keywords
    def generate(
        cls,
        style: str = "downtown",
        *,
        seed: int = 0,
        size: float | tuple[float, float] = generator.USUAL_SIZE_M,
    ) -> Self:
        """A "downtown" or a "suburb", centered on x = y = 0. Each side is from 300 to 3,000 m."""
        settings, name = GeneratedCity(seed=seed, size=size), str(style).strip().lower()
        if name not in generator.STYLES:
            raise SettingError(unknown("kind of city", style, generator.STYLES))
        sides = settings.size if isinstance(settings.size, tuple) else (settings.size, settings.size)
        if min(sides) < generator.LEAST_SIZE_M or max(sides) > generator.MOST_SIZE_M:
            limits = f"from {generator.LEAST_SIZE_M:g} to {generator.MOST_SIZE_M:,.0f} m"
            raise SettingError(f"should be {limits}, not {size!r}", ("size",))
        return cls(generator.generate(name, settings.seed, sides), name)

    @classmethod
    @checks_keywords
    @keeps_sources
    def from_file(cls, file: PathLike, *, credit: str | None = None) -> Self:
        """Read `.osm`, `.osm.pbf`, GeoJSON or Overpass's JSON. One `TeemWarning` counts what was skipped.

        `credit` is for data that doesn't say whom it is from, or takes the place of what it says.
        """
        settings, path = MappedCity(credit=credit), existing_file(file)
        try:
            plan, georeference, skipped = read_city(path)
        except TeemError as error:
            raise TeemError(f"{path}: {error}") from None
        plan.credit = plan.credit if settings.credit is None else settings.credit or None
        city = cls(plan, path.name, georeference, skipped)
        if skipped:
            warnings.warn(f"{path}: {city._skips()}", TeemWarning, stacklevel=3)
        return city

    def _plan_on(self, terrain: Terrain) -> CityPlan:
        """The plan in the terrain's coordinates. Unless both know their place on Earth, it is unchanged."""
        move = (
            self._georeference and terrain.georeference and between(self._georeference, terrain.georeference)
        )
        if not move:
            return self._plan
        assert self._georeference is not None and terrain.georeference is not None
        corners = move(np.reshape(self._plan.extent, (2, 2)))
        if not (
            (corners.max(axis=0) > terrain.bounds[0, :2]) & (corners.min(axis=0) < terrain.bounds[1, :2])
        ).all():
            raise TeemError(
                f"the city {self._source}, at {self._georeference.describe()}, is off the terrain, which is "
                f"centered on {terrain.georeference.describe()}; use a terrain that covers it, or none"
            )
        return self._plan.mapped(move)

    def describe(self) -> str:
        """One line on the city's source, size and contents."""
        plan = self._plan
        west, south, east, north = plan.extent
        counts = {
            "building": len({each.site for each in plan.buildings}),
            "bridge": len(plan.bridges),
            "prop": len(plan.props),
            "tree": sum(each.kind != "bush" for each in plan.plants),
            "park": len(plan.outlines("park")),
            "helipad": len(plan.helipads),
        }
        parts = [f"{self._source}: {east - west:,.0f} × {north - south:,.0f} m"]
        parts += [f"{count:,} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count]
        if self._georeference:
            parts.append(f"centered on {self._georeference.describe()}")
        if self._skipped:
            parts.append(self._skips())
        return ", ".join(parts)

    def __repr__(self) -> str:
        return f"<City {self.describe()}>"

    def _skips(self) -> str:
        return "skipped " + " and ".join(f"{count:,} {why}" for why, count in self._skipped.items())
