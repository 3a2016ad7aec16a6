"""A group in the scene graph."""

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import (
    BoundingBox,
    FogAttrib,
    Geom,
    LightAttrib,
    LMatrix4,
    LQuaternion,
    LVecBase4i,
    NodePath,
    RenderState,
    TransformState,
)

from teem.adapters.panda3d.axes import engine_from_teem
from teem.adapters.panda3d.body_node import body_node, buffer_texture
from teem.bodies import pose_table
from teem.errors import TeemError
from teem.settings import Settings, setting
from teem.simulation.group import Group
from teem.simulation.poses import Poses
from teem.simulation.view import Place
from teem.species.body import Body
from teem.typos import checks_keywords

FLOCK_TAG = "teem-flock"

_TEXELS = 4  # for each animal, as animal.vert reads them
_MOST_TRIANGLES = 1_000_000
_REGAIN = 0.7  # of the budget, under which a finer body comes back
_MOST_LIGHTS = 4


class _Options(Settings):
    detail: int | None = setting(ge=0, le=3)
    origin: Place
    linear: bool


class Flock:
    """Draws a group from one buffer, with one draw call for each kind of body in it.

    Args:
        group: Of a `World` or a `Playback`.
        parent: The node whose frame is teem's world, such as `render`, or Ursina's `scene`.
        detail: The bodies' level, from 0, the finest, to 3. By default, what suits their number.
        origin: The place in teem's world that is the parent's (0, 0, 0).
        linear: For a pipeline that lights in linear color, such as simplepbr or `framebuffer-srgb`.
    """

    @checks_keywords
    def __init__(
        self,
        group: Group,
        parent: NodePath,
        *,
        detail: int | None = None,
        origin: ArrayLike = (0, 0, 0),
        linear: bool = False,
    ) -> None:
        if not isinstance(group, Group):
            raise TeemError(f"group: should be one of world.groups, not {group!r}")
        if not isinstance(parent, NodePath) or parent.is_empty():
            raise TeemError(f"parent: should be a NodePath, such as render, not {parent!r}")
        self._group, self._options = group, _Options(detail=detail, origin=origin, linear=linear)
        self.node: NodePath = parent.attach_new_node(group.name)
        """Hide it, light it or remove it, like any other."""
        self._axes = engine_from_teem()
        self._buffer = buffer_texture("animals", _TEXELS, Geom.UH_dynamic)
        self._turned = self.node.attach_new_node("teem's axes")
        self._turned.set_tag(FLOCK_TAG, "")
        self._turned.set_mat(self._axes)
        self._turned.set_shader_input("animals", self._buffer)
        self._bodies: tuple[Body, ...] = ()
        self._nodes: list[NodePath] = []
        self._species, self._level = group.species, -1
        self.update()

    def update(self) -> None:
        """Show the group as it is now. Call this after each `world.step`."""
        if self.node.is_empty():
            raise TeemError(f"the flock of {self._group.name!r} has been removed; make a new Flock")
        self._poses = poses = self._group.poses()
        counts = [len(poses)]
        if (kinds := len(self._group.bodies)) > 1 and poses.kind is not None:
            counts, poses = (
                np.bincount(poses.kind, minlength=kinds).tolist(),
                poses[poses.kind.argsort(kind="stable")],
            )
        self._rebuild_meshes(counts)
        self._fill(poses)
        state, first = self.node.get_net_state(), 0
        self._turned.set_shader_inputs(**_fog_inputs(state))
        for node, count in zip(self._nodes, counts, strict=True):
            # Zero instances would mean one.
            (node.show if count else node.hide)()
            node.set_instance_count(count)
            node.set_shader_input("setting", LVecBase4i(first, _light_count(state), self._options.linear, 0))
            first += count

    def transform_of(self, animal: int) -> TransformState:
        """The transform that puts a child of `node` on this animal, facing as the animal does."""
        row = int(np.searchsorted(self._poses.ids, animal))
        if row == len(self._poses) or self._poses.ids[row] != animal:
            raise TeemError(f"group {self._group.name!r} has no animal {animal!r}; see its `ids`")
        x, y, z, w = self._poses.orientation[row].tolist()
        matrix = LMatrix4()
        LQuaternion(w, x, y, z).extract_to_matrix(matrix)
        matrix.set_row(3, tuple(self._poses.position[row] - self._options.origin))
        # A node faces the engine's forward, which is north, and a body faces east.
        facing = LMatrix4(0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)
        back = LMatrix4(self._axes)
        back.transpose_in_place()
        return TransformState.make_mat(back * facing * matrix * self._axes)

    def _rebuild_meshes(self, counts: list[int]) -> None:
        """Make the meshes anew if the bodies or their level of detail have changed."""
        if self._group.species is not self._species or not self._bodies:
            self._species, bodies = self._group.species, tuple(self._group.bodies.values())
            if bodies != self._bodies:
                self._bodies, self._tables, self._level = bodies, [*map(pose_table, bodies)], -1
                self._radius = max(table.radius for table in self._tables)
        if (level := self._suitable_level(counts)) != self._level:
            for node in self._nodes:
                node.remove_node()
            self._level, self._nodes = level, []
            for name, table in zip(self._group.bodies, self._tables, strict=True):
                self._nodes.append(node := body_node(name, table, level))
                node.reparent_to(self._turned)
            self._clips = np.array(
                [[*map(each.clip_index, self._group.clip_names)] for each in self._tables], np.float32
            )

    def _suitable_level(self, counts: list[int]) -> int:
        if self._options.detail is not None:
            return self._options.detail
        for level in range(3):
            triangles = sum(
                count * len(table.levels[level].triangles)
                for count, table in zip(counts, self._tables, strict=True)
            )
            if triangles <= _MOST_TRIANGLES * (_REGAIN if level < self._level else 1):
                return level
        return 3

    def _fill(self, poses: Poses) -> None:
        count = len(poses)
        if count * _TEXELS > self._buffer.x_size:
            self._buffer.x_size = _TEXELS * 2 ** (count - 1).bit_length()
        rows = np.frombuffer(self._buffer.modify_ram_image(), np.float32).reshape(-1, 4 * _TEXELS)[:count]
        places = np.subtract(poses.position.T, np.array(self._options.origin)[:, None], order="C")
        kinds = 0 if poses.kind is None or len(self._tables) == 1 else poses.kind
        columns = (
            *places,
            poses.size,
            *poses.orientation.T,
            *(self._clips[kinds, each] for each in (poses.clip, poses.blend_clip)),
            poses.blend,
            poses.phase,
            *poses.color.T,
        )
        for index, column in enumerate(columns):
            rows[:, index] = column
        if count:
            reach = self._radius * float(poses.size.max())
            box = BoundingBox(tuple(places.min(axis=1) - reach), tuple(places.max(axis=1) + reach))
            # Panda3D sees only one animal at the origin. The whole flock is culled by this box.
            for node in self._nodes:
                node.node().set_bounds(box)


def _light_count(state: RenderState) -> int:
    """The number of lights that aren't ambient, or −1 where there are no lights at all."""
    lights = state.get_attrib(LightAttrib)
    if lights is None or not lights.has_any_on_light():
        return -1
    return min(sum(not each.node().is_ambient_light() for each in lights.on_lights), _MOST_LIGHTS)


def _fog_inputs(state: RenderState) -> dict[str, tuple[float, ...]]:
    """Read at each frame, since a shader's own `p3d_Fog` misses Ursina's changes."""
    attribute = state.get_attrib(FogAttrib)
    if attribute is None or attribute.is_off():
        return {"haze_color": (0, 0, 0, 0), "haze": (0, 0, 0, 1)}
    fog = attribute.fog
    ends = fog.linear_onset_point.length(), fog.linear_opaque_point.length()
    return {"haze_color": tuple(fog.color), "haze": (fog.mode, fog.exp_density, *ends)}
