"""Handing 5,000 animals to Panda3D as one buffer, against a node for each."""

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d.core import LQuaternion, load_prc_file_data
from timing import ms, print_table

import teem
from teem.adapters.panda3d import Flock

COUNT, FRAMES = 5000, 30
DETAIL = 3  # so that the software driver's own work doesn't drown the rest
SETTINGS = "load-display p3headlessgl\nwindow-type offscreen\nwin-size 640 360\naudio-library-name null"


def main():
    load_prc_file_data("", SETTINGS + "\nnotify-level fatal\nprint-pipe-types false")
    game, world = ShowBase(), teem.World(seed=1)
    starlings = world.add("starling", count=COUNT, at=(0, 200, 0), radius=20)
    flock, crowd = Flock(starlings, game.render, detail=DETAIL), game.render.attach_new_node("crowd")
    # The plain way gets the same mesh, though its wings stay still and it has no colors.
    body = flock.node.find("**/+GeomNode").copy_to(crowd)
    body.detach_node()
    body.node().set_state(crowd.get_state())
    body.node().clear_bounds()
    nodes = [body.copy_to(crowd) for _ in range(COUNT)]

    def move_nodes():
        poses = starlings.poses()
        for node, place, (x, y, z, w) in zip(
            nodes, poses.position.tolist(), poses.orientation.tolist(), strict=True
        ):
            node.set_pos_quat(tuple(place), LQuaternion(w, x, y, z))

    rows = []
    for name, update, shown, hidden in (
        ("one buffer", flock.update, flock.node, crowd),
        ("a node each", move_nodes, crowd, flock.node),
    ):
        shown.show()
        hidden.hide()
        times = []
        for _ in range(FRAMES):
            world.step(1 / 60)
            times.append((ms(update), ms(game.graphics_engine.render_frame)))
        rows.append((name, *(f"{each:.2f}" for each in np.median(times, axis=0))))
    print_table(f"{COUNT:,} starlings in Panda3D, ms a frame", ("as", "updating", "drawing"), rows)


if __name__ == "__main__":
    main()
