"""The panel at the window's right: the clock, the cameras, the overlays and every setting."""

from collections.abc import Callable
from typing import Any

from imgui_bundle import imgui

from teem.behaviors.base import BEHAVIORS
from teem.export.playback import Playback
from teem.render.quality import QUALITIES
from teem.routines.base import ROUTINES
from teem.simulation.group import Group
from teem.simulation.view import FollowCamera
from teem.species.species import USUAL_MODE, Species
from teem.viewer.commands import COMMANDS, OVERLAY_SWITCHES
from teem.viewer.fields import Fields, tooltip
from teem.viewer.hud import MARGIN_EMS, box
from teem.viewer.outline import Entry, outline, species_outline
from teem.viewer.saving import Place
from teem.viewer.theme import ACCENT, CHOSEN, FAINT, em
from teem.viewer.viewport import Viewport

WIDTH_EMS = 21.0
_OVERLAY_COLUMNS = 3
_MOST_FOUND = 40


class Panel:
    def __init__(self, viewport: Viewport) -> None:
        self._viewport, self._session = viewport, viewport.session
        self._group_name: str | None = None
        self._search = ""
        self._actions: list[Callable[[], object]] = []
        self._outlined: tuple[Species, Entry] | None = None
        self._group_fields = Fields(
            lambda keys, value: self._tune(self._group_name, keys, value),
            lambda keys: Place(self._group_name, keys) in self._session.unsaved,
        )
        self._world_fields = Fields(
            lambda keys, value: self._tune(None, keys, value),
            lambda keys: Place(None, keys) in self._session.unsaved,
        )

    def show(self) -> None:
        room, margin = imgui.get_io().display_size, em(MARGIN_EMS)
        size = (em(WIDTH_EMS), room.y - 2 * margin)
        with box(self._viewport.window, "panel", (room.x - margin, margin), (1, 0), size):
            self._controls()
            self._overlays()
            imgui.separator_text("Settings")
            imgui.set_next_item_width(-1)
            _, self._search = imgui.input_text_with_hint("##search", "Find a setting", self._search)
            imgui.begin_child("settings", imgui.ImVec2(0, -imgui.get_frame_height_with_spacing()))
            self._settings()
            imgui.end_child()
            self._footer()

    def take_actions(self) -> list[Callable[[], object]]:
        """What the user has asked for since the last call, to be done before the next picture."""
        actions, self._actions = self._actions, []
        return actions

    def _controls(self) -> None:
        viewport, session = self._viewport, self._session
        imgui.text_colored(ACCENT, session.name)
        imgui.same_line()
        animals = sum(map(len, session.world.groups.values()))
        imgui.text_colored(FAINT, f" {animals:,} animals")
        pause = "Run" if session.is_paused else "Pause"
        self._buttons(
            {"pause": pause, "step": "Step", "slower": "Slower", "faster": "Faster", "reset": "Reset"}
        )
        record = "Stop" if viewport.recorder else "Record"
        self._buttons(
            {"screenshot": "Screenshot", "record": record, "help": "Keys"}, "record" * bool(viewport.recorder)
        )
        width = _share_of_row(len(QUALITIES))
        for name in QUALITIES:
            if _button(name.capitalize(), width, is_chosen=name == viewport.quality):
                viewport.quality = name
            tooltip("The picture's quality  [L]")
            imgui.same_line()
        imgui.new_line()
        imgui.separator_text("Camera")
        self._buttons(
            {name: name.capitalize() for name in ("scene", "orbit", "fly", "follow")},
            viewport.navigation.mode,
        )
        width = _share_of_row(2)
        self._command("takeoff", "Next take-off", width)
        imgui.same_line()
        if _button("Keep this view", width):
            self._keep_view()
        tooltip("Make it the scene's camera, which `teem render` uses once the scene is saved.")

    def _overlays(self) -> None:
        imgui.separator_text("Overlays")
        names = list(OVERLAY_SWITCHES)
        width = _share_of_row(_OVERLAY_COLUMNS)
        for index, name in enumerate(names):
            if index % _OVERLAY_COLUMNS:
                imgui.same_line()
            title = name.replace("_", " ").capitalize()
            self._command(name, title, width, is_chosen=name in self._viewport.overlays.shown)

    def _settings(self) -> None:
        world = self._session.world
        sky = outline(world.sky, ("sky",))
        group = self._chosen_group()
        entries = self._outline_of(group.species) if group is not None else Entry((), "")
        if words := self._search.lower().replace("_", " ").split():
            self._found(words, entries, sky)
            return
        if group is not None:
            self._switches(group)
            for entry in entries.children:
                self._group_fields.tree(entry, is_open=entry.keys == ("behaviors",))
                if entry.keys == ("behaviors",):
                    self._new_behavior(group)
        self._world_fields.tree(sky)

    def _found(self, words: list[str], species: Entry, sky: Entry) -> None:
        found = [
            (fields, leaf)
            for fields, entry in ((self._group_fields, species), (self._world_fields, sky))
            for leaf in entry.leaves()
            if all(word in " ".join(leaf.keys) for word in words)
        ]
        table = None
        for fields, leaf in found[:_MOST_FOUND]:
            if table != (table := leaf.keys[:-1]):
                imgui.text(" / ".join(table).replace("_", " "))
            fields.row(leaf, leaf.keys[-1].replace("_", " "))
        if not found:
            imgui.text_colored(FAINT, "No setting has that name.")

    def _chosen_group(self) -> Group | None:
        groups = self._session.world.groups
        names = list(groups)
        if self._group_name not in groups:
            self._group_name = next(iter(names), None)
        if self._group_name is None or isinstance(self._session.world, Playback):
            return None
        if len(names) > 1:
            imgui.set_next_item_width(-1)
            titles = [f"{name}  ({len(group):,})" for name, group in groups.items()]
            self._group_name = names[imgui.combo("##group", names.index(self._group_name), titles)[1]]
        return groups[self._group_name]

    def _switches(self, group: Group) -> None:
        species = group.species
        if species.modes:
            modes = tuple(dict.fromkeys((USUAL_MODE, *species.modes)))
            about = "A named set of weights, which it blends into."
            self._group_fields.row(Entry(("mode",), about, group.mode, choices=modes), "mode")
        if len(ROUTINES) > 1:
            routine = Entry(("routine",), "Its state machine.", species.routine.name, choices=tuple(ROUTINES))
            self._group_fields.row(routine, "routine")

    def _new_behavior(self, group: Group) -> None:
        imgui.indent()
        imgui.set_next_item_width(-1)
        if imgui.begin_combo("##add", "Add a behavior", imgui.ComboFlags_.height_large.value):
            for name in sorted(BEHAVIORS.keys() - group.species._all_behaviors.keys()):
                if imgui.selectable(name.replace("_", " "), False)[0]:
                    table = BEHAVIORS[name].example().model_dump(mode="json", exclude_none=True)
                    self._tune(group.name, ("behaviors", name), table)
                tooltip((BEHAVIORS[name].__doc__ or "").strip().partition("\n")[0])
            imgui.end_combo()
        imgui.unindent()

    def _footer(self) -> None:
        count = len(self._session.unsaved)
        title = f"Save {count} change{'s' * (count != 1)}" if count else "Save the scene"
        imgui.begin_disabled(self._session.file is None or isinstance(self._session.world, Playback))
        self._command("save", title, _share_of_row(1), is_chosen=count > 0)
        imgui.end_disabled()

    def _keep_view(self) -> None:
        navigation = self._viewport.navigation
        camera = navigation.camera or self._session.world.camera or navigation.shot
        if isinstance(camera, FollowCamera) and navigation.controller.followed:
            camera = camera.changed(animal=navigation.controller.followed.id)
        self._tune(None, ("camera",), camera)

    def _outline_of(self, species: Species) -> Entry:
        if self._outlined is None or self._outlined[0] is not species:
            self._outlined = species, species_outline(species)
        return self._outlined[1]

    def _tune(self, group: str | None, keys: tuple[str, ...], value: Any) -> None:
        self._actions.append(lambda: self._session.tune(Place(group, keys), value))

    def _buttons(self, titles: dict[str, str], chosen: str = "") -> None:
        width = _share_of_row(len(titles))
        for index, (name, title) in enumerate(titles.items()):
            if index:
                imgui.same_line()
            self._command(name, title, width, is_chosen=name == chosen)

    def _command(self, name: str, title: str, width: float, *, is_chosen: bool = False) -> None:
        command = COMMANDS[name]
        if _button(f"{title}###{name}", width, is_chosen=is_chosen):
            self._actions.append(lambda: command.run(self._viewport))
        tooltip(f"{command.about}  [{command.keys[0]}]")


def _share_of_row(count: int) -> float:
    return (imgui.get_content_region_avail().x - (count - 1) * imgui.get_style().item_spacing.x) / count


def _button(title: str, width: float, *, is_chosen: bool = False) -> bool:
    grounds = (imgui.Col_.button, imgui.Col_.button_hovered) if is_chosen else ()
    for ground in grounds:
        imgui.push_style_color(ground.value, CHOSEN)
    is_pressed = imgui.button(title, imgui.ImVec2(width, 0))
    imgui.pop_style_color(len(grounds))
    return is_pressed
