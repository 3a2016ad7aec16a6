"""The add-on for Blender, as a zip that installs as an extension or as a legacy add-on."""

import re
import zipfile
from pathlib import Path

from teem.errors import TeemError
from teem.files import PathLike, whole_output
from teem.version import __version__

_SOURCE = Path(__file__).with_name("players") / "blender"
_PACKAGE = "teem_blender"


def write_addon(output: PathLike) -> None:
    if Path(output).suffix.lower() != ".zip":
        raise TeemError(f"{output}: Blender installs a zip; end its name with .zip")
    numbers = re.findall(r"\d+", __version__)[:3]
    with whole_output(output) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted([*_SOURCE.glob("*.py"), *_SOURCE.glob("*.toml")]):
            text = file.read_text(encoding="utf-8")
            text = text.replace('version = "0.0.0"', f'version = "{".".join(numbers)}"')
            text = text.replace('"version": (0, 0, 0)', f'"version": ({", ".join(numbers)})')
            archive.writestr(f"{_PACKAGE}/{file.name}", text)
