"""Every attribute without an underscore, on any class that users can get, is on a reference page.

docs/api.md lists all members of its classes, so this looks for the classes that those lead to.
"""

import functools
import importlib
import inspect
import typing

import api_page

import teem
from teem.behaviors.base import Behavior
from teem.locomotion.base import Locomotion
from teem.routines.base import Routine
from teem.settings import Settings

INTERFACES = Behavior | Locomotion | Routine
"""Their members are how teem is extended, which docs/architecture.md explains."""


def listed_things():
    modules = [importlib.import_module(f"teem{name}") for name in api_page.MODULES]
    return [*(getattr(each, key) for each in modules for key in each.__all__), *api_page.RETURNED.values()]


def classes_in(annotation):
    kind = typing.get_origin(annotation) or annotation
    if inspect.isclass(kind) and kind.__module__.startswith("teem."):
        yield kind
    for part in typing.get_args(annotation):
        yield from classes_in(part)


def hints_of(thing):
    return typing.get_type_hints(thing, localns={"City": teem.City, "World": teem.World} | api_page.RETURNED)


def annotations_of(thing):
    """Those of what a function returns, or of what a class's public members give."""
    if isinstance(thing, property | functools.cached_property):
        thing = thing.fget if isinstance(thing, property) else thing.func
    if inspect.isroutine(thing):
        yield hints_of(thing).get("return")
    elif inspect.isclass(thing):
        fields = getattr(thing, "model_fields", {})
        yield from (field.annotation for field in fields.values())
        for key in api_page.all_members(thing) - fields.keys():
            yield from annotations_of(getattr(thing, key, None))
        if not fields:
            yield from (hint for key, hint in hints_of(thing).items() if key[0] != "_")


def reachable_classes():
    found, waiting = set(), listed_things()
    while waiting:
        for annotation in annotations_of(waiting.pop()):
            new = {kind for kind in classes_in(annotation) if not issubclass(kind, INTERFACES)} - found
            found |= new
            waiting += new
    return found


def test_a_class_that_is_not_listed_has_only_settings():
    reachable = reachable_classes()
    assert {"Body", "Model", "BirdBuild", "Perches", "Georeference"} <= {each.__name__ for each in reachable}
    # A playback's groups have bodies of their own class.
    reachable |= {each for kind in reachable if issubclass(kind, Settings) for each in kind.__subclasses__()}
    unlisted = reachable - {each for each in listed_things() if inspect.isclass(each)}
    assert {kind.__name__: members for kind in unlisted if (members := api_page.own_members(kind))} == {}
