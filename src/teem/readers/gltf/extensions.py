"""Which of glTF's extensions a file may require."""

from collections.abc import Iterable

from teem.errors import TeemError
from teem.readers.gltf.compression import DRACO, MESHOPT

_READ = (
    *(DRACO, *MESHOPT, "KHR_mesh_quantization", "EXT_mesh_gpu_instancing"),
    *("KHR_node_visibility", "KHR_animation_pointer"),
)
# Extensions with one of these words are about light, sound, play or notes, and leave the shape as it is.
_HARMLESS = {
    *("material", "materials", "texture", "technique", "techniques", "lights", "audio", "xmp", "metadata"),
    *("physics", "collision", "implicit", "interactivity", "selectability", "hoverability", "features"),
    *("lod", "outline", "rtc"),
}


def check_required(names: Iterable[str]) -> None:
    """Refuse required extensions that teem can't read, since the file may mean another shape without them."""
    for name in names:
        if name not in _READ and _HARMLESS.isdisjoint(name.lower().split("_")):
            raise TeemError(
                f"requires the extension {name:.60}, which teem can't read; export it without that"
            )
