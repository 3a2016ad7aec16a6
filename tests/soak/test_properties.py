"""Random calls on hundreds of random worlds. `TEEM_SOAK_WORLDS` says how many of each kind of place."""

import os

import pytest
from hypothesis import given, settings
from random_worlds import PLACES, calls, hold_promises, scenes


@pytest.mark.parametrize("place", PLACES)
@settings(max_examples=int(os.environ.get("TEEM_SOAK_WORLDS", 40)))
@given(data=calls(60), scene_of=scenes())
def test_every_promise_holds(place, scene_of, data):
    hold_promises(scene_of._replace(place=place), data)
