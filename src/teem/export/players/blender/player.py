"""The Geometry Nodes that play an instance set's tables, by teem's rules for the time between frames.

Each animal is an instance with its own id, by which Blender follows it for motion blur. Its mesh is the
modified object's own, bent to its pose. In a crowd, animals in nearly the same pose share one mesh.
"""

from typing import Any, NamedTuple

import bpy

from .wiring import Wiring, drive

VERSION = 1
TABLES = ("Tracks", "Frames", "Poses")
COLOR_ATTRIBUTE, VERTEX_ATTRIBUTE = "teem_color", "teem_vertex"


class Setting(NamedTuple):
    label: str
    default: float
    least: float
    most: float
    about: str


SETTINGS = {
    "start_frame": Setting("Start Frame", 1.0, -1e6, 1e6, "The scene's frame at which the bake starts"),
    "speed": Setting("Speed", 1.0, 0.0, 100.0, "Under 1 is slow motion"),
    "size": Setting("Size", 1.0, 0.0, 1e4, "Enlarges each animal where it is"),
    "exact_within": Setting(
        "Exact Within", 20.0, 0.0, 1e6, "In a crowd, animals farther from the camera share their poses"
    ),
    "viewport_share": Setting("Viewport Share", 1.0, 0.0, 1.0, "The share that shows outside renders"),
}

_MOST_ALWAYS_EXACT = 200  # animals
_PHASE_STEPS, _BLEND_STEPS, _MOST_CLIPS = 32, 6, 32  # of shared poses
_FRAME_SLACK = 1e-3  # so that rounding doesn't show the frame before
_GOLDEN_RATIO = 0.618034  # whose multiples spread evenly between whole numbers


class _Pose(NamedTuple):
    clip: Any
    blend_clip: Any
    blend: Any
    phase: Any


def player() -> Any:
    for tree in bpy.data.node_groups:
        if tree.get("teem_player") == VERSION:
            return tree
    tree = bpy.data.node_groups.new("teem player", "GeometryNodeTree")
    tree["teem_player"], tree.is_modifier = VERSION, True
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    for setting in SETTINGS.values():
        socket = tree.interface.new_socket(setting.label, description=setting.about)
        socket.default_value, socket.min_value, socket.max_value = setting[1:4]
    for name in TABLES:
        tree.interface.new_socket(name, socket_type="NodeSocketObject").hide_in_modifier = True
    _Player(tree).wire()
    return tree


def input_key(modifier: Any, label: str) -> str:
    return modifier.node_group.interface.items_tree[label].identifier


