"""Live animals in three.js, with both of its renderers."""

import json
import re
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.spatial.transform import Rotation
from support import browsers, glowing
from support.collision_checker import Checker
from support.environment import ROOT
from support.web_projects import script

import teem
import teem.bodies

RENDERERS = ["webgl", "webgpu", "webgpu-fallback"]
# One red bird, which flies east, 1.5 m before the camera.
BIRD = """
const { renderer, scene, camera, sun, draw } = (window.own = await stage(given));
const animals = (window.animals = await Animals.open("bird.teempack"));
await animals.prepare(renderer);
scene.add(animals);
camera.position.set(0, 20.7, 1.3);
camera.lookAt(0, 20, 0);
"""


@pytest.fixture
def bird(project):
    world = teem.World()
    world.add("pigeon", positions=[(0, 0, 20)], velocities=[(9, 0, 0)], body={"color": "#d02020"})
    world.pack(project / "bird.teempack", detail=0)
    return world


def is_drawn(pixels):
    return np.abs(pixels - (0, 255, 0)).sum(axis=2) > 60


def silhouette(world, size):
    """Python's own pose table, through the same camera."""
    group = world.groups["pigeon"]
    poses, table = group.poses(), teem.bodies.pose_table(group.species.body)
    clips = [table.pose(group.clip_names[each[0]], poses.phase[0]) for each in (poses.clip, poses.blend_clip)]
    own = clips[0] + poses.blend[0] * (clips[1] - clips[0])
    places = Rotation.from_quat(poses.orientation[0].copy()).apply(own * poses.size[0]) - (0, -1.3, 0.7)
    ahead = np.array([0, 1.3, -0.7]) / np.hypot(1.3, 0.7)
    spots = places @ np.transpose([(1, 0, 0), -np.cross((1, 0, 0), ahead)]) / (places @ ahead)[:, None]
    spots = spots * size[1] / 2 / np.tan(np.radians(20)) + np.divide(size, 2) - 0.5
    picture = Image.new("1", size)
    for corners in spots[table.levels[0].triangles]:
        ImageDraw.Draw(picture).polygon(np.rint(corners).ravel().tolist(), fill=1)
    return np.asarray(picture)


@pytest.mark.parametrize("renderer", RENDERERS)
def test_a_bird_has_pythons_shape_and_is_lit_and_fogged(page, bird, renderer):
    script(page, f"{BIRD} await draw();", renderer)
    lit = browsers.pixels(page)
    drawn, expected = is_drawn(lit), silhouette(bird, (480, 360))
    assert (drawn & expected).sum() / (drawn | expected).sum() > 0.85
    assert np.argmax(lit[drawn].mean(axis=0)) == 0
    script(page, "own.sun.intensity = 0; await own.draw();")
    assert browsers.pixels(page)[drawn].mean() < 0.85 * lit[drawn].mean()
    script(page, 'own.scene.fog = new THREE.Fog("blue", 0, 1); await own.draw();')
    assert np.allclose(np.median(browsers.pixels(page)[drawn], axis=0), (0, 0, 255), atol=3)


@pytest.mark.parametrize("renderer", RENDERERS)
def test_a_bird_out_of_the_picture_still_casts_its_shadow(page, bird, renderer):
    script(
        page,
        f"""{BIRD}
        const floor = new THREE.Mesh(new THREE.BoxGeometry(9, 0.1, 9), new THREE.MeshLambertMaterial());
        floor.position.y = 17;
        renderer.shadowMap.enabled = floor.receiveShadow = sun.castShadow = true;
        sun.position.set(0, 30, 0.01);
        scene.add(floor);
        camera.position.set(0, 18.5, 0.5);
        camera.lookAt(0, 17, 0);
        await draw();""",
        renderer,
    )
    gray = browsers.pixels(page)
    assert np.ptp(gray, axis=2).max() < 8, "the bird itself isn't in the picture"
    assert 0.01 < np.mean(gray[..., 0] < 0.8 * gray[0, 0, 0]) < 0.2


def test_a_webgpu_renderer_needs_no_preparing(page, bird):
    script(page, BIRD.replace("await animals.prepare(renderer);", "") + "await draw();", "webgpu")
    browsers.until(page, "animals.troupes[0].material.isNodeMaterial")
    script(page, "await own.draw();")
    assert is_drawn(browsers.pixels(page)).mean() > 0.01


