"""Thousands of butterfly approaches among plants and trees."""

import numpy as np
import pytest
from support.butterflies import PRESETS, meadow_by_woods, study


@pytest.mark.parametrize(("seed", "species"), list(enumerate(PRESETS, start=10)))
def test_99_percent_end_in_a_landing_within_two_minutes(seed, species):
    world = meadow_by_woods(seed)
    group = world.add(species, count=250)
    found = study(world, group, 180)
    failed = found.given_up + (found.unfinished_s > 120).sum()
    print(
        f"{len(found.seconds)} landings, {failed} failed; median {np.median(found.seconds):.1f} s, longest "
        f"{found.seconds.max():.0f} s; detour {np.median(found.detours):.2f}; gap "
        f"{found.touchdown_gaps.max() * 1000:.1f} mm at {found.touchdown_speeds.max():.2f} m/s; step "
        f"{found.jumps.max():.2f} m/s; {group.contacts} contacts"
    )
    assert len(found.seconds) * len(PRESETS) > 5000
    assert failed <= 0.01 * len(found.seconds) and found.seconds.max() < 120
    assert found.crossings == 0
    assert found.touchdown_gaps.max() < 0.01 and found.touchdown_speeds.max() < 0.3
