"""Writes docs/api.md, which lists what is public."""

import ast
import functools
import importlib
import inspect
from pathlib import Path

import pydantic

from teem import AnimalsView, World
from teem.batch.table import Table
from teem.engine.cuda.device_array import DeviceArray
from teem.habitat.habitat import Perches
from teem.habitat.queries import Contacts
from teem.habitat.shapes import Shape
from teem.habitat.tiled_terrain import EndlessTerrain
from teem.readers.georeference import Georeference
from teem.render.output.notebook import Clip
from teem.settings import Settings
from teem.simulation.device_state import DeviceState
from teem.simulation.play.readings import Emitters
from teem.simulation.world_play import Found
from teem.simulation.world_state import HANDLES

PAGE = Path(__file__).parents[1] / "docs" / "api.md"

MODULES = (
    "",
    ".render",
    ".measure",
    ".fitting",
    ".bodies",
    ".sprites",
    ".adapters.pygame",
    ".adapters.panda3d",
)

RETURNED = {
    "Shape": Shape,
    "Perches": Perches,
    "EndlessTerrain": EndlessTerrain,
    "Georeference": Georeference,
    "Contacts": Contacts,
    "Found": Found,
    "Emitters": Emitters,
    "Table": Table,
    "Clip": Clip,
    "DeviceState": DeviceState,
    "DeviceArray": DeviceArray,
    **{kind.__name__: kind for kind in HANDLES.values()},
}
"""Users get these from teem, and neither import nor make them."""

MADE_BY_TEEM = {"AnimalsView", "RoutineView", "Events", "Group", "Playback", "Poses", "Labels", "Measures"}
MADE_BY_TEEM |= {"Moment", "Coat", "PoseTable", "PosedMesh", "Sprites", "PixelEvent", "PixelGroup"}
MADE_BY_TEEM |= {"PixelHandle", "City", "Stage", "Tiles", *RETURNED}
MADE_BY_TEEM |= {"Distribution", "Fit", "FittedSetting", "Score"}

OPENING = """\
# The public names

This page, the [settings](settings.md), the command's options and the [formats](formats.md) are what later
releases keep. All else is teem's own, with or without an underscore. The guides and `help()` explain these.
A class that takes only `**settings` has them as read-only attributes, and `changed(…)` returns a copy with
some of them changed. `make reference` writes this page from the code."""


def own_members(kind):
    """Without what is listed under one of its parents, or among the settings."""
    settings = () if kind in RETURNED.values() else getattr(kind, "model_fields", ())
    parents = [each for each in kind.__mro__[1:] if each in (World, AnimalsView, Shape, Settings)]
    return sorted(all_members(kind).difference(settings, *map(all_members, parents)))


@functools.cache
def all_members(kind):
    found = set()
    for each in kind.__mro__:
        if each.__module__.startswith("teem."):
            nodes = ast.walk(ast.parse(inspect.getsource(each)))
            stored = [
                node for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
            ]
            found |= {node.attr for node in stored if getattr(node.value, "id", None) == "self"}
            found |= {*vars(each), *inspect.get_annotations(each)}
    return {key for key in found if key[0] != "_"} - {*dir(pydantic.BaseModel), "model_post_init"}


def signature(function):
    """Without annotations, which may be made more exact."""
    if inspect.isclass(function) and issubclass(function, pydantic.BaseModel):
        return "(**settings)"
    full = inspect.signature(function)
    parameters = [
        each.replace(annotation=each.empty) for each in full.parameters.values() if each.name != "self"
    ]
    return str(full.replace(parameters=parameters, return_annotation=full.empty)).replace("Ellipsis", "…")


def member_line(kind, key):
    member = inspect.getattr_static(kind, key, None)
    is_method = inspect.isfunction(member) or isinstance(member, classmethod | staticmethod)
    return key + signature(getattr(kind, key)) if is_method else key


def entry(name, thing):
    """Its own line, the first of its docstring, and its members' lines."""
    about = "" if isinstance(thing, str | float) else (inspect.getdoc(thing) or "").partition("\n")[0]
    if not callable(thing):
        return name, about, []
    if not inspect.isclass(thing):
        return name + signature(thing), about, []
    if issubclass(thing, Exception):
        return name, about, []
    members = [member_line(thing, key) for key in own_members(thing)]
    return name + ("" if name in MADE_BY_TEEM else signature(thing)), about, members


def sections():
    modules = {f"teem{name}": importlib.import_module(f"teem{name}") for name in MODULES}
    found = {name: [entry(key, getattr(each, key)) for key in each.__all__] for name, each in modules.items()}
    return found | {"returned": [entry(*each) for each in RETURNED.items()]}


def page():
    blocks = [OPENING]
    for section, entries in sections().items():
        blocks.append("## What teem returns" if section == "returned" else f"## `{section}`")
        lines = []
        for line, about, members in entries:
            lines.append(f"- **`{line}`** {about}".rstrip())
            lines += [f"  - {' · '.join(f'`{each}`' for each in members)}"] * bool(members)
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
