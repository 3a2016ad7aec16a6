"""Users' behaviors, routines and measures, taken along to the workers.

They go by value, with the globals, data and own modules that they use. So it makes no difference whether
they come from a plugin, a script or a notebook, and no script is run a second time.
"""

import contextlib
import functools
import importlib.util
import io
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from teem.batch.code_digest import CodeDigest, is_users_file, is_users_module, names_in
from teem.behaviors.base import BEHAVIORS
from teem.errors import TeemError
from teem.measure import custom
from teem.routines.base import ROUTINES
from teem.species.presets import plain_name

_CACHED = type(functools.cache(print))


class UserCode(NamedTuple):
    registrations: bytes
    """A pickled list of functions to call."""
    sources: dict[str, bytes]
    """The user's modules that are imported only inside functions, by their paths."""
    digest: str


def packed_code(mentions: str, *, with_measures: bool) -> UserCode:
    """The behaviors and routines whose names are in `mentions`. A notebook may hold many others."""
    mentions = plain_name(mentions)
    wanted: dict[str, Callable[[], object]] = {
        f"{kind.role} {name!r}": kind.register_again
        for name, kind in sorted([*BEHAVIORS.items(), *ROUTINES.items()], key=lambda pair: pair[0])
        if hasattr(kind, "register_again") and hasattr(kind, "role") and name in mentions
    }
    if with_measures:
        for name, function in sorted(custom.OWN_MEASURES.items()):
            wanted[f"measure {name!r}"] = functools.partial(custom.register, function, name=name)
    with _own_modules_by_value():
        try:
            registrations = _pickled(list(wanted.values()))
        except Exception:
            for name, registration in wanted.items():
                _check_travels(name, registration)
            raise
    digest = CodeDigest()
    functions = digest.of(wanted)
    sources = _sources(digest.imports)
    return UserCode(registrations, sources, digest.of((functions, sorted(sources.items()))))


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        # By itself, a function with `@functools.cache` goes by its name, which a worker can't look up.
        if isinstance(thing, _CACHED) and is_users_file(
            getattr(thing.__wrapped__, "__globals__", {}).get("__file__", "notebook.py")
        ):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        return super().reducer_override(thing)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _pickled(thing: Any) -> bytes:
    _Pickler(file := io.BytesIO()).dump(thing)
    return file.getvalue()


def _check_travels(name: str, registration: Callable[[], object]) -> None:
    try:
        _pickled(registration)
    except Exception as error:
        raise TeemError(
            f"{name} can't be sent to the workers ({error}); "
            "make open files, locks and the like inside the function, not outside it"
        ) from None


@contextlib.contextmanager
def _own_modules_by_value() -> Iterator[None]:
    chosen = cloudpickle.list_registry_pickle_by_value()
    modules = [
        module
        for name, module in list(sys.modules.items())
        if is_users_module(module) and module.__name__ == name and name not in chosen
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _sources(imports: Iterable[str]) -> dict[str, bytes]:
    sources: dict[str, bytes] = {}
    waiting, seen = list(imports), {""}
    while waiting:
        if (name := waiting.pop().partition(".")[0]) in seen:
            continue
        seen.add(name)
        for place, file in _files_of(name):
            sources[place] = file.read_bytes()
            with contextlib.suppress(SyntaxError, ValueError):
                waiting += names_in(compile(sources[place], place, "exec"), "IMPORT_NAME")
    return sources


def _files_of(name: str) -> list[tuple[str, Path]]:
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return []
    if spec is None or not is_users_file(spec.origin):
        return []
    origin = Path(str(spec.origin))
    if spec.submodule_search_locations is None:
        return [(origin.name, origin)]
    return [(file.relative_to(origin.parents[1]).as_posix(), file) for file in origin.parent.rglob("*.py")]
