"""NumPy's .npy files. Only the header and bare numbers are read, so a file can't run code."""

from pathlib import Path

from teem.errors import TeemError
from teem.readers.npz import read_header
from teem.readers.raster import Raster, ReadingOptions, grid_for_array, read_samples


def read(path: Path, options: ReadingOptions) -> Raster:
    with path.open("rb") as stream:
        try:
            shape, by_columns, dtype = read_header(stream)
        except ValueError:
            raise TeemError("has no valid .npy header; write it with numpy.save") from None
        grid = grid_for_array(shape, dtype)
        read_samples(grid[::-1].T if by_columns else grid[::-1], stream, dtype, options.no_data)
    return Raster(grid)
