"""Opening a pack in Python, by way of the snapshot in it.

A game's save still has the snapshot of the world that it began as. That gives the land and the species, and
the rest of the save is put in its terms.
"""

import io
import zipfile
import zlib
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from teem.engine.native.encoding import decoded, encoded
from teem.engine.processor import new_processor
from teem.engine.spatial.bvh import PIECE_FLOATS
from teem.engine.vectors import Vec
from teem.files import PathLike
from teem.generators.landscape import Country
from teem.habitat.land import Land, open_air
from teem.habitat.landmarks import place_from
from teem.habitat.layer import Layer
from teem.habitat.shapes import Mesh, Pieces, Shape, tessellate
from teem.habitat.shapes.rotation import quaternion_of
from teem.habitat.solids import pose_of
from teem.habitat.tiles import Tiles
from teem.habitat.water_map import WaterMap
from teem.readers.npz import MOST_ARRAY_BYTES
from teem.settings import KIND_KEY, MAX_COORDINATE_M
from teem.simulation.environment import FLOWS
from teem.simulation.packs.game import NOUNS
from teem.simulation.packs.packed_world import checked_pack
from teem.simulation.packs.sealing import MAGIC
from teem.simulation.storage import archive, stored_habitat
from teem.simulation.storage.stored_habitat import ENGINE_HABITAT

Facts = dict[str, Any]
SUFFIX = ".teempack"


def is_pack(source: object) -> bool:
    return isinstance(source, str | Path) and Path(source).suffix.lower() == SUFFIX


def as_snapshot(file: PathLike | BinaryIO) -> PathLike | BinaryIO:
    """Anything but a pack is returned as it is."""
    with archive.opened(file) as stream:
        start = stream.tell()
        is_own = stream.read(len(MAGIC)) == MAGIC.encode()
        stream.seek(start)
        if not (is_own or is_pack(file)):
            return file
        pack = decoded(checked_pack(new_processor(1), np.frombuffer(stream.read(), np.uint8)).as_bytes())
        snapshot = _inflated(pack["source"])
        if pack["is_saved"]:
            with zipfile.ZipFile(snapshot) as source, archive.writing(snapshot := io.BytesIO()) as writer:
                writer.document(_converted(pack, archive.Reader(source), writer))
                writer.add_missing(source)
        snapshot.name = str(getattr(stream, "name", "the pack"))
        return snapshot


def _inflated(source: np.ndarray) -> io.BytesIO:
    return io.BytesIO(zlib.decompressobj().decompress(source.data, MOST_ARRAY_BYTES))


def _species(pack: Facts, document: Facts, writer: archive.Writer) -> list[Facts]:
    """Those that the game added are in their own packs' snapshots, whose models and sprites are copied."""
    tables = [document["species"]]
    for each in pack.get("added_sources", ()):
        with zipfile.ZipFile(_inflated(each)) as added:
            reader = archive.Reader(added)
            own = reader.document()
            tables.append(own["species"])
            for digest in own["files"].keys() - document["files"].keys():
                document["files"][digest] = stored = own["files"][digest]
                writer.arrays(f"files/{digest}", reader.arrays(f"files/{digest}", stored["arrays"]))
    return [tables[each.get("source", 0)][each.get("index", n)] for n, each in enumerate(pack["species"])]


