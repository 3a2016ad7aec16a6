"""A seeded slice of `make fuzz`, and the faults that it has found."""

import io
import re
import sys
import zipfile

import numpy as np
import pytest
from fuzzing.mutations import as_npy, as_zip
from fuzzing.rounds import outcomes
from fuzzing.targets import CSV, TARGETS, TMX, pbf, picture, stored, write

import teem
from teem.engine.runtime.heap import new_heap
from teem.engine.spatial.ordering import spatial_order
from teem.measure import measure


@pytest.mark.skipif(sys.platform != "linux", reason="it caps its address space")
def test_damaged_files_give_a_result_or_a_teem_error(tmp_path):
    found = list(outcomes([(target, number) for target in TARGETS for number in range(3)], tmp_path))
    assert [each for each in found if "fault" in each[2]] == []
    assert {each[2]["outcome"] for each in found} == {"read", "refused"}


def changed(name, member, change, folder):
    with zipfile.ZipFile(io.BytesIO(stored(name)[name])) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    return write({name: as_zip(members | {member: change(members[member])})}, folder)


def in_array(change):
    return lambda data: as_npy(change(np.load(io.BytesIO(data))))


@pytest.mark.parametrize(
    ("name", "member", "change"),
    [
        ("tank.teem", "groups/0/id.npy", lambda data: data.replace(b"}", b"[", 1)),
        ("tank.teem", "groups/0/id.npy", lambda data: data + bytes(8)),
        ("tank.teem", "groups/0/velocity.npy", in_array(lambda speeds: np.full_like(speeds, 3e38))),
        ("tank.teem", "groups/0/turn_rate.npy", in_array(lambda rates: np.full_like(rates, -1e9))),
        ("town.teem", "habitat/city/perches.npy", in_array(lambda places: places + 1e308)),
    ],
)
def test_a_snapshot_with_a_bad_member_is_refused(name, member, change, tmp_path):
    with pytest.raises(teem.TeemError, match=f"{name}.*damaged"):
        teem.restore(changed(name, member, change, tmp_path))


def test_a_snapshot_that_is_cut_or_has_a_flipped_bit_is_refused_or_unharmed():
    world, file = teem.World(), io.BytesIO()
    world.add("starling", count=2)
    world.run(0.1)
    world.save(file)
    whole = file.getvalue()
    # No checksum covers the zip's directory, so it gets a closer look.
    directory = whole.index(b"PK\1\2")
    for at in (*range(0, directory, 97), *range(directory, len(whole), 11)):
        with pytest.raises(teem.TeemError, match="damaged"):
            teem.restore(io.BytesIO(whole[:at]))
        flipped = whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :]
        try:
            assert teem.restore(io.BytesIO(flipped)).state_hash() == world.state_hash(), at
        except teem.TeemError as error:
            assert "damaged" in str(error)


def test_a_bake_is_told_from_a_snapshot(tmp_path):
    with pytest.raises(teem.TeemError, match=r"is a bake.*teem\.play"):
        teem.restore(write(stored("darts.npz"), tmp_path))


@pytest.mark.parametrize("member", ["group.npy", "position.npy", "frame_start.npy"])
def test_a_bake_whose_columns_differ_is_not_measured(member, tmp_path):
    with pytest.raises(teem.TeemError, match="damaged"):
        measure(changed("darts.npz", member, in_array(lambda rows: rows[:-1]), tmp_path))


def test_tracks_that_would_overflow_are_refused(tmp_path):
    with pytest.raises(teem.TeemError, match="a position beyond"):
        measure(write({"a.csv": CSV.replace(",1.5,f", ",-1e308,f", 1).encode()}, tmp_path))


def test_a_zero_in_a_tag_of_a_pbf_does_not_crash_osmium(tmp_path):
    with pytest.raises(teem.TeemError, match="a block is damaged"):
        teem.City.from_file(write({"a.pbf": pbf("none").replace(b"gabled", b"gab\0ed")}, tmp_path))


def test_a_tiled_object_far_away_does_not_hang_geos(tmp_path):
    text = TMX.replace('x="4" y="9"><polyline', 'x="1e308" y="9"><polyline')
    with pytest.raises(teem.TeemError, match="far too large"):
        teem.TileMap.from_file(write({"a.tmx": text.encode()}, tmp_path))


def test_a_tiff_whose_second_page_has_no_size_is_refused(tmp_path):
    data = bytearray(picture("RGB", "TIFF"))
    link = 10 + 12 * data[8]
    data[link : link + 4] = len(data).to_bytes(4, "little")
    with pytest.raises(teem.TeemError, match="not a whole, readable picture"):
        teem.TileMap.from_mask(write({"a.tif": data + bytes(6)}, tmp_path))


def test_a_restored_observer_has_three_coordinates(tmp_path):
    def flattened(text):
        return re.sub(rb'(reviewed_from": \[)[^,]*,', rb"\1", text)

    with pytest.raises(teem.TeemError, match="too few numbers"):
        teem.restore(changed("country.teem", "world.json", flattened, tmp_path))


def test_a_restored_group_has_a_name_that_can_be_printed(tmp_path):
    path = changed(
        "tank.teem", "world.json", lambda text: text.replace(b'"sardine"', rb'"\ud800"', 1), tmp_path
    )
    with pytest.raises(teem.TeemError, match="a line of text"):
        teem.restore(path)


@pytest.mark.parametrize("odd", [np.nan, np.inf])
def test_points_that_are_not_finite_are_sorted_like_any(odd):
    points = np.where(np.arange(300).reshape(100, 3) < 3, 0, odd)
    assert sorted(spatial_order(new_heap(), None, 1, points)) == list(range(100))
