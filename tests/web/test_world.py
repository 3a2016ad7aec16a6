"""`World` in a browser, a worker and Node, against Python's."""

import io
import re

import numpy as np
import pytest
from engine.libraries import HEADER
from scipy.spatial.transform import Rotation
from support.environment import ROOT
from support.libraries import output_of, replayed
from support.web_projects import script

import teem
from teem.species.presets import built_in


@pytest.mark.parametrize("scene", ["city", "pond", "reef"])
def test_a_page_a_worker_and_node_have_pythons_hash(page, project, scene):
    expected = replayed(scene, 5, project / "scene.teempack")
    in_worker = """import * as teem from "./node_modules/teem/index.js"; import { replay } from "./replay.js";
        postMessage(await replay(teem, "scene.teempack", 5));"""
    (project / "worker.js").write_text(in_worker)
    found = script(
        page,
        """const worker = new Worker("worker.js", { type: "module" });
        const theirs = new Promise((done) => (worker.onmessage = worker.onerror = (each) => done(each.data)));
        const bytes = await (await fetch("scene.teempack")).arrayBuffer();
        return [await (await import("./replay.js")).replay(teem, bytes, 5), await theirs];""",
    )
    in_node = """import * as teem from "teem"; import { replay } from "./replay.js";
        console.log(await replay(teem, "scene.teempack", 5));"""
    assert [*found, output_of("node", "--input-type=module", "-e", in_node, cwd=project)] == [expected] * 3


def test_it_has_every_function_of_the_c_api():
    source = "".join(
        file.read_text() for file in (ROOT / "web" / "src").glob("*.ts") if file.stem != "generated"
    )
    names = re.findall(r"(?m)^TEEM_API .*?teem_(\w+)\(", HEADER.read_text())
    otherwise = {
        "last_error",
        "version",
        "open_with",
        "close",
        "find_group",
        "set_number",
        "set_numbers",
        "set_text",
    }
    assert {name for name in names if f'"{name}"' not in source} == otherwise


def y_up(x, y, z):
    return [x, z, -y]


