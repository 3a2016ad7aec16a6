"""Where a species starts, when no place is given."""

from typing import Any

import pydantic

from teem.errors import unknown
from teem.generators.biomes import BIOMES
from teem.settings import Settings, setting
from teem.species.presets import plain_name


class Spawn(Settings):
    """Where it starts, when no place is given."""

    biomes: tuple[str, ...] = setting(
        tuple(each for each in BIOMES if each != "water"), "The biomes that suit it.", min_length=1
    )
    density: float = setting(
        300.0, "How many live there, when no count is given.", unit="1/km²", gt=0, le=1e9
    )
    cluster: int = setting(1, "They start in clusters of this many.", ge=1, le=10_000_000)
    cluster_radius: float | None = setting(
        None, "A cluster's radius. By default, room enough.", unit="m", ge=0, le=1e6
    )
    together: bool = setting(True, "A given count starts as one flock, however large.")

    @pydantic.field_validator("biomes", mode="before")
    @classmethod
    def _are_known(cls, biomes: Any) -> Any:
        if not isinstance(biomes, str | list | tuple):
            return biomes
        names = tuple(plain_name(str(each)) for each in ((biomes,) if isinstance(biomes, str) else biomes))
        for name in set(names) - set(BIOMES):
            raise ValueError(unknown("biome", name, BIOMES))
        return names
