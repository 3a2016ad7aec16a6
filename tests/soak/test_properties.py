"""Random calls on random worlds, through Python and through the C API.

`TEEM_SOAK_WORLDS` says how many worlds each gets, and `TEEM_SOAK_FIRST` the number of the first.
"""

import os

import pytest
from support.random_games import PACKED_PLACES, keep_promises
from support.random_worlds import hold_promises, numbered_calls, numbered_scene

FIRST = int(os.environ.get("TEEM_SOAK_FIRST", 0))
NUMBERS = range(FIRST, FIRST + int(os.environ.get("TEEM_SOAK_WORLDS", 400)))


@pytest.mark.parametrize("number", NUMBERS)
def test_every_promise_holds_in_python(number, record_property):
    record_property("moves", hold_promises(numbered_scene(number), numbered_calls(number, 80)))


@pytest.mark.parametrize("number", NUMBERS)
def test_every_promise_holds_in_c(number, record_property):
    record_property("moves", keep_promises(numbered_scene(number, PACKED_PLACES)))
