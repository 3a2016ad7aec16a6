"""What sets each animal apart for life.

It all follows from the seed and the animal's id, so none is saved.
"""

from collections.abc import Callable

import numpy as np

from teem.engine.random import stream, uniform
from teem.species.body import own_colors, sitting_radius_of
from teem.species.kinds import Kind, mix_of
from teem.species.species import Species


class Traits:
    def __init__(
        self, species: Species, cohorts: list[Species], cohort_of_kind: list[int], seed: int
    ) -> None:
        self._species, self._cohorts, self._seed = species, cohorts, seed
        self._cohort_of_kind = np.array(cohort_of_kind)
        self.mix = mix_of(dict(species.kinds) or {species.name: Kind(body=species.body)}, species.body)
        self._looks: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None

    def columns(self, ids: np.ndarray) -> dict[str, np.ndarray]:
        """`size` counts against the group's usual body, and the rest against each animal's own species."""
        group, mix, kinds = self._species, self.mix, self.kinds(ids)
        cohorts = self._cohort_of_kind[kinds]

        def own(fact: Callable[[Species], float]) -> np.ndarray:
            return np.array([fact(species) for species in self._cohorts])[cohorts]

        size = 1 + own(lambda each: each.body.size_spread) * self.variation("size", ids)
        pace = 1 + own(lambda each: each.flight.pace_spread) * self.variation("pace", ids)
        # Larger animals beat more slowly, which also keeps neighbors out of step.
        tempo = pace / np.sqrt(size)
        stature = size * mix.sizes[kinds] * own(lambda each: group.radius / each.radius)
        return {
            "cohort": cohorts,
            "size": size * mix.sizes[kinds] * own(lambda each: each.scale / group.scale),
            "stature": stature,
            "sitting_radius": stature * own(lambda each: sitting_radius_of(each.body) * each.scale),
            "pace": pace * mix.paces[kinds] * own(lambda each: group.flight.speed / each.flight.speed),
            "tempo": tempo
            * mix.tempos[kinds]
            * own(lambda each: (group.flight.beat or 1) / (each.flight.beat or 1)),
        }

    def kinds(self, ids: np.ndarray) -> np.ndarray:
        if not len(self.mix.limits):
            return np.zeros(len(ids), np.uint8)
        return np.searchsorted(self.mix.limits, self.variation("kind", ids), side="right").astype(np.uint8)

    def looks(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The animals' kinds and colors, which are cached from one frame to the next."""
        if self._looks is None or not np.array_equal(ids, self._looks[0]):
            kinds, colors = self.kinds(ids), np.empty((len(ids), 3), np.float32)
            for index, body in enumerate(self.mix.bodies):
                rows = kinds == index if len(self.mix.bodies) > 1 else slice(None)
                colors[rows] = own_colors(
                    body, self.variation("palette", ids[rows]), self.variation("color", ids[rows])
                )
            self._looks = ids, kinds, colors
        return self._looks[1:]

    def variation(self, purpose: str, ids: np.ndarray) -> np.ndarray:
        """A number from -1 to 1 for each animal, which is unrelated to its number for any other purpose."""
        return 2 * uniform(stream(self._seed, purpose), ids)[:, 0] - 1
