"""Node trees and drivers, written as expressions."""

from typing import Any

_COLUMN_WIDTH, _ROW_HEIGHT = 220, 240


class Wiring:
    """Builds a node tree. Each argument of a node is a socket to link, or a constant."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def node(self, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        node = self.tree.nodes.new(kind)
        for name, value in settings.items():
            setattr(node, name, value)
        for name, value in (inputs or {}).items():
            self.feed(node.inputs[name], value)
        return node

    def out(self, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        return next(each for each in self.node(kind, inputs, **settings).outputs if each.enabled)

    def feed(self, socket: Any, value: Any) -> None:
        if hasattr(value, "is_output"):
            self.tree.links.new(value, socket)
        else:
            socket.default_value = value

    def math(self, operation: str, *values: Any) -> Any:
        return self.out("ShaderNodeMath", dict(enumerate(values)), operation=operation)

    def whole(self, operation: str, *values: Any) -> Any:
        """Floats can't count past 16 million rows."""
        return self.out("FunctionNodeIntegerMath", dict(enumerate(values)), operation=operation)

    def vector(self, operation: str, *values: Any) -> Any:
        return self.out("ShaderNodeVectorMath", dict(enumerate(values)), operation=operation)

    def between(self, first: Any, second: Any, share: Any) -> Any:
        """Interpolate two vectors. Far from the origin this rounds less than a Mix node."""
        return self.vector("MULTIPLY_ADD", self.vector("SUBTRACT", second, first), share, first)

    def either(self, kind: str, condition: Any, then: Any, otherwise: Any) -> Any:
        inputs = {"Switch": condition, "True": then, "False": otherwise}
        return self.out("GeometryNodeSwitch", inputs, input_type=kind)

    def lay_out(self) -> None:
        """Arrange the nodes in columns, so that each stands left of those that it feeds."""
        depths = dict.fromkeys((node.name for node in self.tree.nodes), 0)
        links = [(link.from_node.name, link.to_node.name) for link in self.tree.links]
        while late := [(source, sink) for source, sink in links if depths[source] <= depths[sink]]:
            for source, sink in late:
                depths[source] = max(depths[source], depths[sink] + 1)
        rows: dict[int, int] = {}
        for name, depth in depths.items():
            rows[depth] = rows.get(depth, -1) + 1
            self.tree.nodes[name].location = -depth * _COLUMN_WIDTH, -rows[depth] * _ROW_HEIGHT


def drive(owner: Any, path: str, index: int, expression: str, root: Any = None, **names: str) -> Any:
    """Add a driver. Each name is a path in the scene, or a custom property of `root` such as `["speed"]`.

    Blender works out plain arithmetic by itself, so these run with scripts turned off.
    """
    owner.driver_remove(path, index)
    curve = owner.driver_add(path, index)
    for name, source in names.items():
        variable = curve.driver.variables.new()
        variable.name = name
        if source.startswith("["):
            variable.targets[0].id = root
        else:
            variable.type = "CONTEXT_PROP"
            variable.targets[0].context_property = "ACTIVE_SCENE"
        variable.targets[0].data_path = source
    curve.driver.expression = expression
    curve.keyframe_points.clear()
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    return curve
