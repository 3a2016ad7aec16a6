"""The commands and their options. What they need is imported on use, so that `--help` is quick."""

import atexit
import contextlib
import gc
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from teem.cli.options import camera_from, place_from, size_from
from teem.cli.terminal import compile_notices, progress, say, show_warnings_plainly
from teem.cli.track_options import plays_tracks
from teem.errors import TeemError
from teem.files import drafting, noting_inputs, whole_output
from teem.plugins import fault_in_plugin, run_plugins
from teem.version import __version__

if TYPE_CHECKING:
    from teem.simulation.world import World

BAD_INPUT = 2
# Importing makes a million objects that stay. Python would look through them after every 700.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)

Scene = Annotated[str, typer.Argument(metavar="SCENE", help="A scene file, or a built-in scene's name.")]
Source = Annotated[
    str,
    typer.Argument(metavar="SCENE", help="A scene file, a built-in scene's name, an .npz bake, or tracks."),
]
Seconds = Annotated[
    float | None, typer.Option(help="How long to run. By default 10, what a loop needs, or all of a bake.")
]
Fps = Annotated[float | None, typer.Option(help="Frames a second. By default 30, or a bake's own.")]
Seed = Annotated[int | None, typer.Option(help="Replaces the scene's seed.")]
Warmup = Annotated[float | None, typer.Option(help="The seconds to run first. Replaces the scene's.")]
Loop = Annotated[
    bool, typer.Option("--loop", help="Lead the animals round, so that it repeats with no seam.")
]
Threads = Annotated[int | None, typer.Option(help="Use at most this many cores.")]
Device = Annotated[
    str, typer.Option(help="Where the animals are simulated: cpu, or cuda for an NVIDIA card.")
]
Plugins = Annotated[
    list[Path] | None,
    typer.Option(
        "--plugin", metavar="FILE", help="Run a Python file that registers behaviors, routines and measures."
    ),
]
Size = Annotated[str, typer.Option(metavar="WxH", help="In pixels.")]
CameraText = Annotated[
    str | None,
    typer.Option(
        "--camera",
        metavar="KIND,KEY=VALUE",
        help="orbit or follow, and any keys of a scene's [camera] table: 'orbit,speed=20' or "
        "'position=[0,-200,90],target=[0,0,60]'.",
    ),
]
Follow = Annotated[str | None, typer.Option(metavar="ID|GROUP", help="Fly with one animal.")]
Overlays = Annotated[
    list[str] | None,
    typer.Option(
        "--overlay",
        metavar="NAMES",
        help="Any of path, destination, forces, neighbors, labels, perches, highlight, no_plants and "
        "timings, with commas between.",
    ),
]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"teem {__version__}")
        raise typer.Exit


