"""Drawing a sketch over a finished picture."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from teem.render.gl.drawing import draw_quads, stream
from teem.render.gl.program import Program
from teem.render.overlays.sketch import MARK, TEXT_OVERSAMPLING, Sketch

_LINE_HEIGHT = 20  # pens


class SketchPainter:
    def __init__(self, gl: Any) -> None:
        self._gl = gl
        self._marking = Program(gl, "mark.vert", "mark.frag")
        self._lettering = Program(gl, "lettering.vert", "lettering.frag")
        self._buffer = gl.buffer(reserve=MARK.itemsize, dynamic=True)
        layout = (self._buffer, "4f 4f 4f 2f 1f 1f/i", *(MARK.names or ()))
        self._marks = gl.vertex_array(self._marking.handle, [layout])
        self._quad = gl.vertex_array(self._lettering.handle, [])
        self._lettered: dict[str, Any] = {}
        """The last picture's texts, as textures."""

    def draw(self, sketch: Sketch, nearness: Any) -> None:
        """Draw into the framebuffer in use. Marks are faint where the scenery's `nearness` hides them."""
        gl, size = self._gl, sketch.lens.size
        gl.enable_only(gl.BLEND)
        gl.blend_func = gl.ONE, gl.ONE_MINUS_SRC_ALPHA
        marks = np.concatenate([np.empty(0, MARK), *sketch.marks])
        if len(marks):
            stream(self._buffer, marks)
            self._marking.set({"picture_size": size, "pen": sketch.pen, "nearness": nearness})
            draw_quads(self._marks, len(marks))
        old, self._lettered = self._lettered, {}
        for text, left, middle, color in sketch.words:
            if text not in self._lettered:
                self._lettered[text] = old.pop(text, None) or self._letter(text, sketch)
            letters = self._lettered[text]
            box = (round(left), round(middle - letters.height / 2), *letters.size)
            self._lettering.set({"picture_size": size, "box": box, "color": color, "skin": letters})
            draw_quads(self._quad)
        for letters in old.values():
            letters.release()
        gl.blend_func = gl.DEFAULT_BLENDING

    def _letter(self, text: str, sketch: Sketch) -> Any:
        size = int(sketch.width_of(text)) + 2, round(_LINE_HEIGHT * sketch.pen)
        image = Image.new("L", (size[0] * TEXT_OVERSAMPLING, size[1] * TEXT_OVERSAMPLING))
        ImageDraw.Draw(image).text((0, image.height // 2), text, fill=255, font=sketch.font, anchor="lm")
        return self._gl.texture(size, 1, image.resize(size, Image.Resampling.LANCZOS).tobytes())