def test_far_and_unseen_animals_cost_less_and_near_ones_get_finer_bodies(page):
    far, away, asked = script(
        page,
        """const { scene, camera, draw } = (window.own = await stage());
        scene.add((window.animals = await Animals.create()));
        await animals.addGroup("starling", { count: 1000, at: [0, 50, 0] });
        camera.position.set(0, 50, 300);
        const far = await draw();
        animals.update();
        camera.rotateY(Math.PI);
        return [far, await draw(), performance.getEntriesByType("resource").map((each) =>
            each.name).join()];""",
    )
    assert (far, away, re.findall(r"starling\.(\d)", asked)) == (8000, 0, ["2"])
    script(
        page,
        """own.camera.position.copy(animals.getAnimal(0).position).z -= 0.6;
        await own.draw();
        animals.update(0);""",
    )
    browsers.until(page, "(animals.update(0), animals.troupes[0].body.detail === 0)")
    assert 1992 <= script(page, "return own.draw();") < 200_000


def test_a_ray_picks_an_animal_and_an_object_can_be_attached(page, town):
    script(
        page,
        """const animals = (window.animals = await Animals.open("town.teempack"));
        animals.position.set(100, 0, 7), animals.rotateY(1), animals.scale.setScalar(2);
        run(animals, 0.5);
        animals.updateMatrixWorld();""",
    )
    for group in ("mix", "pigeon"):
        wanted, picked, hit, missed, ahead = script(
            page,
            """const id = animals.getIds(given).sort((a, b) => a - b)[7];
            const own = animals.getAnimal(id);
            const from = animals.localToWorld(own.position.clone()).add({ x: 0, y: 0.9, z: 0 });
            const ray = new THREE.Raycaster(from, new THREE.Vector3(0, -1, 0));
            const [{ group }, [hit]] = [animals.pick(ray), ray.intersectObject(animals)];
            const way = [0, 1].map((axis) => new THREE.Vector3(0, axis,
                1 - axis).applyQuaternion(own.quaternion));
            ray.ray.origin.y += 500, ray.ray.direction.y = 1;
            return [id, group, hit.id, animals.pick(ray), way.map((each) => each.toArray())];""",
            group,
        )
        assert (picked, hit, missed) == (group, wanted, None)
    town.run(0.5)
    x, y, _ = town.groups["pigeon"].velocities[7]
    assert np.dot(ahead[0], (x, 0, -y)) >= 0.7 * np.hypot(x, y) and ahead[1][1] > 0.3


@pytest.mark.parametrize("seed", [1, 2])
def test_pigeons_land_on_a_loaded_level_and_flee_an_object_with_no_crossing(page, project, samples, seed):
    shutil.copy(samples / "level" / "pathfinding_level.glb", project / "level.glb")
    paths, kinds = script(
        page,
        """const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
        const [level, player] = [(await new GLTFLoader().loadAsync("level.glb")).scene, new THREE.Object3D()];
        const [animals, paths, kinds] = [await Animals.create({ seed: given }), [], []];
        level.scale.set(-2, 2, 2);
        const scene = new THREE.Scene().add(level, animals, player);
        animals.addLevel(scene);
        const group = await animals.addGroup("pigeon", { count: 30 });
        animals.addEventListener("happened", ({ kind }) => kinds.push(kind));
        player.position.y = 900;
        animals.addThreat(player, 5);
        run(animals, 40, (time) => {
          paths.push([...group.positions()]);
          if (time > 30) player.position.copy(animals.getAnimal(Math.floor(time) - 30).position);
        });
        return [JSON.stringify(paths), kinds];""",
        seed,
    )
    x, up, south = np.reshape(json.loads(paths), (-1, 30, 3)).transpose(2, 0, 1)
    paths = np.dstack([-x, -south, up])
    checker = Checker(teem.Mesh.from_file(project / "level.glb", scale=2).triangles())
    assert kinds.count("landed") >= 20 and "flushed" in kinds
    assert checker.distances(paths[:-1].reshape(-1, 3), paths[1:].reshape(-1, 3), 0.1).min() > 0.02


