import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from support.environment import skip_or_fail_in_ci

settings.register_profile("teem", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("teem")

SAMPLES = Path(os.environ.get("TEEM_SAMPLES", Path(__file__).resolve().parents[2] / "shared" / "samples"))


@pytest.fixture(scope="session")
def samples():
    """The folder of real files, which is not part of the project."""
    if not SAMPLES.is_dir():
        skip_or_fail_in_ci(f"no sample files at {SAMPLES}; set TEEM_SAMPLES")
    return SAMPLES


@pytest.fixture(autouse=True)
def forget_own_measures():
    """A registered measure would join the tables of every later test."""
    yield
    if custom := sys.modules.get("teem.measure.custom"):
        custom.OWN_MEASURES.clear()


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A scene and a plugin, in a folder. What the plugin imports is forgotten afterward."""
    from support.batch_project import write_project

    monkeypatch.setattr(sys, "path", list(sys.path))
    yield write_project(tmp_path / "project")
    for module in ("lifting", "heights"):
        sys.modules.pop(module, None)
