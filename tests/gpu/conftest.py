"""These tests run on a real card, on the stand-in with --stand-in, and in Numba's simulator."""

import sys
from pathlib import Path

import numba
import pytest

sys.path.insert(0, str(Path(__file__).parent))

STAND_IN = pytest.StashKey()


def pytest_addoption(parser):
    parser.addoption("--stand-in", action="store_true", help="Run the compiled kernels on the CPU.")


def pytest_configure(config):
    if config.getoption("--stand-in"):
        from stand_in import StandIn

        config.stash[STAND_IN] = StandIn()


def pytest_terminal_summary(terminalreporter, config):
    if STAND_IN in config.stash:
        terminalreporter.write_line(f"{'kernel, for sm_90':<64}registers  stack, B  spills, B")
        for (name, _), costs in sorted(config.stash[STAND_IN].costs.items()):
            terminalreporter.write_line("{:<64}{:>9}{:>10}{:>11}".format(name, *costs))


@pytest.fixture(scope="session")
def card(request):
    """Its kind."""
    return (
        "simulator"
        if numba.config.ENABLE_CUDASIM
        else "stand-in"
        if STAND_IN in request.config.stash
        else "real"
    )


@pytest.fixture
def count(card):
    """How many animals it runs quickly."""
    return {"simulator": 20, "stand-in": 2100, "real": 20_000}[card]


@pytest.fixture
def compiled(card):
    if card == "simulator":
        pytest.skip("this needs compiled kernels")


@pytest.fixture
def stand_in(request):
    return request.config.stash.get(STAND_IN, None) or pytest.skip("this needs the stand-in")
