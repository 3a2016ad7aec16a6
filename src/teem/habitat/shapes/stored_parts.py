"""A mesh's parts as JSON and named arrays, and back."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
import pydantic

from teem.errors import TeemError
from teem.habitat.shapes.surface import read_only
from teem.readers.model import (
    AlphaMode,
    Material,
    NamedObject,
    Part,
    Wrap,
    check_positions,
    check_triangle_count,
)
from teem.readers.texture import MAX_TEXTURE_SIDE
from teem.settings import Settings, text_keys

_Fraction = Annotated[float, pydantic.Field(ge=0, le=1)]
_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)

# Each column's type and possible widths.
_COLUMNS: dict[str, tuple[type, tuple[int, ...]]] = {
    "positions": (np.float64, (3,)),
    "faces": (np.int32, (3,)),
    "normals": (np.float32, (3,)),
    "uvs": (np.float32, (2,)),
    "colors": (np.float32, (3, 4)),
    "objects": (np.int32, (1,)),
}


class _StoredPart(Settings):
    columns: tuple[str, ...]
    color: tuple[_Fraction, _Fraction, _Fraction, _Fraction]
    texture: str | None
    double_sided: bool
    alpha_mode: AlphaMode
    alpha_cutoff: _Fraction
    wrap: tuple[Wrap, Wrap]
    name: str = ""


class _StoredObjects(Settings):
    objects: tuple[tuple[str, int], ...]


def objects_from_stored(facts: object) -> tuple[NamedObject, ...]:
    objects = tuple(NamedObject(*each) for each in _StoredObjects(objects=facts).objects)
    if not all(-1 <= each.parent < row for row, each in enumerate(objects)):
        raise TeemError("its objects are out of order")
    return objects


def locked(part: Part) -> Part:
    """The part with read-only arrays, of the types that are stored."""
    if part.uvs is not None:
        part = part._replace(uvs=np.nan_to_num(part.uvs).clip(-_LARGEST_FLOAT32, _LARGEST_FLOAT32))
    if part.material.texture is not None:
        part.material.texture.flags.writeable = False
    columns: dict[str, Any] = {
        name: read_only(column, _COLUMNS[name][0]) for name, column in _columns(part).items()
    }
    return part._replace(**columns)


def parts_to_stored(parts: list[Part]) -> tuple[list[dict[str, Any]], dict[str, np.ndarray]]:
    facts, arrays = [], {}
    texture_names: dict[int, str] = {}
    for index, part in enumerate(parts):
        columns, texture, texture_name = _columns(part), part.material.texture, None
        arrays.update({f"{name}{index}": column for name, column in columns.items()})
        if texture is not None:
            texture_name = texture_names.setdefault(id(texture), f"texture{len(texture_names)}")
            arrays[texture_name] = texture
        stored = _StoredPart(
            **{**part.material._asdict(), "texture": texture_name, "columns": tuple(columns)}
        )
        facts.append(stored.model_dump(mode="json"))
    return facts, arrays


def parts_from_stored(facts: object, arrays: Mapping[str, np.ndarray]) -> list[Part]:
    if not isinstance(facts, list) or not facts or not all(isinstance(each, Mapping) for each in facts):
        raise TeemError("it has no list of parts")
    parts = [_part(_StoredPart(**text_keys(each)), index, arrays) for index, each in enumerate(facts)]
    check_triangle_count(sum(len(part.faces) for part in parts))
    return parts


def _columns(part: Part) -> dict[str, np.ndarray]:
    return {name: getattr(part, name) for name in _COLUMNS if getattr(part, name) is not None}


def _part(stored: _StoredPart, index: int, arrays: Mapping[str, np.ndarray]) -> Part:
    names = [name for name in _COLUMNS if name in ("positions", "faces", *stored.columns)]
    columns: dict[str, Any] = {name: _column(arrays.get(f"{name}{index}"), name) for name in names}
    count, faces = len(columns["positions"]), columns["faces"]
    check_positions(columns["positions"])
    of_faces = ("faces", "objects")
    if any(len(column) != (len(faces) if name in of_faces else count) for name, column in columns.items()):
        raise TeemError("its vertices' columns differ in length")
    if faces.min() < 0 or faces.max() >= count:
        raise TeemError("its faces use vertices that it lacks")
    texture = None if stored.texture is None else _texture(arrays.get(stored.texture))
    return Part(
        **columns, material=Material(**stored.model_dump(exclude={"columns", "texture"}), texture=texture)
    )


def _column(array: object, name: str) -> np.ndarray:
    kind, widths = _COLUMNS[name]
    if not isinstance(array, np.ndarray) or array.dtype != kind or array.ndim != 2:
        raise TeemError(f"its {name} are not a table of {np.dtype(kind)}")
    if not len(array) or array.shape[1] not in widths or not np.isfinite(array).all():
        raise TeemError(f"its {name} are not finite, or have the wrong shape, {array.shape}")
    return array


def _texture(array: object) -> np.ndarray:
    if not isinstance(array, np.ndarray) or array.dtype != np.uint8 or array.shape[2:] not in ((3,), (4,)):
        raise TeemError("a texture is not RGB or RGBA bytes")
    if not array.size or max(array.shape) > MAX_TEXTURE_SIDE:
        raise TeemError(f"a texture has the shape {array.shape}")
    return array
