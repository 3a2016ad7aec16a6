"""Species in a snapshot. Each model and sprite is stored once, by its contents, with no path."""

import sys
from pathlib import Path, PureWindowsPath
from typing import Any

from teem.simulation.storage.archive import Reader, Writer
from teem.species.body_file import BodyFile, contents_of, file_name, holding
from teem.species.body_model import Model
from teem.species.body_sprite import Sprite
from teem.species.species import Species

_FILES: dict[str, type[BodyFile]] = {"model": Model, "sprite": Sprite}


def write_species(species: Species, writer: Writer, files: dict[str, Any]) -> dict[str, Any]:
    """`files` gains the facts of each file that is new to it, by its digest."""
    table = species.model_dump(mode="json")
    bodies = species.body, *(kind.body for kind in species.kinds.values())
    for body, stored in zip(bodies, _bodies(table), strict=True):
        for key in filter(stored.get, _FILES):
            contents = contents_of(getattr(body, key))
            stored[key] |= {"file": file_name(stored[key]["file"]), "contents": contents and contents.digest}
            if contents and contents.digest not in files:
                facts, arrays = contents.to_stored()
                files[contents.digest] = {
                    "facts": facts,
                    "arrays": writer.arrays(f"files/{contents.digest}", arrays),
                }
    return table


class SpeciesReader:
    def __init__(self, document: dict[str, Any], reader: Reader, folder: Path) -> None:
        """`folder` is the snapshot's own."""
        self._document, self._reader, self._folder = document, reader, folder
        self._values: dict[tuple[str, str], Any] = {}

    def read(self, table: dict[str, Any]) -> Species:
        for body in _bodies(table):
            for key in filter(body.get, _FILES):
                body[key] = self._file(key, **body[key])
        return Species(**table)

    def _file(self, key: str, /, file: str, contents: str | None = None, **settings: Any) -> BodyFile:
        kind = _FILES[key]
        if contents is None:
            return kind(file=self._located(file), **settings)
        if (key, contents) not in self._values:
            stored = self._document["files"][contents]
            arrays = self._reader.arrays(f"files/{contents}", stored["arrays"])
            self._values[key, contents] = kind._from_stored(stored["facts"], arrays)
        return holding(kind(file=file, **settings), self._values[key, contents], file)

    def _located(self, file: str) -> Path:
        """Version 1 has only a path, and the game may have moved since."""
        path, bundle = PureWindowsPath(file), self._document.get("bundle")
        places = [Path(file)] * Path(file).is_absolute()
        if bundle and path.is_relative_to(bundle) and hasattr(sys, "_MEIPASS"):
            places.insert(0, Path(sys._MEIPASS, *path.relative_to(bundle).parts))
        places += [
            folder.joinpath(*path.parts[start:])
            for folder in (self._folder, Path())
            for start in range(bool(path.anchor), len(path.parts))
        ]
        return next(filter(Path.is_file, places), places[0])


def _bodies(species: dict[str, Any]) -> list[dict[str, Any]]:
    return [species["body"], *(kind["body"] for kind in species["kinds"].values())]
