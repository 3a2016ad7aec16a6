"""Every command and output, and worlds in threads and processes. It runs in an empty folder."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

import teem

SCENE = "la scène/vallée 谷.toml"
FILES = {
    SCENE: """
        [terrain]
        file = "relief é.png"
        size = 300
        height_range = [0, 20]
        [[mesh]]
        file = "tour é.obj"
        [[group]]
        species = "étourneau.toml"
        count = 600
        at = [0, 0]
    """,
    "la scène/étourneau.toml": 'based_on = "starling"',
    "la scène/tour é.obj": "v 40 0 0\nv 50 0 0\nv 45 60 5\nf 1 2 3",
    "mon greffon é.py": "import teem\n@teem.measure.register\ndef top(all):\n  return all.positions.max()",
}
BRIEFLY = "--seconds", "0.2"
SMALL = "--size", "64x48", "--quality", "low", "--fps", "10"


def command(*words):
    subprocess.run([sys.executable, "-m", "teem", *words], check=True)


def written(name):
    return f"sortie é 谷/{name}"


def final_hash(threads=None):
    world = teem.load(SCENE, threads=threads)
    world.run(0.5)
    return world.state_hash()


def main():
    Path(SCENE).parent.mkdir()
    Image.fromarray(np.arange(64, dtype=np.uint8).reshape(8, 8)).save("la scène/relief é.png")
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")

    expected = final_hash()
    with ThreadPoolExecutor(2) as threads:
        assert set(threads.map(final_hash, (1, 2, 2))) == {expected}
    for method in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context(method).Pool(1) as workers:
            assert workers.apply_async(final_hash).get(300) == expected, method

    world = teem.load(SCENE)
    # The second time, each takes the place of what is there.
    for _ in range(2):
        world.save(written("partie é.teem"))
        assert teem.restore(written("partie é.teem")).state_hash() == world.state_hash()
        for kind in ("npz", "csv", "glb", "usdc", "usda", "godot", "three"):
            teem.bake(world, written(f"vol é.{kind}"), seconds=0.1, habitat=kind != "csv", detail=3)
        teem.bake(written("vol é.npz"), written("copie é.glb"))
    for name in ("film é.mp4", "film é.gif", "film é.png", "images é/##.png"):
        teem.render.record(world, written(name), seconds=0.2, fps=10, size=(64, 48), quality="low")

    command("list")
    command("new", written("neuve é.toml"))
    command("check", SCENE)
    command("addon", "-o", written("module é.zip"))
    command("sheet", "koi", "-o", written("koï.png"), "--pixels", "16")
    command("render", written("vol é.npz"), "-o", written("reprise é.png"), *SMALL)
    command("measure", written("vol é.csv"), "-o", written("mesures é.json"))
    varied = "--vary", "group.étourneau.count=5,9", "--plugin", "mon greffon é.py", "--workers", "1"
    command("sweep", SCENE, *varied, *BRIEFLY, "-o", written("table é.csv"))
    assert "étourneau" in Path(written("table é.csv")).read_text(encoding="utf-8")
    command("dataset", SCENE, "-o", written("données"), *BRIEFLY, *SMALL)
    assert not list(Path().rglob(".teem-*")), "no draft is left"


if __name__ == "__main__":
    main()
