"""Follows a page of the manual as a reader would, block by block, but short and small.

A Python or TOML block whose first line is a comment such as `# swift.toml` is saved under that name.
"""

import inspect
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import trimesh
import typer
from PIL import Image

import teem
import teem.render
import teem.viewer
from support import recordings
from support.aseprite import write_sheet
from support.environment import ROOT
from teem.cli.commands import app
from teem.render.overlays.marks import checked_overlays

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

SAMPLES = {
    "valley.tif": "heightmap/rmnp-dem.tif",
    "alps.png": "heightmap/alps-montblanc.png",
    "level.glb": "level/pathfinding_level.glb",
    "pigeon.glb": "animal/pigeon.glb",
    "green.png": "sprite/fishGreen.png",
    "pink.png": "sprite/fishGreen.png",
}
# The later of two equal options counts.
SMALL_PICTURES = "--seconds 0.07 --size 64x36 --quality low"
SHORTENED = {
    "render": SMALL_PICTURES,
    "dataset": f"{SMALL_PICTURES} --seeds 1",
    "bake": "--seconds 0.1",
    "measure": "--seconds 0.5",
    "sweep": "--seconds 0.5 --seeds 1 --sample 2 --workers 1",
    "fit": "--runs 50",
    "sheet": "--pixels 16 --phases 2",
}
VIEW_SIGNATURE = inspect.signature(teem.viewer.view)
# tests/gpu runs teem on a card, and the block that calls `on_device`.
WITHOUT_A_CARD = {'device="cuda"': 'device="cpu"', "--device cuda": "--device cpu", "1_000_000": "100"}


def blocks(page):
    """Each one's language and text, in order."""
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"))


def commands(text):
    return [words for line in text.replace("\\\n", "").splitlines() if (words := shlex.split(line, True))]


def _write_stage(file):
    stage = trimesh.Scene(trimesh.creation.box((8, 8, 8)))
    stage.graph.update("sill", translation=(0, 4.05, 0))
    stage.export(file)


def _write_tiled_map(file):
    Path(file).write_text(
        '<map orientation="orthogonal" width="2" height="2" tilewidth="16" tileheight="16">'
        '<layer name="Platforms" width="2" height="2"><data encoding="csv">0,0,1,1</data></layer></map>'
    )


def _write_farm(file):
    things = {
        "Platforms": 'x="0" y="144" width="160" height="16"',
        "Wires": 'x="16" y="48" width="64"',
        "Garden": 'x="40" y="130"',
        "Pond": 'x="160" y="100" width="160" height="60"',
        "Spawns": 'name="Nest" x="60" y="80"',
    }
    layers = (f'<objectgroup name="{name}"><object {own}/></objectgroup>' for name, own in things.items())
    Path(file).write_text(
        f'<map width="20" height="10" tilewidth="16" tileheight="16">{"".join(layers)}</map>'
    )


def _write_tracks(file):
    rows = [f"{frame},{animal},{frame + animal},{animal**2}" for frame in range(30) for animal in range(9)]
    Path(file).write_text("\n".join(["frame,id,x,y", *rows]))


def _table(header, row):
    """`row` has the frame's number in each pair of braces."""
    return lambda file: Path(file).write_text("\n".join([header, *map(row.format, range(10))]))


MADE = {
    "valley.jpg": Image.new("RGB", (16, 16), "green").save,
    "set.glb": _write_stage,
    "reef.tmx": _write_tiled_map,
    "farm.tmx": _write_farm,
    "robin.json": lambda _: write_sheet(Path(), [("idle", 1), ("fly", 2)], name="robin"),
    "experiment.csv": _write_tracks,
    "swarm.csv": lambda file: recordings.swarm(file, seconds=3),
    "geese.csv": _table("timestamp,location-long,location-lat", "2024-05-01 06:0{0}:00,12.00{0},55"),
    "flies.csv": _table("track,frame_idx,head.x,head.y,thorax.x,thorax.y", "a,{0},{0},1,{0},0"),
    "trial_fish0.csv": _table("time,X#wcentroid (cm),Y#wcentroid (cm)", "{0},{0},1"),
}


class Reader:
    """It works in the current folder."""

    def __init__(self, monkeypatch, find_samples):
        self._find_samples, self.names = find_samples, {"__name__": "__main__"}
        record, clip, sweep = teem.render.record, teem.render.clip, teem.sweep
        brief = {"seconds": 0.07, "size": (64, 36), "quality": "low"}
        monkeypatch.setattr(teem.render, "record", lambda *given, **more: record(*given, **more | brief))
        monkeypatch.setattr(teem.render, "clip", lambda *given, **more: clip(*given, **more | brief))
        monkeypatch.setattr(teem, "sweep", lambda *given, **more: sweep(*given, **more, workers=1))
        for module in (teem, teem.viewer):
            monkeypatch.setattr(module, "view", _view_without_a_window)

    def follow(self, language, text):
        for old, new in WITHOUT_A_CARD.items():
            text = text.replace(old, new)
        self._provide_files(re.sub(r"(?m)(^| )# .*", "", text))
        named = re.match(r"# (\w+\.(?:py|toml))\n", text)
        file = Path(named[1] if named else f"block.{language}")
        file.write_text(text, encoding="utf-8")
        if language == "python":
            code = compile(text, file, "exec")
            if "on_device()" not in text:
                exec(code, self.names)
        elif language == "toml" and "based_on" in tomllib.loads(text):
            teem.World().add(teem.Species.load(file), count=1)
        elif language == "toml":
            teem.load(file).run(0.05)
        elif language == "sh":
            for program, *arguments in commands(text):
                if program == "teem":
                    _run_teem(arguments)

    def _provide_files(self, text):
        for name in re.findall(r"\w+\.\w+", text):
            if name in SAMPLES:
                shutil.copy(self._find_samples() / SAMPLES[name], name)
            elif name in MADE:
                MADE[name](name)


def _run_teem(arguments):
    main, (name, *options) = typer.main.get_command(app), arguments
    as_written = main.commands[name].make_context(name, list(options)).params
    if as_written.get("scheduler"):  # tests/batch/test_cluster.py has a cluster
        return
    shortened = SHORTENED.get(name, "").split()
    if "warmup" in as_written and not as_written.get("scene", "").endswith((".npz", ".csv")):
        shortened += ["--warmup", "0"]
    assert not main([*arguments, *shortened], standalone_mode=False)
    for output in as_written.get("outputs") or filter(None, [as_written.get("output")]):
        assert Path(output).exists()


def _view_without_a_window(scene, **options):
    """tests/viewer/test_viewer.py opens real windows."""
    VIEW_SIGNATURE.bind(scene, **options)
    checked_overlays(options.get("overlays", ()))
    return teem.play(scene) if scene.endswith(".npz") else teem.load(scene)