# Each is done in Python, and in JavaScript with `at` to turn a place into the world's axes.
EDITS = {
    "a preset": (
        lambda world: world.add("cabbage_white", count=9, at=(3, 4), radius=5),
        'await world.addGroup("Cabbage white", { count: 9, at: at(3, 4), radius: 5 })',
    ),
    "a tuned preset": (
        lambda world: world.add(
            "crow", count=5, at=(3, 4, 30), scale=2, flight={"speed": 30, "max_speed": 35}
        ),
        """await world.addGroup("crow", { count: 5, at: at(3, 4, 30), flight: { speed: 30,
            maxSpeed: 35 }, scale: 2 })""",
    ),
    "given places": (
        lambda world: world.groups["mix"].add(positions=[(1, 2, 30), (4, 5, 31)], velocities=[(9, 1, 2)] * 2),
        """world.group("mix").addAnimals({
            positions: [at(1, 2, 30), at(4, 5, 31)], velocities: [...at(9, 1, 2), ...at(9, 1, 2)] })""",
    ),
    "removals": (
        lambda world: (world.groups["pigeon"].remove([1, 5]), world.remove("mix")),
        'world.group("pigeon").removeAnimals(new Set([1, 5])); world.group("mix").remove()',
    ),
    "a place in the settings": (
        lambda world: world.groups["mix"].set(behaviors={"seek": {"target": (9, 30, 20), "weight": 9}}),
        """const [x, y, z] = at(9, 30, 20);
        world.group("mix").set({ behaviors: { seek: { weight: 9, target: { x, y, z } } } })""",
    ),
    "a mode with capitals": (
        lambda world: (
            world.groups["pigeon"].set(modes={"tightKnit": {"cohesion": 30}}),
            world.groups["pigeon"].set_mode("tightKnit", blend=0.2),
        ),
        """world.group("pigeon").set({ modes: { tightKnit: { cohesion: 30 } } });
        world.group("pigeon").setMode("tightKnit", { blend: 0.2 })""",
    ),
    "a marker": (
        lambda world: world.groups["mix"].set_mode("cluster", around=world.add_marker((5, 9, 25))),
        'world.group("mix").setMode("cluster", { around: world.addMarker(at(5, 9, 25)) })',
    ),
    "a trigger": (
        lambda world: world.add_trigger((60, 3, 5), size=(4, 8, 2), mode="cluster", groups="mix", by="cat"),
        """world.addTrigger(at(60, 3, 5), {
            size: at(4, 8, 2).map(Math.abs), mode: "cluster", groups: ["mix"],
                by: world.find("threat", "cat") })""",
    ),
    "frights": (
        lambda world: (world.startle((0, 2), 60), world.threats["cat"].move((0, 5, 9))),
        'world.startle(at(0, 2), 60); world.find("threat", "cat").move(at(0, 5, 9))',
    ),
    "lures": (
        lambda world: (
            world.add_lure((0, 5, 8), kind="crumbs", amount=0, range=300, radius=2),
            world.add_lure((9, 9)).remove(),
        ),
        """world.addLure(at(0, 5, 8), { kind: "crumbs", amount: 0, range: 300, radius: 2 });
        world.addLure(at(9, 9)).remove()""",
    ),
    "a wary threat": (
        lambda world: world.add_threat((0, 0), 200, style="wary"),
        'world.addThreat(at(0, 0), 200, { style: "wary" })',
    ),
    "single animals": (
        lambda world: (
            world.hold(world.find_animals((0, 0, 9), 500, groups="pigeon").id[:2], "cat"),
            world.hold(30, (1, 2, 30)),
            world.send(31, (20, 30), radius=3),
            world.strike(world.find_animals((0, 0, 9), 500, toward=(0, 1, 1), angle=150).id[:4], (1, 2, 3)),
            world.release(30),
        ),
        """const ids = (found, count) => found.slice(0, count).map((each) => each.id);
        world.hold(ids(world.findAnimals(at(0, 0, 9), { radius: 500, groups: ["pigeon"] }), 2), "cat");
        world.hold(30, at(1, 2, 30));
        world.send(31, at(20, 30), { radius: 3 });
        const cone = { radius: 500, toward: at(0, 1, 1), angle: 150 };
        world.strike(ids(world.findAnimals(at(0, 0, 9), cone), 4), at(1, 2, 3));
        world.release(30)""",
    ),
    "a population": (
        lambda world: (
            world.groups["mix"].set(population={"count": 60, "radius": 80}),
            world.add_region((10, 20), size=(90, 70), groups="mix", hours=(8, 12)),
            world.set_sight((1, 1, 0), angle=60, distance=50),
            setattr(world, "observer", (0, 0, 5)),
        ),
        """world.group("mix").set({ population: { count: 60, radius: 80 } });
        world.addRegion(at(10, 20), { size: [90, 70], groups: ["mix"], hours: [8, 12] });
        world.setSight({ toward: at(1, 1, 0), angle: 60, distance: 50 });
        world.observer = at(0, 0, 5)""",
    ),
    "perches": (
        lambda world: world.perches["wire"].move([(x, 6, 8.5) for x in range(12)]),
        'world.find("perch", "wire").move(Array.from({ length: 12 }, (_, x) => at(x, 6, 8.5)))',
    ),
    "the wind, the hour and the observer": (
        lambda world: [
            setattr(world, *each) for each in (("wind", None), ("hour", 20), ("observer", (0, 290, 9)))
        ],
        "world.set({ wind: null }); world.setDay(20); world.observer = at(0, 290, 9)",
    ),
}
AXES = (
    'const at = (x, y, z) => (given === "z" ? [x, y, z] : [x, z, -y]).filter((each) => each !== undefined);'
)


@pytest.mark.parametrize("up", ["z", "y"])
@pytest.mark.parametrize("name", EDITS)
def test_an_edit_does_what_it_does_in_python(page, town, name, up):
    edit, twin = EDITS[name]
    quiet = teem.restore(_saved(town))
    edit(town), town.run(1), quiet.run(1)
    opening = 'const world = await World.open("town.teempack", { up: given });'
    found = script(page, f"{AXES} {opening} {twin}; world.run(1); return world.stateHash();", up)
    assert found == town.state_hash() != quiet.state_hash()


