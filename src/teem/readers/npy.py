"""NumPy's .npy files. Only the header and bare numbers are read, so a file can't run code."""

from pathlib import Path
from tokenize import TokenError

from numpy.lib import format as npy_format

from teem.errors import TeemError
from teem.readers.raster import Raster, ReadingOptions, grid_for_array, read_samples


def read(path: Path, options: ReadingOptions) -> Raster:
    with path.open("rb") as stream:
        try:
            if npy_format.read_magic(stream) == (1, 0):
                shape, by_columns, dtype = npy_format.read_array_header_1_0(stream)
            else:
                shape, by_columns, dtype = npy_format.read_array_header_2_0(stream)
        except (ValueError, TypeError, SyntaxError, TokenError):
            raise TeemError("has no valid .npy header; write it with numpy.save") from None
        grid = grid_for_array(shape, dtype)
        read_samples(grid[::-1].T if by_columns else grid[::-1], stream, dtype, options.no_data)
    return Raster(grid)
