"""A job's specification: from a scene and what to vary, to a checked job and its list of runs."""

import functools
import hashlib
import json
import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from teem.batch.addresses import Change, addresses_of, with_changes
from teem.batch.grid import Grid, Point
from teem.batch.job import MODULES_FOLDER, Job, Run, Task
from teem.batch.preflight import check_values, open_late_files
from teem.batch.scene_files import Recorder, digests
from teem.batch.user_code import packed_code
from teem.batch.values import MOST_RUNS
from teem.errors import TeemError
from teem.files import PathLike, existing_file, finding_files
from teem.plugins import run_plugins
from teem.readers.toml import read_toml
from teem.scene.loading import texts_in, world_from
from teem.scene.tables import within
from teem.settings import Settings, setting
from teem.simulation.world_settings import WorldSettings
from teem.species.presets import built_in, locate
from teem.version import __version__

_MOST_SEEDS_TRIED = 3


class _Counts(Settings):
    sample: int | None = setting(None, ge=1, le=MOST_RUNS)
    seeds: int = setting(1, ge=1, le=MOST_RUNS)


class JobSpec:
    def __init__(
        self,
        scene: PathLike,
        *,
        vary: Any,
        derive: Any,
        sample: int | None,
        seeds: int | Iterable[int],
        seed: int | None,
        warmup: float | None,
        plugins: PathLike | Iterable[PathLike],
    ) -> None:
        self.path = locate("scene", scene)
        self._scene = read_toml(self.path)
        self.warmup = None if warmup is None else WorldSettings(warmup=warmup).warmup
        if warmup is not None:
            self._scene["warmup"] = self.warmup
        is_built_in = self.path in built_in("scene").values()
        self._label = self.path.stem if is_built_in else str(self.path)
        self._folder = Path() if is_built_in else self.path.parent
        with within(self._label):
            first = WorldSettings(seed=self._scene.get("seed", 0) if seed is None else seed).seed
        self._seeds = _seeds(seeds, first)
        self.grid = Grid(vary, derive, _Counts(sample=sample).sample, first)
        if (count := len(self.grid.rows) * len(self._seeds)) > MOST_RUNS:
            raise TeemError(f"that makes {count:,} runs, over {MOST_RUNS:,}; split it, or use --sample")
        files = [plugins] if isinstance(plugins, str | os.PathLike) else plugins
        self._plugins = [existing_file(file) for file in files]
        run_plugins(self._plugins)
        if warmup is not None and "warmup" in self.grid.rows[0]:
            raise TeemError("warmup: is varied too; choose one")
        self._addresses = {}
        for name in self.grid.rows[0]:
            with within(f"{'vary' if name in self.grid.axes else 'derive'} {name}"):
                is_setting = name not in self.grid.variables
                self._addresses[name] = addresses_of(name, self._scene, self._folder) if is_setting else []
        self.runs = [
            Run(f"{f'v{number}-' if self.grid.axes else ''}seed{each}", row, each, self._changes(row))
            for number, row in enumerate(self.grid.rows, 1)
            for each in self._seeds
        ]
        self.warned: set[str] = set()
        self.sources = {file.absolute() for file in (self.path, *self._plugins)}
        """The input files, which are all known once the job is made."""

    def job(
        self, task: Task, options: Mapping[str, Any], threads: int, *, with_measures: bool
    ) -> tuple[Job, dict[str, str]]:
        """The job and its fingerprint, which leaves out the seeds so that more can be added."""
        recorder, mentions = Recorder(self._folder), [repr((self._scene, self.grid.axes, [*self._addresses]))]
        with warnings.catch_warnings(record=True) as caught, finding_files(recorder):
            warnings.simplefilter("always")
            mentions += self._try_seeds()
        for each in caught:
            if str(each.message) not in self.warned:
                self.warned.add(str(each.message))
                warnings.warn(each.message, stacklevel=4)
        manifest, contents = recorder.packed()
        self.sources |= {Path(path) for path, _, _ in manifest.files}
        code = packed_code(" ".join(mentions), with_measures=with_measures)
        files = {manifest.place(number, Path()).as_posix(): data for number, data in enumerate(contents)}
        files |= {f"{MODULES_FOLDER}/{place}": source for place, source in code.sources.items()}
        parts: dict[str, Any] = {"teem's version": __version__, "the scene": self.path.read_bytes()}
        for name, digest in digests(manifest, contents):
            parts.setdefault(f"the file {name}", []).append(digest)
        for file in self._plugins:
            parts.setdefault(f"the plugin {file.name}", []).append(file.read_bytes())
        parts |= {"your functions": code.digest, "the varied settings": json.dumps(self.grid.rows)}
        parts |= {f"the option {name}": value for name, value in options.items()}
        fingerprint = {name: hashlib.sha256(repr(part).encode()).hexdigest() for name, part in parts.items()}
        return Job(self._scene, task, threads, manifest, code.registrations, files), fingerprint

    def without_folders(self, value: Any) -> Any:
        """A setting or an error as it is stored. Varied paths keep only the part that tells them apart."""
        if isinstance(value, dict):
            return {self.without_folders(key): self.without_folders(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self.without_folders(each) for each in value]
        if isinstance(value, str):
            for folder in self._folders:
                value = value.replace(folder, "")
        return value

    @functools.cached_property
    def _folders(self) -> list[str]:
        texts = {text for row in self.grid.rows for text in texts_in(row)}
        varied = [set(Path(text).parents) for text in texts if Path(text).is_absolute()]
        shared = sorted(set.intersection(*varied))[-1:] if varied else []
        others = sorted({file.parent for file in self.sources}, key=lambda folder: -len(folder.parts))
        return [f"{folder}{os.sep}" for folder in (*shared, *others) if folder.name]

    def _changes(self, row: Point) -> list[Change]:
        return [(address, value) for name, value in row.items() for address in self._addresses[name]]

    def _try_seeds(self) -> set[str]:
        """The names of the worlds' behaviors and routines. A fault of one seed is left for its run."""
        names: set[str] = set()
        faults: list[str] = []
        for seed in self._seeds[:_MOST_SEEDS_TRIED]:
            try:
                check_values(self.grid, functools.partial(self._try, seed, names))
                return names
            except TeemError as error:
                faults.append(str(error))
                if faults[-1] in faults[:-1]:
                    break
        raise TeemError(faults[0])

    def _try(self, seed: int, names: set[str], point: Point) -> None:
        with within(f"{self._label}{f' with {described(point)}' if point else ''}"):
            scene = with_changes(self._scene, self._changes(self.grid.completed(point)))
            world = world_from(scene | {"seed": seed}, self._folder, threads=1)
            if not world.groups:
                raise TeemError("has no animals; add a [[group]]")
            open_late_files(world)
        for group in world.groups.values():
            names.update(group.species.behaviors, [group.species.routine.name])


def described(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in settings.items())


def _seeds(seeds: Any, first: int) -> list[int]:
    if not isinstance(seeds, Iterable) or isinstance(seeds, str):
        seeds = range(first, first + _Counts(seeds=seeds).seeds)
    listed = [each for each, _ in zip(seeds, range(MOST_RUNS + 1), strict=False)]
    if not listed or not all(isinstance(each, int | np.integer) for each in listed):
        raise TeemError("seeds: should be how many, or a list of whole numbers that isn't empty")
    for end in (min(listed), max(listed)):
        WorldSettings(seed=end)
    return list(dict.fromkeys(map(int, listed)))
