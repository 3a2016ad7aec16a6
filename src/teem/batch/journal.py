"""The runs that are done, kept on disk so that a job can resume. One that was cut short is no JSON."""

import contextlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from teem.errors import TeemError
from teem.files import unwritable, whole_output

FORMAT_VERSION = 1

_HEAD = "job.json"
_RECORDS = "run-*.json"


class Journal:
    """`fingerprint` has a digest of each thing that the results depend on, by a name for the user."""

    def __init__(self, folder: Path, fingerprint: Mapping[str, str], *, restart: bool) -> None:
        self._folder = folder
        self.is_new = restart or not any(folder.glob(_RECORDS))
        if not self.is_new:
            self._check(fingerprint)
            return
        try:
            self._delete(_RECORDS)
        except OSError as error:
            raise TeemError(f"{folder}: can't be emptied ({error.strerror}); delete it") from None
        with whole_output(folder / _HEAD) as draft:
            _write(draft, {"version": FORMAT_VERSION, "fingerprint": fingerprint})

    def read(self, name: str) -> Any:
        """A finished run's result, or None if the run has to be done."""
        return _read(self._folder / _RECORDS.replace("*", name))

    def write(self, name: str, result: Any) -> None:
        file = self._folder / _RECORDS.replace("*", name)
        try:
            _write(file, result)
        except OSError as error:
            raise unwritable(file, error) from error

    def remove(self) -> None:
        """Delete the journal's own files, and its folder if that is then empty."""
        with contextlib.suppress(OSError):
            self._delete(_RECORDS, _HEAD)
            self._folder.rmdir()

    def remove_if_empty(self) -> None:
        if not any(self._folder.glob(_RECORDS)):
            self.remove()

    def _delete(self, *patterns: str) -> None:
        for pattern in patterns:
            for file in list(self._folder.glob(pattern)):
                file.unlink()

    def _check(self, fingerprint: Mapping[str, str]) -> None:
        head, cure = _read(self._folder / _HEAD), "add --restart to discard them, or choose another output"
        if isinstance(head, dict) and head.get("version", FORMAT_VERSION) != FORMAT_VERSION:
            raise TeemError(f"{self._folder}: these runs were saved by another version of teem; {cure}")
        if not isinstance(head, dict) or not isinstance(before := head.get("fingerprint"), dict):
            raise TeemError(f"{self._folder}: can't tell what job these runs are from; {cure}")
        changed = [name for name in {**fingerprint, **before} if fingerprint.get(name) != before.get(name)]
        if changed:
            raise TeemError(
                f"can't resume: {' and '.join(changed[:4])} changed since the runs in {self._folder} "
                f"were made. Undo that, {cure}"
            )


def _read(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None


def _write(file: Path, content: Any) -> None:
    with file.open("w", encoding="utf-8") as stream:
        stream.write(json.dumps(content))
        stream.flush()
        os.fsync(stream.fileno())
