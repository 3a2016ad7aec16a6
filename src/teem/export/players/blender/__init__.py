"""teem's add-on for Blender. It needs only NumPy, and what it builds plays without it."""

from .interface import register, unregister

bl_info = {
    "name": "teem",
    "description": "Instanced, animated animals from a teem bake",
    "version": (0, 0, 0),
    "blender": (4, 5, 0),
    "location": "File > Import, and the 3D view's sidebar",
    "category": "Import-Export",
}

__all__ = ["register", "unregister"]
