"""How a bird holds itself in each pose of each clip."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from teem.body_plans.bird import PLAN, BirdBuild, torso_of
from teem.locomotion.clips import RUNNING_STRIDE, SIDE_STRIDE, STRIDE
from teem.meshes.clips import LIFT_OFF_PHASE, TOUCHDOWN_PHASE, ease, landing_beats, phases, take_off_beats
from teem.meshes.gaits import step
from teem.meshes.postures import pulse, sway

_HAND_LAG = 0.11  # of a beat
_CLIMB_EFFORT = 1.3
_HOP_SHARE, _HOP_HEIGHT = 0.5, 0.17  # of the time in the air, and of the length
_STEP_EASING = 0.25
_LEAST_STEP_HEIGHT = 0.055  # of the length
_DRAFT = 0.6  # how deep a swimmer's belly lies, in girths
_TAIL_CLEARANCE = 0.9  # the share of the way to the ground that a standing bird's tail may reach


class Posture(NamedTuple):
    """How a bird holds itself, as numbers or arrays over poses. Angles are degrees, positive up and back."""

    arm: Any = 0.0
    hand: Any = 0.0
    sweep: Any = 0.0
    tuck: Any = 0.0  # the share by which the arm shortens
    twist: Any = 0.0
    folded: Any = 0.0
    tail_fan: Any = 0.0
    tail_lift: Any = 0.0
    pitch: Any = 0.0
    rise: Any = 0.0  # of the torso, in body lengths
    head_up: Any = 0.0  # from 0, stretched ahead, to 1, as when standing
    head_ahead: Any = 0.0  # in body lengths
    head_rise: Any = 0.0
    head_pitch: Any = 0.0
    head_turn: Any = 0.0
    head_aside: Any = 0.0  # to the left, in body lengths
    pecking: Any = 0.0
    lean: Any = 0.0  # how far the torso is to the left of the feet, in body lengths
    stretch: Any = 0.0  # from 0 to 1, of the left wing, down and back
    legs_out: Any = 0.0
    feet_ahead: Any = 0.0  # in leg lengths
    left_ahead: Any = 0.0  # of one foot, in body lengths
    left_lift: Any = 0.0
    left_aside: Any = 0.0
    right_ahead: Any = 0.0
    right_lift: Any = 0.0
    right_aside: Any = 0.0
    wake: Any = 0.0
    leap: Any = 0.0  # how far the whole bird is off the ground, in body lengths
    lunge: Any = 0.0  # how far the whole bird is ahead of its place, in body lengths

    def toward(self, other: "Posture", share: np.ndarray) -> "Posture":
        return Posture(*(mine + share * (theirs - mine) for mine, theirs in zip(self, other, strict=True)))


def clip_names(build: BirdBuild) -> tuple[str, ...]:
    return tuple(_makers(build))


def postures(build: BirdBuild) -> Posture:
    """The posture in every pose. Each field is (clips, poses, 1), which broadcasts over vertices."""
    clips = [
        np.broadcast_arrays(phases(clip), *make(build, phases(clip)))[1:]
        for clip, make in _makers(build).items()
    ]
    return Posture(*np.moveaxis(np.array(clips), 1, 0)[..., None])


def _makers(build: BirdBuild) -> dict[str, Callable[[BirdBuild, np.ndarray], Posture]]:
    return {
        **{"flap": _flap, "glide": _glide, "climb": _climb, "idle": _idle},
        **{"take_off": _take_off, "landing": _landing},
        **{"walk": _hop if build.hops else _walk, "peck": _scratch if build.scratches else _peck},
        **(_PERCHED if PLAN.steps_aside(build) else {}),
        **({"run": _run, "leap": _leap} if build.runs else {}),
        **({"coast": _coast, "swim": _swim} if build.swims or build.runs else {}),
        **({"dabble": _dabble} if build.swims else {}),
    }


def _flap(build: BirdBuild, phase: np.ndarray, effort: float = 1.0) -> Posture:
    beat = 2 * np.pi * phase
    swing = build.stroke * effort
    upstroke = (0.5 - 0.5 * np.sin(beat)) ** 2
    return Posture(
        arm=10 + swing * np.cos(beat),
        hand=1.25 * swing * np.cos(beat - 2 * np.pi * _HAND_LAG),
        sweep=swing * upstroke,
        tuck=swing / 140 * upstroke,
        twist=swing / 3 * np.sin(beat),
        tail_fan=11 * effort**3,
        rise=-0.008 * np.cos(beat),
    )


def _climb(build: BirdBuild, phase: np.ndarray) -> Posture:
    return _flap(build, phase, _CLIMB_EFFORT)


def _glide(build: BirdBuild, phase: np.ndarray) -> Posture:
    sway = np.cos(2 * np.pi * phase)
    return Posture(arm=11 + sway, hand=-6 + 1.5 * sway, sweep=6 + 12 * build.pointed, tail_fan=16)


def _standing(build: BirdBuild) -> Posture:
    reach = _TAIL_CLEARANCE * (build.girth + build.legs) / (torso_of(build) / 2 + build.tail)
    pitch = min(build.upright, math.degrees(math.asin(min(reach, 1))))
    return Posture(arm=20, sweep=60, tuck=0.5, folded=1, tail_lift=6, pitch=pitch, head_up=1, legs_out=1)


def _idle(build: BirdBuild, phase: np.ndarray) -> Posture:
    """The bird breathes, looks to each side, shifts its weight that way, and flicks its tail."""
    look = ease(0.12, 0.19, phase) - 1.8 * ease(0.42, 0.52, phase) + 0.8 * ease(0.78, 0.85, phase)
    flick = ease(0.58, 0.63, phase) * ease(0.72, 0.63, phase)
    breath = 0.003 * np.sin(4 * np.pi * phase)
    lean = 0.12 * build.girth * (pulse(0.18, 0.5, phase, 0.35) - pulse(0.52, 0.95, phase, 0.3))
    return _standing(build)._replace(head_turn=48 * look, tail_lift=6 + 10 * flick, rise=breath, lean=lean)


def _preen(build: BirdBuild, phase: np.ndarray) -> Posture:
    """It nibbles under its right shoulder, and then draws its beak down its breast."""
    standing, nibble = _standing(build), sway(8, phase)
    shoulder = standing._replace(
        head_turn=-148 + 7 * nibble,
        head_pitch=-32 + 8 * nibble,
        head_ahead=-0.45 * build.girth - 0.3 * build.neck,
        head_aside=-0.62 * build.girth,
        head_rise=-0.15 * build.girth - 0.6 * build.neck,
        lean=0.1 * build.girth,
        tail_fan=10,
    )
    breast = standing._replace(
        head_turn=30,
        head_pitch=-72 + 9 * nibble,
        head_ahead=0.3 * build.girth,
        head_rise=0.012 * nibble - 0.2 * build.neck,
        pitch=standing.pitch + 10,
    )
    return standing.toward(shoulder, pulse(0, 0.58, phase, 0.22)).toward(breast, pulse(0.52, 1, phase, 0.3))


def _stretch(build: BirdBuild, phase: np.ndarray) -> Posture:
    """On one foot it stretches a wing and a leg behind it. Then it shakes its feathers into place."""
    standing, shaking = _standing(build), pulse(0.72, 0.97, phase, 0.3)
    stretched = standing._replace(
        stretch=1,
        pitch=0.1 * standing.pitch,
        lean=-0.3 * build.girth,
        head_ahead=0.03,
        tail_fan=30,
        left_ahead=-0.22,
        left_aside=0.04,
        left_lift=0.4 * build.legs,
    )
    held = standing.toward(stretched, pulse(0.02, 0.68, phase, 0.3))
    return held._replace(
        left_lift=np.maximum(held.left_lift, 0.25 * build.legs * pulse(0, 0.7, phase, 0.08)),
        lean=held.lean + 0.12 * build.girth * shaking * np.cos(32 * np.pi * phase),
        head_turn=-22 * shaking * np.cos(32 * np.pi * phase),
        tail_fan=held.tail_fan + 14 * shaking,
    )


def _step_aside(sense: int, build: BirdBuild, phase: np.ndarray) -> Posture:
    """One foot steps out, and the other closes up. `sense` is 1 for left, and -1 for right."""
    first, second = (step(phase, SIDE_STRIDE, 0.625, lands, easing=_STEP_EASING) for lands in (0.375, 0.875))
    left, right = (first, second) if sense > 0 else (second, first)
    wider, height = SIDE_STRIDE / 6, 0.6 * _LEAST_STEP_HEIGHT
    return _standing(build)._replace(
        lean=-0.1 * sense * build.girth * sway(1, phase),
        left_aside=sense * left.ahead + wider,
        left_lift=height * left.lift,
        right_aside=sense * right.ahead - wider,
        right_lift=height * right.lift,
    )


_PERCHED: dict[str, Callable[[BirdBuild, np.ndarray], Posture]] = {
    "step_left": partial(_step_aside, 1),
    "step_right": partial(_step_aside, -1),
    "preen": _preen,
    "stretch": _stretch,
}


def _stepping(held: Posture, phase: np.ndarray, stride: float, contact: float, height: float) -> Posture:
    left, right = (step(phase, stride, contact, lands, easing=_STEP_EASING) for lands in (0.25, 0.75))
    height = max(height, _LEAST_STEP_HEIGHT)
    return held._replace(
        left_ahead=left.ahead,
        left_lift=height * left.lift,
        right_ahead=right.ahead,
        right_lift=height * right.lift,
    )


def _walk(build: BirdBuild, phase: np.ndarray) -> Posture:
    """Two steps. The head keeps its place in the world for half of each, as a foot does, and darts ahead."""
    standing, rise = _standing(build), 0.005 * np.cos(4 * np.pi * phase)
    head = step(2 * phase, STRIDE / 2, 0.5, 0.75, easing=_STEP_EASING)
    held = standing._replace(
        pitch=0.7 * standing.pitch, rise=rise, head_rise=-rise, head_ahead=0.04 + head.ahead
    )
    return _stepping(held, phase, STRIDE, 0.5, 0.35 * build.legs)


def _run(build: BirdBuild, phase: np.ndarray) -> Posture:
    """Two long steps, with the neck out and the wings ajar."""
    held = _standing(build)._replace(
        arm=-12 + 14 * sway(2, phase),
        hand=-25,
        sweep=45,
        folded=0.6,
        pitch=-4,
        rise=0.015 * sway(2, phase, 0.1) - 0.1 * build.legs,
        head_up=0.65,
        head_ahead=0.03,
    )
    return _stepping(held, phase, RUNNING_STRIDE, 10 / 32, 0.55 * build.legs)


def _leap(build: BirdBuild, phase: np.ndarray) -> Posture:
    """A flutter of three beats, with the feet trailing and then reaching ahead."""
    standing, flying = _standing(build), pulse(0, 1, phase, 0.16)
    held = standing.toward(_climb(build, 3 * phase), flying)
    return held._replace(
        pitch=standing.pitch + 16 * flying,
        head_up=1 - 0.2 * flying,
        legs_out=1,
        feet_ahead=-0.6 * sway(1, phase),
    )


def _coast(build: BirdBuild, phase: np.ndarray) -> Posture:
    """Afloat, with the ground's plane for a waterline."""
    return _standing(build)._replace(
        pitch=-2 + 1.2 * sway(1, phase),
        tail_lift=22,
        head_ahead=-0.01,
        left_ahead=-0.08,
        right_ahead=-0.08,
        leap=-build.legs - _DRAFT * build.girth,
    )


