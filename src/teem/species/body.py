"""A species' size and looks."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from teem.body_plans import BODY_PLANS, DEFAULT_SHAPE
from teem.body_plans.base import BodySpec
from teem.colors import Color, rgb
from teem.errors import unknown
from teem.meshes import coloring
from teem.meshes.coloring import COMMON_PARTS, Colors, Palette, Share
from teem.readers.toml import read_toml
from teem.settings import SettingError, Settings, setting, text_keys, with_settings
from teem.species.body_model import Model, model_table
from teem.species.body_sprite import Sprite
from teem.species.presets import plain_name

MOST_MARKS = 64

_LOOKS_FOLDER = Path(__file__).parents[1] / "presets" / "looks"
_FILES = ("model", "sprite")
_WAYS_TO_COLOR = {"color", "palette", "grays"}
_PARTS = (*COMMON_PARTS, *(part for plan in BODY_PLANS.values() for part in plan.marked_parts))
_Part: Any = Literal[_PARTS]
_Shape: Any = Literal[tuple(BODY_PLANS)]

BUILDS = {shape: plan.build for shape, plan in BODY_PLANS.items() if plan.build}
"""The tables of proportions, such as `body.bird`, by name."""


@functools.cache
def looks() -> dict[str, Path]:
    """The built-in looks by name."""
    return {path.stem: path for path in sorted(_LOOKS_FOLDER.glob("*.toml"))}


class Mark(coloring.Mark):
    """An oval of color, or rows of them. Places on a part run from 0 to 1, along it and then across it."""

    on: _Part = setting(..., "Which part.")


@with_settings(
    {shape: (kind, setting(kind(), BODY_PLANS[shape].about_build)) for shape, kind in BUILDS.items()}
)
class _BuiltInBody(Settings):
    """The settings of a body that come from no file of the user's."""

    look: str | None = setting(None, 'A built-in look, such as "gull", which the other keys then change.')
    shape: _Shape = setting(DEFAULT_SHAPE, "The built-in body to draw.")
    length: float = setting(0.2, "From beak to tail.", unit="m", ge=0.001, le=100)
    span: float = setting(0.39, "From wing tip to wing tip.", unit="m", ge=0.001, le=100)
    size_spread: float = setting(0.08, "Each animal's size differs by up to this share.", ge=0, le=0.5)
    color: Color = setting("#26242b", "The main color.")
    palette: Palette = setting((), "Main colors to pick from: a list, or a table of their weights.")
    grays: tuple[Share, Share] | None = setting(None, "A range of main colors, from 0, black, to 1, white.")
    color_spread: float = setting(0.15, "Each animal's brightness differs by up to this share.", ge=0, le=1)
    gloss: float = setting(0.1, "From 0, matte, to 1, like a fish's scales.", ge=0, le=1)
    colors: Colors = setting(Colors(), "Each part's color.")
    directions: Literal[4, 8] | None = setting(
        None, "From above in 2D, it is seen at a slant and faces so many ways. By default, one picture turns."
    )
    marks: tuple[Mark, ...] = setting((), "Spots and bands, painted in order.", max_length=MOST_MARKS)
    patterns: int = setting(
        1,
        "How many patterns a group wears, in which the marks on the body are moved and resized.",
        ge=1,
        le=64,
    )


class Body(_BuiltInBody):
    """Size and looks."""

    model: Model | None = setting(None, "A glTF or OBJ file, drawn in place of the built-in body.")
    sprite: Sprite | None = setting(None, "A picture, drawn in 2D in place of the body.")

    def __init__(self, /, **values: Any) -> None:
        if values.get("look") is not None:
            name = _look_name(values["look"])
            values = _overlaid(_read_look(name), values | {"look": name})
        if "marks" in values:
            values["marks"] = _marks(values["marks"])
        super().__init__(**values | {key: model_table(values.get(key)) for key in _FILES})
        if self.palette and self.grays:
            raise SettingError("can't be used along with `palette`; remove one", ("grays",))
        parts = BODY_PLANS[self.shape].marked_parts
        for number, mark in enumerate(self.marks, 1):
            if mark.on not in parts:
                cure = f"choose among {', '.join(parts)}" if parts else "remove the marks"
                raise SettingError(
                    f"a {self.shape} takes no marks on {mark.on!r}; {cure}", ("marks", str(number))
                )

    def changed(self, /, **changes: Any) -> Self:
        """A new `look` replaces everything but the files, and a new `shape` drops the old one's markings."""
        changes |= {key: model_table(changes[key]) for key in _FILES if key in changes}
        base = self
        if "marks" in changes:
            changes.setdefault("patterns", 1)
        if changes.get("look") is not None:
            base = type(self)(look=changes["look"], model=self.model, sprite=self.sprite)
        if changes.get("shape", base.shape) != base.shape:
            base = base.model_copy(update={"look": None, "colors": Colors(), "marks": (), "patterns": 1})
        for key in _FILES:
            if isinstance(changes.get(key), Mapping) and "file" in changes[key]:
                base = base.model_copy(update={key: None})  # another file has other axes and clips
        if not changes.keys() & _WAYS_TO_COLOR:
            return Settings.changed(base, **changes)
        body = Settings.changed(base, **{"palette": (), "grays": None} | changes)
        # Whoever colors a model wants to see the colors.
        return body.changed(model={"tint": 1}) if body.model and body.model.tint is None else body


