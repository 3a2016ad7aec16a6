"""What each quality spends on a picture."""

from typing import NamedTuple

from teem.errors import TeemError, unknown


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


QUALITIES = {
    "low": Quality(0.5, 1.5, 0, 512, 1000.0, 50.0, 6, 10, 500, 4.0, has_fine_detail=False),
    "medium": Quality(1.0, 1.0, 4, 1024, 1900.0, 56.0, 14, 16, 3000, 1.0, has_fine_detail=True),
    "high": Quality(2.0, 1.5, 4, 1536, 2800.0, 70.0, 24, 20, 20_000, 0.0, has_fine_detail=True),
}
DEFAULT_QUALITY = "medium"


def checked_quality(name: object) -> Quality:
    if not isinstance(name, str) or name not in QUALITIES:
        raise TeemError(f"quality: {unknown('quality', str(name), QUALITIES)}")
    return QUALITIES[name]
