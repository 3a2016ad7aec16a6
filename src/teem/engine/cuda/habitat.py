"""A card's copies of the solids and the tiles, which rules reach through tables of addresses."""

from typing import Any

import numpy as np

from teem.engine.cuda.device_array import DeviceArray
from teem.engine.cuda.memory import InputMirror, Memory
from teem.engine.native.bridge import address_of, array_at
from teem.engine.spatial.bvh import BOXES, CHILDREN, FRAME, LINK_INTS, PIECES, SERIAL, TAGS, Bvh, Tree


class HabitatMirror:
    def __init__(self, memory: Memory, habitat: Any) -> None:
        """`habitat` has `solids` and `tiles`, as a world's does."""
        self._memory, self._habitat = memory, habitat
        self._trees: dict[Tree, list[DeviceArray]] = {}
        self._tiles: dict[int, tuple[np.ndarray, DeviceArray]] = {}
        self._top: list[DeviceArray] = []
        self.forget()

    def forget(self) -> None:
        """Have the next `follow` write the tables again."""
        self._builds = self._revision = -1

    def follow(self) -> None:
        bvh, tiles = self._habitat.solids.bvh, self._habitat.tiles
        if self._builds != bvh.builds:
            self._follow_solids(bvh)
        if tiles and self._revision != tiles.revision:
            known, self._tiles, self._revision = self._tiles, {}, tiles.revision

            def card_address(array: np.ndarray) -> int:
                self._tiles[id(array)] = known.get(id(array)) or (array, self._memory.copy_of(array))
                return self._tiles[id(array)][1].address

            self._replace(tiles.ground().directory, tiles.relocated(card_address))

    def _follow_solids(self, bvh: Bvh) -> None:
        link, self._builds = bvh.link.copy(), bvh.builds
        self._trees = {
            tree: self._trees[tree] for tree in {part.tree for part in bvh.parts} & self._trees.keys()
        }
        if len(bvh):
            links = bvh.links.room[: len(bvh) * LINK_INTS].copy()
            self.relocate(links)
            arrays = bvh.nodes.boxes, bvh.nodes.children, bvh.frames.room, links, bvh.center
            self._top = [self._memory.copy_of(each) for each in arrays]
            link[[BOXES, CHILDREN, PIECES, TAGS, FRAME]] = [each.address for each in self._top]
        self._replace(bvh.link, link)

    def relocate(self, links: np.ndarray) -> None:
        for link in links.reshape(-1, LINK_INTS):
            tree = self._habitat.solids[link[SERIAL]].part.tree
            if tree not in self._trees:
                arrays = tree.nodes.boxes, tree.nodes.children, tree.pieces, tree.tags
                self._trees[tree] = [self._memory.copy_of(each) for each in arrays]
            link[[BOXES, CHILDREN, PIECES, TAGS]] = [each.address for each in self._trees[tree]]

    def _replace(self, table: np.ndarray, values: np.ndarray) -> None:
        mirror = self._memory.mirror(array_at(address_of(table), table.shape, table.dtype, None))
        assert isinstance(mirror, InputMirror)
        mirror.replace(values)