def _saved(world):
    world.save(file := io.BytesIO())
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize("up", ["z", "y"])
def test_what_it_reads_is_pythons_in_the_hosts_axes(page, town, up):
    found = script(
        page,
        f"""{AXES} const world = await World.open("town.teempack", {{ up: given }});
        world.startle(at(0, 0), 80);
        world.step(0.025);
        const group = world.group("mix");
        const plain = (own) => Object.fromEntries(Object.entries(own).map(([key, each]) => [key, [...each]]));
        const {{ count, ...poses }} = group.poses();
        const more = {{ now: group.positions(), velocities: group.velocities(),
            instances: [...group.instances()] }};
        return {{ ...plain({{ ...poses, ...more }}), events: world.events, states: group.stateNames,
            ground: world.groundHeight(at(30, 40)), bounds: world.bounds,
                perches: [...world.perches()] }};""",
        up,
    )
    town.startle((0, 0), 80), town.step(0.025)
    group, turn = (
        town.groups["mix"],
        np.eye(3) if up == "z" else np.transpose([y_up(*row) for row in np.eye(3)]),
    )
    poses, instances = group.poses(), np.reshape(found["instances"], (-1, 20))[:, :12].reshape(-1, 3, 4)
    points = {"positions": poses.position, "now": group.positions, "velocities": group.velocities}
    for key, own in (points | {"perches": town.habitat.perches.positions}).items():
        assert np.allclose(np.reshape(found[key], (-1, 3)), own @ turn.T)
    axes = turn @ Rotation.from_quat(poses.orientation.copy()).as_matrix()
    assert np.allclose(
        Rotation.from_quat(np.reshape(found["orientations"], (-1, 4))).as_matrix(), axes, atol=1e-5
    )
    assert np.allclose(instances[..., :3], axes * poses.size[:, None, None], atol=1e-5)
    assert np.allclose(instances[..., 3], poses.position @ turn.T, atol=1e-4)
    plain = {
        "ids": poses.ids,
        "phases": poses.phase,
        "clips": poses.clip,
        "kinds": poses.kind,
        "colors": poses.color,
    }
    assert all(np.array_equal(found[key], own.ravel()) for key, own in plain.items())
    events = town.events
    assert [(each["kind"], each["group"], each["id"]) for each in found["events"]] == list(
        zip(events.kind, events.group, events.id, strict=True)
    )
    assert len(events) and np.allclose(
        [each["position"] for each in found["events"]], events.position @ turn.T
    )
    assert found["ground"] == pytest.approx(town.habitat.terrain.height([(30, 40)])[0])
    assert found["bounds"]["min"][0] == -100 and found["bounds"]["max"]["xyz".index(up)] == 1004


def test_a_level_of_every_kind_is_lived_in_and_its_save_opens_in_python(page):
    saved, state, perches = script(
        page,
        """const world = await World.create({ up: "y", seed: 4, chunkSize: 64, chunkSamples: 3 });
        for (const column of [-1, 0]) for (const row of [-1, 0]) world.addChunk(column, row,
            Array(9).fill(0));
        world.setLakes({ levels: [NaN, 3], columns: 2, corner: [0, 0], cell: 30 });
        const turned = new THREE.Quaternion().setFromAxisAngle(new THREE.Vector3(0, 1, 0), Math.PI / 2);
        world.addBox([8, 6, 2], { at: [-20, 3, 10], rotation: turned, name: "wall" });
        const perches = [...world.perches()];
        world.addCapsule([0, 8, 0], [0, 8, 20], 0.02);
        world.addPlants([{ kind: "flower", at: [5, 0, 5], height: 0.5 }]);
        await Promise.all([world.addGroup("pigeon", { count: 9, at: [-20, 9] }),
            world.addGroup("koi", { count: 4 })]);
        (await world.addGroup("monarch", { count: 0 })).populateChunk(-1, 0);
        run(world, 2);
        const twin = await World.open(new Blob([world.save({ bodies: false })]));
        run(world, 1), run(twin, 1);
        return [[...twin.save({ bodies: false })], world.stateHash(), perches];""",
    )
    restored, perches = teem.restore(io.BytesIO(bytes(saved))), np.reshape(perches, (-1, 3))
    assert restored.state_hash() == state and list(restored.groups) == ["pigeon", "koi", "monarch"]
    assert (restored.groups["koi"].positions[:, 0] > 30).all()
    assert np.allclose([perches.min(axis=0), perches.max(axis=0)], [(-21, 6, 6), (-19, 6, 14)], atol=0.6)