def foot_depth_of(body: Body) -> float:
    """How far below the body's center its feet are at rest, in meters. A model is placed to match."""
    return BODY_PLANS[body.shape].foot_depth(build_of(body)) * body.length


def hanging_depth_of(body: Body) -> float:
    """How far below a ceiling its center is when it hangs there, or 0 for a body that doesn't hang."""
    return BODY_PLANS[body.shape].hanging_depth * body.length


def sitting_radius_of(body: Body) -> float:
    """The radius of the circle that the body takes up when it sits, in meters."""
    return max(body.length, body.span * BODY_PLANS[body.shape].rests_with_open_wings) / 2


def steps_aside(body: Body) -> bool:
    """Whether it has clips for stepping sideways. A model has to name them in its `clips`."""
    if body.model:
        return {"step_left", "step_right"} <= dict(body.model.clips).keys()
    return not body.sprite and BODY_PLANS[body.shape].steps_aside(build_of(body))


def coloring_of(body: Body) -> dict[str, Any]:
    """What compiled code picks each animal's main color from."""
    colors, weights = zip(*(body.palette or [(body.color, 1.0)]), strict=True)
    return {
        "palette": np.array([rgb(color) for color in colors], float),
        "palette_limits": np.cumsum(weights, dtype=float)[:-1] / sum(weights),
        "grays": np.array(() if body.palette else body.grays or (), float),
        "color_spread": body.color_spread,
    }


def build_of(body: Body) -> Any:
    """The table of proportions of the body's own shape, or None if that shape has none."""
    return getattr(body, body.shape) if body.shape in BUILDS else None


def in_each_pattern(body: Body) -> tuple[Body, ...]:
    """The body itself, and then a copy for each further pattern that its group wears."""
    count = 1 if body.model or body.sprite else body.patterns
    return body, *(_in_pattern(body, number) for number in range(1, count))


@functools.lru_cache(maxsize=256)
def _in_pattern(body: Body, number: int) -> Body:
    marks = []
    chances = np.random.default_rng(number).uniform(-1, 1, (len(body.marks), 4)).round(3).tolist()
    for mark, (along, across, longer, wider) in zip(body.marks, chances, strict=True):
        at = mark.at[0] + 0.1 * along, 0.4 * across
        size = mark.size[0] * 1.6**longer, mark.size[1] * 1.5**wider
        marks.append(mark.model_copy(update={"at": at, "size": size}) if mark.on == "body" else mark)
    return body.model_copy(update={"marks": tuple(marks)})


def spec_of(body: Body) -> BodySpec:
    return BodySpec(
        build_of(body),
        body.length,
        body.span,
        foot_depth_of(body),
        body.gloss,
        body.colors,
        body.marks,
        body.patterns == 1,
    )


def _look_name(look: Any) -> str:
    if not isinstance(look, str) or plain_name(look) not in looks():
        raise SettingError(unknown("look", look, looks()), ("look",))
    return plain_name(look)


@functools.cache
def _read_look(name: str) -> Mapping[str, Any]:
    return read_toml(looks()[name])


def _overlaid(look: Mapping[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    recolored = _WAYS_TO_COLOR if values.keys() & _WAYS_TO_COLOR else set()
    merged = {key: value for key, value in look.items() if key not in recolored - {"color"}}
    if "marks" in values:
        merged.pop("patterns", None)  # Marks of the user's own stay where they were put.
    for key, value in values.items():
        is_nested = isinstance(value, Mapping) and key in merged
        merged[key] = {**merged[key], **value} if is_nested and isinstance(merged[key], Mapping) else value
    return merged


def _marks(marks: Any) -> Any:
    if not isinstance(marks, list | tuple):
        return marks
    built = []
    for number, mark in enumerate(marks, 1):
        try:
            built.append(Mark(**text_keys(mark)) if isinstance(mark, Mapping) else mark)
        except SettingError as error:
            raise error.within("marks", str(number)) from None
    return built
