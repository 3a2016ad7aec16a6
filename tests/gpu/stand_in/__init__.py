"""A stand-in for an H100, which needs Linux and a C compiler.

teem compiles each kernel to PTX and assembles it for sm_90, as for a real card. The PTX is then translated
to C, and a driver of our own runs it on the CPU, behind NVIDIA's own Python bindings.
"""

import ctypes
import hashlib
import json
import re
import secrets
import subprocess
from pathlib import Path

from stand_in.translation import c_of

HERE = Path(__file__).parent
# Optimizing longer C takes more time than it saves.
LONGEST_TO_OPTIMIZE = 300_000


class StandIn:
    def __init__(self):
        from cuda import pathfinder

        from teem.engine.cuda import cubins
        from teem.engine.native.cache import cache_folder

        self._folder, self.costs = cache_folder() / "stand-in", {}
        self._folder.mkdir(parents=True, exist_ok=True)
        headers = pathfinder.find_nvidia_header_directory("cudart")
        options = "-O2", "-fopenmp", f"-I{headers}", "-Wl,-soname,libcuda.so.1"
        # Once it is loaded, whoever asks for NVIDIA's driver by name gets this one.
        self._driver = ctypes.CDLL(self._built((HERE / "driver.c").read_text(), *options), ctypes.RTLD_GLOBAL)

        from teem.engine.cuda import toolkit

        # teem's cache holds the PTX here, where it would hold machine code.
        self._assemble, toolkit.cubin_of = toolkit.cubin_of, self._assembled
        self._compiled, cubins.compiled = cubins.compiled, self._translated
        cubins.cache_folder = lambda: self._folder

    def counter(self, name):
        return ctypes.c_uint64.in_dll(self._driver, name)

    def _assembled(self, ptx, capability):
        assert re.search(r"\.entry (\w+)", ptx)[1].encode() in self._assemble(ptx, capability)
        return json.dumps([ptx, _costs(ptx, capability)]).encode()

    def _translated(self, kernel, capability):
        image, entry = self._compiled(kernel, capability)
        ptx, self.costs[kernel.name, kernel.digest] = json.loads(image)
        text = c_of(ptx)
        return self._built(text, "-O1" if len(text) < LONGEST_TO_OPTIMIZE else "-O0").encode() + b"\0", entry

    def _built(self, text, *options):
        digest = hashlib.sha256(repr((text, (HERE / "ptx.h").read_text(), options)).encode()).hexdigest()
        library = self._folder / f"{digest[:16]}.so"
        if not library.exists():
            draft = library.with_suffix(f".{secrets.token_hex(4)}")
            strictly = "-ffp-contract=off", "-fwrapv", "-fno-strict-aliasing", "-fno-math-errno"
            command = (
                "cc",
                "-shared",
                "-fPIC",
                f"-I{HERE}",
                *strictly,
                *options,
                "-xc",
                "-",
                "-o",
                draft,
                "-lm",
            )
            subprocess.run(command, input=text, text=True, check=True)
            draft.replace(library)
        return str(library)


def _costs(ptx, capability):
    """As ptxas reports them: registers, and the bytes of stack and of spills, for each thread."""
    from cuda.bindings import nvjitlink

    options, text = (
        ["-arch=sm_{}{}".format(*capability), "-Xptxas=-v", "-verbose", "-no-cache"],
        ptx.encode() + b"\0",
    )
    linker = nvjitlink.create(len(options), options)
    nvjitlink.add_data(linker, nvjitlink.InputType.PTX, text, len(text), "kernel")
    nvjitlink.complete(linker)
    log = bytearray(nvjitlink.get_info_log_size(linker))
    nvjitlink.get_info_log(linker, log)
    nvjitlink.destroy(linker)
    patterns = r"Used (\d+) registers", r"(\d+) bytes stack frame", r"(\d+) bytes spill stores"
    return [max(map(int, re.findall(pattern, log.decode()))) for pattern in patterns]
