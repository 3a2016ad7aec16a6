"""Fitting a species to the tracks of real animals."""

from teem.fitting.fitting import fit
from teem.fitting.results import Fit, FittedSetting, Score

__all__ = ["Fit", "FittedSetting", "Score", "fit"]