def test_a_moving_object_carries_its_sitters_and_can_be_instanced_and_scaled(page):
    offsets, heights = script(
        page,
        """const animals = await Animals.create();
        const cart = new THREE.InstancedMesh(new THREE.BoxGeometry(2, 1, 2), undefined, 2);
        [-2, 2].forEach((x, index) => cart.setMatrixAt(index, new THREE.Matrix4().makeTranslation(x, 0, 0)));
        cart.position.y = 10;
        const follower = animals.addSolid(cart);
        await animals.addGroup("pigeon", { count: 4, seated: true, routine: { rest: 1000 } });
        const offsets = () => animals.getIds().map((id) =>
            cart.worldToLocal(animals.getAnimal(id).position).toArray());
        const before = offsets();
        run(animals, 2, () => cart.translateZ(0.02).rotateY(0.005));
        animals.update(1 / 61);
        const after = offsets();
        cart.scale.y = 4;
        animals.update(1 / 60);
        const heights = [animals.world.perches()[1]];
        follower.remove();
        return [[before, after], [...heights, animals.world.perches().length]];""",
    )
    before, after = np.array(offsets)
    assert np.allclose(before[:, 1], after[:, 1], atol=0.02) and np.abs(before - after).max() < 0.6
    assert heights == pytest.approx([12, 0], abs=1e-4)


def test_objects_that_are_added_again_take_over_what_a_save_holds_for_them(page):
    before, after, hashes, refusal = script(
        page,
        """const floor = new THREE.Mesh(new THREE.BoxGeometry(40, 1, 40));
        const [cart, player] = [new THREE.Mesh(new THREE.BoxGeometry(2, 3, 2)), new THREE.Object3D()];
        const attach = (animals) => {
            animals.addLevel(floor), animals.addSolid(cart), animals.addThreat(player, 4);
            animals.addMarker(player, { name: "me" });
            return animals;
        };
        const first = attach(await Animals.create());
        await first.addGroup("pigeon", { count: 20, seated: true });
        run(first, 1);
        const second = attach(await Animals.open(first.world.save()));
        player.position.x = 9;
        [first, second].forEach((each) => run(each, 1));
        const worlds = [first.world, second.world], hashes = worlds.map((each) => each.stateHash());
        const seeking = { behaviors: { seek: { target: player } } };
        const refusal = await first.addGroup("pigeon", seeking).catch(String);
        return [...worlds.map((each) => each.thingNames), hashes, refusal];""",
    )
    assert len(before) == 4 and after == before and hashes[0] == hashes[1]
    assert "addMarker" in refusal


def test_two_objects_never_share_the_name_of_a_saved_thing_that_was_removed(page):
    names = script(
        page,
        """const first = await Animals.create();
        const { name } = first.addThreat(new THREE.Object3D(), 4);
        const second = await Animals.open(first.world.save());
        second.world.find("threat", name).remove();
        return [0, 1].map(() => second.addThreat(new THREE.Object3D(), 4).name);""",
    )
    assert len(set(names)) == 2


def test_a_flock_scatters_from_the_pointer(page):
    def spread():
        return script(
            page,
            """const places = animals.getIds().map((id) =>
                animals.getAnimal(id).position.project(own.camera));
            return places.filter(({ x, y }) => Math.hypot(240 * x, 180 * y) < 45).length;""",
        )

    script(
        page,
        """const { renderer, scene, camera, draw } = (window.own = await stage());
        scene.add((window.animals = await Animals.create()));
        animals.world.setSea(20);
        await animals.addGroup("sardine", { count: 500, at: [0, 17, 0],
            behaviors: { tether: { at: [0, 17, 0], radius: 1.5 } } });
        camera.position.set(0, 17, 7);
        window.pointer = animals.addPointer(renderer.domElement);
        await draw();""",
    )
    counts = []
    for move in (None, (240, 180)):
        if move:
            page.mouse.move(*move)
        counts.append(sum(script(page, "run(animals, 1);") or spread() for _ in range(12)))
    assert counts[1] < counts[0] / 3


def test_it_survives_a_lost_context_and_dispose_frees_the_card(page, bird):
    script(page, f"{BIRD} await draw();", "webgl")
    before = browsers.pixels(page)
    script(
        page,
        """const { renderer, draw } = own;
        const heard = (type) => new Promise((done) =>
            renderer.domElement.addEventListener(type, () => setTimeout(done)));
        await Promise.all([heard("webglcontextlost"), renderer.forceContextLoss()]);
        animals.update(0), await draw();
        await Promise.all([heard("webglcontextrestored"), renderer.forceContextRestore()]);
        await draw();""",
    )
    assert np.array_equal(browsers.pixels(page), before) and is_drawn(before).any()
    counts = script(
        page,
        """const held = () => [own.renderer.info.memory.geometries, own.renderer.info.programs.length];
        const [during, textures] = [held(), own.renderer.info.memory.textures];
        animals.dispose();
        return [during, held(), textures - own.renderer.info.memory.textures, animals.parent];""",
    )
    assert counts == [[4, 1], [0, 0], 3, None]


