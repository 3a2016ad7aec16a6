"""The viewer's loop: listen, advance, paint, show."""

import gc
import math
import time
from collections.abc import Callable

from imgui_bundle import imgui
from PIL import Image

from teem.errors import TeemError
from teem.files import whole_output
from teem.render.camera.animal_finder import Casts, casts_of, with_id
from teem.render.camera.operator import observe_from
from teem.render.easel import Easel
from teem.render.overlays.marks import Overlays
from teem.render.quality import DEFAULT_QUALITY, QUALITIES
from teem.render.renderer import LEAST_SIDE
from teem.render.scenery import Scenery
from teem.simulation.frames import shown_time
from teem.simulation.view import AnyCamera
from teem.simulation.world import World
from teem.viewer import signs
from teem.viewer.commands import BY_KEY, COMMANDS
from teem.viewer.film import FPS, Film
from teem.viewer.navigation import Navigation
from teem.viewer.panel import WIDTH_EMS, Panel
from teem.viewer.session import Session, unused_path
from teem.viewer.theme import em
from teem.viewer.window import Input, Window

_NOTICE_S = 6.0
_RESIZE_WAIT_S = 0.3  # A new size takes new shaders, so the old picture is stretched until it holds still.
_LOADING_FRAME_S = 0.1  # leaves the processor to the loading
_IDLE_FRAME_S = 1 / 30
_LONGEST_MOVE_S = 0.25
_FRAME_TIME_MEMORY = 0.9


