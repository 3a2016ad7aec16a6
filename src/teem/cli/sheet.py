"""The command that draws a sprite sheet."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from teem.cli.commands import Plugins, _loaded, app, running
from teem.errors import TeemError, unknown

if TYPE_CHECKING:
    from teem.species.species import Species


@app.command()
def sheet(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SPECIES",
            help="A built-in species or look, or a species file. With --group, a scene or a bake.",
        ),
    ],
    output: Annotated[str, typer.Option("--output", "-o", help="A .png. A .json is written beside it.")],
    view: Annotated[str, typer.Option(help="top or side.")] = "top",
    pixels: Annotated[
        int | None, typer.Option(help="Along the body's length or span. By default, 96.")
    ] = None,
    phases: Annotated[int, typer.Option(help="The frames in each clip.")] = 12,
    directions: Annotated[
        int | None, typer.Option(help="4 or 8, to see it at a slant from above, facing so many ways.")
    ] = None,
    color: Annotated[str | None, typer.Option(help="The main color, such as orange or '#804020'.")] = None,
    model: Annotated[str | None, typer.Option(metavar="FILE", help="Your own glTF or OBJ body.")] = None,
    group: Annotated[
        str | None, typer.Option(help="Draw this group of a scene, as it is set up there.")
    ] = None,
    kind: Annotated[str | None, typer.Option(help="Which one, of a mix.")] = None,
    plugins: Plugins = None,
) -> None:
    """Draw a body's clips as a sprite sheet, for a 2D engine."""
    from teem.export.sheets import write_sheet
    from teem.species.body_model import check_model

    species = _species(source, group, plugins)
    bodies = {name: each.body for name, each in species.kinds.items()} or {species.name: species.body}
    if kind is None and len(bodies) > 1:
        raise TeemError(f"a sheet shows one body; choose --kind among {', '.join(bodies)}")
    if kind is not None and kind not in bodies:
        raise TeemError(f"--kind: {unknown('kind', kind, bodies)}")
    body = bodies[kind] if kind else next(iter(bodies.values()))
    if model is not None:
        body = body.changed(model=model, sprite=None, **({"color": color} if color else {}))
        assert body.model is not None
        check_model(body.model, body.shape)
    if directions is not None:
        if view == "side":
            raise TeemError("--directions: is for a view from above; leave it out, or give --view top")
        body = body.changed(directions=directions)
    beside = write_sheet(species, body, output, view=view, pixels=pixels, phases=phases, color=color)
    print(f"Wrote {output} and {beside}")


def _species(source: str, group: str | None, plugins: list[Path] | None) -> "Species":
    from teem.species.body import looks
    from teem.species.presets import built_in, plain_name
    from teem.species.species import Species, read_species

    if group is not None:
        with _loaded(source, None, None, plugins) as world:
            if group not in world.groups:
                raise TeemError(f"--group: {unknown('group', group, world.groups)}")
            return world.groups[group].species
    if plain_name(source) in looks().keys() - built_in("species").keys():
        return Species().changed(body={"look": source})
    with running(plugins):
        return read_species(source)
