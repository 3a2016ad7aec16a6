"""A world in a notebook, as a picture or a clip."""

import base64
import io
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from PIL import Image

from teem.errors import TeemError
from teem.render.output.recording import record
from teem.render.renderer import Renderer
from teem.simulation.world import World

_SIZE = (800, 450)


@dataclass(frozen=True)
class Clip:
    """A video that a notebook plays in a loop."""

    mp4: bytes = field(repr=False)

    def _repr_html_(self) -> str:
        source = f"data:video/mp4;base64,{base64.b64encode(self.mp4).decode('ascii')}"
        return f'<video src="{source}" style="max-width: 100%" autoplay loop muted controls></video>'


def clip(world: World, seconds: float = 4, *, size: tuple[int, int] = _SIZE, **options: Any) -> Clip:
    """Run `world` on and film it, for a notebook to show. `options` are those of `record`."""
    with tempfile.TemporaryDirectory() as folder:
        video = Path(folder) / "clip.mp4"
        record(world, video, seconds=seconds, size=size, **options)
        return Clip(video.read_bytes())


def still(world: World) -> bytes | None:
    """A PNG, or None if it can't be drawn."""
    try:
        with Renderer(world, _SIZE) as renderer:
            picture = renderer.draw()
    except TeemError:
        return None
    png = io.BytesIO()
    Image.fromarray(picture).save(png, format="PNG")
    return png.getvalue()