def test_every_preset_comes_by_name_and_only_when_asked_for(page):
    script(
        page,
        'window.world = await World.create(); await world.addGroup("koi", { count: 0 }).catch(() => {});',
    )
    assert sorted(re.findall(r"presets/(.*)\.bin", "\n".join(page.files))) == ["koi.2", "none"]
    found = script(
        page,
        """const names = [];
        for (const options of [{}, { view: "side", pixelsPerMeter: 100 }, { view: "top",
            pixelsPerMeter: 100 }]) {
          const world = await World.create(options);
          for (const name of teem.PRESETS) await world.loadSpecies(name);
          names.push(world.species);
        }
        return names;""",
    )
    assert found == [list(built_in("species"))] * 3


MISTAKES = {
    'no species called "pigon"; choose among .*pigeon': 'world.addGroup("pigon")',
    "404.*Check that the file is served": 'World.open("nowhere.teempack")',
    "sent a page": 'World.open("index.html")',
    "not a teem pack": "World.open(new Uint8Array(99))",
    "copy it again, whole": "world.loadSpecies(world.save().subarray(0, 999))",
    "given as its bytes": "World.open(7)",
    "`sped` should be one of": 'world.addGroup("mix", { count: 3, flight: { sped: 3 } })',
    'no option called "cuont"; choose among name, count': 'world.addGroup("mix", { cuont: 3 })',
    "whole number": 'world.addGroup("mix", { count: 2.5 })',
    "dt should be a finite": "world.step(NaN)",
    "should be a number, not undefined": "world.step()",
    "`count` should be a number": 'world.addGroup("mix", { count: "50" })',
    "as in flight.speed": 'world.group("mix").set({ speed: 3 })',
    "min_speed ≤ speed ≤ max_speed": 'world.group("mix").set({ flight: { speed: 2 } })',
    "such as wind.speed": "world.set({ wind: 4 })",
    "a radius or a size": "world.addThreat([0, 0])",
    "expected an Object3D": "Animals.create().then((own) => own.addLevel({ scene: new THREE.Group() }))",
    "renderer.domElement": "Animals.create().then((own) => own.addPointer())",
    "can't be cloned": "Animals.create().then((own) => own.clone())",
    "as an option": 'flat.Animals.create(document.createElement("canvas"))',
    "choose among side, top": 'flat.Animals.create({ view: "3d" })',
    "a point should be": 'world.startle("here", 3)',
    'no option "stile"': 'world.addThreat([0, 0], 3, { stile: "run_away" })',
    "choose among run_away, run_around": 'world.addThreat([0, 0], 3, { style: "flee" })',
    "line of text": 'world.addMarker([0, 0], { name: "a\\0b" })',
    "three corners": "world.addTriangles([0, 0, 0, 1, 0, 0, 0, 1, 0], [0, 1])",
    "whole rows of 2": "world.setLakes({ levels: [1, 2, 3], columns: 2, corner: [0, 0], cell: 1 })",
    "a velocity for each": 'world.group("mix").addAnimals({ count: 9, positions: [[0, 0, 9]] })',
    "choose among pigeon, mix": 'world.group("mixx")',
    "needs a 2D world": "World.create({ pixelsPerMeter: 100 })",
}


def test_a_mistake_says_what_to_do_and_changes_nothing(page, town):
    actions = ", ".join(f"() => {each}" for each in MISTAKES.values())
    *said, state = script(
        page,
        f"""const [world, said] = [await World.open("town.teempack"), []];
        for (const action of [{actions}]) said.push(await complaint(action));
        return [...said, world.stateHash()];""",
    )
    wrong = [
        (own, each)
        for own, each in zip(MISTAKES, said, strict=True)
        if not re.match(f"TeemError: .*{own}", each or "")
    ]
    assert wrong == [] and state == town.state_hash()
    page.faults.clear()


