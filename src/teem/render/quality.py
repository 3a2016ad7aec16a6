"""What each quality spends on a picture."""

from typing import NamedTuple

from teem.errors import TeemError, unknown

_HOLDOUT_SCALE = 2.0  # as hidden.glsl expects


class Quality(NamedTuple):
    backdrop_scale: float
    """Pixels of the scenery for each of the picture's, along a side."""
    ground_coarseness: float
    """A factor on the size of the ground's triangles, in the backdrop's pixels."""
    animal_samples: int
    shadow_texels: int
    """The texels along a side of each shadow map."""
    plant_reach: float
    """How far off plants are drawn, in meters. Farther forest is only paint."""
    plant_mesh_pixels: float
    """A plant that is shorter than this in the backdrop is a sprite."""
    reflection_steps: int
    shaft_steps: int
    animal_shadows: int
    """The most in one shadow map, of those smaller than a texel. A few then stand for many."""
    shade_lag: float
    """Degrees by which the sun of a passing day moves before the hills' shade is worked out again."""
    has_fine_detail: bool
    """Wider shadow edges, shade in corners, and the broadest patches of the ground."""
    most_subframes: int
    """For motion blur. It is odd, so that one falls on the frame's own time."""
    is_transparent: bool = False
    """Only the animals are drawn, with premultiplied alpha, and the scenery just hides them."""

    @property
    def dtype(self) -> str:
        """Of the picture's channels. Premultiplied in 8 bits, a faint edge would lose its color."""
        return "f2" if self.is_transparent else "f1"

    def transparent(self) -> "Quality":
        """With smooth edges, both the animals' and those of what hides them, whatever the quality."""
        growth = _HOLDOUT_SCALE / self.backdrop_scale
        return self._replace(
            is_transparent=True,
            animal_samples=4,
            backdrop_scale=_HOLDOUT_SCALE,
            ground_coarseness=self.ground_coarseness * growth,
            plant_mesh_pixels=self.plant_mesh_pixels * growth,
        )


QUALITIES = {
    "low": Quality(0.5, 1.5, 0, 512, 1000.0, 50.0, 6, 10, 500, 4.0, has_fine_detail=False, most_subframes=25),
    "medium": Quality(
        1.0, 1.0, 4, 1024, 1900.0, 56.0, 14, 16, 3000, 1.0, has_fine_detail=True, most_subframes=65
    ),
    "high": Quality(
        2.0, 1.5, 4, 1536, 2800.0, 70.0, 24, 20, 20_000, 0.0, has_fine_detail=True, most_subframes=193
    ),
}
DEFAULT_QUALITY = "medium"


def checked_quality(name: object) -> Quality:
    if not isinstance(name, str) or name not in QUALITIES:
        raise TeemError(f"quality: {unknown('quality', str(name), QUALITIES)}")
    return QUALITIES[name]
