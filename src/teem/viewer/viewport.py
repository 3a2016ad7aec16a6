"""The picture in the window: its camera, overlays and quality, and saving or recording it."""

import gc
import math
import time

from PIL import Image

from teem.errors import TeemError
from teem.files import whole_output
from teem.render.camera.animal_finder import Drawables, drawables_of, with_id
from teem.render.camera.controller import observe_from
from teem.render.overlays.marks import Overlays
from teem.render.pipeline.compositor import Compositor
from teem.render.quality import DEFAULT_QUALITY, QUALITIES
from teem.render.renderer import LEAST_SIDE
from teem.render.scenery import Scenery
from teem.simulation.frames import shown_time
from teem.simulation.view import AnyCamera
from teem.simulation.world import World
from teem.viewer.navigation import Navigation
from teem.viewer.recorder import ScreenRecorder
from teem.viewer.session import Session, unused_path
from teem.viewer.window import Input, Window

_NOTICE_S = 6.0
_RESIZE_WAIT_S = 0.3  # A new size takes new shaders, so the old picture is stretched until it holds still.
_LONGEST_MOVE_S = 0.25


class Viewport:
    """All that a key or a button can change."""

    def __init__(
        self,
        window: Window,
        session: Session,
        quality: str | None,
        camera: AnyCamera | None,
        overlays: frozenset[str],
    ) -> None:
        self.window: Window = window
        self.session: Session = session
        self.quality = quality or ("low" if window.is_software else DEFAULT_QUALITY)
        self.shows_panel, self.shows_help = True, False
        self.recorder: ScreenRecorder | None = None
        self.drawables: Drawables = {}
        self.navigation: Navigation
        self.overlays: Overlays
        self.compositor: Compositor
        self._scenery: Scenery
        self._first_camera, self._first_overlays = camera, overlays
        self._world: World | None = None
        self._awaited: int | None = None
        self._compositor_quality = self.quality
        self._pixels, self._resized_at = window.pixels, -math.inf
        self._notice, self.is_alarming, self._noticed_at = "", False, -math.inf
        self._painted: object = None
        self.is_idle = False
        """Whether the last picture was the same as the one before it."""

    @property
    def notice(self) -> str:
        """The latest message for the user, until it has been shown for long enough."""
        return self._notice if time.monotonic() - self._noticed_at < _NOTICE_S else ""

    def toggle_overlay(self, name: str) -> None:
        self.overlays.shown ^= {name}

    def next_quality(self) -> None:
        names = list(QUALITIES)
        self.quality = names[(names.index(self.quality) + 1) % len(names)]

    def follow_when_there(self, animal: int) -> None:
        """Follow an animal as soon as it exists, since one that was foreseen may not be spawned yet."""
        self._awaited = animal

    def screenshot(self) -> None:
        path = unused_path(self.session.name, ".png")
        with whole_output(path) as draft:
            Image.fromarray(self.compositor.read()).save(draft, format="PNG")
        self.notify(f"Wrote {path}")

    def toggle_recording(self) -> None:
        recorder, self.recorder = self.recorder, None
        if recorder is None:
            self.recorder = ScreenRecorder(unused_path(self.session.name, ".mp4"), self.compositor.size)
            self.recorder.add(self.compositor.read())
        else:
            recorder.close()
            self.notify(f"Wrote {recorder.path}")

    def steer(self, inputs: Input, dt: float) -> None:
        navigation = self.navigation
        if inputs.click is not None:
            navigation.pick(self.drawables, self.compositor.size, inputs.click)
        if inputs.turn.any():
            navigation.turn(inputs.turn)
        if inputs.pan.any():
            navigation.pan(inputs.pan)
        if inputs.wheel:
            navigation.zoom(inputs.wheel)
        if inputs.move.any():
            navigation.move(inputs.move, min(dt, _LONGEST_MOVE_S), is_hurried=inputs.is_hurried)

    def adopt_world(self) -> None:
        """Switch to the new world after a load or a reset. The camera and the overlays carry over."""
        world, is_first = self.session.world, self._world is None
        if world is self._world:
            return
        camera = self._first_camera if is_first else self.navigation.camera
        self._world, self._awaited = world, None
        self._scenery = Scenery(world)
        self.overlays = Overlays(world, self._first_overlays if is_first else self.overlays.shown)
        self._make_compositor(self._wanted_size() if is_first else self.compositor.size)
        self.navigation = Navigation(world, self._scenery, self.compositor.size)
        self.navigation.camera, self.drawables = camera, drawables_of(world)
        if is_first:
            self.navigation.aim(self.drawables)
        else:
            self._aim()

    def paint(self) -> None:
        self._fit_compositor()
        session, navigation, world = self.session, self.navigation, self.session.world
        moment = (shown_time(world), dict(session.edits), self.overlays.shown, self.compositor)
        self.is_idle = self._painted == (moment, navigation.camera)
        if self.is_idle and self._awaited is None:
            return
        self.drawables = drawables_of(world)
        if self._awaited is not None and with_id(self.drawables, self._awaited):
            navigation.follow(self._awaited)
            self._awaited = None
        self._aim()
        if not session.is_looking_ahead:
            observe_from(world, navigation.shot)
        self.overlays.note(self.drawables, navigation.shot)
        self.compositor.paint(
            world, navigation.shot, self.drawables, self.overlays, navigation.controller.followed
        )
        self._painted = (moment, navigation.camera)
        if self.recorder:
            self.recorder.add(self.compositor.read())

    def notify(self, notice: str, *, is_alarming: bool = False) -> None:
        if not is_alarming:
            print(notice, flush=True)
        self._notice, self.is_alarming, self._noticed_at = notice, is_alarming, time.monotonic()

    def _aim(self) -> None:
        """A camera may name an animal that isn't there. Then the scene's takes over, or the automatic one."""
        navigation = self.navigation
        try:
            navigation.aim(self.drawables)
        except TeemError as error:
            if navigation.camera is None:
                self.session.world.camera = None
                self.notify(str(error), is_alarming=True)
            navigation.to_scene()
            self._aim()

    def _fit_compositor(self) -> None:
        if self._pixels != self.window.pixels:
            self._pixels, self._resized_at = self.window.pixels, time.monotonic()
        keeps_size = (
            self.recorder or time.monotonic() - self._resized_at < _RESIZE_WAIT_S or not all(self._pixels)
        )
        size = self.compositor.size if keeps_size else self._wanted_size()
        if size != self.compositor.size:
            self.navigation.controller.resize(size)
        if (size, self.quality) != (self.compositor.size, self._compositor_quality):
            self._make_compositor(size)

    def _wanted_size(self) -> tuple[int, int]:
        return max(self._pixels[0], LEAST_SIDE), max(self._pixels[1], LEAST_SIDE)

    def _make_compositor(self, size: tuple[int, int]) -> None:
        self.compositor = Compositor(self.window.gl, size, self._scenery, QUALITIES[self.quality])
        self._compositor_quality, self._painted = self.quality, None
        gc.collect()  # The old one's parts refer to each other, and hold the graphics card's memory.
