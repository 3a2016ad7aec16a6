"""glTF's two compressions, unpacked by the libraries that define them. They raise ValueError if damaged."""

from typing import Any

import numpy as np

DRACO = "KHR_draco_mesh_compression"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")


def from_meshopt(data: memoryview, count: int, stride: int, mode: Any, filtered: Any) -> memoryview:
    """Unpack the bytes of a buffer view."""
    import meshopt  # on use, as few files are compressed

    try:
        return (
            meshopt.decode_gltf_buffer(bytes(data), count, stride, mode, filtered)
            .reshape(-1)
            .view(np.uint8)
            .data
        )
    except RuntimeError as error:
        raise ValueError(error) from None


def from_draco(data: memoryview, ids: dict[str, int]) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """A primitive's (faces, 3) indices, and its attributes by name."""
    import DracoPy

    try:
        mesh = DracoPy.decode(bytes(data))
    except (DracoPy.FileTypeException, RuntimeError) as error:
        raise ValueError(error) from None
    found = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
    return np.asarray(mesh.faces, np.uint32), {name: found[number] for name, number in ids.items()}