def _swim(build: BirdBuild, phase: np.ndarray) -> Posture:
    paddle = 0.07 * sway(1, phase)
    return _coast(build, phase)._replace(
        head_ahead=0.015 + 0.008 * sway(2, phase), left_ahead=paddle - 0.1, right_ahead=-paddle - 0.1, wake=1
    )


def _dabble(build: BirdBuild, phase: np.ndarray) -> Posture:
    """It tips over forward, and paddles to keep its tail in the air."""
    afloat, paddle = _coast(build, phase), 0.04 * sway(6, phase)
    upended = afloat._replace(
        pitch=-82 + 4 * sway(4, phase),
        tail_lift=12 + 8 * sway(5, phase),
        head_up=0,
        head_pitch=-75,
        left_ahead=paddle - 0.2,
        right_ahead=-paddle - 0.2,
        left_lift=build.legs + 0.9 * build.girth,
        right_lift=build.legs + 0.9 * build.girth,
        leap=-build.legs - build.girth,
    )
    return afloat.toward(upended, pulse(0, 1, phase, 0.2))


def _hop(build: BirdBuild, phase: np.ndarray) -> Posture:
    """One hop. Its place moves evenly, so it falls behind while its feet are down, and then leaps ahead."""
    standing = _standing(build)
    flown = np.clip((phase - (1 - _HOP_SHARE) / 2) / _HOP_SHARE, 0, 1)
    arc = 4 * flown * (1 - flown)
    crouch = np.sin(np.pi * np.minimum(np.minimum(phase, 1 - phase) / ((1 - _HOP_SHARE) / 2), 1)) ** 2
    return standing._replace(
        pitch=standing.pitch * (1 - 0.35 * crouch - 0.25 * arc),
        rise=-0.3 * build.legs * crouch,
        tail_lift=6 + 14 * arc,
        feet_ahead=-0.9 * arc * (1 - 2 * flown),
        leap=_HOP_HEIGHT * arc,
        lunge=STRIDE * (flown - phase),
    )


