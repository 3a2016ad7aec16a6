"""A file's animations as clips: one beat a loop, in place, and at the species' size."""

import numpy as np

from teem.bodies.model.afoot import afoot, standing_pose
from teem.bodies.model.deformers import deformed, warn_of_unused_settings
from teem.body_plans import BODY_PLANS
from teem.meshes import wave
from teem.meshes.clips import LIFT_OFF_PHASE, PLAYED_ONCE, POSES_PER_CLIP, TOUCHDOWN_PHASE, ease, phases
from teem.meshes.parts import yawed
from teem.readers.heading import heading_of, to_body_axes
from teem.readers.model import check_positions
from teem.readers.rig import Rig
from teem.species.body import Body, build_of, foot_depth_of
from teem.species.body_model import CLIPS, Model

Clips = dict[str, np.ndarray]
"""(poses, vertices, 3) by name."""

_BEATING = ("flap", "climb", "swim", "flash")
_STANDING = ("idle", "walk", "peck", "run", "reverse", "step_left", "step_right", "preen", "stretch")
_MOST_POSES = 96
_VERTICES_AT_FEWEST_POSES = 2000
_CONTACT = 0.03  # of the body's size: feet nearer than this to the ground stand on it
_SWAY = 0.15  # of the body's size: a trunk that moves farther is traveling
_STILL = 0.05  # of a clip's greatest speed
_FANNING_END = 0.2  # the phase of a beat down to which a resting butterfly opens its wings
_SEARCH_POSES = 256
_SEARCH_VERTICES = 300
_BEAT_THRESHOLD = 0.25  # of the swing, by which a beat has to pass its middle
_GLIDE_MOTION = 0.03
_COAST_MOTION = 0.2


