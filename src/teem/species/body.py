"""A species' size and looks."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from teem.errors import unknown
from teem.readers.toml import read_toml
from teem.settings import SettingError, Settings, setting, text_keys
from teem.species.body_builds import BirdBuild, ButterflyBuild, FishBuild, HelicopterBuild
from teem.species.body_colors import Color, Colors, Mark, Palette, Share, rgb
from teem.species.body_model import Model, model_table
from teem.species.body_sprite import Sprite
from teem.species.presets import plain_name

__all__ = ["Body", "Color", "looks", "rgb"]

MOST_MARKS = 64

_LOOKS_FOLDER = Path(__file__).parents[1] / "presets" / "looks"
_FILES = ("model", "sprite")
_WAYS_TO_COLOR = {"color", "palette", "grays"}
_MARKED_PARTS = {
    "bird": ("head", "beak", "body", "wing", "tail"),
    "bat": (),
    "butterfly": ("body", "wing", "hindwing"),
    "fish": ("body", "fins", "tail"),
    "helicopter": ("body", "fins", "tail"),
}
_BAT_FOOT_DEPTH = 0.2  # of the length
_BAT_HANGING_DEPTH = 0.44
_BUTTERFLY_FOOT_DEPTH = 0.27
# The same for all builds, so that those in a mix stand at the right height.
_HELICOPTER_FOOT_DEPTH = 0.13


def looks() -> dict[str, Path]:
    """The built-in looks by name."""
    return {path.stem: path for path in sorted(_LOOKS_FOLDER.glob("*.toml"))}


class Body(Settings):
    """Size and looks."""

    look: str | None = setting(None, 'A built-in look, such as "gull", which the other keys then change.')
    shape: Literal["bird", "bat", "butterfly", "fish", "helicopter"] = setting(
        "bird", "The built-in body to draw."
    )
    length: float = setting(0.2, "From beak to tail.", unit="m", ge=0.001, le=100)
    span: float = setting(0.39, "From wing tip to wing tip.", unit="m", ge=0.001, le=100)
    size_spread: float = setting(0.08, "Each animal's size differs by up to this share.", ge=0, le=0.5)
    color: Color = setting("#26242b", "The main color.")
    palette: Palette = setting((), "Main colors to pick from: a list, or a table of their weights.")
    grays: tuple[Share, Share] | None = setting(None, "A range of main colors, from 0, black, to 1, white.")
    color_spread: float = setting(0.15, "Each animal's brightness differs by up to this share.", ge=0, le=1)
    gloss: float = setting(0.1, "From 0, matte, to 1, like a fish's scales.", ge=0, le=1)
    colors: Colors = setting(Colors(), "Each part's color.")
    marks: tuple[Mark, ...] = setting((), "Spots and bands, painted in order.", max_length=MOST_MARKS)
    bird: BirdBuild = setting(BirdBuild(), "A bird's proportions.")
    butterfly: ButterflyBuild = setting(ButterflyBuild(), "A butterfly's wings.")
    fish: FishBuild = setting(FishBuild(), "A fish's proportions.")
    helicopter: HelicopterBuild = setting(HelicopterBuild(), "A helicopter's proportions.")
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
        parts = _MARKED_PARTS[self.shape]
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
        if changes.get("look") is not None:
            base = type(self)(look=changes["look"], model=self.model, sprite=self.sprite)
        if changes.get("shape", base.shape) != base.shape:
            base = base.model_copy(update={"look": None, "colors": Colors(), "marks": ()})
        for key in _FILES:
            if isinstance(changes.get(key), Mapping) and "file" in changes[key]:
                base = base.model_copy(update={key: None})  # another file has other axes and clips
        if not changes.keys() & _WAYS_TO_COLOR:
            return Settings.changed(base, **changes)
        body = Settings.changed(base, **{"palette": (), "grays": None} | changes)
        # Whoever colors a model wants to see the colors.
        return body.changed(model={"tint": 1}) if body.model and body.model.tint is None else body

    @property
    def foot_depth(self) -> float:
        """How far below the body's center its feet are at rest, in meters. A model is placed to match."""
        shares = {
            "bird": self.bird.girth + self.bird.legs,
            "bat": _BAT_FOOT_DEPTH,
            "butterfly": _BUTTERFLY_FOOT_DEPTH,
            "fish": self.fish.height / 2,
            "helicopter": _HELICOPTER_FOOT_DEPTH,
        }
        return shares[self.shape] * self.length

    @property
    def hanging_depth(self) -> float:
        """How far below a ceiling its center is when it hangs there, or 0 for a body that doesn't hang."""
        return _BAT_HANGING_DEPTH * self.length * (self.shape == "bat")

    @property
    def sitting_radius(self) -> float:
        """Of the circle that it takes up when it sits. Only a butterfly spreads its wings there."""
        return max(self.length, self.span * (self.shape == "butterfly")) / 2

    def own_colors(self, choice: np.ndarray, brightness: np.ndarray) -> np.ndarray:
        """(n, 3) float32 sRGB main colors, from two random numbers from -1 to 1 for each animal."""
        share = (choice + 1) / 2
        if self.palette:
            colors, weights = zip(*self.palette, strict=True)
            limits = np.cumsum(weights)[:-1] / sum(weights)
            main = np.array([rgb(color) for color in colors])[np.searchsorted(limits, share, side="right")]
        elif self.grays:
            return np.outer(np.interp(share, (0, 1), self.grays), np.ones(3)).astype(np.float32)
        else:
            main = np.array(rgb(self.color))
        return np.clip(main * (1 + self.color_spread * brightness[:, None]), 0, 1).astype(np.float32)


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
