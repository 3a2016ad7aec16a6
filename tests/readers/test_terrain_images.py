"""Pictures, RAW, SRTM and NumPy files."""

import gzip
import struct
import tracemalloc
import zipfile
import zlib

import numpy as np
import OpenEXR
import pytest
import rasterio
from PIL import Image

from teem.errors import TeemError, TeemWarning
from teem.habitat.terrain import Terrain

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

# Which of the seven passes holds each pixel of an interlaced PNG.
PASSES = np.array([list(map(int, row)) for row in ("16462646", "7" * 8, "56" * 4, "7" * 8)] * 2)
PASSES[4] = [3, 6, 4, 6, 3, 6, 4, 6]


def ground(rows, columns, white=65535):
    """Slopes with some noise, for which an encoder picks a mix of filters."""
    y, x = np.mgrid[:rows, :columns]
    shades = 0.5 + 0.45 * np.sin(x / 9) * np.cos(y / 7) + np.random.default_rng(0).uniform(0, 0.01, x.shape)
    return np.rint(shades * white).astype(np.uint16 if white > 255 else np.uint8)


def shades_of(file, white=65535, **options):
    return Terrain.from_file(file, size=10, height_range=(0, white), **options).grid[::-1]


def write_png(file, channels, **options):
    count, rows, columns = channels.shape
    shape = {"width": columns, "height": rows, "count": count, "dtype": channels.dtype}
    with rasterio.open(file, "w", driver="PNG", **shape, **options) as image:
        image.write(channels)
    return file


