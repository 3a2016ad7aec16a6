"""Choosing the reader for a mesh file."""

from pathlib import Path

from teem.errors import TeemError
from teem.readers.gltf.meshes import read_gltf
from teem.readers.model import Model
from teem.readers.obj import read_obj

_READERS = {".obj": read_obj, ".gltf": read_gltf, ".glb": read_gltf}


def read_mesh(path: Path) -> Model:
    """The file's triangles in its own coordinates. Errors leave it to the caller to name the file."""
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise TeemError("is not a mesh that teem reads; export it as .glb, .gltf or .obj")
    model = reader(path)
    if not model.parts:
        raise TeemError("is empty: it has no faces; export it again with its meshes included")
    return model
