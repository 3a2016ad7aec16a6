"""The formats that a bake can be written in, by the end of its name."""

import dataclasses
import importlib
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from teem.errors import TeemError, TeemWarning
from teem.files import PathLike

if TYPE_CHECKING:
    from teem.export.info import BakeInfo, Vector
    from teem.export.tracks import Frames


class Format(NamedTuple):
    name: str
    """The module `teem.export.NAME` has the writer, `write_NAME`. It makes its output whole or not at all."""
    is_for_engines: bool = True
    keeps_signs: bool = True
    """Whether a quaternion should stay on the side of the one before. A package's players see to that."""

    def fitted(self, info: "BakeInfo", habitat: bool | None, origin: "Vector | None") -> "BakeInfo":
        """The bake's info with the user's choices, or else with this format's own."""
        if habitat and self.name == "csv":
            raise TeemError("habitat: a CSV holds only tracks; leave it out, or bake to .npz")
        if origin is None and self.is_for_engines and any(info.origin):
            place = ",".join(f"{each:.0f}" for each in info.origin)
            warnings.warn(
                f"the animals are far out, so the export's origin is {place}; choose another with --origin",
                TeemWarning,
                stacklevel=3,
            )
        with_habitat = not self.is_for_engines if habitat is None else habitat
        return dataclasses.replace(
            info, with_habitat=with_habitat, with_meshes=bool(habitat), origin=origin or info.origin
        )

    def write(self, path: Path, info: "BakeInfo", frames: "Frames") -> None:
        getattr(importlib.import_module(f"teem.export.{self.name}"), f"write_{self.name}")(path, info, frames)


FORMATS = {
    ".npz": Format("npz", is_for_engines=False),
    ".csv": Format("csv", is_for_engines=False),
    ".glb": Format("glb"),
    **dict.fromkeys((".usdc", ".usda", ".usd"), Format("usd")),
    ".godot": Format("godot", keeps_signs=False),
    ".three": Format("three", keeps_signs=False),
}


def format_of(output: PathLike) -> Format:
    suffix = Path(output).suffix.lower()
    if suffix not in FORMATS:
        *others, last = FORMATS
        fault = f"can't bake to {suffix}" if suffix else "has no extension"
        raise TeemError(f"{output}: {fault}; end its name with {', '.join(others)} or {last}")
    return FORMATS[suffix]