def _peck(build: BirdBuild, phase: np.ndarray) -> Posture:
    bent = ease(0.0, 0.3, phase) * ease(1.0, 0.7, phase)
    between_pecks = 0.2 * ease(0.35, 0.5, phase) * ease(0.65, 0.5, phase)
    stooped = _standing(build)._replace(pitch=-24, rise=-0.3 * build.legs, pecking=1 - between_pecks)
    return _standing(build).toward(stooped, bent)


def _scratch(build: BirdBuild, phase: np.ndarray) -> Posture:
    """It rakes the ground with one foot, and then pecks at what turns up."""
    held = _peck(build, np.maximum(phase - 0.36, 0) / 0.64)
    return held._replace(
        pitch=held.pitch - 8 * pulse(0, 0.44, phase),
        left_ahead=0.08 * pulse(0, 0.2, phase) - 0.2 * pulse(0.12, 0.44, phase),
        left_lift=0.05 * pulse(0, 0.13, phase) + 0.08 * pulse(0.22, 0.44, phase),
    )


def _off_the_ground(held: Posture, share: np.ndarray) -> Posture:
    """Near the ground, a downstroke ends about level, or the tips would go through it."""
    return held.toward(held._replace(arm=np.maximum(held.arm, -4), hand=np.maximum(held.hand, -12)), share)


