"""The `[terrain]` table."""

from pathlib import Path
from typing import Any

from teem.errors import unknown
from teem.files import existing_file
from teem.habitat.terrain import Terrain
from teem.habitat.terrain_settings import FileSettings, FlatSettings, HillsSettings
from teem.settings import SettingError, check_keys
from teem.simulation.presets import plain_name

_GENERATORS = {"flat": (Terrain.flat, FlatSettings), "hills": (Terrain.hills, HillsSettings)}


def terrain_from(table: Any, folder: Path, seed: int) -> Terrain:
    """Generated ground follows the scene's seed unless it has its own."""
    if not isinstance(table, dict):
        raise SettingError('should be a table, with file = "…" or generate = "hills" on the next line')
    check_keys(
        table, {"file", "generate", "texture", *FileSettings.model_fields, *HillsSettings.model_fields}
    )
    if ("file" in table) == ("generate" in table):
        raise SettingError('give either file = "…", or generate = "flat" or "hills"')
    texture = existing_file(table.pop("texture"), folder) if "texture" in table else None
    if "file" in table:
        return Terrain.from_file(existing_file(table.pop("file"), folder), texture=texture, **table)
    name = plain_name(str(table.pop("generate")))
    if name not in _GENERATORS:
        raise SettingError(unknown("landscape", name, _GENERATORS), ("generate",))
    generate, settings = _GENERATORS[name]
    for key in table.keys() - settings.model_fields.keys():
        raise SettingError(f'means nothing with generate = "{name}"; leave it out', (key,))
    seeded = {"seed": seed % 2**63} if "seed" in settings.model_fields else {}
    return generate(texture=texture, **seeded | table)  # type: ignore[operator]
