"""Measuring order and shape, in a scene, a bake or the tracks of an experiment."""

from teem.measure.custom import register
from teem.measure.measuring import measure
from teem.measure.moments import Moment
from teem.measure.order import correlation_length, polarization, rotation
from teem.measure.results import Measures, percentile_table, table
from teem.measure.samples import Distribution
from teem.measure.writing import write

__all__ = [
    "Distribution",
    "Measures",
    "Moment",
    "correlation_length",
    "measure",
    "percentile_table",
    "polarization",
    "register",
    "rotation",
    "table",
    "write",
]