@app.callback()
def _teem(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Fill a world with life. Try: teem view murmuration"""
    # The viewer saves a scene over itself.
    if context.invoked_subcommand != "view":
        context.with_resource(noting_inputs())


@app.command()
@plays_tracks
def view(
    scene: Source,
    size: Size = "1280x720",
    quality: Annotated[str | None, typer.Option(help="low, medium or high. By default, what suits.")] = None,
    camera: CameraText = None,
    follow: Follow = None,
    overlays: Overlays = None,
    paused: Annotated[bool, typer.Option("--paused", help="Start paused.")] = False,
    warmup: Warmup = None,
    seed: Seed = None,
    threads: Threads = None,
    device: Device = "cpu",
    plugins: Plugins = None,
    *,
    tracks: dict[str, Any],
) -> None:
    """Watch and tune a scene in a window. Saving its file reloads it."""
    from teem.viewer import view as open_window

    with running(plugins), _with_a_body(scene, tracks) as source:
        open_window(
            source,
            size=size_from(size),
            quality=quality,
            camera=camera_from(camera, follow),
            overlays=",".join(overlays or []),
            paused=paused,
            seed=seed,
            warmup=warmup,
            threads=threads,
            device=device,
        )


@app.command()
@plays_tracks
def render(
    scene: Source,
    output: Annotated[
        str,
        typer.Option(
            "--output", "-o", help=".mp4, .mov, .webm, .gif, .png (the last frame) or frames/%04d.png."
        ),
    ],
    seconds: Seconds = None,
    fps: Fps = None,
    warmup: Warmup = None,
    loop: Loop = False,
    size: Size = "1280x720",
    quality: Annotated[str, typer.Option(help="low, medium or high.")] = "medium",
    camera: CameraText = None,
    follow: Follow = None,
    overlays: Overlays = None,
    credit: Annotated[str | None, typer.Option(help="A line for the picture's corner.")] = None,
    transparent: Annotated[
        bool,
        typer.Option("--transparent", help="Only the animals, with alpha. The habitat still hides them."),
    ] = False,
    shutter: Annotated[
        float, typer.Option(metavar="DEGREES", help="The shutter angle for motion blur. Film has 180.")
    ] = 0,
    first_frame: Annotated[int, typer.Option(help="The number of the first of numbered frames.")] = 0,
    seed: Seed = None,
    threads: Threads = None,
    device: Device = "cpu",
    plugins: Plugins = None,
    *,
    tracks: dict[str, Any],
) -> None:
    """Draw a scene to a video or to pictures. It needs no display."""
    from teem.export.bake import timing
    from teem.render import record
    from teem.render.output.recording import check_output
    from teem.render.overlays.marks import checked_overlays

    check_output(Path(output), transparent=transparent, shutter=shutter, first_frame=first_frame)
    pixels, chosen = size_from(size), camera_from(camera, follow)
    shown = checked_overlays(",".join(overlays or []))
    with contextlib.ExitStack() as stack:
        source = stack.enter_context(_with_a_body(scene, tracks))
        world = stack.enter_context(_loaded(source, seed, threads, plugins, warmup, device))
        seconds, fps = timing(world, seconds, fps, loop=loop)
        record(
            stack.enter_context(_looping(world, Path(output), seconds, fps)) if loop else world,
            output,
            seconds=seconds,
            fps=fps,
            size=pixels,
            quality=quality,
            camera=chosen,
            overlays=shown,
            credit=credit,
            transparent=transparent,
            shutter=shutter,
            first_frame=first_frame,
            progress=stack.enter_context(progress("Rendering")),
        )
    print(f"Wrote {output}")


@app.command()
def pack(
    scene: Source,
    output: Annotated[str, typer.Option("--output", "-o", help="A .teempack file.")],
    species: Annotated[
        list[str] | None,
        typer.Option(
            help='A preset or a species file that the game can add, or "all" the presets. Repeat it for more.'
        ),
    ] = None,
    detail: Annotated[int, typer.Option(help="The bodies' finest level: 0 to 3.")] = 1,
    warmup: Warmup = None,
    seed: Seed = None,
    threads: Threads = None,
) -> None:
    """Write a scene after its warm-up, for the engine to run in a game."""
    from teem.simulation.frames import warm_up
    from teem.species.presets import built_in

    names = [
        name for each in species or () for name in (sorted(built_in("species")) if each == "all" else [each])
    ]
    with _loaded(scene, seed, threads, None, warmup) as world:
        warm_up(world)
        world.pack(output, species=names, detail=detail)
    print(f"Wrote {output}")


@app.command()
@plays_tracks
def bake(
    scene: Source,
    output: Annotated[
        str,
        typer.Option(
            "--output", "-o", help=".npz, .csv, .glb, .usdc or .usda, or a folder: .godot or .three."
        ),
    ],
    seconds: Seconds = None,
    fps: Fps = None,
    warmup: Warmup = None,
    loop: Loop = False,
    habitat: Annotated[
        bool | None,
        typer.Option(
            help="Include the habitat as meshes. By default an NPZ has it only for playback.",
            show_default=False,
        ),
    ] = None,
    detail: Annotated[
        int | None,
        typer.Option(help="The bodies': 0, the finest, to 3. By default, what suits their number."),
    ] = None,
    origin: Annotated[
        str | None, typer.Option(metavar="X,Y,Z", help="The place that becomes an engine's origin.")
    ] = None,
    seed: Seed = None,
    threads: Threads = None,
    device: Device = "cpu",
    plugins: Plugins = None,
    *,
    tracks: dict[str, Any],
) -> None:
    """Write the animals' motion for another program, or convert a bake."""
    from teem.export.bake import bake as bake_world
    from teem.export.formats import format_of

    format_of(output)
    place = place_from("--origin", origin)
    with (
        _with_a_body(scene, tracks) as source,
        _loaded(source, seed, threads, plugins, warmup, device) as world,
        progress("Baking") as report,
    ):
        bake_world(
            world,
            output,
            seconds=seconds,
            fps=fps,
            loop=loop,
            habitat=habitat,
            detail=detail,
            origin=place,
            progress=report,
        )
    print(f"Wrote {output}")


@app.command()
def addon(
    output: Annotated[str, typer.Option("--output", "-o", help="A .zip.")] = "teem_blender.zip",
) -> None:
    """Write the add-on that brings .npz bakes into Blender."""
    from teem.export.addon import write_addon

    write_addon(output)
    print(f"Wrote {output}. Drag it into Blender's window to install it.")


@app.command()
def new(file: Annotated[Path, typer.Argument(metavar="FILE", help="Such as scene.toml.")]) -> None:
    """Write a scene file that explains every setting."""
    from teem.scene.template import template

    if file.exists() or file.is_symlink():
        raise TeemError(f"{file}: exists already; choose another name, or delete it first")
    with whole_output(file) as draft:
        draft.write_text(template(), encoding="utf-8")
    print(f"Wrote {file}. Next: teem render {file} -o flock.mp4")


@app.command()
def check(scene: Scene, seed: Seed = None, device: Device = "cpu", plugins: Plugins = None) -> None:
    """Check a scene and sum it up."""
    from teem.cli.summaries import summary

    with _loaded(scene, seed, None, plugins, device=device) as world:
        print(f"{scene}: OK\n{summary(world)}")


@app.command("list")
def list_built_in(plugins: Plugins = None) -> None:
    """List the built-in scenes, species, behaviors, routines and looks."""
    from teem.cli.summaries import catalog

    run_plugins(plugins or [])
    print(catalog())


@contextlib.contextmanager
def _loaded(
    scene: str,
    seed: int | None,
    threads: int | None,
    plugins: list[Path] | None,
    warmup: float | None = None,
    device: str = "cpu",
) -> Iterator["World"]:
    from teem.export.playback import is_bake, play
    from teem.scene.loading import load
    from teem.simulation.restoring import restore
    from teem.simulation.storage.unpacking import is_pack

    for option, value in (("--seed", seed), ("--warmup", warmup)):
        if (is_bake(scene) or is_pack(scene)) and value is not None:
            raise TeemError(
                f"{option}: a bake or a pack is one run of its scene; leave it out, or pass the scene"
            )
    with running(plugins):
        yield (
            play(scene)
            if is_bake(scene)
            else restore(scene, threads=threads, device=device)
            if is_pack(scene)
            else load(scene, seed=seed, warmup=warmup, threads=threads, device=device)
        )


@contextlib.contextmanager
def _with_a_body(source: str, tracks: dict[str, Any]) -> Iterator[str]:
    """The source itself, or for tracks a bake of them that lasts as long as the block."""
    from teem.export.posed_tracks import as_a_bake

    with as_a_bake(source, **tracks) as file:
        yield str(file)


@contextlib.contextmanager
def _looping(world: "World", output: Path, seconds: float, fps: float) -> Iterator["World"]:
    from teem.export.bake import bake as bake_world
    from teem.export.playback import play

    with drafting(output) as folder:
        with progress("Closing the loop") as report:
            bake_world(world, Path(folder, "loop.npz"), seconds=seconds, fps=fps, loop=True, progress=report)
        playback = play(Path(folder, "loop.npz"))
        with contextlib.closing(playback):
            yield playback


@contextlib.contextmanager
def running(plugins: list[Path] | None) -> Iterator[None]:
    run_plugins(plugins or [])
    try:
        with compile_notices():
            yield
    except Exception as error:
        if fault := fault_in_plugin(error, plugins or []):
            raise TeemError(fault) from None
        raise


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # nor need they be looked through at the end
    show_warnings_plainly()
    # Unwinding removes the drafts.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    for stream in (sys.stdout, sys.stderr):
        # A console or pipe that lacks a character such as ² gets a stand-in, not a crash.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="teem")
    except TeemError as error:
        say(f"error: {error}")
        sys.exit(BAD_INPUT)
