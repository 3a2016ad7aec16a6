"""The commands that measure animals, and fit a species to them."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

import typer

from teem.cli.batch import Restart, Scheduler, Workers, pairs, resumable
from teem.cli.commands import Device, Plugins, Seed, Threads, app, running
from teem.cli.terminal import progress
from teem.cli.track_options import reads_tracks
from teem.files import check_replaceable

Span = Annotated[int, typer.Option(help="Rates are differences over ± this many frames.")]
Lag = Annotated[float, typer.Option(help="Persistence compares headings this many seconds apart.")]


@app.command()
@reads_tracks
def measure(
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help="Scenes, bakes, or CSV or NPZ tracks.")
    ],
    outputs: Annotated[
        list[str] | None,
        typer.Option("--output", "-o", help=".csv or .json, or .png, .svg or .pdf for plots."),
    ] = None,
    series: Annotated[bool, typer.Option("--series", help="Write every moment, not the medians.")] = False,
    distributions: Annotated[
        bool, typer.Option("--distributions", help="Write percentiles and histograms, not the medians.")
    ] = False,
    seconds: Annotated[
        float | None, typer.Option(help="By default, 30 of a scene and all of a file.")
    ] = None,
    warmup: Annotated[float, typer.Option(help="The seconds that a scene runs first.")] = 0,
    every: Annotated[float | None, typer.Option(help="The seconds between moments.")] = None,
    fps: Annotated[
        float | None, typer.Option(help="The frame rate of tracks without times, or of a scene.")
    ] = None,
    span: Span = 2,
    lag: Lag = 0.25,
    link: Annotated[float | None, typer.Option(help="Neighbors this near are in one sub-flock.")] = None,
    seed: Seed = None,
    threads: Threads = None,
    device: Device = "cpu",
    plugins: Plugins = None,
    *,
    tracks: dict[str, Any],
) -> None:
    """Measure motion, spacing, order and shape. Several sources are shown side by side."""
    from teem.measure import measuring, writing
    from teem.measure.recordings import is_track_file
    from teem.measure.results import Measures, percentile_table, table
    from teem.readers.tracking.sightings import warn_unused
    from teem.scene.loading import load

    for output in outputs or ():
        writing.check_output(output)
    of_scenes: dict[str, Any] = {"warmup": warmup}
    of_both: dict[str, Any] = {
        "seconds": seconds,
        "every": every,
        "fps": fps,
        "span": span,
        "lag": lag,
        "link": link,
    }
    kinds = {is_track_file(source) for source in sources}
    if kinds == {True}:
        unused = {"seed": seed, "threads": threads, "device": None if device == "cpu" else device}
        warn_unused(sources[0], "it is a recording", **unused)
    warn_unused(sources[0], "there is no --output", series=(series and not outputs) or None)
    found: dict[int, Measures] = {}
    # Recordings go first, so that scenes can be watched at the same frame rate.
    for number, source in sorted(enumerate(sources), key=lambda each: not is_track_file(each[1])):
        is_recording = is_track_file(source)
        if found and not is_recording and len(kinds) > 1:
            of_both["fps"] = fps or next(iter(found.values())).fps
        # Among sources of both kinds each gets its own options. Otherwise `measure` names the idle ones.
        own = of_scenes | tracks if len(kinds) == 1 else tracks if is_recording else of_scenes
        with running(plugins if not found else None), progress("Measuring") as show:
            subject = source if is_recording else load(source, seed=seed, threads=threads, device=device)
            result = measuring.measure(subject, progress=show, **of_both, **own)
        found[number] = dataclasses.replace(result, source=Path(source).name)
    results = [found[number] for number in sorted(found)]
    print(f"{table(*results)}\n\n{percentile_table(*results)}")
    for output in outputs or ():
        check_replaceable(output)
    for output in outputs or ():
        writing.write(output, *results, series=series, distributions=distributions)
        print(f"Wrote {output}")


@app.command()
@reads_tracks
def fit(
    source: Annotated[str, typer.Argument(metavar="TRACKS", help="CSV or NPZ tracks, or a bake.")],
    species: Annotated[str, typer.Option(help="The preset or species file to start from.")],
    output: Annotated[
        str, typer.Option("--output", "-o", help="A .toml. The species and the report go beside it.")
    ],
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY[=LOW..HIGH]", help="Search these settings, in place of the usual ones."),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Hold a setting, such as scale=0.3."),
    ] = None,
    runs: Annotated[int, typer.Option(help="About how many runs the search takes.")] = 500,
    seed: Annotated[int, typer.Option(help="The same seed gives the same fit.")] = 0,
    seconds: Annotated[float | None, typer.Option(help="How much of the recording to use.")] = None,
    group: Annotated[str | None, typer.Option(help="The recording's group, if it has several.")] = None,
    fps: Annotated[float | None, typer.Option(help="The frame rate of tracks without times.")] = None,
    span: Span = 2,
    lag: Lag = 0.25,
    scheduler: Scheduler = None,
    workers: Workers = None,
    restart: Restart = False,
    *,
    tracks: dict[str, Any],
) -> None:
    """Fit a species to real tracks, and write a scene that resembles them. An interrupted fit resumes."""
    from teem.fitting import fit as run

    with resumable(), running(None), progress("Fitting", "run") as report:
        result = run(
            source,
            species,
            output,
            vary=pairs("--vary", [each if "=" in each else f"{each}=" for each in vary or ()]),
            settings={name: _value(text) for name, text in pairs("--set", settings).items()},
            runs=runs,
            seed=seed,
            seconds=seconds,
            group=group,
            fps=fps,
            span=span,
            lag=lag,
            scheduler=scheduler,
            workers=workers,
            restart=restart,
            progress=report,
            **tracks,
        )
    print(f"{result}\n\nWrote {', '.join(map(str, result.files))}")


def _value(text: str) -> Any:
    """As in TOML, where text needs no quotes."""
    from teem.readers.toml import parsed

    try:
        return parsed(f"value = {text}")["value"]
    except ValueError:
        return text
