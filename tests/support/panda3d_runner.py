"""Runs script.py in Panda3D with no display, in a process of its own since its axes and OpenGL are global."""

import json
import runpy
import sys
from pathlib import Path

import numpy as np
from panda3d.core import ClockObject, load_prc_file_data

load_prc_file_data(
    "",
    f"""load-display p3headlessgl
    window-type offscreen
    win-size {sys.argv[2]}
    audio-library-name null
    notify-level-device fatal
    model-cache-dir
    coordinate-system {sys.argv[1]}""",
)
sys.path.append(str(Path(__file__).parents[2] / "examples"))
ClockObject.get_global_clock().set_mode(ClockObject.M_non_real_time)
ClockObject.get_global_clock().set_frame_rate(30)
found = {}


def photograph(game, picture, eye=None, target=None):
    from teem.adapters.panda3d import to_engine

    if eye is not None:
        game.camera.set_pos(to_engine(eye))
        game.camera.look_at(tuple(to_engine(target)))
    game.graphics_engine.render_frame()
    assert game.win.save_screenshot(picture)


def read_back(flock):
    """A row an animal of place, forward and up, from the buffer and the transform that the shader gets."""
    from panda3d.core import LQuaternion

    from teem.adapters.panda3d import to_teem

    bodies = flock.node.find_all_matches("**/+GeomNode")
    buffer = bodies[0].get_parent().get_shader_input("animals").get_texture()
    rows = np.frombuffer(buffer.get_ram_image(), np.float32).reshape(-1, 16)
    matrix, animals = bodies[0].get_net_transform().get_mat(), []
    for *place, size, x, y, z, w in rows[: sum(each.get_instance_count() for each in bodies), :8].tolist():
        axes = [
            matrix.xform_vec(LQuaternion(w, x, y, z).xform(each)) for each in ((size, 0, 0), (0, 0, size))
        ]
        animals.append(to_teem([matrix.xform_point(tuple(place)), *axes]).tolist())
    return animals


runpy.run_path("script.py", globals())
Path("found.json").write_text(json.dumps(found), encoding="utf-8")
