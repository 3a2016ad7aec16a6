"""Which triangles enclose, judged by the solid angle that they fill around a point."""

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from teem.habitat.shapes import Mesh, local_pieces

CENTER = (0.01, 0.02, 0.03)


def cube(size=2, at=(0, 0, 0)):
    return trimesh.creation.box((size,) * 3).triangles + np.array(at)


def inward(triangles):
    return triangles[:, ::-1]


def pieces_of(*triangles):
    return local_pieces(Mesh(np.concatenate(triangles)))


def winding(pieces, point):
    a, b, c = np.moveaxis(trimesh.util.unitize(pieces.corners.reshape(-1, 3) - point).reshape(-1, 3, 3), 1, 0)
    angles = np.arctan2((a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1))
    return round(angles[pieces.encloses].sum() / (2 * np.pi), 6)


def test_each_shell_is_judged_alone():
    pieces = pieces_of(cube(), cube(at=(5, 0, 0))[:-1], inward(cube(at=(10, 0, 0))))
    assert pieces.encloses.tolist() == [True] * 12 + [False] * 23


def test_a_pillar_in_a_room_encloses_and_the_room_does_not():
    pieces = pieces_of(inward(cube(10)), cube())
    assert pieces.encloses.tolist() == [False] * 12 + [True] * 12


def test_a_cavity_is_air_and_a_block_in_it_is_solid_again():
    pieces = pieces_of(inward(cube(8)), cube(2), cube(10))
    assert pieces.encloses.all()
    assert [winding(pieces, (x, 0.1, 0.2)) for x in (0, 3, 4.5, 6)] == [1, 0, 1, 0]


def test_a_room_is_no_cavity_unless_solid_is_all_around_it():
    ring = trimesh.creation.torus(6, 2).triangles
    assert not pieces_of(ring, inward(cube())).encloses[-12:].any()
    assert not pieces_of(cube(10), inward(cube(at=(5, 0, 0)))).encloses[-12:].any()
    assert not pieces_of(cube(10), inward(cube(8)), inward(cube())).encloses[-12:].any()


@pytest.mark.parametrize("offset", [(2, 0, 0), (2, 2, 0), (2, 2, 2), (1, 0.5, 0.5)])
def test_blocks_that_share_a_face_an_edge_or_a_corner_or_overlap_are_solid(offset):
    pieces = pieces_of(cube(), cube(at=offset))
    assert pieces.encloses.all()
    assert winding(pieces, (-0.5, 0, 0)) == winding(pieces, np.add(offset, 0.7)) == 1
    assert winding(pieces, (9, 9, 9)) == 0


def test_a_fin_or_a_face_of_no_area_does_not_open_a_block():
    fin, sliver = [(1, 1, -1), (1, 1, 1), (3, 3, 0)], [(1, 1, 1), (1, 1, 1), (-1, 1, 1)]
    assert pieces_of(cube(), [fin, sliver]).encloses.tolist() == [True] * 12 + [False] * 2


def test_a_sheet_modeled_from_both_sides_is_open():
    bowl = cube()[:-2]
    assert not pieces_of(bowl, inward(bowl)).encloses.any()
    assert not pieces_of(bowl[:1], inward(bowl[:1])).encloses.any()


@given(st.sets(st.integers(0, 11), max_size=8), st.permutations(range(12)))
def test_stray_windings_are_mended(flipped, order):
    triangles = cube()
    triangles[list(flipped)] = inward(triangles[list(flipped)])
    pieces = pieces_of(triangles[order])
    assert pieces.encloses.all() and winding(pieces, CENTER) == 1


def test_a_room_with_one_stray_face_is_still_a_room():
    assert not pieces_of(inward(cube()[:-2]), cube()[-2:]).encloses.any()


def test_a_seam_of_rounding_error_is_closed_and_a_crack_is_not():
    triangles = cube()
    triangles[0] += 1e-15
    assert pieces_of(triangles).encloses.all()
    triangles[0] += 1e-3
    assert not pieces_of(triangles).encloses.any()


def test_shells_are_found_far_from_the_origin():
    far = (1e7, -1e7, 0)
    assert pieces_of(cube(0.25, far), inward(cube(0.125, far))).encloses.all()
