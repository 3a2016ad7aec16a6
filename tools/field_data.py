"""Measures the presets against field data and known results, and rewrites docs/field-data.md."""

import math
import os
from pathlib import Path

import numpy as np
from field_data_life import FIGURES

import teem
from teem.measure import measure
from teem.measure.samples import UNITS

ROOT = Path(__file__).parents[1]
SUNBLEAK = (
    Path(os.environ.get("TEEM_SAMPLES", ROOT.parent / "shared" / "samples")) / "tracks" / "sunbleak.npz"
)
RECORDINGS = {"bat": ("bats-night-1.csv", None), "gnat": ("mosquitoes-1.csv", "2,3,4,5,6,11,13,16,24")}
SEEDS = range(1, 6)
TOLERANCE = 0.2
# The sine of the lean changes this fast in a jink, and never in ordinary flight.
JINK_PER_S = 16
# Speed in m/s and beats a second, each as a range. Fish cruise at 1 to 3 lengths a second.
FIELD = {
    "starling": ((10.6, 10.6), (10, 10)),
    "pigeon": ((17.5, 17.5), (5.5, 6.5)),
    "sparrow": ((8, 12), (14, 14)),
    "crow": ((10, 13.5), (3.8, 3.8)),
    "gull": ((12.8, 12.8), (3.1, 3.1)),
    "goose": ((17, 17), (3.5, 4)),
    "falcon": ((12, 12), None),
    "bat": ((7.05, 9), (8.7, 8.7)),
    "monarch": ((1.5, 3), (9, 11)),
    "morpho": (None, (5, 6)),
    "cabbage_white": (None, (10, 13)),
    "sardine": ((0.18, 0.54), None),
    "koi": ((0.55, 1.65), None),
    "clownfish": ((0.09, 0.27), None),
    "shark": ((2.4, 7.2), None),
}


