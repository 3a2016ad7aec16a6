"""Shader programs, loaded from the `glsl` folder."""

import re
from collections.abc import Mapping
from importlib import resources
from typing import Any

import numpy as np

Uniforms = Mapping[str, Any]

_INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)


class Program:
    def __init__(self, gl: Any, vertex: str, fragment: str, *, defines: tuple[str, ...] = ()) -> None:
        header = "#version 330 core\n" + "".join(f"#define {define}\n" for define in defines)
        self.handle = gl.program(header + _source(vertex), header + _source(fragment))
        self._uniforms = {name.removesuffix("[0]"): self.handle[name] for name in self.handle}
        # Even those that get no texture: samplers of two types on one unit are an error, and all start on 0.
        for unit, name in enumerate(_TEXTURE_UNITS):
            if name in self._uniforms:
                self._uniforms[name].value = unit

    def set(self, uniforms: Uniforms) -> None:
        """Set those that the shaders use. Values are numbers, arrays or textures."""
        for name, value in uniforms.items():
            uniform = self._uniforms.get(name)
            if uniform is None:
                continue
            if hasattr(value, "use"):
                value.use(_TEXTURE_UNITS.index(name))
            elif isinstance(value, np.ndarray):
                # OpenGL stores a matrix by columns. A driver cuts the unused end off an array.
                numbers = (value.T if uniform.matrix else value).astype(np.float32).ravel()
                uniform.write(numbers[: uniform.array_length * uniform.dimension].tobytes())
            else:
                uniform.value = value


# Each sampler has one unit in all programs, so a texture stays bound while others change.
_TEXTURE_UNITS = (
    *("noise", "crowns", "relief", "cover", "photo", "plant_forms", "skin"),
    *("shade", "solid_shadows", "animal_shadows"),
    *("gbuffer_albedo", "gbuffer_normals", "nearness", "water_nearness", "backdrop", "shafts"),
    *("poses", "coat", "coat_dye", "ground_nearness", "waves"),
)


def _source(name: str) -> str:
    text = (resources.files("teem.render") / "glsl" / name).read_text(encoding="utf-8")
    return _INCLUDE.sub(lambda match: _source(match[1]), text)
