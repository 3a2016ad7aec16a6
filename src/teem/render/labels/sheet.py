"""Which pixels each animal covers, whether or not anything is in front of it.

The picture's own shaders draw every animal alone, in a cell of one large sheet. One pass so gives both the
whole shape and, by depth, the part that shows.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from teem.render.gl.program import Uniforms
from teem.render.gl.targets import plain_texture
from teem.render.lens import ALL_DEPTHS, Lens

_RIM_PIXELS = 3  # for blur and jitter
_AROUND = ((0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (1, -1), (-1, 1), (1, 1))
_LEAST_SHEET_SIDE = 1024
# Of the picture's longer side. What reaches farther out of the picture isn't counted.
_OVERHANG = 0.25

Draw = Callable[[np.ndarray, np.ndarray, Uniforms], None]
"""Takes some animals' rows, their (n, 3) cells as in cell.glsl, and the uniforms that go with those."""


class Coverage(NamedTuple):
    """A row for each pixel of each animal. Pixels may lie outside the picture."""

    ids: np.ndarray
    x: np.ndarray
    y: np.ndarray
    nearness: np.ndarray
    """The nearest animal shows. It is 0 where scenery hides this one, or it has faded."""


NO_COVERAGE = Coverage(
    np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32)
)


class LabelSheet:
    def __init__(self, gl: Any, picture_size: tuple[int, int]) -> None:
        self._gl = gl
        largest = min(gl.info["GL_MAX_TEXTURE_SIZE"], *gl.info["GL_MAX_VIEWPORT_DIMS"])
        self._overhang = min(round(_OVERHANG * max(picture_size)), (largest - max(picture_size)) // 2)
        width, height = (max(side + 2 * self._overhang, _LEAST_SHEET_SIDE) for side in picture_size)
        self._sheet = gl.framebuffer(plain_texture(gl, (width, height), 2, "f4"))

    def coverage(
        self, lens: Lens, ids: np.ndarray, offsets: np.ndarray, radii: np.ndarray, draw: Draw
    ) -> Iterator[Coverage]:
        """The pixels that animals cover. Each stays within `radii` of its offset from the eye."""
        gl, (low, high) = self._gl, _reach(lens, offsets, radii)
        limits = -self._overhang, np.add(lens.size, self._overhang)
        is_cut = np.asarray(((low < limits[0]) | (high > limits[1])).any(axis=1))
        low, high = (corner.clip(*limits).astype(np.int32) for corner in (low, high))
        for rows, corners, size in self._pages(high - low, is_cut):
            shifts = corners - low[rows]
            self._sheet.viewport = (0, 0, *size)
            self._sheet.use()
            self._sheet.clear(viewport=size)
            gl.enable_only(gl.BLEND | gl.PROGRAM_POINT_SIZE)
            gl.blend_equation = gl.MAX
            cells = np.column_stack([shifts, np.arange(1, len(rows) + 1)])
            draw(rows, cells, {**lens.uniforms(ALL_DEPTHS), "sheet_size": size, "jitter": (0.0, 0.0)})
            gl.blend_equation = gl.FUNC_ADD
            texels = np.empty((size[1], size[0], 2), np.float32)
            self._sheet.read_into(texels, viewport=size, components=2, dtype="f4")
            _fill_centers(texels, _centers(lens, offsets[rows]) + shifts)
            y, x = np.nonzero(texels[..., 0] > 0)
            numbers, nearness = texels[y, x].T
            owners = numbers.astype(np.intp) - 1
            yield Coverage(ids[rows][owners], x - shifts[owners, 0], y - shifts[owners, 1], nearness)

    def _pages(
        self, sizes: np.ndarray, is_cut: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray, tuple[int, int]]]:
        """Rows, their cells' corners, and the size in use. One that would spill over its cell goes alone."""
        has_area = (sizes > 0).all(axis=1)
        for row in np.flatnonzero(is_cut & has_area):
            yield np.array([row]), np.zeros((1, 2), np.int32), (int(sizes[row, 0]), int(sizes[row, 1]))
        rows = np.flatnonzero(~is_cut & has_area)
        rows = rows[np.argsort(-sizes[rows, 1], kind="stable")]
        edges, corners = np.concatenate([[0], np.cumsum(sizes[rows, 0])]), np.empty((len(rows), 2), np.int32)
        (width, height), first, start, top = self._sheet.size, 0, 0, 0
        while start < len(rows):
            stop = int(np.searchsorted(edges, edges[start] + width, side="right")) - 1
            corners[start:stop, 0], corners[start:stop, 1] = edges[start:stop] - edges[start], top
            start, top = stop, top + int(sizes[rows[start], 1])
            if start == len(rows) or top + sizes[rows[start], 1] > height:
                yield rows[first:start], corners[first:start], (width, top)
                first, top = start, 0


def _centers(lens: Lens, offsets: np.ndarray) -> np.ndarray:
    right, up, depth = lens.axes @ offsets.T
    across = np.column_stack([right, -up]) / np.maximum(depth, ALL_DEPTHS.near)[:, None]
    return np.floor(lens.principal_point + across / lens.pixel_angle).astype(np.int64)


def _fill_centers(texels: np.ndarray, centers: np.ndarray) -> None:
    """Give each animal the pixel of its center. It shows if one beside it does.

    A body thinner than a pixel may hang below its wings, and would be outside its own box.
    """
    numbers = (
        np.flatnonzero(((centers > 0) & (centers < np.subtract(texels.shape[1::-1], 1))).all(axis=1)) + 1
    )
    x, y = centers[numbers - 1].T
    for right, down in _AROUND:
        beside = texels[y + down, x + right]
        takes = (texels[y, x, 0] == 0) & (beside[:, 0] == numbers)
        texels[y[takes], x[takes]] = beside[takes]
    texels[y, x, 0] = numbers


def _reach(lens: Lens, offsets: np.ndarray, radii: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The corners of a rectangle of pixels around each ball."""
    right, up, depth = lens.axes @ offsets.T
    across, radii = np.column_stack([right, -up]), radii[:, None]
    nearest, farthest = (np.maximum(depth[:, None] + way, ALL_DEPTHS.near) for way in (-radii, radii))
    low = np.minimum((across - radii) / nearest, (across - radii) / farthest)
    high = np.maximum((across + radii) / nearest, (across + radii) / farthest)
    middle = lens.principal_point
    return (
        np.floor(middle + low / lens.pixel_angle) - _RIM_PIXELS,
        np.ceil(middle + high / lens.pixel_angle) + _RIM_PIXELS,
    )
