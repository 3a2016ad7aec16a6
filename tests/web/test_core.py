"""The core of the engine, which a page with plain flocks downloads, and the move to the whole."""

import json

import pytest
from support.libraries import output_of
from support.web_projects import script

from engine import core

# It leaves out nothing that a game can do at once, and gives the state's hash.
PLAY = """
const play = async (world, species) => {
  const group = await world.addGroup(species, { count: 40, at: [0, 0] });
  const at = [...group.positions().slice(0, 3)];
  const threat = world.addThreat([at[0] + 9, at[1], at[2]], 6, { name: "cat" });
  const ids = [...group.poses().ids];
  const edits = [
    () => world.addPerches([at, [at[0] + 2, at[1], at[2]]], { kind: "wire" }),
    () => world.addBox([2, 2, 2], { at: [at[0], at[1] + 4, at[2]] }),
    () => world.set({ wind: { speed: 3 }, current: { speed: 0.2 } }),
    () => group.set({ scale: 1.2, behaviors: { cohesion: 9 } }),
    () => group.setMode("cluster", { around: threat }),
    () => group.set({ feeding: { lures: ["food"] } }),
    () => world.addLure(at),
    () => world.send(ids[0], at),
    () => world.hold(ids[1], at),
    () => world.strike(ids[2]),
    () => world.release(ids.slice(0, 2)),
    () => world.startle(at, 30),
    () => group.addAnimals({ count: 2, at, seated: true }),
    () => world.setDay(23, 60),
    () => group.removeAnimals(ids.slice(-2)),
    () => (world.observer = at),
    () => group.set({ population: { count: 30 } }),
    () => [group.instances(), group.emitters(), group.body(), world.save(), world.events],
    ...["routine.name", "routine._kind", "._kind", "swimming._kind", "locomotion._kind"].flatMap((path) =>
      ["hunting", "particle", "flutter", "rotors"].map((name) => () => group.set({ [path]: name })),
    ),
  ];
  const refused = [];
  for (const edit of edits) {
    try {
      edit();
    } catch (error) {
      if (error.name !== "TeemError") throw error;
      refused.push(error.message);
    }
    world.run(0.3);
  }
  return [world.stateHash(), refused];
};
const create = async (isWhole) => {
  const world = await World.create({ seed: 4 });
  if (isWhole) await world.loadSpecies("falcon");
  return world;
};
"""


def in_node(project, body):
    text = f"""import {{ World }} from "teem"; {PLAY}
        console.log(JSON.stringify(await (async () => {{ {body} }})()));"""
    return json.loads(output_of("node", "--input-type=module", "-e", text, cwd=project))


def fetches_of_the_rest(page):
    return sum(each.endswith("rest.bin") for each in page.files)


@pytest.mark.parametrize("species", core.presets())
def test_the_core_does_all_that_the_whole_does_with_its_presets(project, species):
    body = (
        f"return [await play(await create(false), '{species}'), await play(await create(true), '{species}')];"
    )
    on_the_core, on_the_whole = in_node(project, body)
    assert on_the_core == on_the_whole


def test_a_world_that_becomes_whole_midway_has_the_hash_of_one_that_began_so(project):
    hashes = in_node(
        project,
        """const run = async (isWhole) => {
          const world = await create(isWhole);
          await play(world, "starling");
          const others = ["falcon", "pigeon", "monarch", "couzin"];
          await Promise.all(others.map((each) => world.addGroup(each, { count: 5, at: [0, 0, 30] })));
          world.run(3);
          return world.stateHash();
        };
        return [await run(false), await run(true)];""",
    )
    assert hashes[0] == hashes[1]


def test_the_rest_is_fetched_only_when_needed_and_again_if_that_fails(page, town):
    script(page, "window.world = await World.create(); await world.addGroup('starling', { count: 9 });")
    assert fetches_of_the_rest(page) == 0
    page.route("**/rest.bin", lambda route: route.fulfill(body=bytes(99)), times=1)
    attempt = "world.run(1); return complaint(() => world.loadSpecies('town.teempack'));"
    assert "different builds" in script(page, attempt) and script(page, attempt) is None
    before = fetches_of_the_rest(page)
    script(page, "await world.addGroup('pigeon', { count: 9 }); (await World.open(world.save())).run(1);")
    assert fetches_of_the_rest(page) == before > 0