def gray_16_png(rows, columns, data, interlaced=False):
    header = struct.pack(">IIBBxx?", columns, rows, 16, 0, interlaced)
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(data), b"IEND"
    framed = ((len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@pytest.mark.parametrize("white", [255, 65535])
@pytest.mark.parametrize(("colors", "alphas"), [(1, 0), (1, 1), (3, 0), (3, 1)])
def test_png_keeps_every_bit_of_every_color_type(tmp_path, white, colors, alphas):
    shades = ground(530, 501, white)
    file = write_png(tmp_path / "a.png", np.stack([shades] * colors + [np.full_like(shades, white)] * alphas))
    assert (shades_of(file, white) == shades).all()


@pytest.mark.parametrize("bits", [1, 2, 4])
def test_png_of_few_bits(tmp_path, bits):
    shades = ground(20, 13, 2**bits - 1)
    assert (shades_of(write_png(tmp_path / "a.png", shades[None], nbits=bits), 2**bits - 1) == shades).all()


@pytest.mark.parametrize("shape", [(2, 2), (3, 5), (19, 26)])
def test_interlaced_png(tmp_path, shape):
    shades = ground(*shape)
    passes = np.tile(PASSES, (4, 4))[: shape[0], : shape[1]]
    lines = (row[held == number] for number in range(1, 8) for row, held in zip(shades, passes, strict=True))
    data = b"".join(b"\0" + line.astype(">u2").tobytes() for line in lines if len(line))
    (tmp_path / "a.png").write_bytes(gray_16_png(*shape, data, interlaced=True))
    with Image.open(tmp_path / "a.png") as reference:
        assert (np.asarray(reference) == shades).all()
    assert (shades_of(tmp_path / "a.png") == shades).all()


def test_a_palette_gives_its_shades_and_not_its_indexes(tmp_path):
    image = Image.fromarray(np.uint8([[0, 1], [2, 0]]))
    image.putpalette([200] * 3 + [10] * 3 + [90] * 3)
    image.save(tmp_path / "a.png")
    assert shades_of(tmp_path / "a.png", 255).tolist() == [[200, 10], [90, 200]]


def test_transparent_pixels_are_gaps(tmp_path):
    shades = np.uint8([[80, 80], [0, 80]])
    Image.fromarray(np.dstack([shades, shades])).save(tmp_path / "alpha.png")
    Image.fromarray(shades).save(tmp_path / "keyed.png", transparency=0)
    assert (shades_of(tmp_path / "alpha.png", 255) == 80).all()
    assert (shades_of(tmp_path / "keyed.png", 255) == 80).all()


def test_a_picture_in_color_gets_a_warning(tmp_path):
    Image.new("RGB", (2, 2), (0, 200, 0)).save(tmp_path / "a.png")
    with pytest.warns(TeemWarning, match="in color"):
        assert shades_of(tmp_path / "a.png", 255) == pytest.approx(117.4)


def encoded(heights, encoding):
    steps = np.rint((heights + 32768) * 256 if encoding == "terrarium" else (heights + 10000) * 10).astype(
        int
    )
    return Image.fromarray(np.uint8(np.dstack([steps >> 16, steps >> 8 & 255, steps & 255])))


@pytest.mark.parametrize("suffix", ["png", "webp", "tif"])
@pytest.mark.parametrize("encoding", ["terrarium", "terrain-rgb"])
@pytest.mark.parametrize(("low", "high"), [(240, 270), (-4000, 4000), (0, 0)])
def test_map_tiles_hold_meters_in_their_colors(tmp_path, suffix, encoding, low, high):
    heights, file = low + ground(40, 40) / 65535 * (high - low), tmp_path / f"tile.{suffix}"
    encoded(heights, encoding).save(file, lossless=True)
    with pytest.warns(TeemWarning, match=f'assumed encoding = "{encoding}"'):
        guessed = Terrain.from_file(file, size=100)
    assert guessed.grid[::-1] == pytest.approx(heights, abs=0.051)
    assert (Terrain.from_file(file, size=100, encoding=encoding).grid == guessed.grid).all()


def test_a_dull_photo_is_not_taken_for_a_map_tile(tmp_path):
    gray = ground(40, 40, 40)
    Image.fromarray(np.dstack([gray + 110, gray + 150, gray + 60])).save(tmp_path / "a.png")
    with pytest.warns(TeemWarning, match="brightness is height.*terrarium"):
        assert shades_of(tmp_path / "a.png", 255) == pytest.approx(gray + 127.78)
    assert shades_of(tmp_path / "a.png", 255, encoding="brightness") == pytest.approx(gray + 127.78)


def test_an_encoding_needs_colors(tmp_path):
    Image.fromarray(ground(4, 4)).save(tmp_path / "a.png")
    with pytest.raises(TeemError, match="no colors for encoding"):
        shades_of(tmp_path / "a.png", encoding="terrarium")


def test_a_jpeg_is_read_upright_and_only_whole(tmp_path):
    shades, upside_down = ground(64, 48, 255), Image.Exif()
    upside_down[0x0112] = 3
    Image.fromarray(shades[::-1, ::-1]).convert("RGB").save(tmp_path / "a.jpg", quality=98, exif=upside_down)
    assert shades_of(tmp_path / "a.jpg", 255) == pytest.approx(shades, abs=3)
    (tmp_path / "a.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:-200])
    with pytest.raises(TeemError, match=r"a\.jpg: is damaged"):
        shades_of(tmp_path / "a.jpg", 255)


@pytest.mark.parametrize("names", ["Y", "R G B", "elevation", "layer.R layer.G layer.B layer.A"])
@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_exr_holds_meters_or_fractions(tmp_path, names, dtype):
    def write(heights):
        OpenEXR.File({}, dict.fromkeys(names.split(), heights.astype(dtype))).write(str(tmp_path / "a.exr"))
        return tmp_path / "a.exr"

    heights = ground(5, 9, 255)
    assert (Terrain.from_file(write(heights), size=8).grid[::-1] == heights).all()
    assert (shades_of(write(heights / 256), 256) == heights).all()


def test_every_damaged_byte_of_a_png_is_noticed(tmp_path):
    whole = gray_16_png(2, 2, b"\0abcd\0efgh")
    for index in range(whole.index(b"IEND") - 4):
        (tmp_path / "a.png").write_bytes(whole[:index] + bytes([whole[index] ^ 4]) + whole[index + 1 :])
        with pytest.raises(TeemError, match=r"a\.png: "):
            shades_of(tmp_path / "a.png")


def test_raw_layouts(tmp_path):
    square, oblong, coarse = ground(33, 33), ground(20, 33), ground(33, 33, 255)
    square.astype("<u2").tofile(tmp_path / "square.RAW")
    oblong.astype(">u2").tofile(tmp_path / "oblong.r16")
    square.astype("<f4").tofile(tmp_path / "meters.r32")
    coarse.tofile(tmp_path / "coarse.raw")
    assert (shades_of(tmp_path / "square.RAW") == square).all()
    assert (shades_of(tmp_path / "oblong.r16", shape=(20, 33), byte_order="big") == oblong).all()
    assert (Terrain.from_file(tmp_path / "meters.r32", size=5).grid[::-1] == square).all()
    with pytest.raises(TeemError, match="no byte_order"):
        shades_of(tmp_path / "coarse.raw", byte_order="big")
    with pytest.warns(TeemWarning, match="assumed 8-bit"):
        assert (shades_of(tmp_path / "coarse.raw", 255) == coarse).all()
    with pytest.warns(TeemWarning, match='byte_order = "big"'):
        assert (shades_of(tmp_path / "oblong.r16", shape=(20, 33)) == oblong).all()
    with pytest.raises(TeemError, match=r"no square.*shape = \[rows, columns\]"):
        shades_of(tmp_path / "oblong.r16")
    with pytest.raises(TeemError, match=r"has 1,320 bytes, but shape = \[20, 30\] needs 1,200"):
        shades_of(tmp_path / "oblong.r16", shape=(20, 30))


def test_srtm_plain_or_packed_is_placed_by_its_name(tmp_path):
    heights = (np.add.outer(np.arange(121), np.arange(121)) - 50).astype(">i2")
    data = np.where(np.pad([[True]], 60), -32768, heights).astype(">i2").tobytes()
    (tmp_path / "s34w071.hgt").write_bytes(data)
    (tmp_path / "S34W071.hgt.gz").write_bytes(gzip.compress(data))
    with zipfile.ZipFile(tmp_path / "download.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("tiles/S34W071.hgt", data)
        archive.writestr("__MACOSX/tiles/._S34W071.hgt", b"")
    for file in tmp_path.iterdir():
        terrain = Terrain.from_file(file)
        assert terrain.grid[::-1] == pytest.approx(heights)
        assert terrain.georeference.center == (-70.5, -33.5)
        assert terrain.origin == tuple(terrain.bounds[0, :2]) == pytest.approx((-46_461, -55_457), abs=2)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"readme.txt": 5}, "holds 0 .hgt files"),
        ({"N01E001.hgt": 8, "N01E002.hgt": 8}, "holds 2 .hgt files"),
        ({"N01E001.hgt": 30_000_000}, "has over 25,934,402 bytes"),
        ({"tile.hgt": 8}, "SRTM name"),
    ],
)
def test_an_archive_must_hold_one_srtm_tile(tmp_path, members, message):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, length in members.items():
            archive.writestr(name, bytes(length))
    with pytest.raises(TeemError, match=message):
        Terrain.from_file(tmp_path / "a.zip")


