"""Where the checkout is, and what a test does when the machine lacks something."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def skip_or_fail_in_ci(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
