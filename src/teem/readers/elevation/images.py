"""Elevation in the formats that GDAL decodes: TIFF, PNG, JPEG, WebP and ESRI ASCII."""

import contextlib
import dataclasses
from pathlib import Path
from typing import Any

import numpy as np
from affine import Affine
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.transform import from_gcps

from teem.errors import TeemError
from teem.readers.elevation import gdal
from teem.readers.elevation.colors import Colors
from teem.readers.elevation.placing import on_the_map
from teem.readers.elevation.sidecars import beside, world_transform
from teem.readers.elevation.systems import System, from_wkt, height_unit_m, system_beside
from teem.readers.raster import MAX_HEIGHT_M, Raster, ReadingOptions, bands, copy_samples, damaged, new_grid

_PICTURES = ("PNG", "JPEG", "WEBP")
_RGB = (ColorInterp.red, ColorInterp.green, ColorInterp.blue)
# Files often have these marks for a gap without saying so. The first is SRTM's.
_USUAL_NO_DATA = {"GTiff": -32768.0, "AAIGrid": -9999.0}


def read(path: Path, options: ReadingOptions, driver: str, *, content: Path | None = None) -> Raster:
    """Read a raster with one of GDAL's drivers. `content` is read in place of the file itself."""
    with contextlib.ExitStack() as stack:
        mask = None
        # The mask is opened first, since GDAL's one cache is sized for the file that is opened last.
        if mask_file := beside(path, path.name, ".msk"):
            try:
                mask = stack.enter_context(gdal.opened(mask_file, "GTiff"))
            except TeemError as error:
                raise TeemError(f"its mask {mask_file.name} {error}") from None
        dataset = stack.enter_context(
            gdal.opened(content or path, driver, beside(path, path.name, ".aux.xml"))
        )
        if mask_file and mask and mask.shape != dataset.shape:
            raise TeemError(f"its mask {mask_file.name} has another size; delete it, or export both again")
        points, crs = dataset.gcps
        transform = dataset.transform
        if transform.is_identity:
            transform = world_transform(path) or (from_gcps(points) if len(points) > 2 else transform)
        if options.cell_unit and transform.is_identity:
            raise TeemError("has no coordinates for cell_unit to apply to; set size instead")
        crs, band_unit = dataset.crs or crs, dataset.units[0]
        wkt = crs.to_wkt(version="WKT2_2019") if crs else None
        raster, has_unit = _samples(dataset, mask, transform, options)

    # PROJ is loaded only now that GDAL has let go of the file's strips.
    system = from_wkt(wkt, "its coordinate system") if wkt else System()
    if not transform.is_identity and system.crs is None and not system.doubts:
        system = system_beside(path)
    if has_unit:
        unit_m, about_unit = height_unit_m(system, band_unit, options)
        raster = dataclasses.replace(raster, assumptions=raster.assumptions + about_unit)
        if unit_m != 1:
            raster.grid[...] *= unit_m
    if transform.is_identity:
        return raster
    (rows, columns), (east, north) = raster.grid.shape, _runs(transform)
    transform @= transform.translation(0 if east else columns, 0 if north else rows)
    transform @= transform.scale(1 if east else -1, 1 if north else -1)
    placed = on_the_map(raster, transform, system, options.cell_unit)
    return dataclasses.replace(placed, assumptions=placed.assumptions + system.doubts)


def _runs(transform: Affine) -> tuple[bool, bool]:
    """Whether the file's columns run eastward, and its rows northward."""
    return (True, False) if transform.is_identity else (transform.a >= 0, transform.e > 0)


