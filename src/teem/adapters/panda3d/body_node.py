"""A body as one instanced mesh, with its poses and its coat as the shader's inputs."""

import functools
from pathlib import Path

import numpy as np
from panda3d.core import (
    Geom,
    GeomNode,
    GeomTriangles,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
    LVecBase4i,
    NodePath,
    SamplerState,
    Shader,
    Texture,
)

from teem.bodies import PosedMesh, PoseTable

# Above a shader or a shader generator that the game has set on the whole scene.
_SHADER_PRIORITY = 100
_WHITE = np.full((1, 1, 4), 255, np.uint8)


def body_node(name: str, table: PoseTable, level: int) -> NodePath:
    mesh, node = table.levels[level], GeomNode(name)
    node.add_geom(_geom(mesh, has_coat=table.coat is not None))
    node.set_final(True)
    path = NodePath(node)
    path.set_two_sided(True, _SHADER_PRIORITY)
    path.set_shader(_shader(), _SHADER_PRIORITY)

    texels = np.zeros((*mesh.positions.shape[:3], 2, 4), np.float32)
    texels[..., 0, :3], texels[..., 1, :3] = mesh.positions, mesh.normals
    poses = buffer_texture("poses", texels.size // 4, Geom.UH_static)
    poses.set_ram_image(texels.tobytes())
    played_once = sum(2**clip for clip, once in enumerate(table.plays_once) if once)
    coat = (table.coat.colors, table.coat.dye) if table.coat else (_WHITE, _WHITE)
    path.set_shader_inputs(
        poses=poses,
        table=LVecBase4i(*mesh.positions.shape[1:3], played_once, 0),
        coat_colors=_picture(coat[0]),
        coat_dye=_picture(coat[1]),
        gloss=float(table.gloss),
    )
    return path


def buffer_texture(name: str, texels: int, usage: int) -> Texture:
    texture = Texture(name)
    texture.setup_buffer_texture(texels, Texture.T_float, Texture.F_rgba32, usage)
    return texture


@functools.cache
def _shader() -> Shader:
    stages = (
        Path(__file__).with_name(f"animal.{each}").read_text(encoding="utf-8") for each in ("vert", "frag")
    )
    return Shader.make(Shader.SL_GLSL, *stages)


def _geom(mesh: PosedMesh, *, has_coat: bool) -> Geom:
    """The coat multiplies the vertices' colors, and one or the other is white."""
    white = np.ones_like(mesh.colors)
    columns = {
        "vertex": mesh.positions[0, 0],
        "places": np.hstack([mesh.uvs, mesh.back_uvs]),
        "colors_and_translucency": np.column_stack([white if has_coat else mesh.colors, mesh.translucency]),
        "dye": white if has_coat else mesh.dye,
    }
    layout = GeomVertexArrayFormat()
    for name, column in columns.items():
        layout.add_column(
            name, column.shape[1], Geom.NT_float32, Geom.C_point if name == "vertex" else Geom.C_other
        )
    vertices = GeomVertexData("body", GeomVertexFormat.register_format(layout), Geom.UH_static)
    vertices.modify_array_handle(0).set_data(np.hstack(list(columns.values()), dtype=np.float32).tobytes())
    triangles = GeomTriangles(Geom.UH_static)
    triangles.set_index_type(Geom.NT_uint32)
    triangles.modify_vertices().modify_handle().set_data(mesh.triangles.astype(np.uint32).tobytes())
    geom = Geom(vertices)
    geom.add_primitive(triangles)
    return geom


def _picture(pixels: np.ndarray) -> Texture:
    """A texture whose top row is at v = 0, as the bodies' UVs expect."""
    (rows, columns, channels), texture = pixels.shape, Texture("coat")
    texture.setup_2d_texture(
        columns, rows, Texture.T_unsigned_byte, Texture.F_rgba8 if channels == 4 else Texture.F_rgb8
    )
    texture.set_ram_image_as(pixels.tobytes(), "RGBA"[:channels])
    texture.minfilter, texture.magfilter = SamplerState.FT_linear_mipmap_linear, SamplerState.FT_linear
    texture.wrap_u = texture.wrap_v = SamplerState.WM_clamp
    return texture
