"""The plants that a user asks for. The settings are also the keys of a scene's `[plants]` table."""

from teem.generators.plants import Planting


class Plants(Planting):
    """Trees, bushes, flowers, rocks and cacti, which stand where the biome, slope and water suit them."""
