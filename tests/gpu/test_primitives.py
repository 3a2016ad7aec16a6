"""The parts that have a version of their own for a GPU, against the CPU's or an obvious one."""

import dataclasses

import numpy as np
import pytest

from teem.engine.cuda.launching import Launcher
from teem.engine.cuda.processor import Gpu, open_card
from teem.engine.cuda.sorting import hilbert_order
from teem.engine.native.cache import on_compile
from teem.engine.processor import new_processor
from teem.engine.runtime.heap import new_heap
from teem.engine.spatial import clusters
from teem.engine.spatial.neighbors import Lists, Points, nearest
from teem.engine.vectors import NO_PERIOD, Vec
from teem.errors import TeemError


def new_gpu():
    return Gpu(new_heap(), 1, 0)


def sorted_on_card(places):
    memory = new_gpu().memory
    return memory.download(hilbert_order(Launcher(memory), memory.copy_of(places)))


def test_a_stray_access_is_an_error(stand_in):
    memory, places = new_gpu().memory, np.zeros((40, 3))
    on_the_host = dataclasses.replace(memory.copy_of(places), address=places.ctypes.data)
    try:
        with pytest.raises(TeemError, match="CUDA_ERROR_ILLEGAL_ADDRESS"):
            hilbert_order(Launcher(memory), on_the_host)
    finally:
        stand_in.counter("failure").value = 0


def test_a_damaged_kernel_is_compiled_again(compiled):
    from teem.engine.cuda import cubins

    places = np.random.default_rng(1).random((40, 3))
    expected, files = sorted_on_card(places), list(cubins.cache_folder().glob("sorting._merge-*"))
    for file in files:
        file.write_bytes(file.read_bytes()[:-100])
    open_card.cache_clear()
    with on_compile(lambda: files.append("compiled")):
        assert np.array_equal(sorted_on_card(places), expected)
    assert files[-1] == "compiled"


def test_the_spatial_order_walks_a_lattice_in_single_steps(card):
    side = 4 if card == "simulator" else 16
    places = np.random.default_rng(1).permutation(np.indices((side,) * 3).reshape(3, -1).T) + 1e6
    # The curve's cube is a meter longer than what the places span, so its cells are the lattice's.
    order = sorted_on_card(np.ascontiguousarray(places))
    assert (np.abs(np.diff(places[order], axis=0)).sum(axis=1) == 1).all()


@pytest.mark.parametrize("spread", [0, 1e-3, 1e7])
def test_the_spatial_order_has_each_row_once(count, spread):
    places = np.random.default_rng(2).normal(size=(count + 1, 3)) * spread
    assert np.array_equal(np.sort(sorted_on_card(places)), np.arange(count + 1))


def clusters_on(processor, points, lists, link, vectors):
    """The labels, sizes, centers and sums. They are copied, since the next call takes the same scratch."""
    labels = np.full(len(points.ids), -1, np.int32)
    if processor.is_gpu:
        processor.memory.share(labels.view(np.uint8), True)
        # The labels aren't in the heap, so a collection would forget their mirror.
        mirror = processor.memory.shared(labels)
    found = clusters.find_clusters(processor, points, lists, link, labels)
    if processor.is_gpu:
        mirror.on_host(to_write=False)
    found = clusters.Clusters(labels, found.sizes.copy(), found.centers.copy())
    sums = clusters.sums_by_label(processor, found, vectors).copy()
    return *found, sums


@pytest.mark.parametrize("period", [NO_PERIOD, Vec(1.0, 1.0, 1.0)])
@pytest.mark.parametrize("spacings", [0.5, 0.9, 5])
def test_clusters_are_the_cpus_to_the_bit(count, period, spacings):
    random, count = np.random.default_rng(3), count * 5
    places, ids = random.random((count, 3)), random.permutation(count)
    rows = nearest(places, ids, period, 5, np.inf, 1)
    points, lists = Points(places.ravel(), ids, period), Lists(rows.ravel(), np.full(count, 5, np.int32), 5)
    link, vectors = spacings * count ** (-1 / 3), random.normal(size=3 * count).astype(np.float32)
    found, expected = (
        clusters_on(each, points, lists, link, vectors) for each in (new_gpu(), new_processor(1))
    )
    for ours, theirs in zip(found, expected, strict=True):
        assert np.array_equal(ours, theirs)
