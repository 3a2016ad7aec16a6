"""The files that GIS programs put beside a raster, under its name."""

import os
from pathlib import Path

from affine import Affine, loadsw

from teem.errors import TeemError
from teem.files import look_up
from teem.readers.text import decoded

_MAX_TEXT_BYTES = 1 << 16


def beside(path: Path, stem: str, suffix: str) -> Path | None:
    files = [path.with_name(stem + each) for each in (suffix, suffix.upper())]
    # Path's own test raises if the name is too long.
    return look_up(files[0].name, path.parent, lambda: next(filter(os.path.isfile, files), None))


def short_text(path: Path) -> str:
    with path.open("rb") as stream:
        return decoded(stream.read(_MAX_TEXT_BYTES)).strip()


def world_transform(path: Path) -> Affine | None:
    """The transform in a raster's world file, such as .tfw or .tifw for a .tif, if there is one."""
    suffixes = path.suffix[:2] + path.suffix[-1:] + "w", path.suffix + "w", ".wld"
    found = next(filter(None, (beside(path, path.stem, suffix.lower()) for suffix in suffixes)), None)
    try:
        return loadsw(" ".join(short_text(found).replace(",", ".").split()[:6])) if found else None
    except ValueError:
        raise TeemError(
            f"its world file {found and found.name} should hold six numbers; mend or delete it"
        ) from None
