"""A glTF scene's meshes as a shot starts, split into those that stand and those that move."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from teem.errors import TeemError
from teem.readers.gltf.document import Document, opened
from teem.readers.gltf.meshes import Piece, read_pieces
from teem.readers.gltf.nodes import add_missing_nodes, visible_nodes
from teem.readers.gltf.staging import NodeTrack, SceneMotion
from teem.readers.model import Model, Part, compacted, merged

MOST_MOVERS = 1000

_STRETCH = 0.01  # as a share of its size, below which a mesh counts as rigid


class Mover(NamedTuple):
    name: str
    parts: list[Part]
    """The mesh's parts where they are at the start, in the file's frame."""
    track: NodeTrack
    """The track of the node that carries the parts, from the start on."""


class Scenery(NamedTuple):
    still: Model
    movers: list[Mover]
    deforming: list[str]
    """The names of the meshes that also bend, morph or change size."""


def read_scenery(path: Path, start: float, *, is_animated: bool) -> Scenery:
    with opened(path) as document:
        add_missing_nodes(document)
        SceneMotion(document).pose(start)
        motion = SceneMotion(document)
        pieces, model = read_pieces(document)
        carriers = _Carriers(document, motion, start)
        carried: dict[int | None, list[Part]] = {}
        for piece in pieces:
            for carrier, part in carriers.split(piece) if is_animated else [(None, piece.part)]:
                carried.setdefault(carrier, []).append(part)
        if len(carried) > MOST_MOVERS + 1:
            raise TeemError(f"has over {MOST_MOVERS:,} meshes that move; join some, or set animate = false")
        movers = [
            Mover(carriers.name_of(carrier, parts), merged(parts), carriers.track(carrier))
            for carrier, parts in carried.items()
            if carrier is not None
        ]
        deforming = carriers.deforming() if is_animated else []
        return Scenery(model._replace(parts=merged(carried.get(None, ()))), movers, deforming)


class _Carriers:
    """Which node's motion each face follows."""

    def __init__(self, document: Document, motion: SceneMotion, start: float) -> None:
        self._document, self._motion, self._start = document, motion, start
        self._nodes = np.array(list(motion.shown), int)
        """The node of each of the model's objects."""
        self._tracks: dict[int, NodeTrack] = {}
        self._bending: set[int] = set()
        self._carriers: dict[int, int | None] = {}

    def split(self, piece: Piece) -> list[tuple[int | None, Part]]:
        part = piece.part
        assert part.objects is not None
        owners = self._nodes[part.objects[:, 0]]
        nodes, places = np.unique(owners if piece.joints is None else piece.joints, return_inverse=True)
        found = [self._carrier_of(int(node)) for node in nodes]
        keys = np.array([-1 if each is None else each for each in found])[places].reshape(len(owners), -1)
        if piece.joints is not None and ((keys != keys[:, :1]).any() or any(map(self._changes_size, found))):
            # A soft skin would tear along its joints, so it follows the one that has most of it.
            self._bending.add(int(owners[0]))
            values, counts = np.unique(keys, return_counts=True)
            keys[:] = values[counts.argmax()]
        return [
            (None if key < 0 else int(key), _some_faces(part, keys[:, 0] == key))
            for key in np.unique(keys[:, 0])
        ]

    def track(self, carrier: int) -> NodeTrack:
        if carrier not in self._tracks:
            self._tracks[carrier] = self._motion.track(carrier, since=self._start)
        return self._tracks[carrier]

    def name_of(self, carrier: int, parts: list[Part]) -> str:
        """A mover's name: that of its node, or if that has none, that of its first mesh."""
        first = parts[0].objects
        assert first is not None
        return self._motion.name(carrier) or self._name(int(self._nodes[first[0, 0]]))

    def deforming(self) -> list[str]:
        found = set(self._bending)
        for index in visible_nodes(self._document, self._motion.shown):
            node = self._document.item("nodes", index)
            if node.get("mesh") is not None and (
                self._motion.morphs(index, self._start)
                or (node.get("skin") is None and self._changes_size(self._carrier_of(index)))
            ):
                found.add(index)
        return [self._name(index) for index in sorted(found)]

    def _name(self, index: int) -> str:
        return self._motion.name(index) or f"mesh {index}"

    def _carrier_of(self, node: int) -> int | None:
        """The nearest node at or above it that has moving keys, so that what moves together is one solid."""
        line = []
        while node not in self._carriers:
            line.append(node)
            if self._motion.moves(node, self._start) or node not in self._motion.parents:
                break
            node = self._motion.parents[node]
        if node not in self._carriers:
            self._carriers[node] = node if self._motion.moves(node, self._start) else None
        self._carriers |= dict.fromkeys(line, self._carriers[node])
        return self._carriers[node]

    def _changes_size(self, carrier: int | None) -> bool:
        if carrier is None:
            return False
        linear = self.track(carrier).matrices[:, :3, :3]
        squares = linear.mT @ linear
        return bool(np.ptp(squares, axis=0).max() > 2 * _STRETCH * np.abs(squares).max())


def _some_faces(part: Part, is_chosen: np.ndarray) -> Part:
    assert part.objects is not None
    if is_chosen.all():
        return part
    return compacted(part._replace(faces=part.faces[is_chosen], objects=part.objects[is_chosen]))