class Motion:
    """Plays a model's chosen vertices in teem's axes."""

    def __init__(self, rig: Rig, body: Body, model: Model, rows: np.ndarray) -> None:
        self._rig, self._rows = rig, rows
        forward = model.forward or heading_of(rig, model.up, BODY_PLANS[body.shape].heading).forward
        main_clip = BODY_PLANS[body.shape].main_clip_of(build_of(body))
        self.is_afoot = main_clip == "walk" and model.animate in (None, "still")
        self._to_body = to_body_axes(forward, model.up)
        # A file's clips may be long and hold several beats, so they get as many poses as memory allows.
        self.poses = POSES_PER_CLIP * min(
            max(_VERTICES_AT_FEWEST_POSES // len(rows), 1), _MOST_POSES // POSES_PER_CLIP
        )

    def at(self, name: str | None, seconds: np.ndarray, *, stride: int = 1) -> np.ndarray:
        positions = self._rig.positions(name, seconds, self._rows[::stride])
        check_positions(positions)
        return positions @ self._to_body

    def clip(self, clip: str, name: str) -> tuple[np.ndarray, float]:
        """A clip's poses, which still have the file's root motion, and its length in seconds."""
        seconds = self._rig.clip_seconds[name]
        if clip == "leap":
            return self.at(name, seconds * phases(clip, self.poses)), seconds
        if clip in PLAYED_ONCE:
            times = np.interp(phases(clip, self.poses), *self._timing(name, clip))
            return self.at(name, times), float(np.ptp(times))
        # A walker paddles, and has no beat of the tail to look for.
        beats = clip in _BEATING and not (self.is_afoot and clip == "swim")
        start, seconds = self._one_beat(name, clip) if beats else (0.0, seconds)
        poses = self._loop(name, start, seconds)
        return np.roll(poses, -_stroke(poses, clip).argmax(), axis=0) if beats else poses, seconds

    def _loop(self, name: str, start: float, seconds: float) -> np.ndarray:
        """Poses with no net travel or turn. An animation that stops short of its start is led back to it."""

        def played(steps: int) -> np.ndarray:
            share = np.linspace(0, 1, steps + 1)
            poses = _without_turning(self.at(name, start + seconds * share))
            return poses - share[:, None, None] * np.median(poses[-1] - poses[0], axis=0)

        poses = played(self.poses)
        step, seam = np.abs(np.diff(poses, axis=0)).mean(), np.abs(poses[-1] - poses[0]).mean()
        missing = min(round(seam / step), self.poses // 4) if step else 0
        if not missing:
            return poses[:-1]
        poses = played(self.poses - missing)
        return np.concatenate([poses[:-1], np.linspace(poses[-1], poses[0], missing, endpoint=False)])

    def _survey(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Many times in an animation, and some of the vertices at each."""
        times = np.linspace(0, self._rig.clip_seconds[name], _SEARCH_POSES)
        return times, self.at(name, times, stride=max(len(self._rows) // _SEARCH_VERTICES, 1))

    def _timing(self, name: str, clip: str) -> tuple[np.ndarray, np.ndarray]:
        """Phases and their times, such that the feet meet the ground when those of a built-in body do."""
        times, poses = self._survey(name)
        # A take-off is a landing played backward. Any wait on the ground is cut off.
        order, planted = (1, TOUCHDOWN_PHASE) if clip == "landing" else (-1, 1 - LIFT_OFF_PHASE)
        times, poses = times[::order], poses[::order]
        speeds = np.abs(np.diff(poses, axis=0)).mean(axis=(1, 2))
        last = int(np.flatnonzero(speeds >= _STILL * speeds.max())[-1]) + 1
        near = _CONTACT * np.ptp(poses[-1], axis=0).max()
        feet = poses[:, poses[-1, :, 2] <= poses[-1, :, 2].min() + near, 2].mean(axis=1)
        contact = int(np.argmax(feet <= feet[-1] + near))
        shares = np.array([0, planted, 1])
        keys = times[[0, contact if 0 < contact < last else round(planted * last), last]]
        return (shares, keys) if clip == "landing" else (1 - shares[::-1], keys[::-1])

    def _one_beat(self, name: str, clip: str) -> tuple[float, float]:
        """The start and length of the beat that loops best, since a phase counts single beats."""
        times, poses = self._survey(name)
        poses -= poses.mean(axis=1, keepdims=True)
        stroke = _stroke(poses, clip)
        stroke -= (stroke.max() + stroke.min()) / 2
        clear = np.flatnonzero(np.abs(stroke) > _BEAT_THRESHOLD * stroke.max())
        changes = np.diff(np.sign(stroke[clear]))
        starts = max(clear[1:][changes > 0], clear[1:][changes < 0], key=len)
        if len(starts) < 2:
            return 0.0, float(times[-1])
        best = np.abs(np.diff(poses[starts], axis=0)).sum(axis=(1, 2)).argmin()
        return float(times[starts[best]]), float(times[starts[best + 1]] - times[starts[best]])


def clips_of(
    motion: Motion, names: dict[str, str], body: Body, model: Model
) -> tuple[Clips, dict[str, float]]:
    """Every clip, in meters from the body's center, and the lengths of those that `names` finds."""
    played = {clip: motion.clip(clip, name) for clip, name in names.items()}
    clips = {clip: poses for clip, (poses, _) in played.items()}
    seconds = {clip: length for clip, (_, length) in played.items()}
    has_own_beat = motion.is_afoot or bool(clips.keys() & {"flap", "swim"})
    warn_of_unused_settings(body, model, has_own_beat)
    if motion.is_afoot:
        standing = standing_pose(clips, motion.at(None, np.zeros(1))[0])
        return afoot(clips, standing, body, motion.poses), seconds
    if not has_own_beat:
        still = motion.at(None, np.zeros(1))[0]
        clips = (
            deformed(still - (still.min(axis=0) + still.max(axis=0)) / 2, body, model, motion.poses) | clips
        )
    clips = _in_place(clips, max(body.length, body.span))
    clips = _on_its_feet(_derived(clips, body) | clips, foot_depth_of(body))
    return {clip: clips[clip] for clip in CLIPS if clip in clips}, seconds


def _stroke(poses: np.ndarray, clip: str) -> np.ndarray:
    """For each pose, how high the wings are, or how far to the left the tail is."""
    about_middle = poses - poses.mean(axis=1, keepdims=True)
    if clip == "swim":
        return about_middle[..., 1] @ np.minimum(about_middle[..., 0].mean(axis=0), 0) ** 4
    return about_middle[..., 2] @ np.abs(about_middle[..., 1]).max(axis=0) ** 2


def _without_turning(poses: np.ndarray) -> np.ndarray:
    """Undo any turn of the whole body between a loop's first pose and its last."""
    top_view = poses[..., 0] + 1j * poses[..., 1]
    top_view -= top_view.mean(axis=1, keepdims=True)
    turn = np.unwrap(np.angle(top_view @ top_view[0].conj()))[-1]
    middle = poses.mean(axis=1, keepdims=True)
    if abs(turn) < np.radians(1):
        return poses
    return yawed(poses - middle, -turn * np.linspace(0, 1, len(poses))[:, None]) + middle[0]


def _in_place(clips: Clips, size: float) -> Clips:
    """Hold the trunk at the origin, and make the longer of length and span `size`."""
    main = next(clips[clip] for clip in ("flap", "swim", "glide") if clip in clips)
    extents = np.ptp(main, axis=1)
    widest = main[extents[:, 1].argmax()]
    middle = (widest.min(axis=0) + widest.max(axis=0)) / 2
    # The trunk is the quarter of the vertices that lie nearest to the middle with the wings spread.
    distance = np.linalg.norm((widest - middle) * (1, 2, 0), axis=1)
    trunk = distance <= np.quantile(distance, 0.25)
    offset = (middle - widest[trunk].mean(axis=0)) * (1, 1, 0)
    scale = size / (extents[:, :2].max() or extents.max() or 1)
    placed = {}
    for clip, poses in clips.items():
        anchor = poses[:, trunk].mean(axis=1, keepdims=True)
        # A trunk may sway over planted feet, and a fish's middle swings as it swims.
        sways = clip in (*_STANDING, *wave.CLIPS) and np.ptp(anchor, axis=0).max() * scale < _SWAY * size
        placed[clip] = (poses - (anchor.mean(axis=0) if sways else anchor) - offset) * scale
    return placed


def _derived(clips: Clips, body: Body) -> Clips:
    """Clips that files seldom have, made from the beat."""
    derived: Clips = {}
    if "swim" in clips:
        swim = clips["swim"]
        straight = swim.mean(axis=0)
        derived["coast"] = straight + _COAST_MOTION * (swim - straight)
        nose, length = straight[:, 0].max(), np.ptp(straight[:, 0])
        if length:
            for clip in ("turn_left", "turn_right"):
                derived[clip] = wave.turning((swim + straight) / 2, nose, length, clip)
    if "flap" in clips:
        flap = clips["flap"]
        spread = flap[np.ptp(flap[..., 1], axis=1).argmax()]
        derived["glide"] = spread + _GLIDE_MOTION * (flap - spread)
        if BODY_PLANS[body.shape].rests_with_open_wings:
            opening = _FANNING_END * np.sin(np.pi * phases("idle", len(flap))) ** 2 * len(flap)
            before = opening.astype(int)
            derived["idle"] = flap[before] + (opening % 1)[:, None, None] * (flap[before + 1] - flap[before])
    return derived


def _on_its_feet(clips: Clips, foot_depth: float) -> Clips:
    """Lift or lower the standing clips, so the simulation knows where the feet are without the file."""
    idle = next(clips[clip] for clip in ("idle", "coast", "glide") if clip in clips)
    placed = clips | {"idle": idle}
    for clip, poses in placed.items():
        if clip in _STANDING:
            lift = np.full(len(poses), -foot_depth - np.median(poses[..., 2].min(axis=1)))
        elif clip == "take_off":
            lift = (-foot_depth - poses[0, :, 2].min()) * ease(1, LIFT_OFF_PHASE, phases(clip, len(poses)))
        elif clip == "landing":
            lift = (-foot_depth - poses[-1, :, 2].min()) * ease(0, TOUCHDOWN_PHASE, phases(clip, len(poses)))
        else:
            continue
        placed[clip] = poses + lift[:, None, None] * (0, 0, 1)
    return placed
