import io
import re
import warnings

import numpy as np
import pytest
from support.environment import ROOT

import teem
from teem.species.body import foot_depth_of

SEEDS = (1, 2, 3)
FRAME_S = 1 / 30


def plain(seed, **settings):
    return teem.World(teem.Habitat(teem.Terrain.flat(size=4000)), seed=seed, **settings)


def with_perches(seed, species="pigeon", count=20, **settings):
    world = plain(seed)
    world.add_perch(np.random.default_rng(seed).uniform((-30, -30, 2), (30, 30, 5), (120, 3)))
    return world, world.add(species, count=count, at=(0, 0), **settings)


def resting(group):
    return group.states == group.state_names.index("rest")


def times_of(world, kind):
    return world.events.time[world.events.kind == kind]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("way", "time"),
    [((0, 0, 0), 9.0), ((60, 30, 8), 10.0), ((-30, 20, -10), 30.0)],
    ids=["back", "far", "late"],
)
def test_a_flock_passes_its_cue_within_its_limits(seed, way, time):
    world = plain(seed, wind=teem.Wind(speed=seed - 1))
    flock = world.add("starling", count=100, at=(0, 0, 50))
    point = np.add((0, 0, 50), way)
    cue = world.add_cue(flock, time, at=point)
    for _ in range(round(time * 4)):
        world.run(0.25)
        assert np.linalg.norm(flock.velocities, axis=1).max() < flock.species.flight.max_speed + 2 * seed
    assert np.linalg.norm(flock.positions.mean(axis=0) - point) < 1
    assert cue.miss is None
    world.run(0.1)
    assert cue.miss < 1


def test_cues_follow_each_other_and_can_name_a_marker_or_one_animal():
    world = teem.World(seed=1, dimensions=2)
    school = world.add("sardine", count=30, at=(0, 0))
    world.add_marker((2, 1), name="rock")
    world.add_cue(school, 20, at=(-2, 0), animal=school.ids[3])
    world.add_cue(school, 8, at="rock")
    world.run(8)
    assert np.linalg.norm(school.positions.mean(axis=0) - (2, 1, 0)) < 0.1
    world.run(12)
    assert np.linalg.norm(school.positions[3] - (-2, 0, 0)) < 0.3


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("seated", [True, False])
def test_a_bird_touches_down_on_its_cue(seed, seated):
    world, birds = with_perches(seed, seated=seated)
    world.add_perch((25, -20, 9), name="sill")
    cue = world.add_cue(birds, 12, perch="sill", animal=birds.ids[4])
    world.run(12 + 2 * FRAME_S)
    events = world.events
    assert abs(events.time[(events.kind == "landed") & (events.id == cue.animal)][-1] - 12) <= 2 * FRAME_S
    feet = birds.positions[4] - (0, 0, foot_depth_of(birds.species.body) * birds.poses().size[4])
    assert np.linalg.norm(feet - (25, -20, 9)) < 0.02 and resting(birds)[4]


def test_a_cued_bird_stays_through_a_fright_and_its_next_cue_must_wait():
    world, birds = with_perches(0, routine={"rest": 1})
    world.add_perch((25, -20, 9), name="sill")
    cue = world.add_cue(birds, 12, perch="sill", animal=0, stay=8)
    with pytest.raises(teem.TeemError, match="the cue at 19 s can't be met"):
        world.add_cue(birds, 19, at=(0, 0, 15), animal=0)
    with pytest.raises(teem.TeemError, match="leave 17 s between them"):
        world.add_cue(birds, 25, perch="sill", animal=1)
    world.schedule(14, "startle", group=birds)
    world.run(12.5)
    for _ in range(15):
        assert np.linalg.norm(birds.positions[cue.animal] - (25, -20, 9)) < 0.15
        world.run(0.5)


def test_whoever_has_the_perch_leaves_it_in_time():
    world = plain(1)
    world.add_perch((0, 0, 3), name="post")
    world.add_perch((15, 5, 3), name="rail")
    sitter = world.add("pigeon", count=1, name="sitter", seated={"on": "post"}, routine={"rest": 1000})
    hero = world.add("pigeon", count=1, name="hero", seated={"on": "rail"})
    world.add_cue(hero, 8, perch="post")
    world.run(8.1)
    assert np.linalg.norm(hero.positions[0, :2]) < 0.02 < 1 < np.linalg.norm(sitter.positions[0, :2])