def table(header, rows):
    return "\n".join("| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *rows))


def judged(values, low, high):
    """The range of some values, marked if any lies outside."""
    text = " to ".join(dict.fromkeys(f"{value:.3g}" for value in (min(values), max(values))))
    return text if low <= min(values) and max(values) <= high else f"**{text} (a miss)**"


def over_a_plain(seed):
    return teem.World(teem.Habitat(teem.Terrain.flat(size=8000)), seed=seed)


def starlings():
    rows, before = [], 0
    for count in (500, 2000, 8000):
        runs = []
        for seed in SEEDS:
            world = over_a_plain(seed)
            world.add("starling", count=count, at=(0, 0))
            runs.append(measure(world, warmup=30, seconds=30, every=2).medians["starling"])
        found = {name: np.array([run[name] for run in runs]) for name in runs[0]}
        correlation = np.median(found["correlation_length"])
        shape = (np.median(found[side] / found["thickness"]) for side in ("width", "length"))
        rows.append(
            [
                f"{count:,}",
                judged(found["polarization"], 0.93, 0.99),
                judged(found["nearest_neighbor"], 0.7, 1.5),
                judged(found["speed"], 9, 12),
                judged(found["height"] / found["width"], 0, 1),
                "1 : {:.1f} : {:.1f}".format(*shape),
                judged([correlation], before, math.inf),
                f"{np.median(found['correlation_length'] / found['length']):.2f}",
            ]
        )
        before = correlation
    rows.append(
        ["in the field", "0.93 to 0.99", "0.7 to 1.5", "9 to 12", "under 1", "1 : 2.8 : 5.6", "grows", "0.35"]
    )
    header = ["birds", "polarization", "nearest neighbor, m", "speed, m/s", "height over width", "shape"]
    return table([*header, "correlation length, m", "that over the length"], rows)


def wave_speed(seed):
    """From when each bird first rolls hard, and where in the flock it was."""
    world = over_a_plain(seed)
    flock = world.add("starling", count=2000, at=(0, 0))
    world.run(20)
    world.add("falcon", count=1, at=flock.positions[0, :2] + 100)
    while "struck" not in world.events.kind:
        world.run(1 / world.tick_rate)
    leans, places = [], []
    for _ in range(round(8 * world.tick_rate)):
        world.run(1 / world.tick_rate)
        x, y, z, w = flock.orientations.T
        leans.append(2 * (y * z + w * x))
        places.append(flock.positions)
    is_rolling = np.abs(np.diff(leans, axis=0)) * world.tick_rate > JINK_PER_S
    rolled, onsets = is_rolling.any(axis=0), is_rolling.argmax(axis=0)
    start = int(np.percentile(onsets[rolled], 1))
    distances = np.linalg.norm(places[start] - places[start][rolled & (onsets <= start)].mean(axis=0), axis=1)
    early = rolled & (onsets < np.percentile(onsets[rolled], 90))
    return world.tick_rate / np.polyfit(distances[early], onsets[early], 1)[0]


def sunbleak():
    if not SUNBLEAK.exists():
        raise SystemExit(f"{SUNBLEAK} is absent; set TEEM_SAMPLES")
    real = measure(SUNBLEAK).medians["tracks"]
    stated = {"polarization": 0.053, "rotation": 0.831, "nearest_neighbor": 2.0, "speed": 5.85}
    runs = [
        measure(teem.load("sunbleak", seed=seed), warmup=90, seconds=20).medians["sunbleak"] for seed in SEEDS
    ]
    rows = []
    for name, figure in stated.items():
        # One unit of the tracks is 2.4 cm.
        is_order = name in ("polarization", "rotation")
        school = [run[name] / (1 if is_order else 0.024) for run in runs]
        leeway = 0.1 if is_order else TOLERANCE * figure
        own = judged([real[name]], 0.99 * figure, 1.01 * figure)
        rows.append(
            [name.replace("_", " "), f"{figure:g}", own, judged(school, figure - leeway, figure + leeway)]
        )
    return table(["", "stated", "`teem measure` on the tracks", "the scene `sunbleak`"], rows)


def vicsek():
    rows = []
    for noise, known in zip((0.5, 1, 2, 3, 4, 5), (0.99, 0.94, 0.77, 0.56, 0.24, 0.06), strict=True):
        world = teem.load("vicsek")
        world.groups["vicsek"].set(particle={"noise": math.degrees(noise)})
        order = measure(world, warmup=1500, seconds=2000, every=40).series["vicsek"]["polarization"].mean()
        rows.append([f"{noise:g}", f"{known:g}", judged([order], known - 0.1, known + 0.1)])
    return table(["noise, radians", "known order", "teem"], rows)


def couzin():
    rows = []
    states = [
        ("swarm", 0, (0, 0.35), (0, 0.35)),
        ("torus", 1, (0, 0.35), (0.65, 1)),
        ("parallel", 4, (0.9, 1), (0, 0.35)),
    ]
    for state, zone, polarized, turning in states:
        runs = []
        for seed in SEEDS:
            world = teem.load("couzin", seed=seed)
            zones = {"alignment": {"radius": 1 + zone}, "cohesion": {"beyond": 1 + zone, "radius": 15 + zone}}
            world.groups["couzin"].set(behaviors=zones)
            runs.append(measure(world, warmup=300, seconds=60, every=4).medians["couzin"])
        found = (
            judged([run[name] for run in runs], *limits)
            for name, limits in (("polarization", polarized), ("rotation", turning))
        )
        rows.append([state, f"{zone}", *found])
    return table(["state", "width of the orientation zone", "polarization", "rotation"], rows)


def presets():
    rows = []
    for name, known in FIELD.items():
        world = teem.World(seed=1)
        group = world.add(name, count=30, at=(0, 0, 0))
        world.run(10)
        speeds, beats = [], []
        for _ in range(300):
            before, poses = group.positions, group.poses()
            world.run(1 / world.tick_rate)
            after = group.poses()
            is_beating = np.isin(np.array(group.clip_names)[after.clip], ["flap", "climb", "swim"])
            # A sparrow's wings stand still between its bounds.
            is_beating &= after.phase != poses.phase
            speeds += list(np.linalg.norm(group.positions - before, axis=1)[is_beating])
            beats += list(((after.phase - poses.phase) % 1)[is_beating])
        row = [f"`{name}`"]
        for values, limits in zip((speeds, beats), known, strict=True):
            low, high = limits or (0, math.inf)
            row += [
                judged([np.mean(values) * world.tick_rate], low * (1 - TOLERANCE), high * (1 + TOLERANCE))
            ]
            row += [judged(limits, low, high) if limits else ""]
        rows.append(row)
    return table(["preset", "speed, m/s", "in the field", "beats a second", "in the field"], rows)


def other_animals():
    rows = []
    for name, figure, known in FIGURES:
        low, high = known or (0, math.inf)
        found = judged([figure(seed) for seed in SEEDS], low * (1 - TOLERANCE), high * (1 + TOLERANCE))
        rows.append([name, found, judged(known, low, high) if known else ""])
    return table(["figure", "teem", "in the field"], rows)


def fitted():
    rows = []
    for species, (file, ids) in RECORDINGS.items():
        for name, score in teem.fit(SUNBLEAK.with_name(file), species, ids=ids).scores.items():
            if name in ("speed", "turning", "acceleration", "nearest_neighbor", "vertical_speed"):
                real = score.real.percentiles()
                simulated = (
                    judged([own], (1 - TOLERANCE) * wanted, (1 + TOLERANCE) * wanted)
                    for own, wanted in zip(score.simulated.percentiles(), real, strict=True)
                )
                label = f"`{species}`: {name.replace('_', ' ')}, {UNITS[name]}"
                rows.append(
                    [
                        label,
                        " / ".join(f"{each:.3g}" for each in real),
                        " / ".join(simulated),
                        f"{score.distance:.0%}",
                        f"{score.floor:.0%}",
                    ]
                )
    return table(["10th / 50th / 90th percentile", "held out", "fitted", "distance", "floor"], rows)


def page():
    waves = judged([wave_speed(seed) for seed in SEEDS], 4, 25)
    return f"""# Field data

`make field-data` rewrites this page in about ten minutes, with [`teem.measure`](measuring.md). Ranges are
over five seeds. The field figures are approximate, and mostly second-hand.

## Starlings

The preset over flat ground, for 30 s after 30 s of forming.

{starlings()}

A falcon's attack sends a wave of rolling through 2,000 birds at {waves} m/s, against 4 to 25 m/s in
the field. The slow folds of a large flock come from `flock_shape`, which is tuned by eye.

## Fitted presets

The `bat` is [fitted](fitting.md) to 30 s of gray bats that stream along a channel (from the repository
Agent-based-modeling-of-gray-bat-flight, CC0). Its `flight.speed` and `wander` come from the fit. The tracks
say little of how bats flock, so those weights, its `agility` and its `speed_time` are tuned by eye. The
`gnat` is fitted to 22 s of nine swarming *Anopheles* mosquitoes (the ANOFEEL project, through Anaïs Denis,
MIT), and keeps the fit's speed, response and routine.

These rows are from a new fit that starts at each preset. Half of each recording, in blocks of about 1.5 s,
is held out of it. The presets were chosen while looking at both halves, so only another recording can test
them fully.

{fitted()}

## A real school

Tracks of 1,024 sunbleak by Tristan Walter and Iain D. Couzin (2021, CC BY 4.0), in their unit of 2.4 cm.
The scene was tuned to them, so it shows what the settings can do, and predicts nothing.

{sunbleak()}

## Vicsek's model

{vicsek()}

## Couzin's model

{couzin()}

## Speeds and beats

Means in open air or water, of those that are beating. A miss is more than 20% outside the field's figure.
The figure for fish is the general one of 1 to 3 lengths a second.

{presets()}

## On foot, hovering and afloat

A miss is again more than 20% outside the field's figure. A preset with no figure beside it is tuned by eye.

{other_animals()}

## Fireflies

Alone, *Photinus carolinus* has no rhythm, and in a crowd it flashes in step, in bursts. These are the
preset's flashes in each tenth of a second.

![The flashes of 1, 15 and 300 fireflies over 150 seconds](pictures/flashes.png)
"""


if __name__ == "__main__":
    (ROOT / "docs" / "field-data.md").write_text(page(), encoding="utf-8")
