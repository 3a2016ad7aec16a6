"""A live window on a world, with cameras, overlays and a panel of its settings."""

from teem.viewer.opening import view

__all__ = ["view"]
