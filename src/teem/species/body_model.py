"""The user's own model: its settings, and the checks that it passes before any animal wears it."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic

from teem.body_plans import BODY_PLANS
from teem.body_plans.base import Deformer
from teem.errors import TeemError, TeemWarning, unknown
from teem.files import existing_file
from teem.readers.heading import heading_of
from teem.readers.rig import Rig, read_rig
from teem.settings import SettingError, Settings, setting
from teem.species.body_file import BodyFile, FilePath
from teem.species.stored_rig import rig_from_stored, rig_to_stored

CLIPS = (
    *("flap", "glide", "climb", "idle", "take_off", "landing", "walk", "peck"),
    *("swim", "coast", "turn_left", "turn_right"),
    *("run", "reverse", "leap", "hide", "dabble", "flash"),
    *("step_left", "step_right", "preen", "stretch"),
)
"""Every clip that a simulation may ask a body for."""

_MOST_OMISSIONS_LISTED = 5


def _signed(axis: Any) -> Any:
    return axis.strip().lower().rjust(2, "+") if isinstance(axis, str) else axis


def _clip_pairs(clips: Any) -> Any:
    if not isinstance(clips, Mapping | list | tuple):
        raise ValueError(f'should be a table such as {{flap = "Fly"}}, not {clips!r}')
    return sorted(clips.items(), key=str) if isinstance(clips, Mapping) else clips


def _known_clip(name: str) -> str:
    if name not in CLIPS:
        raise ValueError(unknown("clip", name, CLIPS))
    return name


_Axis = Annotated[Literal["+x", "-x", "+y", "-y", "+z", "-z"], pydantic.BeforeValidator(_signed)]
_ClipMap = Annotated[
    tuple[tuple[Annotated[str, pydantic.AfterValidator(_known_clip)], str], ...],
    pydantic.BeforeValidator(_clip_pairs),
]


class Model(BodyFile):
    """A glTF or OBJ file, drawn in place of the built-in body."""

    file: FilePath = setting(..., "A .glb, .gltf or .obj file.")
    forward: _Axis | None = setting(
        None,
        "The axis along which it faces in the file. If absent, its bones' names or its shape decide.",
    )
    up: _Axis = setting("+y", "The file's axis that points up.")
    clips: _ClipMap = setting((), 'The file\'s animation for each clip, such as {flap = "Fly"}.')
    animate: Deformer | None = setting(
        None, "Moves the mesh in place of the file's animations. A file with none gets what suits the shape."
    )
    hinge: float = setting(0.15, "Where the wings start, as a share of the half span.", ge=0, le=0.9)
    stroke: float = setting(45.0, "How far `animate` swings the wings up and down.", unit="°", ge=0, le=70)
    tint: float | None = setting(
        None, "How much each animal's color tints it. By default only a white model is tinted.", ge=0, le=1
    )
    allow_missing_textures: bool = setting(
        False, "Film and bake it even if some of its textures can't be read."
    )

    @pydantic.model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.forward and self.forward[1] == self.up[1]:
            raise ValueError(f"forward ({self.forward}) and up ({self.up}) are on one axis; change one")
        if self.animate and self.clips:
            raise ValueError("`animate` replaces the file's animations, so `clips` can't apply; remove one")
        return self

    def _read(self, path: Path) -> Rig:
        try:
            return read_rig(path)
        except TeemError as error:
            raise TeemError(f"{path}: {error}") from None

    _to_stored = staticmethod(rig_to_stored)
    _from_stored = staticmethod(rig_from_stored)


def rig_of(model: Model) -> Rig:
    """The file's contents, or an error that says why they can't be used."""
    rig: Rig = model._value()
    for clip, name in model.clips:
        if name not in rig.clip_seconds:
            has = ", ".join(map(repr, rig.clip_seconds)) or "none; remove `clips`"
            raise TeemError(f"{model.file}: has no animation {name!r} for clips.{clip}; it has {has}")
    return rig


def missing_textures(model: Model) -> list[str]:
    """What it has to be drawn without, in words, unless that is allowed."""
    omissions = rig_of(model).omissions
    return [] if model.allow_missing_textures else omissions


def check_model(model: Model, shape: str) -> None:
    """Fail now if the file can't be drawn later, and warn of what it lacks. `shape` is the body's."""
    try:
        rig = rig_of(model)
    except TeemError as error:
        raise SettingError(str(error), ("model",)) from None
    notes = missing_textures(model)[:_MOST_OMISSIONS_LISTED]
    if not model.forward and not (heading := heading_of(rig, model.up, BODY_PLANS[shape].heading)).is_sure:
        notes.append(
            f'its shape leaves in doubt where its head is; assumed forward = "{heading.forward}" '
            "(set model.forward to the axis that it faces in the file)"
        )
    if notes:
        warnings.warn(f"{model.file}: {'. Also, '.join(notes)}", TeemWarning, stacklevel=2)


def model_table(model: Any) -> Any:
    """A path is short for a table with only `file`, and false for no model."""
    return {"file": model} if isinstance(model, str | os.PathLike) else None if model is False else model


def with_model_in_body(species: Mapping[str, Any], folder: Path | None = None) -> dict[str, Any]:
    """A species' settings, in which `model` is short for `body.model`, and its path starts at `folder`."""
    table = dict(species)
    body = table.get("body", {})
    body = dict(body) if isinstance(body, Settings) and "model" in table else body
    if not isinstance(body, Mapping) or "model" not in {*table, *body}:
        table.pop("model", None)
        return table
    model = model_table(table.pop("model") if "model" in table else body["model"])
    if folder and isinstance(model, Mapping) and isinstance(model.get("file"), str):
        try:
            model = {**model, "file": existing_file(model["file"], folder)}
        except TeemError as error:
            raise SettingError(str(error), ("model",)) from None
    return table | {"body": {**body, "model": model}}
