"""The `[city]` table."""

from pathlib import Path
from typing import Any

from teem.files import existing_file
from teem.habitat.city.city import City, GeneratedCity
from teem.settings import SettingError, check_keys


def city_from(table: Any, folder: Path, seed: int) -> City:
    """The city of a `[city]` table. A generated one follows the scene's seed unless it has its own."""
    if not isinstance(table, dict):
        raise SettingError('should be a table, with file = "…" or generate = "downtown" on the next line')
    check_keys(table, {"file", "credit", "generate", *GeneratedCity.model_fields})
    if ("file" in table) == ("generate" in table):
        raise SettingError('give either file = "…", or generate = "downtown" or "suburb"')
    source, foreign = ("file", GeneratedCity.model_fields) if "file" in table else ("generate", {"credit"})
    for key in sorted(table.keys() & foreign):
        raise SettingError(f"means nothing with {source}; leave it out", (key,))
    if source == "file":
        return City.from_file(existing_file(table.pop("file"), folder), **table)
    return City.generate(table.pop("generate"), **{"seed": seed % 2**63} | table)
