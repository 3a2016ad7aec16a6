"""Kernels' machine code, cached on disk. A damaged or unwritable cache only costs time."""

import contextlib
import functools
import hashlib
from importlib import metadata

from cuda.pathfinder import DynamicLibNotFoundError

from teem.engine.cuda.card import INSTALLING
from teem.engine.cuda.kernels import Kernel
from teem.engine.native.cache import announce_compiling, cache_folder
from teem.errors import TeemError
from teem.files import whole_output

_CHECK_BYTES = hashlib.sha256().digest_size


def compiled(kernel: Kernel, capability: tuple[int, int]) -> tuple[bytes, str]:
    """A kernel's machine code for one compute capability, and the kernel's name in that code."""
    name = "{}-{}-{}-sm{}{}.kernel".format(kernel.name, kernel.digest, _versions(), *capability)
    file = cache_folder() / name.replace("<", "").replace(">", "")
    with contextlib.suppress(OSError):
        stored = file.read_bytes()
        if stored[:_CHECK_BYTES] == hashlib.sha256(stored[_CHECK_BYTES:]).digest():
            entry, _, cubin = stored[_CHECK_BYTES:].partition(b"\0")
            return cubin, entry.decode()
    try:
        announce_compiling()
        # Loading the compiler takes a second, which a warm start is spared.
        from teem.engine.cuda import toolkit

        ptx, entry_name = toolkit.ptx_of(kernel, capability)
        cubin = toolkit.cubin_of(ptx, capability)
    except (ImportError, DynamicLibNotFoundError) as error:
        reason = str(error).partition("\n")[0]
        raise TeemError(f"device: a part of NVIDIA's compiler is missing ({reason}); {INSTALLING}") from None
    stored = entry_name.encode() + b"\0" + cubin
    with contextlib.suppress(OSError, TeemError), whole_output(file) as draft:
        draft.write_bytes(hashlib.sha256(stored).digest() + stored)
    return cubin, entry_name


@functools.cache
def _versions() -> str:
    return "-".join(metadata.version(package) for package in ("numba-cuda", "cuda-bindings"))
