"""The fitted scene and species, as commented TOML."""

import os
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from teem.fitting.arena import Arena
from teem.fitting.ranges import dotted
from teem.fitting.results import SIGNATURE, Fit, score_table
from teem.species.presets import built_in

_WIDTH = 108
_NOTES = {
    "tick_rate": "a multiple of the recording's frame rate",
    "warmup": "s; they settle before anything is measured or filmed",
    "source": "Animals appear in these boxes, so many a second.",
    "sink": "They are removed once they are well out of view.",
    "observed": "`teem measure` counts only those in this box, as the cameras did.",
    "camera": "It stands beside the stream.",
    "bounds": "All that the tracks cover.",
    "marker": "The middle of the swarm.",
}


def scene_text(
    arena: Arena,
    base: Path,
    folder: Path,
    settings: Mapping[str, Any],
    fit: Fit | None = None,
    fps: float = 0.0,
) -> str:
    """`base` is the file of the species that it starts from, and `folder` is where the scene will be."""
    lines = (
        []
        if fit is None
        else [
            *_comment(f"{SIGNATURE}: the {base.stem}, fitted to {fit.source}. {arena.about}"),
            *_comment(
                f"To compare them: teem measure SCENE --warmup {arena.scene['warmup']:g} --fps {fps:.4g}"
            ),
            "#",
            *_comment(
                "Half of the recording was held out. The floor is the distance between its two halves."
            ),
            *(f"# {line}" for line in score_table(fit).splitlines()),
            "",
        ]
    )
    tables = {key: value for key, value in arena.scene.items() if isinstance(value, dict | list)}
    lines += _keys(
        {"version": 1} | {key: arena.scene[key] for key in arena.scene if key not in tables}, _NOTES
    )
    if sources := tables.pop("source", None):
        rows = (", ".join(f"{key} = {_spelled(value)}" for key, value in each.items()) for each in sources)
        lines += ["", *_comment(_NOTES["source"]), "source = [", *(f"    {{ {row} }}," for row in rows), "]"]
    group = (
        {"name": base.stem, "species": _named(base, folder)}
        | arena.placement
        | dotted(arena.settings)
        | dict(settings)
    )
    lines += ["", "[[group]]", *_keys(group, _verdicts(fit))]
    for key, value in tables.items():
        lines += ["", *_comment(_NOTES[key])]
        for table in value if isinstance(value, list) else [value]:
            lines += [f"[[{key}]]" if isinstance(value, list) else f"[{key}]", *_keys(table, {})]
    return "\n".join(lines) + "\n"


def species_text(base: Path, folder: Path, settings: Mapping[str, Any], fit: Fit) -> str:
    about = (
        f"{SIGNATURE}: the {base.stem}, fitted to {fit.source}. "
        "Give this file's name as a group's species, or to `teem pack --species`."
    )
    head = {"version": 1, "name": base.stem, "based_on": _named(base, folder)}
    return "\n".join([*_comment(about), *_keys(head | dict(settings), _verdicts(fit))]) + "\n"


def _named(base: Path, folder: Path) -> str:
    return (
        base.stem
        if base in built_in("species").values()
        else Path(os.path.relpath(base.absolute(), folder.absolute())).as_posix()
    )


def _verdicts(fit: Fit | None) -> dict[str, str]:
    return (
        {name: f"from {each.start:g}; {each.verdict}" for name, each in fit.settings.items()} if fit else {}
    )


def _comment(text: str) -> list[str]:
    """A file's name may hold what a comment can't."""
    return [
        f"# {line}"
        for line in textwrap.wrap("".join(each if each.isprintable() else "?" for each in text), _WIDTH)
    ]


def _keys(values: Mapping[str, Any], notes: Mapping[str, str]) -> list[str]:
    lines = {
        name: f"{tomlkit.key(name.split('.')).as_string()} = {_spelled(value)}"
        for name, value in values.items()
    }
    width = max((len(lines[name]) for name in lines.keys() & notes.keys()), default=0)
    return [f"{line:{width}}  # {notes[name]}" if name in notes else line for name, line in lines.items()]


def _spelled(value: Any) -> str:
    array = tomlkit.array()
    array.append(value)
    return array.as_string()[1:-1]
