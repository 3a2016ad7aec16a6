"""The base color and its texture, of glTF's materials."""

import math
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from teem.readers.companions import Pictures
from teem.readers.gltf.document import Document, Table, embedded_bytes, extension, is_embedded, whole_number
from teem.readers.model import WHITE, AlphaMode, Material, Wrap, srgb_from_linear

_WRAPS: dict[int | None, Wrap] = {33071: "clamp", 33648: "mirror"}
_ALPHA_MODES: dict[str | None, AlphaMode] = {"MASK": "mask", "BLEND": "blend"}
_TEXTURE_EXTENSIONS = ("EXT_texture_webp", "EXT_texture_avif", "MSFT_texture_dds", "KHR_texture_basisu")


class MappedMaterial(NamedTuple):
    material: Material = Material()
    uv_attribute: str = "TEXCOORD_0"
    uv_transform: np.ndarray = np.eye(3)[:, :2]
    """The (3, 2) matrix that transforms rows of u, v and 1."""


class Materials:
    """A document's materials, each read once."""

    def __init__(self, document: Document, omissions: list[str]) -> None:
        self._document = document
        self._pictures = Pictures(omissions)
        self._materials: dict[int, MappedMaterial] = {}
        self._painted = MappedMaterial(Material(WHITE))

    def of(self, primitive: Table) -> MappedMaterial:
        index = primitive.get("material")
        if index is None:
            return self._painted if "COLOR_0" in primitive["attributes"] else MappedMaterial()
        if index not in self._materials:
            self._materials[index] = self._read(self._document.item("materials", index))
        return self._materials[index]

    def _read(self, table: Table) -> MappedMaterial:
        modern = table.get("pbrMetallicRoughness") or {}
        older = extension(table, "KHR_materials_pbrSpecularGlossiness")
        factor = older.get("diffuseFactor") or modern.get("baseColorFactor") or WHITE
        red, green, blue, alpha = srgb_from_linear(np.array([*factor, 1][:4])).tolist()
        material = Material(
            color=(red, green, blue, alpha),
            double_sided=bool(table.get("doubleSided")),
            alpha_mode=_ALPHA_MODES.get(table.get("alphaMode"), "opaque"),
            alpha_cutoff=min(1.0, max(0.0, float(table.get("alphaCutoff", 0.5)))),
            name=str(table.get("name") or ""),
        )
        use = older.get("diffuseTexture") or modern.get("baseColorTexture")
        if not use:
            return MappedMaterial(material)
        texture = self._document.item("textures", use["index"])
        sampler = self._document.item("samplers", texture["sampler"]) if "sampler" in texture else {}
        wrap = _WRAPS.get(sampler.get("wrapS"), "repeat"), _WRAPS.get(sampler.get("wrapT"), "repeat")
        transform = extension(use, "KHR_texture_transform")
        uv_set = whole_number(transform.get("texCoord", use.get("texCoord", 0)))
        material = material._replace(texture=self._pixels(texture), wrap=wrap)
        return MappedMaterial(material, f"TEXCOORD_{uv_set}", _uv_transform(transform))

    def _pixels(self, texture: Table) -> np.ndarray | None:
        choices = [texture, *(extension(texture, name) for name in _TEXTURE_EXTENSIONS)]
        index = next((choice["source"] for choice in choices if "source" in choice), None)
        if index is None:
            return None
        image, name = self._document.item("images", index), f"images[{index}]"
        if "bufferView" in image:
            return self._pictures.from_bytes(self._document.view(image["bufferView"]), name)
        uri = image.get("uri") or name
        if is_embedded(uri):
            return self._pictures.from_bytes(embedded_bytes(uri), name)
        return self._pictures.from_file(self._document.find(uri), unquote(uri))


def _uv_transform(transform: Table) -> np.ndarray:
    """The matrix that scales, turns and then moves UVs. V points down, so a turn takes +U toward −V."""
    angle = transform.get("rotation", 0)
    turn = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    return np.vstack([np.diag(transform.get("scale", (1, 1))) @ turn, transform.get("offset", (0, 0))])
