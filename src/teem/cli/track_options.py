"""The options for reading tracks, which several commands share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from teem.cli.options import columns_from

Command = Callable[..., None]

_OPTIONS: dict[str, Any] = {
    "start": Annotated[float | None, typer.Option(help="The seconds to leave out of a recording.")],
    "ids": Annotated[str | None, typer.Option(metavar="ID,ID", help="Keep only these animals' tracks.")],
    "region": Annotated[
        str | None, typer.Option(metavar="X,Y,Z,X,Y,Z", help="Keep only the tracks between two corners.")
    ],
    "axes": Annotated[
        str | None, typer.Option(metavar="A,B,C", help="The tracks' east, north and up, such as x,-z,y.")
    ],
    "unit": Annotated[float | None, typer.Option(help="The meters in one of the tracks' units.")],
    "columns": Annotated[
        list[str] | None, typer.Option("--column", help="Which column is which, such as id=track.")
    ],
    "body_part": Annotated[str | None, typer.Option(help="The one to follow, in place of their mean.")],
    "likelihood": Annotated[float | None, typer.Option(help="The least that DeepLabCut must give.")],
}
_OF_PLAYING: dict[str, Any] = {
    "species": Annotated[str | None, typer.Option(help="The body for tracks: a preset or a species file.")],
    "track_fps": Annotated[float | None, typer.Option(help="The frame rate of tracks without times.")],
}


def reads_tracks(command: Command) -> Command:
    """Add the options to a command, which gets those that were given as the dict `tracks`."""
    return _with_options(command, _OPTIONS)


def plays_tracks(command: Command) -> Command:
    return _with_options(command, _OF_PLAYING | _OPTIONS)


def _with_options(command: Command, options: dict[str, Any]) -> Command:
    @functools.wraps(command)
    def run(**given: Any) -> None:
        tracks = {name.removeprefix("track_"): given.pop(name) for name in options}
        tracks["columns"] = columns_from(tracks["columns"])
        command(**given, tracks={name: value for name, value in tracks.items() if value is not None})

    parameters = [each for each in inspect.signature(command).parameters.values() if each.name != "tracks"]
    parameters += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in options.items()
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
