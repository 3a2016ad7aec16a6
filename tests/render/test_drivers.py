"""What Mesa forgives and other drivers don't."""

import re
import subprocess
import sys
from pathlib import Path

import moderngl
import numpy as np
import pytest
from support.desktop import environment, virtual_display

import teem
from teem.render import Renderer
from teem.render.gl import point_sprites, program

SHADERS = [
    file
    for file in Path(teem.__file__).parent.rglob("*")
    if file.suffix in (".glsl", ".vert", ".frag", ".gdshader", ".js")
]
HOST = """
import moderngl, teem.render
{opening}
target = gl.simple_framebuffer((1, 1))

def check(shade):
    target.clear(shade / 255)
    assert target.read()[0] == shade and moderngl.get_context() is gl

renderer = teem.render.Renderer(teem.World(), (32, 32))
check(10)
for shade, call in enumerate((renderer.draw, renderer.labels, renderer.draw, renderer.close), 20):
    call()
    check(shade)
"""
OPENINGS = {
    "EGL": "gl = moderngl.create_context(standalone=True, backend='egl', "
    "libgl='libGL.so.1', libegl='libEGL.so.1')",
    "a window": "import glfw; glfw.init(); window = glfw.create_window(32, 32, '', None, None)\n"
    "glfw.make_context_current(window); gl = moderngl.get_context()",
}


def wood():
    """Trees of every size on screen, and a large shadow."""
    world = teem.World(teem.Habitat(teem.Terrain.hills(size=600, seed=2), plants=True), seed=1)
    ground = float(world.habitat.terrain.height((0, 0)))
    world.add("starling", positions=[(0, 0, ground + 3)], body={"length": 3, "span": 6})
    world.camera = teem.Camera(position=(0, -14, ground + 9), target=(0, 0, ground + 4))
    return world


def drawn(world):
    with Renderer(world, (320, 240), quality="high") as renderer:
        return renderer.draw().astype(int)


def test_no_smoothstep_has_its_edges_reversed():
    number = r"\s*(-?[\d.]+)\s*,"
    edges = [
        pair for file in SHADERS for pair in re.findall(rf"smoothstep\({number}{number}", file.read_text())
    ]
    assert len(edges) > 40 and [pair for pair in edges if float(pair[0]) >= float(pair[1])] == []


def test_points_of_64_pixels_are_enough(monkeypatch):
    assert [file.name for file in SHADERS if "gl_PointSize" in file.read_text()] == ["square.glsl"]
    limited, source = drawn(world := wood()), program._source
    monkeypatch.setattr(point_sprites, "LARGEST_POINT", 0)
    assert (np.abs(drawn(world) - limited).max(axis=2) > 8).mean() < 0.002
    # The same with a limit that nothing reaches, which shows that the scene has squares that pass 64.
    monkeypatch.setattr(point_sprites, "LARGEST_POINT", 10**6)
    assert np.abs(drawn(world) - limited).max() > 8
    monkeypatch.setattr(
        program, "_source", lambda name: source(name).replace("POINT = 64.0", "POINT = 255.0")
    )
    assert (np.abs(drawn(world) - limited).max(axis=2) > 8).mean() < 0.002


@pytest.mark.parametrize("dimensions", [2, 3])
def test_what_a_new_texture_holds_does_not_show(monkeypatch, dimensions):
    def picture(filling):
        def texture(gl, size, components, data=None, dtype="f1"):
            junk = np.full((size[1], size[0], components), filling, {"f1": "u1"}.get(dtype, dtype))
            return plain(gl, size, components, junk if data is None else data, dtype=dtype)

        def depth_texture(gl, size, data=None):
            return deep(gl, size, np.full(size, filling / 200, "f4") if data is None else data)

        monkeypatch.setattr(moderngl.Context, "texture", texture)
        monkeypatch.setattr(moderngl.Context, "depth_texture", depth_texture)
        with Renderer(world, (160, 120), overlays=["neighbors", "forces"]) as renderer:
            return renderer.draw()

    plain, deep = moderngl.Context.texture, moderngl.Context.depth_texture
    world = wood() if dimensions == 3 else teem.load("pond", warmup=0)
    assert np.array_equal(picture(0), picture(200))


@pytest.mark.parametrize("kind", OPENINGS)
def test_the_host_keeps_its_context(kind):
    with virtual_display() as display:
        command = [sys.executable, "-c", HOST.format(opening=OPENINGS[kind])]
        ran = subprocess.run(command, env=environment(display), capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
