"""Arrays in a temporary file, so that memory doesn't grow with their number."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from teem.errors import TeemError


class Spool:
    """Numbered arrays of one size, in any order."""

    def __init__(self, dtype: np.dtype, rows: int) -> None:
        self._dtype, self._rows = dtype, rows
        with _explained():
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115

    def write(self, number: int, array: np.ndarray) -> None:
        left = array.view(np.uint8).data
        with _explained():
            self._file.seek(number * array.nbytes)
            while len(left):
                left = left[self._file.write(left) :]

    def read(self, number: int) -> np.ndarray:
        self._file.seek(number * self._rows * self._dtype.itemsize)
        return np.fromfile(self._file, self._dtype, self._rows)

    def close(self) -> None:
        self._file.close()


class Tape:
    """An array for each frame, of any length. They are written in order, and then read in order."""

    def __init__(self, dtype: np.dtype, folder: Path, stack: contextlib.ExitStack) -> None:
        self._file = stack.enter_context(tempfile.TemporaryFile(dir=folder))  # noqa: SIM115
        self._dtype = dtype
        self.counts: list[int] = []

    def append(self, rows: np.ndarray) -> None:
        self._file.write(rows.reshape(-1).view(np.uint8).data)
        self.counts.append(len(rows))

    def __iter__(self) -> Iterator[np.ndarray]:
        self._file.seek(0)
        for count in self.counts:
            yield np.frombuffer(self._file.read(count * self._dtype.itemsize), self._dtype)


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TeemError(
            f"can't write to the temporary folder ({error.strerror}); free some room, or set TMPDIR"
        ) from None