def _samples(dataset: Any, mask: Any, transform: Affine, options: ReadingOptions) -> tuple[Raster, bool]:
    """The samples, and whether they are in the file's unit of height, not shades or encoded meters."""
    is_placed = not transform.is_identity
    scale, offset = dataset.scales[0], dataset.offsets[0]
    if not abs(scale) + abs(offset) < MAX_HEIGHT_M:
        raise damaged("the scale or offset of its heights makes no sense")
    is_picture = dataset.driver in _PICTURES or (not is_placed and dataset.dtypes[0] in ("uint8", "uint16"))
    palette = _palette(dataset) if is_picture else None
    bits = int(dataset.tags(1, ns="IMAGE_STRUCTURE").get("NBITS", 8 * np.dtype(dataset.dtypes[0]).itemsize))
    white = 255 if palette is not None else 2**bits - 1
    is_rgb = dataset.colorinterp[:3] == _RGB and dataset.dtypes[0] in ("uint8", "uint16")
    colors = Colors(white, options) if is_rgb or palette is not None else None
    if options.encoding and not colors:
        raise TeemError("has no colors for encoding to apply to; leave it out")

    grid = new_grid(*dataset.shape)
    # The grid's rows run northward and its columns eastward, whichever way the file's do.
    east, north = _runs(transform)
    image = grid[:: 1 if north else -1, :: 1 if east else -1]
    whole = gdal.unpacked_within(dataset, image)
    for band in bands(*grid.shape):
        window = (band.start, band.stop), (0, dataset.width)
        samples = (
            dataset.read([1, 2, 3] if is_rgb else [1], window=window)
            if whole is None
            else whole[None, band].copy()
        )
        gaps = _gaps(dataset, mask, window, samples, options)
        if palette is not None:
            *channels, alpha = palette[:, samples[0]]
            samples, gaps = np.array(channels), gaps | (alpha == 0)
        if colors:
            image[band] = colors.packed(samples, gaps)
            continue
        with np.errstate(all="ignore"):
            if options.no_data is not None:
                gaps |= _equal(samples[0], options.no_data)
            heights = samples[0] if (scale, offset) == (1, 0) else samples[0] * np.float64(scale) + offset
        copy_samples(image[band], np.ma.masked_array(heights, gaps))

    is_encoded, assumptions = colors.unpack(grid) if colors else (False, ())
    is_shaded = is_picture and not (is_encoded or options.height_unit or (scale, offset) != (1, 0))
    cells = is_placed and dataset.tags().get("AREA_OR_POINT") != "Point"
    raster = Raster(grid, white=white if is_shaded else None, cells=cells, assumptions=assumptions)
    return raster, not (is_shaded or is_encoded)


def _palette(dataset: Any) -> np.ndarray | None:
    """The dataset's palette as (4, 256) RGBA, if it has one."""
    if dataset.colorinterp[0] != ColorInterp.palette or dataset.dtypes[0] != "uint8":
        return None
    entries = dataset.colormap(1)
    return np.array([entries.get(index, (0, 0, 0, 255)) for index in range(256)]).astype(np.uint8).T


def _gaps(dataset: Any, mask: Any, window: Any, samples: np.ndarray, options: ReadingOptions) -> np.ndarray:
    """Which samples are gaps. GDAL heeds just one of no-data, alpha and a mask, and a file may have all."""
    gaps = np.zeros(samples.shape[1:], bool)
    marks: list[Any] = [
        _USUAL_NO_DATA.get(dataset.driver) if mark is None else mark for mark in dataset.nodatavals[:3]
    ]
    # A picture's own mark is its transparent color, which the user's doesn't replace.
    if (options.no_data is None or dataset.driver in _PICTURES) and None not in marks[: len(samples)]:
        gaps |= np.all(list(map(_equal, samples, marks)), axis=0)
    if samples.dtype.kind in "iu" and samples.itemsize >= 4:
        gaps |= _equal(samples[0], np.iinfo(samples.dtype).min or np.iinfo(samples.dtype).max)
    if ColorInterp.alpha in dataset.colorinterp[1:]:
        gaps |= dataset.read(dataset.colorinterp.index(ColorInterp.alpha, 1) + 1, window=window) == 0
    if mask:
        gaps |= mask.read(1, window=window) == 0
    elif dataset.mask_flag_enums[0] == [MaskFlags.per_dataset]:
        gaps |= dataset.read_masks(1, window=window) == 0
    return gaps


def _equal(samples: np.ndarray, mark: float) -> np.ndarray:
    """Which samples equal a mark. Floats are compared as float32, since the mark may have fewer digits."""
    with np.errstate(all="ignore"):
        return (
            samples.astype(np.float32) == np.float32(mark) if samples.dtype.kind == "f" else samples == mark
        )
