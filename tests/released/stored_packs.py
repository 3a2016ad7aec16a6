"""The packs that a release stores. Run it once for a new format version, as `stored_packs.py pack2`."""

import json
import sys
import tempfile
import zipfile
from pathlib import Path

from released import stored
from support.libraries import Game

import teem


def store(folder):
    with tempfile.TemporaryDirectory() as name:
        scratch, world = Path(name), teem.load(stored.SOURCES / "town.toml")
        world.run(stored.SAVED_AT_S)
        world.pack(pack := scratch / "town.teempack", species=["sparrow"], detail=3)
        game = Game(pack, {"chunk_size": 32, "chunk_samples": 2})
        game.add_chunk(-1, 0, [0, 0, 0, 0], None), game.add_chunk(0, 0, [0, 1, 0, 1], None)
        game.add_box([4, 4, 6], {"at": [9, 9, 3], "is_level": 1})
        (
            game.add_group("sparrow", None, {"count": 5, "is_seated": 1}),
            game.set_number(0, "behaviors.cohesion", 2),
        )
        game.add_threat([9, 9, 6], 3, 0, "cat"), game.add_trigger({"radius": 9}), game.run(1)
        (scratch / "save.teempack").write_bytes(game.saved(False))
        facts = {each.name: stored.state_of(teem.restore(each)) for each in scratch.iterdir()}
        (scratch / "facts.json").write_text(json.dumps(facts), encoding="utf-8")
        with zipfile.ZipFile(folder / "stored.zip", "x", zipfile.ZIP_LZMA) as archive:
            for path in sorted(scratch.iterdir()):
                archive.write(path, path.name)


if __name__ == "__main__":
    (target := Path(__file__).with_name(sys.argv[1])).mkdir()
    store(target)
