"""Corals, rocks and water plants, as shapes."""

from functools import cached_property, lru_cache
from typing import Unpack

import numpy as np

from teem.colors import rgb
from teem.engine.disk_cache import cached
from teem.errors import unknown
from teem.generators import low_poly
from teem.generators.decor import FORMS
from teem.habitat.shapes.pieces import Pieces
from teem.habitat.shapes.settings import DecorSettings, Options
from teem.habitat.shapes.shape import REQUIRED, Shape, plain_triangles
from teem.habitat.shapes.surface import Surface
from teem.readers.model import WHITE, Material, Part
from teem.settings import SettingError

_ROOT_RADIUS = 0.01  # of its size


@lru_cache(maxsize=256)
@cached
def _grown(name: str, seed: int, color: str | None) -> low_poly.Part:
    form, random = FORMS[name], np.random.default_rng(seed)
    usual = form.colors[random.integers(len(form.colors))]
    return form.build(random, np.array(rgb(color or usual)))


class Decor(Shape[DecorSettings]):
    """A coral, a rock or a water plant, which stands on `at`. Animals pass through the soft ones."""

    _kind = "decor"
    _settings_type = DecorSettings

    def __init__(
        self, form: str = REQUIRED, size: float = 1.0, *, seed: int = 0, **options: Unpack[Options]
    ) -> None:
        super().__init__(form=form, size=size, seed=seed, **{"perches": False, **options})
        if self._settings.form not in FORMS:
            raise SettingError(unknown("form", form, FORMS), ("form",))

    @cached_property
    def _model(self) -> low_poly.Part:
        model = _grown(self._settings.form, self._settings.seed, self._settings.color)
        return model._replace(positions=model.positions * self._settings.size)

    def _parts(self) -> list[Part]:
        positions, triangles, colors = self._model
        normals = low_poly.vertex_normals(positions, triangles)
        if FORMS[self._settings.form].is_sheet:
            triangles = np.vstack([triangles, triangles[:, ::-1]])
        return [
            Part(
                positions,
                triangles,
                normals,
                colors=colors.clip(0, 1),
                material=Material(WHITE, double_sided=False),
            )
        ]

    def _pieces(self) -> Pieces:
        positions, solid = self._model.positions, FORMS[self._settings.form].solid
        if solid == "skin":
            return plain_triangles(positions[self._model.triangles], encloses=True)
        middle, radius = np.zeros(3), _ROOT_RADIUS * self._settings.size
        if solid == "ball":
            middle = (positions.min(axis=0) + positions.max(axis=0)) / 2
            radius = np.linalg.norm(positions - middle, axis=1).max()
        return Pieces(np.tile(middle, (1, 3, 1)), np.array([radius]), np.zeros(1, bool))

    def _styled(self, surface: Surface) -> Surface:
        return surface._replace(is_natural=True)

    def _described(self) -> str:
        return f"{self._settings.form.replace('_', ' ')}, {self._settings.size:g} m wide"
