"""Mesh builders are imported only when a body is first drawn."""

import subprocess
import sys


def test_a_world_does_not_wait_for_mesh_builders_to_be_imported():
    script = "import sys, teem; teem.World(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "teem.body_plans.bird" in modules
    assert not [name for name in modules if name.startswith("teem.body_plans.") and name.endswith(".mesh")]