def _converted(pack: Facts, source: archive.Reader, writer: archive.Writer) -> Facts:
    document, world, habitat = source.document(), pack["world"], pack["habitat"]
    if pack["is_created"]:
        land = Land(_pushed_tiles(habitat), None, None, False, (), 0) if "tiles" in habitat else open_air()
        document["habitat"], document["settings"] = stored_habitat.write_land(land, writer), {}
        document["additions"] |= {"solids": {}, "next_solid": 0}
    document["habitat"]["water"] = stored_habitat.write_part(_water(habitat), writer, "habitat/water")
    writer.array(ENGINE_HABITAT, np.frombuffer(encoded(habitat), np.uint8))
    additions = _additions(habitat, document["additions"], source, writer)
    species = _species(pack, document, writer)
    keys = [each["key"] for each in additions["tiles"]]
    handles: Facts = {noun: {} for noun in (*NOUNS, "source", "sink")}
    for thing in pack["things"]:
        handles[thing.get("zone", {}).get("role", thing["noun"])][thing["name"]] = _handle(thing)
    if "tiles" in habitat and (
        pack["is_created"] or document["handles"]["chunk"] or not document["additions"]["tiles"]
    ):
        handles["chunk"] = {f"{column} {row}": {"key": (column, row)} for column, row in keys}
    for index, event in enumerate(pack["events"]):
        writer.arrays(
            f"events/{index}", {"ids": event["ids"], "positions": event["positions"].reshape(-1, 3)}
        )
    return document | {
        "settings": _settings(document["settings"], world, habitat),
        "moment": {
            key: world[key]
            for key in ("tick", "carry", "blend", "next_id", "sight_angle", "sight_distance")
            if key in world
        }
        | {
            "observer": _observer(world["observer"]),
            "sight_toward": _place(world.get("sight_toward", np.full(3, np.nan))),
        },
        "additions": additions,
        "tile_job": None,
        "handles": handles,
        "groups": [
            _group(each, species, keys, writer, f"groups/{index}")
            for index, each in enumerate(pack["groups"])
        ],
        "events": [
            {"group": each["name"]} | {key: each[key] for key in ("kind", "time", "count")}
            for each in pack["events"]
        ],
    }


def _place(point: np.ndarray) -> tuple[float, ...] | None:
    return place_from(Vec(*point.tolist()))


def _observer(point: np.ndarray) -> tuple[float, ...] | None:
    return (place := _place(point)) and (*place, 0.0)[:3]


def _plain(table: Facts | None) -> Facts | None:
    return table and {key: value for key, value in table.items() if key not in (KIND_KEY, "name")}


def _settings(before: Facts, world: Facts, habitat: Facts) -> Facts:
    day, overhead = {"hour": world["hour"], "length": world["day_length"]}, habitat.get("overhead")
    return before | {
        **{key: world[key] for key in ("tick_rate", "max_catch_up", "view_distance")},
        **{key: _plain(world[key]) for key in FLOWS},
        "seed": int(world["seed"]),
        "sleep_distance": world["waking_distance"],
        "budget": world.get("budget") or None,
        "dimensions": 2 if habitat["is_flat"] else 3,
        "view": "side" if habitat["is_side_view"] else "top",
        **({"dimensions": 2, "view": "overhead", "lift": overhead["lift"]} if overhead else {}),
        "day": (before.get("day") or {}) | day if world["has_day"] else None,
        "bounds": _bounds(habitat["bounds"], habitat["wraps"]) if "bounds" in habitat else None,
    }


def _bounds(corners: np.ndarray, wraps: bool) -> Facts:
    axes = 3 if np.isfinite(corners[[2, 5]]).any() else 2
    low, high = np.clip(corners.reshape(2, 3)[:, :axes], -MAX_COORDINATE_M, MAX_COORDINATE_M).tolist()
    return {"min": low, "max": high, "edge": "wrap" if wraps else "turn"}


def _pushed_tiles(habitat: Facts) -> Tiles:
    grid = habitat["heights"]
    return Tiles.pushed(tile_size=(grid["columns"] - 1) / grid["columns_per_m"], samples=grid["columns"])


def _water(habitat: Facts) -> WaterMap:
    grid = habitat["lakes"]
    cell = 1 / grid["columns_per_m"], 1 / grid["rows_per_m"]
    lakes = Layer(grid["values"].reshape(grid["rows"], -1), (grid["west"], grid["south"]), cell)
    return WaterMap(habitat["sea"], lakes if np.isfinite(lakes.values).any() else None)


