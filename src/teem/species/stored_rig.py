"""An animal's model as JSON and named arrays, and back. Nothing in it tells where its files were."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from teem.files import without_folders
from teem.habitat.shapes.stored_parts import locked, parts_from_stored, parts_to_stored
from teem.readers.gltf.animations import Animation, Channel
from teem.readers.gltf.skins import Binding, Skeleton
from teem.readers.rig import Rig, checked_rig
from teem.species.body_file import Stored

_NODE_KEYS = ("matrix", "translation", "rotation", "scale")
_BINDING_ARRAYS = ("inverse_binds", "joints", "weights", "morphs", "morph_weights")


def rig_to_stored(rig: Rig, /) -> Stored:
    parts, arrays = parts_to_stored([locked(part) for part in rig.parts])
    header: dict[str, Any] = {
        "parts": parts,
        "omissions": [without_folders(note) for note in rig.omissions],
        "bones": [name for name, _ in rig.bones],
    }
    arrays["bones"] = np.array([place for _, place in rig.bones], float).reshape(-1, 3)
    if skeleton := rig.skeleton:
        header["nodes"] = [
            [index, skeleton.parents.get(index), {key: node[key] for key in _NODE_KEYS if node.get(key)}]
            for index, node in skeleton.nodes.items()
        ]
        header["bindings"] = [[each.node, each.joint_nodes] for each in skeleton.bindings]
        for part, binding in enumerate(skeleton.bindings):
            arrays |= {f"{name}{part}": getattr(binding, name) for name in _BINDING_ARRAYS}
        header["animations"] = []
        for number, (name, (start, seconds, channels)) in enumerate(skeleton.animations.items()):
            # Each channel's keys follow the last one's, since a rig has thousands of small channels.
            keys = [np.append(each.times, each.values) for each in channels.values()]
            arrays[f"keys{number}"] = np.concatenate(keys)
            layouts = [[*key, each.interpolation, each.values.shape] for key, each in channels.items()]
            header["animations"].append([name, start, seconds, layouts])
    return header, arrays


def rig_from_stored(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Rig:
    """Every animation is played once, so that damage shows now."""
    parts, skeleton = parts_from_stored(header["parts"], arrays), None
    if "nodes" in header:
        bindings = [
            Binding(node, part.positions, joints, *(arrays[f"{name}{number}"] for name in _BINDING_ARRAYS))
            for number, (part, (node, joints)) in enumerate(zip(parts, header["bindings"], strict=True))
        ]
        animations = {
            str(name): Animation(float(start), float(seconds), _channels(layouts, arrays[f"keys{number}"]))
            for number, (name, start, seconds, layouts) in enumerate(header["animations"])
        }
        nodes = {index: node for index, _, node in header["nodes"]}
        parents = {index: parent for index, parent, _ in header["nodes"] if parent is not None}
        skeleton = Skeleton(nodes, parents, animations, bindings)
    bones = list(zip(map(str, header["bones"]), arrays["bones"].reshape(-1, 3), strict=True))
    return checked_rig(Rig(parts, list(map(str, header["omissions"])), bones, skeleton))


def _channels(layouts: list[Any], keys: np.ndarray) -> dict[tuple[int, str], Channel]:
    channels = {}
    for node, path, interpolation, shape in layouts:
        times, values, keys = np.split(keys, [shape[0], shape[0] + np.prod(shape)])
        channels[node, path] = Channel(times, values.reshape(shape), interpolation, path == "rotation")
    return channels
