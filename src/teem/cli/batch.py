"""The commands that run a scene many times."""

import contextlib
import logging
from collections.abc import Iterator
from typing import Annotated

import typer

from teem.cli.commands import Plugins, Scene, Size, Warmup, app
from teem.cli.options import camera_from, size_from
from teem.cli.terminal import progress, say
from teem.errors import TeemError

Vary = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KEY=VALUES",
        help="A scene's setting and its values, such as group.starling.count=100,200 or "
        "sky.haze=START:STOP:STEP, or with --sample sky.haze=LOW..HIGH. Several make a grid.",
    ),
]
Derive = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=FORMULA", help="A setting that follows from varied ones, such as 'KEY=1+2*x'."),
]
Sample = Annotated[int | None, typer.Option(help="Run this many random combinations, not the whole grid.")]
Seeds = Annotated[int, typer.Option(help="How many seeds for each combination.")]
FirstSeed = Annotated[int | None, typer.Option(help="The first seed. By default, the scene's.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on a Dask cluster, such as tcp://10.0.0.5:8786.")
]
Workers = Annotated[int | None, typer.Option(help="Processes on this machine. By default, one a core.")]
ThreadsEach = Annotated[int | None, typer.Option(help="The cores for each run.")]
Restart = Annotated[bool, typer.Option("--restart", help="Discard earlier runs, and don't resume.")]


@app.command()
def sweep(
    scene: Scene,
    outputs: Annotated[
        list[str],
        typer.Option(
            "--output", "-o", help=".csv or .parquet, or .png, .svg or .pdf for a plot; or several."
        ),
    ],
    vary: Vary = None,
    derive: Derive = None,
    sample: Sample = None,
    seeds: Seeds = 1,
    seed: FirstSeed = None,
    seconds: Annotated[float, typer.Option(help="How long each run is measured.")] = 30,
    warmup: Warmup = None,
    every: Annotated[float, typer.Option(help="The seconds between measurements.")] = 0.5,
    link: Annotated[float | None, typer.Option(help="Neighbors this near are in one sub-flock.")] = None,
    series: Annotated[bool, typer.Option("--series", help="A row for each moment, not the medians.")] = False,
    show: Annotated[
        str, typer.Option(metavar="MEASURES", help="Those to plot, with commas between.")
    ] = "polarization,rotation",
    scheduler: Scheduler = None,
    workers: Workers = None,
    threads: ThreadsEach = None,
    restart: Restart = False,
    plugins: Plugins = None,
) -> None:
    """Measure a scene over many settings and seeds. An interrupted sweep resumes."""
    from teem.batch.sweeps import sweep as run

    with resumable(), progress("Sweeping", "run") as report:
        table = run(
            scene,
            pairs("--vary", vary),
            derive=pairs("--derive", derive),
            sample=sample,
            seeds=seeds,
            seed=seed,
            seconds=seconds,
            warmup=warmup,
            every=every,
            link=link,
            series=series,
            output=outputs,
            show=show,
            plugins=plugins or (),
            scheduler=scheduler,
            workers=workers,
            threads=threads,
            restart=restart,
            progress=report,
        )
    runs = table.rows[-1]["run"]
    print(f"Wrote {' and '.join(outputs)}, from {runs:,} run{'s' * (runs > 1)}")


@app.command()
def dataset(
    scene: Scene,
    output: Annotated[str, typer.Option("--output", "-o", metavar="FOLDER", help="Where to write it.")],
    cameras: Annotated[
        list[str] | None,
        typer.Option(
            "--camera",
            metavar="KIND,KEY=VALUE",
            help="As for render, or 'scene' for the scene's own. Several film the same run.",
        ),
    ] = None,
    randomize: Annotated[
        str, typer.Option(metavar="NAMES", help="What differs by seed: any of light,camera,colors, or all.")
    ] = "",
    seeds: Seeds = 1,
    seed: FirstSeed = None,
    seconds: Annotated[float, typer.Option(help="The length of each clip.")] = 5,
    warmup: Warmup = None,
    fps: Annotated[float, typer.Option(help="Frames a second.")] = 30,
    size: Size = "1280x720",
    quality: Annotated[str, typer.Option(help="low, medium or high.")] = "medium",
    images: Annotated[str, typer.Option(help="jpg or png.")] = "jpg",
    vary: Vary = None,
    derive: Derive = None,
    sample: Sample = None,
    scheduler: Scheduler = None,
    workers: Workers = None,
    threads: ThreadsEach = None,
    restart: Restart = False,
    plugins: Plugins = None,
) -> None:
    """Film clips with boxes, masks, ids and 3D positions, in MOTChallenge and COCO formats."""
    from teem.batch.datasets import dataset as run

    with resumable(), progress("Filming") as report:
        clips = run(
            scene,
            output,
            cameras=[None if text.strip() == "scene" else camera_from(text, None) for text in cameras or ()],
            randomize=randomize,
            seeds=seeds,
            seed=seed,
            seconds=seconds,
            warmup=warmup,
            fps=fps,
            size=size_from(size),
            quality=quality,
            images=images,
            vary=pairs("--vary", vary),
            derive=pairs("--derive", derive),
            sample=sample,
            plugins=plugins or (),
            scheduler=scheduler,
            workers=workers,
            threads=threads,
            restart=restart,
            progress=report,
        )
    print(f"Wrote {output}, with {len(clips):,} clip{'s' * (len(clips) > 1)}")


def pairs(option: str, texts: list[str] | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts or ():
        key, equals, value = (part.strip() for part in text.partition("="))
        if not (key and equals):
            raise TeemError(f"{option} should be KEY=…, such as group.starling.count=100,200, not {text!r}")
        if key in found:
            raise TeemError(f"{option} has {key} twice; give it once")
        found[key] = value
    return found


@contextlib.contextmanager
def resumable() -> Iterator[None]:
    # Dask logs tracebacks for faults that teem explains.
    logging.disable(logging.ERROR)
    try:
        yield
    except KeyboardInterrupt:
        say("Interrupted. The finished runs are kept, and the same command resumes.")
        raise
