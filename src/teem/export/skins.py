"""A body for formats whose triangles look the same from both sides, and whose materials have no dye."""

import io
from typing import NamedTuple

import numpy as np
from PIL import Image

from teem.bodies import PosedMesh, PoseTable
from teem.export.instance_sets import InstanceSet

# Of the body's reach. Ray tracers shade two sheets in the same place black.
_SHEET_THICKNESS = 0.002
_MOST_COLORS = 16
_MOST_COAT_TEXELS = 2**24  # of all its colors together
MATTE, GLOSSY = 0.85, 0.3  # roughness


class Skin(NamedTuple):
    """Where the back of a sheet has its own pattern, it has its own triangles too."""

    positions: np.ndarray
    """(clips, poses, vertices, 3), of the instance set's clips."""
    normals: np.ndarray
    uvs: np.ndarray
    sources: np.ndarray
    """Each vertex's row in `mesh`."""
    mesh: PosedMesh
    two_sided: np.ndarray
    one_sided: np.ndarray
    """Like `two_sided`, (n, 3) triangles."""
    glowing: np.ndarray
    """The triangles that give light of their own, which are in neither of those."""

    def colored(self, color: np.ndarray) -> np.ndarray:
        """(vertices, 3) in linear light."""
        return linear(self.mesh.colored(color)[self.sources])

    def emission(self, color: np.ndarray) -> np.ndarray:
        """The mean light of the `glowing` triangles, in linear light, up to 1."""
        strengths = self.mesh.translucency[self.glowing, None] - 1
        return np.minimum((self.colored(color)[self.glowing] * strengths).mean(axis=(0, 1)), 1)


def skin_of(instances: InstanceSet, level: int) -> Skin:
    mesh = instances.table.levels[level]
    glows = (mesh.translucency[mesh.triangles] > 1).all(axis=1)
    is_sheet = (mesh.uvs != mesh.back_uvs).any(axis=1)[mesh.triangles].any(axis=1) & ~glows
    fronts, places = np.unique(mesh.triangles[is_sheet], return_inverse=True)
    count = len(mesh.uvs)
    sources = np.append(np.arange(count), fronts).astype(int)
    positions, normals = (each[instances.clips][:, :, sources] for each in (mesh.positions, mesh.normals))
    lengths = np.linalg.norm(normals, axis=-1, keepdims=True)
    normals = np.where(lengths > 0.5, normals / np.maximum(lengths, 0.5), np.array([0, 0, 1], np.float32))
    normals[:, :, count:] *= -1
    positions[:, :, count:] += np.float32(_SHEET_THICKNESS * instances.table.radius) * normals[:, :, count:]
    one_sided = np.vstack([mesh.triangles[is_sheet], count + places.reshape(-1, 3)[:, ::-1]])
    uvs = np.vstack([mesh.uvs, mesh.back_uvs[fronts]])
    two_sided = mesh.triangles[~is_sheet & ~glows]
    return Skin(positions, normals, uvs, sources, mesh, two_sided, one_sided, mesh.triangles[glows])


def most_colors(table: PoseTable) -> int:
    texels = table.coat.dye[..., 0].size if table.coat else 1
    return max(min(_MOST_COLORS, _MOST_COAT_TEXELS // texels), 1)


def has_holes(table: PoseTable) -> bool:
    return bool(table.coat and table.coat.colors[..., 3].min() < 128)


def roughness(table: PoseTable) -> float:
    return round(MATTE + (GLOSSY - MATTE) * table.gloss, 3)


def linear(colors: np.ndarray) -> np.ndarray:
    """Convert sRGB to linear light. A fourth channel is alpha, and stays as it is."""
    light = np.array(colors, np.float32).clip(0, 1)
    shown = light[..., :3]
    light[..., :3] = np.where(shown <= 0.04045, shown / 12.92, ((shown + 0.055) / 1.055) ** 2.4)
    return light.clip(0, 1)


def png(pixels: np.ndarray) -> bytes:
    is_opaque = pixels.shape[2] == 4 and pixels[..., 3].min() == 255
    file = io.BytesIO()
    Image.fromarray(pixels[..., :3] if is_opaque else pixels).save(file, format="PNG", compress_level=4)
    return file.getvalue()