def test_a_butterfly_is_on_its_flower_by_then():
    world = plain(2)
    world.add_perch((3, 2, 0.6), name="daisy")
    butterflies = world.add("monarch", count=5, at=(0, 0), radius=1)
    cue = world.add_cue(butterflies, 15, perch="daisy")
    world.run(15.1)
    assert cue.miss < 0.02 and resting(butterflies)[butterflies.ids == cue.animal].all()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_refusal_gives_the_numbers_and_a_time_that_works(seed):
    world = plain(seed)
    flock = world.add("starling", count=50, at=(0, 0, 50), radius=3)
    before = world.state_hash()
    with pytest.raises(
        teem.TeemError, match=r"needs (99|10[01])\S* m/s, and 1\d\S* m/s is possible"
    ) as error:
        world.add_cue(flock, 2, at=(200, 0, 50))
    assert world.state_hash() == before and not world.cues
    time = float(re.search(r"make it (\S+) s", str(error.value))[1])
    cue = world.add_cue(flock, time, at=(200, 0, 50))
    with pytest.raises(teem.TeemError, match="can't be met"):
        world.add_cue(flock, time + 2, at=(0, 0, 50))
    world.run(time + 0.1)
    assert cue.miss < 1


def thwarted(by):
    world = plain(1)
    flock = world.add("starling", count=20, at=(0, 0, 50))
    cue = world.add_cue(flock, 8, at=(40, 0, 50))
    if by == "a solid":
        world.add_solid(teem.Sphere(radius=10, at=(40, 0, 50)))
    else:
        flock.remove(flock.ids) if by == "losing the animals" else world.remove(flock)
    return world, cue


@pytest.mark.parametrize("by", ["a solid", "losing the animals", "losing the group"])
def test_a_missed_cue_is_an_event_in_a_game_and_an_error_in_a_bake(by, tmp_path):
    world, cue = thwarted(by)
    world.run(9)
    missed = world.events.kind == "missed_cue"
    assert world.events.group[missed].tolist() == ["starling"] and cue.is_missed and cue.miss > 1
    assert world.events.position[missed].tolist() == [[40, 0, 50]]
    teem.bake(world, tmp_path / "shot.csv", seconds=0.1)
    before = (tmp_path / "shot.csv").read_bytes()
    with pytest.raises(teem.TeemError, match="cue 'cue 1' at 8 s was missed"):
        teem.bake(thwarted(by)[0], tmp_path / "shot.csv", seconds=9, fps=2)
    assert (tmp_path / "shot.csv").read_bytes() == before


@pytest.mark.parametrize("seed", SEEDS)
def test_birds_are_held_and_then_released_in_turn_along_a_path(seed):
    world, birds = with_perches(seed, seated=True, routine={"rest": 1})
    path = [(0, 60, 20), (70, 60, 30)]
    world.schedule(5, "release", group=birds, stagger=2, path=path)
    seats = birds.positions
    world.add_threat((0, 0), radius=100, name="dog")
    world.run(4)
    world.threats["dog"].remove()
    assert (birds.positions == seats).all()
    world.run(3.1)
    left = times_of(world, "took_off")
    assert len(left) == len(birds) and 5 <= left.min() < 5.6 and 6.4 < left.max() <= 7
    nearest = np.full((2, len(birds)), np.inf)
    for _ in range(150):
        world.run(0.1)
        nearest = np.minimum(nearest, np.linalg.norm(birds.positions - np.array(path)[:, None], axis=2))
    assert nearest.max() < 8


@pytest.mark.parametrize("seed", SEEDS)
def test_a_flock_stays_up_until_it_is_landed_and_down_until_released(seed):
    world, flock = with_perches(seed, "starling", 40, routine={"name": "roosting", "wheel": 1, "rest": 5})
    world.schedule(10, "land", group=flock)
    world.schedule(50, "release", group=flock)
    world.run(10)
    assert not len(times_of(world, "landed"))
    world.run(39)
    assert resting(flock).all() and not len(times_of(world, "took_off"))
    world.run(4)
    assert not resting(flock).any()


def test_modes_startles_and_moves_happen_on_their_ticks_after_the_warm_up():
    world = plain(1, warmup=2)
    flock = world.add("starling", count=30, at=(0, 0), modes={"tight": {"cohesion": 20}})
    hawk = world.add_threat((500, 0, 50))
    world.schedule(1, "mode", group=flock, mode="tight")
    world.schedule(1.5, "startle", group=flock)
    world.schedule(0, "move", thing=hawk, path=[(500, 0, 50), (530, 0, 50), (530, 10, 50)], seconds=4)
    world.run(3)
    assert flock.mode == "free"
    world.run(1 / 60)
    assert flock.mode == "tight" and hawk.at == pytest.approx((510, 0, 50))
    world.run(5)
    assert times_of(world, "flushed").tolist() == [3.5] and hawk.at == (530, 10, 50)


