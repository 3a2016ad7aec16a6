import numpy as np
import pytest

from teem.bodies import pose_table
from teem.locomotion.clips import BOUND_CONTACT, RUNNING_STRIDE, STRIDE
from teem.render.animals.impostors import blob_table
from teem.species.body import Body, looks
from teem.species.body_model import CLIPS
from teem.sprites import sprites_of

BIRDS = [name for name in looks() if Body(look=name).shape == "bird"]
HOVERERS = ["firefly", "moth", "gnat", "bee", "dragonfly"]
CLIPS_OF = {
    **dict.fromkeys(["rat", "rabbit"], "idle peck walk run leap coast swim hide"),
    "frog": "idle peck walk leap coast swim hide",
    "crab": "idle peck walk reverse hide",
    "ant": "idle peck walk hide",
    **dict.fromkeys(HOVERERS, "flap idle hide"),
    "firefly": "flap idle flash hide",
    **dict.fromkeys(["ray", "jellyfish"], "swim coast turn_left turn_right"),
}
WALKERS = ["rat", "rabbit", "frog", "crab", "ant"]
GAITS = [(look, "walk", (STRIDE, 0)) for look in WALKERS + BIRDS if look != "crab"]
GAITS += [("crab", "walk", (0, STRIDE)), ("crab", "reverse", (0, -STRIDE))]
GAITS += [(look, "run", (RUNNING_STRIDE, 0)) for look in ("rat", "rabbit", "chicken")]


def played(look, clip, phases=None, level=0):
    """(phases, vertices, 3) in body lengths, with the ground at z = 0."""
    body = Body(look=look)
    table = pose_table(body)
    phases = np.arange(64) / 64 if phases is None else phases
    return (
        np.array([table.pose(clip, phase, level) for phase in phases]) + np.array([0, 0, table.foot_depth])
    ) / body.length


def soles_of(look):
    """The vertices that it stands on."""
    heights = played(look, "idle", [0])[0, :, 2]
    return np.flatnonzero(heights < max(heights.min(), 0) + 0.002)


def test_every_shape_with_legs_or_a_bell_is_covered():
    covered = {"bird", "bat", "butterfly", "fish", "helicopter"}
    assert {name for name in looks() if Body(look=name).shape not in covered} == set(CLIPS_OF)


@pytest.mark.parametrize("look", CLIPS_OF)
def test_a_look_is_sound_at_every_level(look):
    table = pose_table(Body(look=look))
    assert table.clip_names == tuple(CLIPS_OF[look].split()) and set(table.clip_names) <= set(CLIPS)
    counts = [len(level.triangles) for level in table.levels]
    assert counts == sorted(set(counts), reverse=True) and counts[1] < 400 and counts[-1] <= 40
    assert len(table.levels[0].uvs) < 1200
    for mesh in table.levels:
        assert np.abs(np.linalg.norm(mesh.normals, axis=-1) - 1).max() < 1e-4
        assert 0 <= mesh.uvs.min() <= mesh.uvs.max() <= 1
    assert np.isfinite(blob_table(table.levels[-1])).all()


@pytest.mark.parametrize(("look", "clip", "stride"), GAITS)
def test_a_planted_foot_lies_on_the_ground_and_does_not_slide(look, clip, stride):
    phases = np.arange(128) / 64
    soles = played(look, clip, phases)[:, soles_of(look)]
    assert soles[..., 2].min() > -0.02
    places = soles[..., :2] + phases[:, None, None] * stride
    for place, is_down in zip(places.swapaxes(0, 1), (soles[..., 2] < 0.02).T, strict=True):
        assert 0.2 < is_down.mean() < 0.75
        for contact in np.split(np.arange(len(phases)), np.flatnonzero(np.diff(is_down)) + 1):
            if is_down[contact[0]]:
                assert np.linalg.norm(np.ptp(place[contact], axis=0)) < 0.05 * np.linalg.norm(stride)


@pytest.mark.parametrize("look", [*WALKERS, *HOVERERS, "chicken"])
def test_it_stands_on_the_ground_and_nothing_goes_through(look):
    assert np.abs(played(look, "idle")[..., 2].min(axis=1)).max() < 0.01
    for clip in {"peck", "walk", "run"}.intersection(pose_table(Body(look=look)).clip_names):
        assert played(look, clip)[..., 2].min() > -0.025, clip


@pytest.mark.parametrize("look", ["rat", "rabbit"])
def test_a_bound_is_airborne_after_its_contacts(look):
    assert played(look, "run", np.linspace(BOUND_CONTACT + 1 / 32, 1 - 1 / 32, 15))[..., 2].min() > 0.015