def _take_off(build: BirdBuild, phase: np.ndarray) -> Posture:
    """The bird crouches while the wings open, springs, and draws its legs up."""
    standing, trailing = _standing(build), ease(LIFT_OFF_PHASE, 0.65, phase) * ease(1, 0.75, phase)
    held = standing.toward(_climb(build, take_off_beats(phase)), ease(0, LIFT_OFF_PHASE, phase))
    crouch = np.sin(np.pi * np.minimum(phase / LIFT_OFF_PHASE, 1)) ** 2
    return _off_the_ground(held, ease(0.85, 0.55, phase))._replace(
        pitch=standing.pitch * (1 - ease(0.5, 1, phase)) * (1 - 0.6 * crouch),
        rise=held.rise - 0.35 * build.legs * crouch,
        head_up=ease(0.6, 0, phase),
        legs_out=ease(0.95, 0.5, phase),
        feet_ahead=-1.2 * trailing,
    )


def _landing(build: BirdBuild, phase: np.ndarray) -> Posture:
    """The bird rears up with its tail fanned and its feet ahead, touches down, and folds its wings."""
    standing, beats = _standing(build), landing_beats(phase)
    flare = ease(0, 0.35, phase) * ease(TOUCHDOWN_PHASE, 0.45, phase)
    flying = _flap(build, beats).toward(_climb(build, beats), flare)
    held = flying.toward(standing, ease(TOUCHDOWN_PHASE, 1, phase))
    give = np.sin(np.pi * np.maximum(phase - TOUCHDOWN_PHASE, 0) / (1 - TOUCHDOWN_PHASE)) ** 2
    return _off_the_ground(held, ease(0, 0.3, phase))._replace(
        pitch=standing.pitch * ease(0, 0.35, phase) + flare * (48 - standing.pitch),
        rise=held.rise - 0.25 * build.legs * give,
        tail_fan=held.tail_fan + 14 * flare,
        head_up=ease(0, 0.8, phase),
        legs_out=ease(0.05, 0.35, phase),
        feet_ahead=0.9 * flare,
    )
