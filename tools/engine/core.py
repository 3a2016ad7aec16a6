"""What plain flocks and schools need. A web page downloads the rest of the engine only when it has to."""

from types import FunctionType

from teem.engine.native.calling import BY_VALUE, Native
from teem.locomotion.base import Locomotion
from teem.routines.base import Routine
from teem.settings import subclasses
from teem.simulation.groups.profiles import cohort_species
from teem.species.moving import locomotion_of
from teem.species.presets import built_in
from teem.species.species import Species

_MODULES = ("teem.routines.base", "teem.locomotion.flapping", "teem.locomotion.swimming")


def other_methods() -> list[str]:
    """The symbols of the native methods that no routine or way of moving in the core has."""
    kinds = [*subclasses(Routine), *subclasses(Locomotion)]
    shared = {holder for kind in kinds if kind.__module__ in _MODULES for holder in kind.__mro__}
    return sorted(_methods({holder for kind in kinds for holder in kind.__mro__}) - _methods(shared))


def presets() -> list[str]:
    """The species that need only the core."""
    return [name for name in built_in("species") if _is_plain(Species.load(name))]


def _is_plain(species: Species) -> bool:
    return all(
        type(part).__module__ in _MODULES
        for each in (species, *cohort_species(species)[0])
        for part in (each.routine, locomotion_of(each), each.routine.own_locomotion)
        if part is not None
    )


def _methods(holders: set[type]) -> set[str]:
    members = (each for holder in holders for each in vars(holder).values())
    functions = (each.fget if isinstance(each, property) else each for each in members)
    marks = (vars(each).get("compiled_as") for each in functions if isinstance(each, FunctionType))
    return {each.symbol + BY_VALUE for each in marks if isinstance(each, Native)}
