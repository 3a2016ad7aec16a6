"""teem's own material for a body. It shows `colors + dye × the animal's color`, summed in sRGB."""

from typing import Any

import bpy
import numpy as np

from .bake import Arrays
from .body import COAT_UVS
from .player import COLOR_ATTRIBUTE
from .wiring import Wiring

_MATTE, _GLOSSY = 0.85, 0.3  # roughness
_PICTURES = ("coat_colors", "coat_dye")


def style_of(body: Arrays) -> str:
    """Bodies of one style have the same nodes."""
    paint = "vertices" if "coat_colors" not in body else "coat with holes" if _has_holes(body) else "coat"
    return paint + ", glowing" * _glows(body)


def _has_holes(body: Arrays) -> bool:
    return "coat_colors" in body and bool(body["coat_colors"][..., 3].min() < 128)


def _glows(body: Arrays) -> bool:
    return bool(body["translucency"].max() > 1)


def own_material(name: str, body: Arrays) -> Any:
    material = bpy.data.materials.new(name)
    material["teem_style"] = style_of(body)
    if material.node_tree is None:
        material.use_nodes = True
    material.node_tree.nodes.clear()
    wiring = Wiring(material.node_tree)

    def attribute(name: str, socket: str = "Vector") -> Any:
        return wiring.node("ShaderNodeAttribute", attribute_name=name).outputs[socket]

    if "coat_colors" in body:
        front, back = (wiring.out("ShaderNodeUVMap", uv_map=each) for each in COAT_UVS)
        place = wiring.between(front, back, wiring.node("ShaderNodeNewGeometry").outputs["Backfacing"])
        textures = [
            wiring.node("ShaderNodeTexImage", {"Vector": place}, name=each, extension="EXTEND")
            for each in _PICTURES
        ]
        colors, dye = (each.outputs["Color"] for each in textures)
    else:
        colors, dye = attribute("teem_colors"), attribute("teem_dye")
    encoded = wiring.out("ShaderNodeGamma", {0: animal_color(wiring), 1: 1 / 2.4})
    own = wiring.vector("MULTIPLY_ADD", encoded, (1.055,) * 3, (-0.055,) * 3)
    shown = wiring.vector("MINIMUM", wiring.vector("MULTIPLY_ADD", dye, own, colors), (1, 1, 1))
    lifted = wiring.vector("MULTIPLY_ADD", shown, (1 / 1.055,) * 3, (0.055 / 1.055,) * 3)
    color = wiring.out("ShaderNodeGamma", {0: lifted, 1: 2.4})

    roughness = _MATTE + (_GLOSSY - _MATTE) * float(body["gloss"])
    surface = wiring.out(
        "ShaderNodeBsdfPrincipled", {"Base Color": color, "Roughness": roughness, "Specular IOR Level": 0.25}
    )
    backlit = wiring.out("ShaderNodeBsdfTranslucent", {"Color": color})
    translucency = attribute("teem_translucency", "Fac")
    through = wiring.math("MULTIPLY", translucency, 0.5)
    surface = wiring.out("ShaderNodeMixShader", {0: through, 1: surface, 2: backlit})
    if _glows(body):
        # What a translucency has beyond 1 is light of its own. The mix stops at 1, and the strength goes on.
        glow = wiring.math("SUBTRACT", translucency, 1)
        light = wiring.out(
            "ShaderNodeEmission", {"Color": color, "Strength": wiring.math("MAXIMUM", glow, 1)}
        )
        surface = wiring.out("ShaderNodeMixShader", {0: glow, 1: surface, 2: light})
    if _has_holes(body):
        is_there = wiring.math("GREATER_THAN", textures[0].outputs["Alpha"], 0.5)
        hole = wiring.out("ShaderNodeBsdfTransparent")
        surface = wiring.out("ShaderNodeMixShader", {0: is_there, 1: hole, 2: surface})
    wiring.node("ShaderNodeOutputMaterial", {"Surface": surface})
    wiring.lay_out()
    return material


def animal_color(wiring: Wiring) -> Any:
    return wiring.out("ShaderNodeAttribute", attribute_type="INSTANCER", attribute_name=COLOR_ATTRIBUTE)


def repaint(material: Any, body: Arrays, color: np.ndarray) -> None:
    """Give teem's material this body's pictures. Nodes and pictures that the artist has put in stay."""
    shown = (body["colors"] + body["dye"] * color).mean(axis=0).clip(0, 1)
    material.diffuse_color = (*shown**2.2, 1)  # for the solid view
    for name in _PICTURES:
        node = material.node_tree.nodes.get(name)
        if name in body and node and (node.image is None or "teem_picture" in node.image):
            old, node.image = node.image, _packed(body[name])
            if old and not old.users:
                bpy.data.images.remove(old)
            node.image.name = f"{material.name} {name}"


def _packed(pixels: np.ndarray) -> Any:
    rows, columns, channels = pixels.shape
    image = bpy.data.images.new("coat", columns, rows, alpha=True, is_data=True)
    image["teem_picture"], image.alpha_mode = True, "CHANNEL_PACKED"
    values = np.ones((rows, columns, 4), np.float32)
    values[..., :channels] = pixels[::-1] / 255
    image.pixels.foreach_set(values.ravel())
    image.pack()
    return image
