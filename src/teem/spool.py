"""Numbered arrays of one size in a temporary file, so that memory doesn't grow with their number."""

import contextlib
import tempfile
from collections.abc import Iterator

import numpy as np

from teem.errors import TeemError


class Spool:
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


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TeemError(
            f"can't write to the temporary folder ({error.strerror}); free some room, or set TMPDIR"
        ) from None