def test_it_rests_while_hidden_and_for_reduced_motion(page, bird):
    def ticks():
        return script(
            page, "const { tick } = animals.world; run(animals, 0.5); return animals.world.tick - tick;"
        )

    script(page, BIRD, "webgl")
    page.emulate_media(reduced_motion="reduce")
    assert ticks() == 0
    script(page, "animals.pace.honorsReducedMotion = false;")
    assert ticks() == 30
    script(page, 'Object.defineProperty(document, "hidden", { value: true });')
    assert ticks() == 0


@pytest.mark.parametrize("renderer", RENDERERS)
def test_a_bake_looks_as_the_live_bird_does(page, project, bird, renderer):
    script(page, f"{BIRD} await draw();", renderer)
    live = browsers.pixels(page)
    teem.bake(bird, project / "bird.three", seconds=0.1)
    for loading in ("Flock", '(await import("./bird.three/flock.js")).Flock'):
        script(
            page,
            f"""animals.dispose();
            own.scene.add((window.animals = await {loading}.load("bird.three")));
            await animals.prepare(own.renderer);
            await own.draw();""",
        )
        assert np.mean(np.abs(browsers.pixels(page) - live).max(axis=2) > 30) < 0.004


def test_it_plays_a_bake_of_the_first_release(page, project):
    with zipfile.ZipFile(ROOT / "tests" / "released" / "v1" / "darts.three.zip") as stored:
        stored.extractall(project)
    ours, theirs = script(
        page,
        """const flocks = [await Flock.load("darts.three"),
            await (await import("./darts.three/flock.js")).Flock.load()];
        return flocks.map((flock) => {
          flock.time = 0.37 * flock.duration;
          const of = ({ position, quaternion, scale }) => [...position, ...quaternion, scale.x];
          return flock.getIds().sort((a, b) => a - b).map((id) => [id, ...of(flock.getAnimal(id))]);
        });""",
    )
    assert len(ours) and np.allclose(ours, theirs, atol=1e-5)


def test_a_restored_preset_still_gets_finer_bodies(page):
    script(
        page,
        """const [{ scene, camera, draw }, world] = [await stage(), await World.create({ up: "y" })];
        await world.addGroup("pigeon", { count: 1, at: [0, 20, 0] });
        scene.add((window.animals = await Animals.open(world.save())));
        camera.position.copy(animals.getAnimal(animals.getIds(world.groups[0])[0]).position).z += 1;
        await draw();""",
    )
    browsers.until(page, "(animals.update(0), animals.troupes[0].body.detail === 0)")
    assert page.evaluate("animals.world.species") == ["pigeon"]


def test_a_skinned_level_is_where_it_is_drawn(page, project, samples):
    shutil.copy(samples / "animal" / "pigeon.glb", project / "statue.glb")
    bounds, box = script(
        page,
        """const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
        const [{ scene }, animals] = [await new GLTFLoader().loadAsync("statue.glb"), await Animals.create()];
        scene.scale.setScalar(9);
        animals.addLevel(scene);
        scene.updateMatrixWorld(true);
        const { min, max } = new THREE.Box3().setFromObject(scene, true);
        return [animals.world.bounds, { min: [...min], max: [...max] }];""",
    )
    assert np.allclose([bounds[end][::2] for end in box], [box[end][::2] for end in box], atol=0.05)


@pytest.mark.parametrize("renderer", RENDERERS)
def test_a_part_that_gives_light_shows_in_the_dark(page, monkeypatch, request, renderer):
    glowing.make_bodies_glow(monkeypatch)
    request.getfixturevalue("bird")
    dark = "for (const light of scene.children.filter((each) => each.isLight)) light.intensity = 0;"
    script(page, f"{BIRD} {dark} await draw();", renderer)
    pixels = browsers.pixels(page)
    assert 0.1 < glowing.share_in_paint(pixels[is_drawn(pixels)]) < 0.7
