"""Measuring order and shape, in a scene, a bake or the tracks of an experiment."""

from teem.measure.order import correlation_length, polarization, rotation
from teem.measure.report import Measures, measure, table, write

__all__ = ["Measures", "correlation_length", "measure", "polarization", "rotation", "table", "write"]
