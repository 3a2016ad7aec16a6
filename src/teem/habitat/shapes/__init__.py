"""Solid shapes as immutable data."""

from teem.habitat.shapes.pieces import Pieces, tessellate

__all__ = ["Pieces", "tessellate"]
