"""Each built-in scene for an hour, while animals, groups, solids, perches and threats come and go.

`TEEM_SOAK_MINUTES` shortens it.
"""

import contextlib
import gc
import os
import sys
from collections import defaultdict

import numpy as np
import psutil
import pytest
from support.invariants import STANDING, Judge, bodies_of, fixed_solids
from support.perching_birds import is_in

import teem
from teem.habitat.habitat import state_of
from teem.species.presets import built_in

MINUTES = int(os.environ.get("TEEM_SOAK_MINUTES", 60))
ROUND_S, JUDGED_S = 10, 0.5
ROUNDS_A_VISIT = 6
# A night in the scene `day` lasts about 350 s.
LONGEST_S = {"stay": 30, "rest": 600, "trip": 300}
# The visitors differ in number, and the solids in their perches.
LEEWAY = {"animals": 30, "perches": 300}
# A lap a quarter, so that each quarter sees the same country.
OBSERVER_SPEED, LAP_S = 4.0, MINUTES * 60 / 4


class Host:
    """A game that keeps changing its world."""

    def __init__(self, world):
        self.world, self.rng = world, np.random.default_rng(1)
        self.groups, self.things, self.visitors = list(world.groups.values()), [], None

    def somebody(self):
        """A group, the place of one of its animals, and that one's length."""
        groups = [group for group in self.groups if group.is_awake.any()] or self.groups
        group = groups[self.rng.integers(len(groups))]
        row = self.rng.choice(np.flatnonzero(group.is_awake | ~group.is_awake.any()))
        return group, group.positions[row], float(bodies_of(group, lambda body: body.length)[row])

    def swap_animals(self):
        group, place, _ = self.somebody()
        count, sits = len(group) // 100 + 1, bool(is_in(group, "rest").mean() > 0.3)
        leaving = self.rng.choice(group.ids, count, replace=False)
        # There may be no room or no perch just there.
        with contextlib.suppress(teem.TeemError):
            group.add(count=count, at=place[:2] if sits else place, seated=sits)
            group.remove(leaving)

    def swap_visitors(self):
        if self.visitors is not None:
            self.world.remove(self.visitors)
        group, place, _ = self.somebody()
        self.visitors = None
        with contextlib.suppress(teem.TeemError):
            count = min(len(group) // 3 + 1, 30)
            self.visitors = self.world.add(group.species, name="visitors", count=count, at=place)

    def swap_things(self):
        """Each is put right on an animal, and stays for two rounds."""
        world, rng = self.world, self.rng
        for thing in self.things[:-3]:
            thing.remove()
        _, place, length = self.somebody()
        size = min(length * rng.uniform(2, 8), 12)
        shape = (
            teem.Sphere(size / 2, at=place) if rng.random() < 0.3 else teem.Box(size, at=place, rotation=30)
        )
        solid = world.add_solid(shape)
        _, place, length = self.somebody()
        threat = world.add_threat(place, min(10 * length, 10))
        _, place, _ = self.somebody()
        self.things = [*self.things[-3:], solid, threat, world.add_perch(place)]
        if rng.random() < 0.2:
            world.startle(place, 10)

    def walk(self):
        """Round endless country. Elsewhere an observer comes for one minute in five, and walks away."""
        world = self.world
        if state_of(world.habitat).tiles is not None:
            radius = OBSERVER_SPEED * LAP_S / (2 * np.pi)
            angle = OBSERVER_SPEED * world.time / radius
            x, y = radius * np.sin(angle), radius * (1 - np.cos(angle))
            world.observer = x, y, world.habitat.terrain.height((x, y)) + 10
        else:
            walked_s = world.time % 300 - 240
            world.observer = (10 * walked_s, 0, 20) if walked_s >= 0 else None


class Spells:
    """The longest that any animal has stayed in one place while active, rested, or been on one trip."""

    def __init__(self):
        self.longest = defaultdict(lambda: (0, ""))
        self._known = {}

    def count_second(self, world):
        self._known = {group: self._followed(world, group) for group in world.groups.values()}

    def _followed(self, world, group):
        anchors, seconds = group.positions.copy(), np.zeros((len(group), len(LONGEST_S)))
        if group in self._known:
            ids, old_anchors, old_seconds = self._known[group]
            is_old, is_kept = np.isin(group.ids, ids), np.isin(ids, group.ids)
            anchors[is_old], seconds[is_old] = old_anchors[is_kept], old_seconds[is_kept]
        # Vicsek's particles cruise so slowly that they need half a minute for their own length.
        reach = np.minimum(bodies_of(group, lambda body: body.length), 5 * group.species.flight.speed)
        is_near = np.linalg.norm(group.positions - anchors, axis=1) < reach
        stands, is_bound = is_in(group, *STANDING), ~np.isnan(group.targets[:, 0])
        # One that a threat has cornered may pace there for as long as the threat stays.
        is_free = ~stands
        for threat in world.threats.values():
            is_free &= np.linalg.norm(group.positions - threat.at, axis=1) > threat.radius
        goes_on = np.column_stack([is_near & is_free, is_near & stands, is_bound & ~stands])
        seconds = (seconds + 1) * goes_on * group.is_awake[:, None]
        for column, name in enumerate(LONGEST_S if len(group) else ()):
            row = seconds[:, column].argmax()
            if seconds[row, column] > self.longest[name][0]:
                who = f"{group.name} {group.ids[row]}, {group.state_names[group.states[row]]}"
                self.longest[name] = int(seconds[row, column]), f"{who} at {group.positions[row].round(2)}"
        return group.ids, np.where(is_near[:, None], anchors, group.positions), seconds


def holdings(world):
    gc.collect()
    return {
        "resident MB": psutil.Process().memory_info().rss >> 20,
        "Python's blocks": sys.getallocatedblocks(),
        "animals": sum(map(len, world.groups.values())),
        "solids": len(state_of(world.habitat).solids),
        "perches": len(world.habitat.perches),
    }


@pytest.mark.parametrize("scene", built_in("scene"))
def test_an_hour_of_coming_and_going(scene):
    world = teem.load(scene, threads=1)
    world.prepare()
    judge, host, spells, held = Judge(world), Host(world), Spells(), []
    is_endless, ticks = state_of(world.habitat).tiles is not None, max(round(JUDGED_S * world.tick_rate), 1)
    for number in range(MINUTES * 60 // ROUND_S):
        is_new_minute = number % ROUNDS_A_VISIT == 0
        if is_new_minute:
            host.swap_visitors()
            judge.fixed = None if is_endless else judge.fixed
            held.append(holdings(world))
        if is_new_minute and is_endless:
            for thing in host.things:
                thing.remove()
            host.things, judge.fixed = [], fixed_solids(world)
        host.swap_animals()
        host.swap_things()
        # Endless country's solids are gathered once a minute, so they hold only for that round.
        judged_second = 0 if is_endless else number % ROUND_S
        for second in range(ROUND_S):
            host.walk()
            start = world.tick
            if second == judged_second and (is_new_minute or not is_endless):
                judge.tick(ticks)
            if second > judged_second:
                crate = host.things[-3]
                crate.move(np.add(crate.at, (0.1, 0, 0)), rotation=10 * second)
            world.run(1 - (world.tick - start) / world.tick_rate)
            judge.look()
            spells.count_second(world)
        judge.check_perches()

    quarters = {
        name: [int(part.max(initial=0)) for part in np.array_split([each[name] for each in held], 4)]
        for name in held[0]
    }
    print(f"{scene}: {judge.moves:,} moves judged; the longest, in seconds: {dict(spells.longest)}")
    print(f"the most in each quarter: {quarters}")
    for name, limit in LONGEST_S.items():
        assert spells.longest[name][0] <= limit, name
    for name, (*earlier, last) in quarters.items():
        # In endless country, the flocks that are loaded differ from lap to lap.
        growth = 1.15 if is_endless else 1.02
        assert last <= growth * max(earlier[:2]) + LEEWAY.get(name, 0), name
