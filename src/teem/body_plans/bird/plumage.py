"""A bird's coat."""

import numpy as np

from teem.body_plans.base import BodySpec
from teem.body_plans.bird import BirdBuild
from teem.body_plans.bird.trunk import LAYOUT, NECK_END, TAIL_FEATHERS
from teem.body_plans.bird.wing import FEATHER_COUNT, planform
from teem.meshes.clips import ease
from teem.meshes.painting import Canvas, shingles
from teem.meshes.table import Coat

_EYE_PLACE = (0.27, 0.39)
_EYE_RADII = (0.07, 0.056)
_FOAM = "#dcecf2"
_COVERTS_END = 0.5  # of the chord


def plumage(body: BodySpec[BirdBuild]) -> Coat:
    tiles = {"head": _head(body), "beak": _beak(body), "body": _torso(body), "tail": _tail(body)}
    wings = {"wing": _wing(body, "upper"), "underwing": _wing(body, "under")}
    # The comb takes the front half of the last tile, and the wake its rear half.
    extras = Canvas(body.colors.accent)
    extras.paint(extras.along > 0.5, _FOAM)
    return LAYOUT.coat(tiles | wings | {"legs": Canvas(body.colors.legs), "extras": extras})


def _head(body: BodySpec[BirdBuild]) -> Canvas:
    canvas = Canvas(body.colors.head)
    canvas.mark(body.marks, "head")
    canvas.eye(_EYE_PLACE, _EYE_RADII, body.colors.eye)
    return canvas


def _beak(body: BodySpec[BirdBuild]) -> Canvas:
    canvas = Canvas(body.colors.beak)
    canvas.mark(body.marks, "beak")
    canvas.shade(1 - 0.45 * ease(0.035, 0.01, np.abs(canvas.across - 0.54)))
    return canvas


def _torso(body: BodySpec[BirdBuild]) -> Canvas:
    canvas = Canvas(body.colors.back)
    along, across = canvas.along, canvas.across
    canvas.paint(ease(0.3, 0.5, across), body.colors.belly)
    canvas.paint(ease(0.8 * NECK_END, 0.55 * NECK_END, along), body.colors.head)
    canvas.mark(body.marks, "body")
    canvas.shade(1 - 0.07 * ease(0.1, NECK_END, along) * shingles(24 * along, 13 * across) ** 2)
    return canvas


def _tail(body: BodySpec[BirdBuild]) -> Canvas:
    canvas = Canvas(body.colors.tail)
    canvas.mark(body.marks, "tail")
    canvas.shade(1 - 0.2 * np.abs(2 * (canvas.across * TAIL_FEATHERS % 1) - 1) ** 3)
    return canvas


def _wing(body: BodySpec[BirdBuild], side: str) -> Canvas:
    canvas = Canvas(body.colors.wing if side == "upper" else body.colors.underwing)
    feather, chord = canvas.along, canvas.across
    # Marks count from the shoulder to the tip, not from feather to feather.
    canvas.along, _ = planform(body.build, feather, chord)
    tip = ease(0.68, 0.82, canvas.along)
    primaries = ease(0.45, 0.6, feather) * ease(0.4, 0.7, chord)
    canvas.paint(np.maximum(tip, 0.7 * primaries) if side == "upper" else 0.8 * tip, body.colors.wing_tip)
    canvas.mark(body.marks, "wing", side)
    # Each feather lies in the shadow of the next.
    vanes = 1 - 0.22 * (feather * FEATHER_COUNT % 1) ** 3
    coverts = 0.86 + 0.14 * shingles(3 * chord / _COVERTS_END, 1.5 * FEATHER_COUNT * feather) ** 0.5
    rim = _COVERTS_END - 0.25 * (feather * FEATHER_COUNT % 1 - 0.5) ** 2
    canvas.shade(np.where(chord < rim, coverts, vanes * (0.84 + 0.16 * ease(0, 0.12, chord - rim))))
    return canvas