def test_a_flock_follows_a_target_that_moves():
    world = plain(1)
    world.add_marker((0, 0, 50), name="lure")
    flock = world.add("starling", count=50, at=(0, 0), behaviors={"seek": {"target": "lure", "weight": 15}})
    world.schedule(0, "move", thing="lure", path=[(0, 0, 50), (0, 200, 50)], seconds=30)
    world.run(32)
    assert np.linalg.norm(flock.positions.mean(axis=0) - (0, 200, 50)) < 30
    world.markers["lure"].remove()
    world.run(1)
    assert np.isfinite(flock.positions).all()


def test_the_manuals_shot_is_met_and_goes_on_alike_from_a_snapshot(tmp_path):
    manual = (ROOT / "docs" / "directing.md").read_text(encoding="utf-8")
    (tmp_path / "shot.toml").write_text(manual.split("```toml")[1].split("```")[0], encoding="utf-8")
    world, file = teem.load(tmp_path / "shot.toml"), io.BytesIO()
    world.run(7)
    world.save(file, habitat=False)
    file.seek(0)
    twin = teem.restore(file, habitat=world.habitat, threads=1)
    with warnings.catch_warnings(action="error"):
        for each in (world, twin):
            each.run(7.1)
    assert world.state_hash() == twin.state_hash()
    assert [cue.miss < 1 for cue in twin.cues.values()] == [True, True]


def level(xy):
    return np.zeros(len(xy))


def pigeon_on_tiles(seed):
    """It sits, and the perch that is returned is 25 m off."""
    world = teem.World(teem.Habitat(teem.Tiles.from_function(level)), seed=seed, view_distance=100)
    world.observer = (0, 0, 2)
    world.add_perch((0, 0, 3))
    world.add("pigeon", count=1, at=(0, 0, 3), seated=True, routine={"rest": 1000})
    world.add_perch((25, 0, 3))
    world.run(1)
    perches = world.habitat.perches
    return world, int(perches.ids[perches.positions[:, 0].argmax()])


def restored(world):
    world.save(file := io.BytesIO())
    return teem.restore(io.BytesIO(file.getvalue()), functions=[level])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_world_on_tiles_judges_a_cue_alike_just_after_a_restore(seed):
    world, perch = pigeon_on_tiles(seed)
    refusals = []
    for each in (world, restored(world)):
        with pytest.raises(teem.TeemError, match="can't be met") as refusal:
            each.add_cue("pigeon", 1.5, perch=perch)
        refusals.append(str(refusal.value))
    assert refusals[0] == refusals[1]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_cue_on_tiles_goes_on_alike_from_a_snapshot_at_any_time(seed):
    world, perch = pigeon_on_tiles(seed)
    cue = world.add_cue("pigeon", 15, perch=perch)
    while cue.miss is None:
        twin = restored(world)
        for each in (world, twin):
            each.run(1)
        assert world.state_hash() == twin.state_hash()
    assert cue.miss < 0.05


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('[[timeline]]\ntime = 1\ndo = "lnd"', r"timeline.*do: .*did you mean 'land'"),
        ('[[timeline]]\ndo = "land"', "time: is required"),
        ('[[timeline]]\ntime = 1\ndo = "land"\ngroup = "starling"', 'routine = "roosting"'),
        ('[[timeline]]\ntime = 1\ndo = "mode"\ngroup = "starlng"\nmode = "free"', "did you mean 'starling'"),
        ('[[timeline]]\ntime = 1\ndo = "startle"\nraduis = 3', "did you mean 'radius'"),
        ('[[timeline]]\ntime = -1\ndo = "startle"\ngroup = "starling"', "has passed"),
        ('[[timeline]]\ntime = 1\ndo = "move"\nthing = "hawk"\npath = [[0, 0]]', "add it first"),
        ('[[cue]]\ngroup = "starling"\ntime = 9', "either `at` or `perch`"),
        ('[[cue]]\ngroup = "starling"\ntime = 90\nat = [0, 0, -5]', "under the ground"),
        ('[[cue]]\ngroup = "starling"\ntime = 9\nat = [0, 0]\nanimal = 77', "no animal with id 77"),
    ],
)
def test_mistakes_name_the_place_and_the_cure(table, message, tmp_path):
    scene = tmp_path / "shot.toml"
    scene.write_text(f'[terrain]\ngenerate = "flat"\n[[group]]\nspecies = "starling"\ncount = 5\n{table}')
    with pytest.raises(teem.TeemError, match=f"shot.toml.*{message}"):
        teem.load(scene)