class Viewer:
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
        self.film: Film | None = None
        self.casts: Casts = {}
        self.navigation: Navigation
        self.overlays: Overlays
        self.easel: Easel
        self._scenery: Scenery
        self._first_camera, self._first_overlays = camera, overlays
        self._world: World | None = None
        self._panel = Panel(self)
        self._waiting: list[Callable[[], object]] = []
        self._awaited: int | None = None
        self._easel_quality = self.quality
        self._pixels, self._resized_at = window.pixels, -math.inf
        self._notice, self._is_alarming, self._noticed_at = "", False, -math.inf
        self._frame_time = 0.0
        self._painted: object = None
        self._is_idle = False

    def run(self) -> None:
        self.session.load()
        last = time.monotonic()
        try:
            while self.window.is_open:
                is_loaded = self.session.is_loaded
                heard = self.window.listen(_IDLE_FRAME_S * self._is_idle if is_loaded else _LOADING_FRAME_S)
                dt, last = time.monotonic() - last, time.monotonic()
                self.session.attend()
                if self.session.is_loaded:
                    self._frame(heard, dt)
                else:
                    self._splash(heard, dt)
        finally:
            if self.film:
                self.toggle_film()

    def later(self, action: Callable[[], object]) -> None:
        """Do it before the next picture. What is wrong with it is shown, and the viewer goes on."""
        self._waiting.append(action)

    def toggle_overlay(self, name: str) -> None:
        self.overlays.shown ^= {name}

    def next_quality(self) -> None:
        names = list(QUALITIES)
        self.quality = names[(names.index(self.quality) + 1) % len(names)]

    def follow_when_there(self, animal: int) -> None:
        """One that was foreseen may not have been spawned yet."""
        self._awaited = animal

    def screenshot(self) -> None:
        path = unused_path(self.session.name, ".png")
        with whole_output(path) as draft:
            Image.fromarray(self.easel.read()).save(draft, format="PNG")
        self._say(f"Wrote {path}")

    def toggle_film(self) -> None:
        film, self.film = self.film, None
        if film is None:
            self.film = Film(unused_path(self.session.name, ".mp4"), self.easel.size)
            self.film.add(self.easel.read())
        else:
            film.close()
            self._say(f"Wrote {film.path}")

    def _splash(self, heard: Input, dt: float) -> None:
        if set(heard.keys) & set(COMMANDS["quit"].keys):
            self.window.close()
        self.window.name(f"teem: {self.session.name} | loading")
        with self.window.frame(dt, None):
            if self.session.job:
                signs.show_progress(self.window, self.session.job, imgui.get_io().display_size.x)

    def _frame(self, heard: Input, dt: float) -> None:
        self._take_up_world()
        self._steer(heard, dt)
        actions, self._waiting = self._waiting, []
        for action in actions:
            self._guarded(action)
        for key in filter(BY_KEY.__contains__, heard.keys):
            self._guarded(lambda: BY_KEY[key].run(self))  # noqa: B023 (it is called at once)
            self._take_up_world()
        self._take_up_world()
        if not self._guarded(lambda: self.session.advance(1 / FPS if self.film else dt)):
            self.session.is_paused = True
        self._fit_easel()
        self._paint()
        if notice := self.session.notice:
            self.session.notice = None
            self._say(notice)
        self._frame_time = dt + _FRAME_TIME_MEMORY * ((self._frame_time or dt) - dt)
        with self.window.frame(dt, self.easel.texture):
            self._show_widgets()
        self.window.name(self._title())

    def _steer(self, heard: Input, dt: float) -> None:
        navigation = self.navigation
        if heard.click is not None:
            navigation.pick(self.casts, self.easel.size, heard.click)
        if heard.turn.any():
            navigation.turn(heard.turn)
        if heard.pan.any():
            navigation.pan(heard.pan)
        if heard.wheel:
            navigation.zoom(heard.wheel)
        if heard.move.any():
            navigation.move(heard.move, min(dt, _LONGEST_MOVE_S), is_hurried=heard.is_hurried)

    def _take_up_world(self) -> None:
        """After a load or a reset. The camera and the overlays carry over."""
        world, is_first = self.session.world, self._world is None
        if world is self._world:
            return
        camera = self._first_camera if is_first else self.navigation.camera
        self._world, self._awaited = world, None
        self._scenery = Scenery(world)
        self.overlays = Overlays(world, self._first_overlays if is_first else self.overlays.shown)
        self._make_easel(self._wanted_size() if is_first else self.easel.size)
        self.navigation = Navigation(world, self._scenery, self.easel.size)
        self.navigation.camera, self.casts = camera, casts_of(world)
        if is_first:
            self.navigation.aim(self.casts)
        else:
            self._aim()

    def _aim(self) -> None:
        """A camera may name an animal that isn't there. Then the scene's takes over, or the automatic one."""
        navigation = self.navigation
        try:
            navigation.aim(self.casts)
        except TeemError as error:
            if navigation.camera is None:
                self.session.world.camera = None
                self._say(str(error), is_alarming=True)
            navigation.to_scene()
            self._aim()

    def _paint(self) -> None:
        session, navigation, world = self.session, self.navigation, self.session.world
        moment = (shown_time(world), dict(session.edits), self.overlays.shown, self.easel)
        self._is_idle = self._painted == (moment, navigation.camera)
        if self._is_idle and self._awaited is None:
            return
        self.casts = casts_of(world)
        if self._awaited is not None and with_id(self.casts, self._awaited):
            navigation.follow(self._awaited)
            self._awaited = None
        self._aim()
        if not session.is_looking_ahead:
            observe_from(world, navigation.shot)
        self.overlays.note(self.casts, navigation.shot)
        self.easel.paint(world, navigation.shot, self.casts, self.overlays, navigation.operator.followed)
        self._painted = (moment, navigation.camera)
        if self.film:
            self.film.add(self.easel.read())

    def _fit_easel(self) -> None:
        if self._pixels != self.window.pixels:
            self._pixels, self._resized_at = self.window.pixels, time.monotonic()
        keeps_size = (
            self.film or time.monotonic() - self._resized_at < _RESIZE_WAIT_S or not all(self._pixels)
        )
        size = self.easel.size if keeps_size else self._wanted_size()
        if size != self.easel.size:
            self.navigation.operator.resize(size)
        if (size, self.quality) != (self.easel.size, self._easel_quality):
            self._make_easel(size)

    def _wanted_size(self) -> tuple[int, int]:
        return max(self._pixels[0], LEAST_SIDE), max(self._pixels[1], LEAST_SIDE)

    def _make_easel(self, size: tuple[int, int]) -> None:
        self.easel = Easel(self.window.gl, size, self._scenery, QUALITIES[self.quality])
        self._easel_quality, self._painted = self.quality, None
        gc.collect()  # The old one's parts refer to each other, and hold the graphics card's memory.

    def _show_widgets(self) -> None:
        window, session = self.window, self.session
        width = imgui.get_io().display_size.x - self.shows_panel * em(WIDTH_EMS + signs.MARGIN_EMS)
        if self.shows_panel:
            self._panel.show()
        notice = self._notice if time.monotonic() - self._noticed_at < _NOTICE_S else ""
        pace = [] if session.is_paused else [f"{1 / max(self._frame_time, 1e-3):.0f} fps"]
        status = "  ·  ".join([f"{session.world.time:.2f} s", *self._facts(), *pace])
        signs.show_status(window, status, notice, is_alarming=self._is_alarming, is_recording=bool(self.film))
        if session.error:
            signs.show_error(window, session.error, width)
        if session.job:
            signs.show_progress(window, session.job, width)
        if self.shows_help:
            signs.show_help(window, width)

    def _facts(self) -> list[str]:
        session, followed = self.session, self.navigation.operator.followed
        facts = [
            "paused" * session.is_paused,
            f"speed × {session.speed:g}" * (session.speed != 1),
            f"following {followed.group.name} {followed.id}"
            if followed
            else f"{self.navigation.mode} camera",
            "recording" * bool(self.film),
        ]
        return list(filter(None, facts))

    def _title(self) -> str:
        session = self.session
        facts = [
            f"teem: {session.name}{'*' * bool(session.unsaved)}",
            *self._facts(),
            f"tick {session.world.tick}" * session.is_paused,
            "error in the scene file" * bool(session.error),
        ]
        return " | ".join(filter(None, facts))

    def _guarded(self, action: Callable[[], object]) -> bool:
        try:
            action()
        except TeemError as error:
            self._say(str(error), is_alarming=True)
            return False
        return True

    def _say(self, notice: str, *, is_alarming: bool = False) -> None:
        if not is_alarming:
            print(notice, flush=True)
        self._notice, self._is_alarming, self._noticed_at = notice, is_alarming, time.monotonic()
