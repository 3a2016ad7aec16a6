"""The `[terrain]` table."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from teem.errors import unknown
from teem.files import existing_file
from teem.generators.landscape import Landscape
from teem.habitat.terrain import Terrain
from teem.habitat.terrain_settings import FileSettings, FlatSettings, HillsSettings, LandscapeSettings
from teem.habitat.tiles import Tiles, TileSettings
from teem.settings import SettingError, check_keys
from teem.species.presets import plain_name

_GENERATORS: dict[str, tuple[Callable[..., Terrain | Tiles], set[str]]] = {
    "flat": (Terrain.flat, {"texture", *FlatSettings.model_fields}),
    "hills": (Terrain.hills, {"texture", *HillsSettings.model_fields}),
    "landscape": (Terrain.landscape, {"texture", *LandscapeSettings.model_fields}),
    "endless": (Tiles.landscape, {*Landscape.model_fields, *TileSettings.model_fields}),
}


def terrain_from(table: Any, folder: Path, seed: int) -> Terrain | Tiles:
    """The ground of a `[terrain]` table. Generated ground follows the scene's seed unless it has its own."""
    if not isinstance(table, dict):
        raise SettingError('should be a table, with file = "…" or generate = "hills" on the next line')
    check_keys(
        table,
        {"file", "generate", *FileSettings.model_fields}.union(*(keys for _, keys in _GENERATORS.values())),
    )
    if ("file" in table) == ("generate" in table):
        raise SettingError(f'give either file = "…", or generate = one of {", ".join(_GENERATORS)}')
    if "texture" in table:
        table["texture"] = existing_file(table["texture"], folder)
    if "file" in table:
        return Terrain.from_file(existing_file(table.pop("file"), folder), **table)
    name = plain_name(str(table.pop("generate")))
    if name not in _GENERATORS:
        raise SettingError(unknown("landscape", name, _GENERATORS), ("generate",))
    generate, keys = _GENERATORS[name]
    for key in table.keys() - keys:
        raise SettingError(f'means nothing with generate = "{name}"; leave it out', (key,))
    return generate(**({"seed": seed % 2**63} if "seed" in keys else {}) | table)