class _Player(Wiring):
    def __init__(self, tree: Any) -> None:
        super().__init__(tree)
        self.given = self.node("NodeGroupInput").outputs
        self.tables = {
            name: self.node("GeometryNodeObjectInfo", {"Object": self.given[name]}).outputs["Geometry"]
            for name in TABLES
        }
        self.index = self.out("GeometryNodeInputIndex")

    def wire(self) -> None:
        frame, share = self.moment()
        count = self.cell("Frames", "count", "INT", frame)
        points, row = self.animals(
            count, self.whole("ADD", self.cell("Frames", "start", "INT", frame), self.index)
        )
        onward = self.cell("Tracks", "onward", "INT", row)
        here, there = (self.cell("Tracks", "position", "FLOAT_VECTOR", at) for at in (row, onward))
        place = self.between(here, there, share)
        points = self.out("GeometryNodeSetPosition", {"Geometry": points, "Position": place})

        pose, key = self.shared(self.pose(row, onward, share), count)
        is_first, number = self.distinct(key)
        size = self.math("MULTIPLY", self.cell("Tracks", "size", "FLOAT", row), self.given["Size"])
        instances = self.out(
            "GeometryNodeInstanceOnPoints",
            {
                "Points": self.stored(points, COLOR_ATTRIBUTE, "FLOAT_COLOR", self.color(row)),
                "Instance": self.bodies(points, is_first, pose),
                "Pick Instance": True,
                "Instance Index": number,
                "Rotation": self.rotation(row, onward, share),
                "Scale": size,
            },
        )
        self.node("NodeGroupOutput", {0: instances})
        self.lay_out()

    def attribute(self, name: str, kind: str) -> Any:
        return self.out("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)

    def stored(self, points: Any, name: str, kind: str, value: Any) -> Any:
        inputs = {"Geometry": points, "Name": name, "Value": value}
        return self.out("GeometryNodeStoreNamedAttribute", inputs, data_type=kind)

    def cell(self, table: str, column: str, kind: str, row: Any = 0) -> Any:
        """A bare attribute is read in place, so a long bake plays as fast as a short one."""
        inputs = {"Geometry": self.tables[table], "Value": self.attribute(column, kind), "Index": row}
        return self.out("GeometryNodeSampleIndex", inputs, data_type=kind)

    def moment(self) -> tuple[Any, Any]:
        """The bake's frame, and the share of the way to the next."""
        scene_fps = self.out("ShaderNodeValue", label="The scene's frame rate")
        drive(scene_fps, "default_value", -1, "fps / base", fps="render.fps", base="render.fps_base")
        frames = self.node("GeometryNodeAttributeDomainSize", {0: self.tables["Frames"]}).outputs[0]
        now = self.node("GeometryNodeInputSceneTime").outputs["Frame"]
        played = self.math(
            "MULTIPLY", self.math("SUBTRACT", now, self.given["Start Frame"]), self.given["Speed"]
        )
        moment = self.math(
            "DIVIDE", self.math("MULTIPLY", played, self.cell("Frames", "fps", "FLOAT")), scene_fps
        )
        held = self.out("ShaderNodeClamp", {0: moment, 1: 0, 2: self.math("SUBTRACT", frames, 1)})
        moment = self.either("FLOAT", self.cell("Frames", "loop", "BOOLEAN"), moment, held)
        whole = self.math("FLOOR", self.math("ADD", moment, _FRAME_SLACK))
        share = self.math("MAXIMUM", self.math("SUBTRACT", moment, whole), 0)
        return self.whole("FLOORED_MODULO", whole, frames), share

    def animals(self, count: Any, row: Any) -> tuple[Any, Any]:
        """A point for each one that shows, and its row of the tracks."""
        animal = self.cell("Tracks", "animal", "INT", row)
        points = self.stored(self.out("GeometryNodePoints", {"Count": count}), "teem_row", "INT", row)
        points = self.out("GeometryNodeSetID", {"Geometry": points, "ID": animal})
        lot = self.math("FRACT", self.math("MULTIPLY", animal, _GOLDEN_RATIO))
        share = self.either("FLOAT", self.out("GeometryNodeIsViewport"), self.given["Viewport Share"], 1)
        is_shown = self.math(
            "SUBTRACT", self.math("LESS_THAN", lot, share), self.cell("Tracks", "hidden", "BOOLEAN", row)
        )
        points = self.out("GeometryNodeSeparateGeometry", {"Geometry": points, "Selection": is_shown})
        return points, self.attribute("teem_row", "INT")

    def rotation(self, row: Any, onward: Any, share: Any) -> Any:
        axes = [self.cell("Tracks", "turn", "FLOAT_VECTOR", each) for each in (row, onward)]
        reals = [self.cell("Tracks", "turn_w", "FLOAT", each) for each in (row, onward)]
        # At a loop's seam the quaternion may have turned over.
        side = self.math("SIGN", self.math("MULTIPLY_ADD", *reals, self.vector("DOT_PRODUCT", *axes)))
        early, late = self.math("SUBTRACT", 1, share), self.math("MULTIPLY", share, side)
        axis = self.vector("MULTIPLY_ADD", axes[0], early, self.vector("MULTIPLY", axes[1], late))
        real = self.math("MULTIPLY_ADD", reals[0], early, self.math("MULTIPLY", reals[1], late))
        parts = (real, *self.node("ShaderNodeSeparateXYZ", {0: axis}).outputs)
        return self.out("FunctionNodeQuaternionToRotation", dict(enumerate(parts)))

    def color(self, row: Any) -> Any:
        """The animal's color in linear light, as materials expect."""
        rgb, channels = self.cell("Tracks", "rgb", "INT", row), []
        for shift in (16, 8, 0):
            byte = self.whole("MODULO", self.whole("DIVIDE", rgb, 2**shift), 256)
            channels.append(
                self.math("POWER", self.math("MULTIPLY_ADD", byte, 1 / 255 / 1.055, 0.055 / 1.055), 2.4)
            )
        return self.out("FunctionNodeCombineColor", dict(enumerate(channels)))

    def pose(self, row: Any, onward: Any, share: Any) -> _Pose:
        nearer = self.either("INT", self.math("LESS_THAN", share, 0.5), row, onward)
        timing, pair = (
            self.either("INT", self.cell("Tracks", link, "BOOLEAN", row), row, nearer)
            for link in ("plays_on", "is_one_pair")
        )
        phase, blend = (
            self.math(
                "MULTIPLY_ADD",
                self.cell("Tracks", change, "FLOAT", row),
                share,
                self.cell("Tracks", name, "FLOAT", at),
            )
            for name, change, at in (("phase", "advance", timing), ("blend", "blend_change", pair))
        )
        clip, other = (self.cell("Tracks", name, "INT", pair) for name in ("clip", "blend_clip"))
        return _Pose(clip, other, blend, self.math("FRACT", phase))

    def shared(self, pose: _Pose, count: Any) -> tuple[_Pose, Any]:
        """The pose to show, and a key that is the same for all who show it."""
        camera = {"Object": self.out("GeometryNodeInputActiveCamera")}
        eye = self.node("GeometryNodeObjectInfo", camera, transform_space="RELATIVE").outputs["Location"]
        distance = self.vector("DISTANCE", eye, self.out("GeometryNodeInputPosition"))
        is_near = self.math("LESS_THAN", distance, self.given["Exact Within"])
        is_exact = self.math("MAXIMUM", is_near, self.math("LESS_THAN", count, _MOST_ALWAYS_EXACT + 1))

        key, rounded = pose.clip, {}
        for name, steps in (("blend", _BLEND_STEPS), ("phase", _PHASE_STEPS)):
            exact = getattr(pose, name)
            step = self.math("ROUND", self.math("MULTIPLY", exact, steps))
            rounded[name] = self.either("FLOAT", is_exact, exact, self.math("DIVIDE", step, steps))
            key = self.whole("MULTIPLY_ADD", key, steps + 1, step)
        key = self.whole(
            "MULTIPLY_ADD", key, _MOST_CLIPS, self.either("INT", rounded["blend"], pose.blend_clip, 0)
        )
        return pose._replace(**rounded), self.either(
            "INT", is_exact, self.whole("SUBTRACT", -1, self.index), key
        )

    def distinct(self, key: Any) -> tuple[Any, Any]:
        """Whether each animal is the first with its key, and that key's number among the distinct ones."""

        def summed(value: Any, group: Any, which: str) -> Any:
            inputs = {"Value": value, "Group ID": group}
            return self.node("GeometryNodeAccumulateField", inputs, data_type="INT").outputs[which]

        is_first = self.math("LESS_THAN", summed(1, key, "Trailing"), 1)
        return is_first, summed(
            self.whole("MULTIPLY", is_first, summed(is_first, 0, "Trailing")), key, "Total"
        )

    def bodies(self, points: Any, is_first: Any, pose: _Pose) -> Any:
        """An instance for each distinct pose. They all share their faces and UVs."""
        poses, vertices, played_once = (
            self.cell("Frames", name, "INT") for name in ("poses", "vertices", "played_once")
        )
        start = self.node(
            "GeometryNodeForeachGeometryElementInput", {"Geometry": points, "Selection": is_first}
        )
        end = self.node("GeometryNodeForeachGeometryElementOutput")
        start.pair_with_output(end)

        def handed(name: str, kind: str, value: Any) -> Any:
            end.input_items.new(kind, name)
            self.feed(start.inputs[name], value)
            return start.outputs[name]

        vertex, shapes = self.attribute(VERTEX_ATTRIBUTE, "INT"), []
        for name, clip in (("clip", pose.clip), ("blend clip", pose.blend_clip)):
            plays_once = self.whole(
                "MODULO", self.whole("DIVIDE", played_once, self.whole("POWER", 2, clip)), 2
            )
            place = self.math("MULTIPLY", pose.phase, self.whole("SUBTRACT", poses, plays_once))
            ends = []
            for step, word in enumerate(("before", "after")):
                within = self.whole("MODULO", self.whole("ADD", self.math("FLOOR", place), step), poses)
                first = self.whole("MULTIPLY", self.whole("MULTIPLY_ADD", clip, poses, within), vertices)
                row = self.whole("ADD", handed(f"{name} {word}", "INT", first), vertex)
                ends.append(self.cell("Poses", "position", "FLOAT_VECTOR", row))
            shapes.append(
                self.between(ends[0], ends[1], handed(f"{name} share", "FLOAT", self.math("FRACT", place)))
            )
        shape = self.between(shapes[0], shapes[1], handed("blend", "FLOAT", pose.blend))
        body = self.out("GeometryNodeSetPosition", {"Geometry": self.given["Geometry"], "Position": shape})
        self.feed(end.inputs["Generation_0"], self.out("GeometryNodeGeometryToInstance", {0: body}))
        return end.outputs["Generation_0"]