def _additions(habitat: Facts, before: Facts, source: archive.Reader, writer: archive.Writer) -> Facts:
    """The tiles, and the shapes by which Python draws and moves solids. The engine's habitat has the rest."""
    tiles, solids = habitat.get("tiles", []), {}
    for index, tile in enumerate(tiles):
        side = habitat["heights"]["columns"]
        writer.arrays(f"tiles/{index}", {name: tile[name].reshape(side, side) for name in Country._fields})
    for each in habitat["solids"]:
        serial, folder = each["serial"], f"solids/{each['serial']}"
        if stored := before["solids"].get(str(serial)):
            solid = stored_habitat.read_solid(stored, source, folder)
        elif serial >= before["next_solid"]:
            solid = _mesh_of(habitat["solids"][each["tree_of"]])
        else:
            continue
        at, *axes = each["pose"].reshape(4, 3)
        if isinstance(solid, Shape) and np.ravel(pose_of(solid)).tolist() != each["pose"].tolist():
            solid = solid.moved(at=at, rotation=quaternion_of(np.transpose(axes)[None])[0])
        solids[serial] = stored_habitat.write_solid(solid, writer, folder)
    writer.array("perches/removed", np.empty(0, np.int64))
    return {
        "tiles": [
            {
                "key": (each["column"], each["row"]),
                "solids": each["solids"].tolist(),
                "perches": each["perches"].tolist(),
            }
            for each in tiles
        ],
        "solids": solids,
        "next_solid": habitat["next_solid"],
        "changed_solids": {},
        "perches": [],
        "next_perch": habitat["next_perch"],
        "changed_perches": [],
    }


def _mesh_of(tree: Facts) -> Mesh:
    pieces = tree["pieces"].reshape(-1, PIECE_FLOATS)
    triangles = tessellate(
        Pieces(pieces[:, :9].reshape(-1, 3, 3) + tree["center"], pieces[:, 9], np.zeros(len(pieces), bool))
    )
    return Mesh(triangles.reshape(-1, 3), np.arange(3 * len(triangles)).reshape(-1, 3), perches=False)


def _handle(thing: Facts) -> Facts:
    match thing["noun"]:
        case "threat":
            track = {"place": _place(thing["last_place"]), "velocity": thing["velocity"].tolist()}
            style = "wary" if thing.get("is_wary") else "run_around" if thing["is_run_around"] else "run_away"
            return {"at": _place(thing["at"]), "radius": thing["radius"], "style": style, "track": track}
        case "trigger":
            return (_plain(thing["zone"]) or {}) | {
                "at": _place(thing["at"]),
                "is_entered": thing["is_entered"],
            }
        case "lure":
            keys = "kind", "amount", "range", "radius", "key"
            return {"at": _place(thing["at"])} | {key: thing[key] for key in keys}
        case "region":
            return (_plain(thing["zone"]) or {}) | {"at": _place(thing["at"])}
        case "marker":
            return {"at": _place(thing["at"])}
    return {key: thing[key] for key in thing.keys() & {"serial", "first"}}


def _group(
    group: Facts, species: list[Facts], tiles: list[Any], writer: archive.Writer, folder: str
) -> Facts:
    count = group["count"]
    for name, column in group["columns"].items():
        width = group["list_width"] if name == "neighbors" else len(column) // max(count, 1)
        writer.array(f"{folder}/{name}", column.reshape(count, width))
    switches = group["mode"], group.get("replaced_mode")
    return {
        **{
            key: group[key]
            for key in (
                "name",
                "changes",
                "state_names",
                "has_cluster_mode",
                "past_contacts",
                "is_among_solids",
            )
        },
        "species": species[group["origin"]],
        "modes": [
            [each and _switch(each, cohort) for each in switches]
            for cohort in range(len(group["mode"]["before"]))
        ],
        "reviewed_from": _place(group["reviewed_from"]),
        "settled_tiles": tiles if group["lives_on_tiles"] else None,
    }


def _switch(switch: Facts, cohort: int) -> Facts:
    around = switch["around_name"] or _place(switch["around"])
    return {key: switch[key] for key in ("mode", "start", "blend")} | {
        "before": switch["before"][cohort],
        "around": around,
    }
