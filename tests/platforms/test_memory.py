"""Fuzzing under Valgrind, which fails at any read or write outside a block, and at any leak."""

import pytest
from library.conftest import pack, world  # noqa: F401
from support.damaged_packs import mutated_packs
from support.libraries import Game, output_of, program

# The collector reads the padding in records, which Valgrind would take for a use of what is undefined.
VALGRIND = (
    "valgrind",
    "-q",
    "--error-exitcode=9",
    "--leak-check=full",
    "--undef-value-errors=no",
    "--fair-sched=yes",
)


def test_damaged_packs(pack, tmp_path):  # noqa: F811
    files = mutated_packs(Game(pack).saved(False), tmp_path, 400, seed=1)
    assert int(output_of(*VALGRIND, program("open_each.c"), *files)) > 30


@pytest.mark.parametrize("seed", range(100, 104))
def test_random_calls(pack, seed):  # noqa: F811
    assert int(output_of(*VALGRIND, program("random_calls.c"), pack, seed, 500)) > 50