@pytest.mark.parametrize(("dtype", "order"), [("<f8", "C"), (">i4", "F"), ("u2", "C")])
def test_npy_holds_meters(tmp_path, dtype, order):
    heights = ground(5, 9)
    np.save(tmp_path / "a.npy", heights.astype(dtype, order=order))
    assert (Terrain.from_file(tmp_path / "a.npy", size=8).grid[::-1] == heights).all()


def test_npy_is_never_unpickled(tmp_path):
    np.save(tmp_path / "a.npy", np.full((2, 2), None))
    with pytest.raises(TeemError, match="type object"):
        Terrain.from_file(tmp_path / "a.npy")


def test_content_counts_for_more_than_the_suffix(tmp_path):
    shades = ground(4, 4)
    Image.fromarray(shades).save(tmp_path / "a.tif", format="PNG")
    assert (shades_of(tmp_path / "a.tif") == shades).all()


@pytest.mark.parametrize(
    "suffix", ["png", "tif", "asc", "hgt", "zip", "hgt.gz", "r16", "npy", "jpg", "exr", "bt"]
)
def test_a_web_page_saved_in_place_of_the_data_is_named(tmp_path, suffix):
    file = tmp_path / f"N01E001.{suffix}"
    file.write_text("<html><body>Please log in</body></html>")
    with pytest.raises(TeemError, match=rf"N01E001\.{suffix}: "):
        Terrain.from_file(file)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, r"a\.png: has 20000 × 20000 samples, past the limit"),
        ({"shape": (2, 2)}, "shape doesn't apply to PNG"),
        ({"heigth_range": (0, 1)}, "did you mean 'height_range'"),
        ({"byte_order": "mac"}, "byte_order: should be 'little' or 'big'"),
    ],
)
def test_limits_and_options_are_checked_before_any_sample_is_read(tmp_path, options, message):
    (tmp_path / "a.png").write_bytes(gray_16_png(20_000, 20_000, b""))
    with pytest.raises(TeemError, match=message):
        Terrain.from_file(tmp_path / "a.png", **options)


@pytest.mark.parametrize("name", ["big.png", "big.r16", "big.tif"])
def test_loading_takes_little_more_memory_than_the_grid(tmp_path, name):
    shades = np.add.outer(*[np.arange(3073, dtype="<u2")] * 2)
    if name.endswith(".r16"):
        shades.tofile(tmp_path / name)
    else:
        Image.fromarray(shades).save(tmp_path / name, compress_level=1)
    tracemalloc.start()
    try:
        terrain = Terrain.from_file(tmp_path / name, size=3072, height_range=(0, 65535))
        assert terrain.max_slope == pytest.approx(2**0.5)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 1.45 * terrain.grid.nbytes


def test_a_texture_is_never_handed_to_another_program(tmp_path, monkeypatch):
    monkeypatch.setattr("PIL.EpsImagePlugin.Ghostscript", lambda *_, **__: pytest.fail("started Ghostscript"))
    Image.new("RGB", (4, 4)).save(tmp_path / "ground.png", format="EPS")
    with pytest.raises(TeemError, match="save it again as PNG"):
        Terrain.flat(texture=tmp_path / "ground.png")
