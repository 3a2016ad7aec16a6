"""The operators, the menu items and the panel."""

# Blender declares an operator's properties as annotations.
# mypy: disable-error-code="valid-type"

import contextlib
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from . import flock
from .bake import UserError, read_bake
from .player import SETTINGS
from .stage import export_stage


class _Operator(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Go to Object Mode first")
        return context.mode == "OBJECT"

    def execute(self, context: Any) -> set[str]:
        try:
            notes = self.work(context)
        except UserError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        for note in notes:
            self.report({"WARNING"}, note)
        return {"FINISHED"}

    def work(self, context: Any) -> list[str]:
        """Do the operator's work, and return what the artist should know."""
        raise NotImplementedError


def _current(context: Any) -> Any:
    """The active object's flock, or else the scene's only one."""
    if root := flock.root_of(context.view_layer.objects.active):
        return root
    roots = [each for each in context.scene.objects if "teem_file" in each]
    return roots[0] if len(roots) == 1 else None


def _required(context: Any) -> Any:
    if (root := _current(context)) is None:
        raise UserError("Select a flock first, or import one")
    return root


def _select(context: Any, root: Any) -> None:
    for each in context.selected_objects:
        each.select_set(False)
    if root.visible_get():
        root.select_set(True)
        context.view_layer.objects.active = root


class ImportBake(_Operator, ImportHelper):
    """Build instanced, animated animals from a teem bake"""

    bl_idname, bl_label, filename_ext = "teem.import_bake", "Import teem Bake", ".npz"

    filter_glob: StringProperty(default="*.npz", options={"HIDDEN"})
    start_frame: FloatProperty(
        name="Start Frame", description=SETTINGS["start_frame"].about, options={"SKIP_SAVE"}
    )
    detail: IntProperty(name="Detail", description="Of the bodies, from 0, the finest, to 3", min=0, max=3)
    habitat: BoolProperty(
        name="Habitat", description="With its sun, if the bake was made with --habitat", default=True
    )
    camera: BoolProperty(name="Camera", description="The scene's own, or one that pans after the animals")
    fit_scene: BoolProperty(name="Set Frame Range", description="To the bake's length", default=True)

    def invoke(self, context: Any, event: Any) -> set[str]:
        self.start_frame = context.scene.frame_start
        return (
            self.invoke_popup(context)
            if self.properties.is_property_set("filepath", ghost=False)
            else ImportHelper.invoke(self, context, event)
        )

    def work(self, context: Any) -> list[str]:
        scene, path = context.scene, Path(bpy.path.abspath(self.filepath)).absolute()
        bake = read_bake(path, self.detail)
        start = self.start_frame if self.properties.is_property_set("start_frame") else scene.frame_start
        root = flock.new_root(path.stem, context.collection, start)
        root["teem_file"], root["teem_detail"] = str(path), self.detail
        if bpy.data.filepath:
            with contextlib.suppress(ValueError):  # on another drive
                root["teem_file"] = bpy.path.relpath(str(path))
        root.id_properties_ui("teem_file").update(subtype="FILE_PATH")
        root.id_properties_ui("teem_detail").update(min=0, max=3)
        is_asked_for = self.properties.is_property_set("habitat", ghost=False)
        root["teem_habitat"] = self.habitat and (is_asked_for or bake.habitat is not None)
        root["teem_camera"] = self.camera
        notes = flock.refresh(root, bake, scene)
        if self.fit_scene:
            flock.fit_scene(root, scene)
        _select(context, root)
        return notes


class Update(_Operator):
    """Read the bake again. Your materials, transforms and settings stay"""

    bl_idname, bl_label = "teem.update", "Update"

    filepath: StringProperty(name="Another Bake", subtype="FILE_PATH", options={"SKIP_SAVE", "HIDDEN"})

    def work(self, context: Any) -> list[str]:
        root = _required(context)
        path = Path(bpy.path.abspath(self.filepath)) if self.filepath else flock.file_of(root)
        notes = flock.refresh(root, read_bake(path, root["teem_detail"]), context.scene)
        root["teem_file"] = self.filepath or root["teem_file"]
        _select(context, root)
        return notes


class Hide(_Operator):
    """Choose the animals to hide, by id"""

    bl_idname, bl_label = "teem.hide", "Hide Animals"

    ids: StringProperty(name="Ids", description="Such as 3, 7, 10-20. All others show")

    def invoke(self, context: Any, event: Any) -> set[str]:
        self.ids = (_current(context) or {}).get("teem_hidden", "")
        return context.window_manager.invoke_props_dialog(self)

    def work(self, context: Any) -> list[str]:
        flock.hide(_required(context), self.ids)
        return []


class HideNearest(_Operator):
    """Hide the animal that is nearest to the 3D cursor at this frame"""

    bl_idname, bl_label = "teem.hide_nearest", "Hide Nearest to Cursor"

    def work(self, context: Any) -> list[str]:
        root = _required(context)
        animal = flock.nearest_animal(root, context.scene.cursor.location, context.evaluated_depsgraph_get())
        if animal is None:
            raise UserError("No animal shows at this frame")
        flock.hide(root, f"{root['teem_hidden']}, {animal}".lstrip(", "))
        return []


class ExportStage(_Operator, ExportHelper):
    """Write the visible meshes, cameras and empties for a teem scene's [stage]"""

    bl_idname, bl_label, filename_ext = "teem.export_stage", "Export teem Stage", ".glb"
    bl_options = {"REGISTER"}

    filter_glob: StringProperty(default="*.glb", options={"HIDDEN"})

    def work(self, context: Any) -> list[str]:
        export_stage(Path(bpy.path.abspath(self.filepath)), context)
        return []


class TEEM_PT_flock(bpy.types.Panel):
    bl_label = bl_category = "teem"
    bl_space_type, bl_region_type = "VIEW_3D", "UI"

    def draw(self, context: Any) -> None:
        layout, root = self.layout, _current(context)
        row = layout.row(align=True)
        row.operator(ImportBake.bl_idname, text="Import Bake", icon="IMPORT")
        row.operator(ExportStage.bl_idname, text="Export Stage", icon="EXPORT")
        if root is None:
            return
        layout.label(
            text=f"{root.name}, {root['teem_seconds']:.3g} s", icon="OUTLINER_OB_EMPTY", translate=False
        )
        column = layout.column(align=True)
        for key, setting in SETTINGS.items():
            column.prop(root, f'["{key}"]', text=setting.label)
        column = layout.column(align=True)
        hidden = f"Hidden: {root['teem_hidden'] or 'none'}"
        column.operator(Hide.bl_idname, text=hidden, icon="HIDE_ON", translate=False)
        column.operator(HideNearest.bl_idname, icon="PIVOT_CURSOR")
        box = layout.box()
        box.prop(root, '["teem_file"]', text="")
        box.prop(root, '["teem_detail"]', text="Detail")
        row = box.row()
        row.prop(root, '["teem_habitat"]', text="Habitat")
        row.prop(root, '["teem_camera"]', text="Camera")
        box.operator(Update.bl_idname, icon="FILE_REFRESH")


class TEEM_FH_bake(bpy.types.FileHandler):
    bl_label, bl_import_operator, bl_file_extensions = "teem bake", ImportBake.bl_idname, ".npz"

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        return context.area is not None and context.area.type == "VIEW_3D"


def _import_item(menu: Any, context: Any) -> None:
    menu.layout.operator(ImportBake.bl_idname, text="teem Bake (.npz)")


def _export_item(menu: Any, context: Any) -> None:
    menu.layout.operator(ExportStage.bl_idname, text="teem Stage (.glb)")


_CLASSES = (ImportBake, Update, Hide, HideNearest, ExportStage, TEEM_PT_flock, TEEM_FH_bake)


def register() -> None:
    for each in _CLASSES:
        bpy.utils.register_class(each)
    bpy.types.TOPBAR_MT_file_import.append(_import_item)
    bpy.types.TOPBAR_MT_file_export.append(_export_item)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_export_item)
    bpy.types.TOPBAR_MT_file_import.remove(_import_item)
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