@pytest.mark.parametrize("look", [*WALKERS, "chicken"])
def test_feeding_and_leaping_start_and_end_near_the_idle_pose(look):
    for clip in {"peck", "leap"}.intersection(pose_table(Body(look=look)).clip_names):
        assert np.abs(played(look, clip, [0, 0.9999]) - played(look, "idle", [0])).max() < 0.1, clip


@pytest.mark.parametrize("look", [name for name in BIRDS if not Body(look=name).bird.hops])
def test_a_birds_head_keeps_its_place_between_thrusts(look):
    beak = played(look, "glide", [0])[0, :, 0].argmax()
    steps = np.diff(played(look, "walk", np.arange(33) / 32)[:, beak], axis=0) + np.array([STRIDE / 32, 0, 0])
    assert (np.abs(steps).max(axis=1) < 1e-4).mean() >= 0.5


@pytest.mark.parametrize("look", ["rat", "frog", "duck", "duckling"])
def test_afloat_the_ground_plane_is_the_waterline(look):
    for clip in ("coast", "swim"):
        trunk = played(look, clip, level=3)[..., 2]
        assert (trunk.min(axis=1) < -0.02).all() and (trunk.max(axis=1) > 0.02).all()


def test_a_duck_has_a_wake_only_as_it_swims_and_upends_to_dabble():
    swimming, still = played("duck", "swim"), played("duck", "coast")
    wake = np.abs(swimming[0, :, 1]) > 0.3
    assert wake.any() and 0 < swimming[:, wake, 2].min() <= swimming[:, wake, 2].max() < 0.02
    assert np.ptp(still[0, wake], axis=0).max() < 1e-3
    along = played("duck", "glide", [0])[0, :, 0]
    beak, tail = played("duck", "dabble", [0.5])[0, [along.argmax(), along.argmin()], 2]
    assert beak < -0.2 and tail > 0.2
    assert played("duck", "dabble", [0]) == pytest.approx(still[:1], abs=1e-6)


@pytest.mark.parametrize("look", WALKERS + HOVERERS)
def test_hiding_shrinks_it_to_a_point_on_the_ground_ahead(look):
    for level in range(4):
        hidden = played(look, "hide", [0.3], level)[0]
        assert np.ptp(hidden, axis=0).max() < 0.003 and np.abs(hidden[:, 2]).max() < 0.001
        assert hidden[:, 0].min() > 0.4


def test_a_lantern_swells_and_glows_at_every_level_and_in_a_sprite():
    body = Body(look="firefly")
    for level, mesh in enumerate(pose_table(body).levels):
        lit, dark = (
            played("firefly", clip, [0], level)[0, mesh.translucency == 2] for clip in ("flash", "flap")
        )
        assert np.ptp(lit, axis=0) == pytest.approx(0.8, rel=0.2) and np.ptp(dark, axis=0).max() < 0.05
    sprites = sprites_of(body, pixels=24, phases=1)
    flash, hide = (sprites.colors[sprites.clip_names.index(clip), 0] for clip in ("flash", "hide"))
    assert (flash == (0xCC, 0xFF, 0x40, 255)).all(axis=-1).sum() > 60
    assert hide[..., 3].max() < 8


@pytest.mark.parametrize("clip", ["swim", "turn_left", "turn_right"])
def test_a_jellyfishs_bell_contracts_and_then_relaxes(clip):
    crown = played("jellyfish", "swim", [0])[0] @ (np.cos(0.87), 0, np.sin(0.87))
    widths = np.ptp(played("jellyfish", clip)[:, crown > crown.max() - 0.25, 1], axis=1)
    assert widths.argmin() / len(widths) == pytest.approx(0.4, abs=0.03) and widths.min() < 0.8 * widths[0]


@pytest.mark.parametrize("shape", ["quadruped", "insect", "frog", "crab", "ray", "jellyfish"])
@pytest.mark.parametrize("limit", ["ge", "le"])
def test_builds_at_the_ends_of_their_ranges_are_finite(shape, limit):
    settings = {"length": 100, "span": 0.001} if limit == "ge" else {"length": 0.001, "span": 100}
    if hasattr(Body(), shape):
        fields = type(getattr(Body(), shape)).model_fields.items()
        rules = ((key, rule) for key, field in fields for rule in field.metadata)
        settings[shape] = {key: getattr(rule, limit) for key, rule in rules if hasattr(rule, limit)}
    for mesh in pose_table(Body(shape=shape, **settings)).levels:
        assert np.isfinite(mesh.positions).all() and np.isfinite(mesh.normals).all()
