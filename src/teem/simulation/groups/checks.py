"""Refusing a species that a world can't hold, before anything has changed."""

from collections.abc import Collection

from teem.engine.processor import Processor
from teem.errors import TeemError, unknown
from teem.settings import SettingError
from teem.species.species import Species


def check_runs_on(processor: Processor, species: Species) -> None:
    if processor.is_gpu and not species.routine.runs_on_gpu:
        raise TeemError(
            f"the routine {species.routine.name!r} of {species.name} doesn't run on a GPU; "
            'use routine = "flocking" or "schooling", or device = "cpu"'
        )
    own = species._by_kind().values() if processor.is_gpu else ()
    for name, behavior in (item for each in own for item in each._all_behaviors.items()):
        if not behavior.runs_on_gpu:
            raise TeemError(
                f"the behavior {name!r} of {species.name} doesn't run on a GPU; "
                'leave it out, or use device = "cpu"'
            )


def check_watched(mix: Species, groups: Collection[str]) -> None:
    for species in mix._by_kind().values():
        _check_watched(species, groups)


def _check_watched(species: Species, groups: Collection[str]) -> None:
    for name in set(species.routine.groups_named()) - set(groups):
        raise SettingError(f"{unknown('group', name, groups)} (add it first)", ("routine",))
    for name, behavior in species.behaviors.items():
        for group in set(behavior.groups_watched()) - set(groups):
            raise SettingError(f"{unknown('group', group, groups)} (add it first)", ("behaviors", name))