def test_a_failed_download_can_be_tried_again(page):
    script(page, "window.World = World")
    for file in ("teem.wasm", "starling.2.bin"):
        page.route(f"**/{file}", lambda route: route.abort(), times=1)
    attempt = """return complaint(async () =>
        (window.world ??= await World.create()).addGroup("starling", { count: 3 }))"""
    said = [script(page, attempt) for _ in range(3)]
    assert re.search("teem.wasm could not be read.*setAssetFolder", said[0])
    assert "starling.2.bin could not be read" in said[1] and said[2] is None
    page.faults.clear()


def test_one_animal_the_routine_and_the_things_can_be_read(page):
    one, among_all, routine, names = script(
        page,
        """const world = await World.create({ up: "y" });
        const group = await world.addGroup("crow", { count: 5, at: [0, 50, 0] });
        world.addThreat([0, 0, 0], 1, { name: "cat" }), world.addMarker([0, 0, 0], { name: "gate" });
        world.step(0.11);
        const { ids, positions } = group.poses();
        return [[...group.pose(ids[3]).positions], [...positions.slice(9, 12)], group.routine,
            world.thingNames];""",
    )
    assert (one, routine, names) == (among_all, "perching", ["cat", "gate"])


def test_arrays_outlast_growing_memory_and_a_disposed_world_says_so(page):
    grew, is_same, said = script(
        page,
        """const world = await World.create();
        const group = await world.addGroup("starling", { count: 5, at: [0, 0, 50] });
        const [size, held] = [world.memorySize, [group.positions(), group.poses().positions,
            group.body().positions]];
        const before = String(held);
        await world.addGroup("starling", { count: 100000, at: [900, 0, 50] });
        const answer = [world.memorySize / size, String(held) === before &&
            String(group.positions()) === String(held[0])];
        const late = world.addGroup("crow");
        world.dispose();
        return [...answer, [await complaint(() => late), await complaint(() => group.poses())]];""",
    )
    assert grew > 4 and is_same and said == ["TeemError: this world has been disposed"] * 2


def test_searches_emitters_and_an_eaten_lure_are_read_in_the_hosts_axes(page, town):
    found = script(
        page,
        f"""{AXES} const world = await World.open("town.teempack", {{ up: given }});
        const birds = await world.addGroup("sparrow", {{ count: 80, at: at(40, 0), seated: true }});
        const box = world.findAnimals(at(0, 0, 9), {{ size: [900, 900, 900] }});
        const ray = world.findAlong(...[0.5, -1].map((shift) => box[0].position.map((each) => each + shift)));
        const emitters = birds.emitters(3), lure = world.addLure(at(40, 0), {{ amount: 3, name: "crumb" }});
        let eaten;
        while (!eaten && world.time < 60)
            world.step(0.1), (eaten = world.events.find((each) => each.kind === "eaten"));
        world.step(0.1), lure.move(at(0, 0)), lure.remove();
        world.strike(box[0].id);
        const {{ conditions }} = world.group(box[0].group).pose(box[0].id);
        const tamed = [...birds.poses().ids].reduce((sum, id) => sum + world.tameness(id), 0);
        const condition = teem.CONDITIONS[conditions[0]];
        return {{ box, ray, emitters, eaten, left: lure.amount, condition, tamed }};""",
        "y",
    )
    birds = town.add("sparrow", count=80, at=(40, 0), seated=True)
    box, emitters = town.find_animals((0, 0, 9), size=(900, 900, 900)), birds.emitters(3)
    assert [(each["id"], each["group"]) for each in found["box"]] == list(zip(box.id, box.group, strict=True))
    assert np.allclose([each["position"] for each in found["box"]], [y_up(*each) for each in box.position])
    assert box.id[0] in [each["id"] for each in found["ray"]]
    assert np.allclose(
        [each["position"] for each in found["emitters"]], [y_up(*each) for each in emitters.position]
    )
    assert np.allclose([each["loudness"] for each in found["emitters"]], emitters.loudness)
    assert (found["eaten"]["group"], found["left"], found["condition"]) == ("crumb", 0, "struck")
    assert found["tamed"] == pytest.approx(3 * 0.02)


def test_a_budget_is_kept_in_a_save(page):
    found = script(
        page,
        """const world = await teem.World.create();
        const before = world.budget;
        world.budget = 300;
        return [before, (await teem.World.open(world.save())).budget];""",
    )
    assert found == [None, 300]
