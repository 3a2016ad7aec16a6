"""Random calls on hundreds of random worlds. `TEEM_SOAK_WORLDS` says how many."""

import os

from hypothesis import given, settings
from support.random_worlds import calls, hold_promises, scenes


@settings(max_examples=int(os.environ.get("TEEM_SOAK_WORLDS", 400)))
@given(scenes(), calls(80))
def test_every_promise_holds(scene, calls):
    hold_promises(scene, calls)
