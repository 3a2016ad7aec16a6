"""The city that a user asks for. Its arguments are also the keys of a scene's `[city]` table."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Self

from teem.city_plan import CityPlan
from teem.errors import TeemError, unknown
from teem.files import PathLike
from teem.generators import city as generator
from teem.habitat.terrain_settings import Size
from teem.readers.georeference import Georeference
from teem.settings import SettingError, Settings, setting


class GeneratedCity(Settings):
    seed: int = setting(0, "Each seed gives a different city.")
    size: Size = setting(generator.USUAL_SIZE_M, "The extent from west to east and south to north.", unit="m")


class City:
    """Buildings, streets, parks and street furniture, to give a `Habitat`. Make one with a class method."""

    credit: str | None
    """Whom the data is from. Recordings carry it."""
    skipped: Mapping[str, int]
    """How many things in the file could not be used, by the reason."""
    georeference: Georeference | None
    """The longitude and latitude of its middle."""

    def __init__(
        self,
        plan: CityPlan,
        source: str,
        georeference: Georeference | None = None,
        skipped: Mapping[str, int] | None = None,
    ) -> None:
        self.plan, self.source, self.georeference = plan, source, georeference
        self.credit, self.skipped = plan.credit, MappingProxyType(dict(skipped or {}))

    @classmethod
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
    def from_file(cls, file: PathLike, *, credit: str | None = None) -> Self:
        raise TeemError(f"{file}: maps can't be read yet")

    def describe(self) -> str:
        """One line on the city's source, size and contents."""
        plan = self.plan
        west, south, east, north = plan.extent
        counts = {
            "building": len({each.site for each in plan.buildings}),
            "prop": len(plan.props),
            "tree": sum(each.kind != "bush" for each in plan.plants),
            "park": len(plan.outlines("park")),
            "helipad": len(plan.helipads),
        }
        parts = [f"{self.source}: {east - west:,.0f} × {north - south:,.0f} m"]
        parts += [f"{count:,} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count]
        if self.georeference:
            parts.append(f"centered on {self.georeference.describe()}")
        if self.skipped:
            parts.append("skipped " + " and ".join(f"{count:,} {why}" for why, count in self.skipped.items()))
        return ", ".join(parts)

    def __repr__(self) -> str:
        return f"<City {self.describe()}>"
