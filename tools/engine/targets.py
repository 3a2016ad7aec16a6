"""The platforms that the engine is built for."""

from typing import NamedTuple


class Variant(NamedTuple):
    """One compilation of the engine, for the processors that have certain instructions."""

    suffix: str  # ends the name of each exported function
    cpu: str  # LLVM's name for the processor
    features: str = ""  # LLVM's list of instructions to add to the processor's, or to take away


class Target(NamedTuple):
    folder: str  # under dist/engine
    system: str  # "linux", "windows", "macos" or "wasm"
    triple: str  # for LLVM
    zig_target: str
    zig_cpu: str  # what the C code may assume, which is as much as the first variant does
    variants: tuple[Variant, ...]  # the first runs everywhere
    library: str


# The baseline has SSE4.1, without which rounding is a call to the C library. The AVX2 variant leaves out the
# rest of its level, so that AVX2, BMI1 and BMI2 are all there is to check for at run time.
_X64 = (Variant("_baseline", "x86-64-v2"), Variant("_avx2", "x86-64-v3", "-fma,-f16c,-lzcnt,-movbe"))
_ARM64 = (Variant("", "generic", "+neon"),)
_APPLE = (Variant("", "apple-m1"),)
# Not relaxed SIMD, whose results depend on the machine.
_WASM = (Variant("", "generic", "+simd128,+bulk-memory,+nontrapping-fptoint,+sign-ext"),)

TARGETS = {
    target.folder: target
    for target in (
        Target(
            folder="linux-x64",
            system="linux",
            triple="x86_64-unknown-linux-gnu",
            zig_target="x86_64-linux-gnu.2.17",
            zig_cpu="x86_64_v2",
            variants=_X64,
            library="libteem.so",
        ),
        Target(
            folder="linux-arm64",
            system="linux",
            triple="aarch64-unknown-linux-gnu",
            zig_target="aarch64-linux-gnu.2.17",
            zig_cpu="generic",
            variants=_ARM64,
            library="libteem.so",
        ),
        Target(
            folder="windows-x64",
            system="windows",
            triple="x86_64-w64-windows-gnu",
            zig_target="x86_64-windows-gnu",
            zig_cpu="x86_64_v2",
            variants=_X64,
            library="teem.dll",
        ),
        Target(
            folder="macos-arm64",
            system="macos",
            triple="arm64-apple-macosx11.0.0",
            zig_target="aarch64-macos.11.0",
            zig_cpu="apple_m1",
            variants=_APPLE,
            library="libteem.dylib",
        ),
        Target(
            folder="macos-x64",
            system="macos",
            triple="x86_64-apple-macosx11.0.0",
            zig_target="x86_64-macos.11.0",
            zig_cpu="x86_64_v2",
            variants=_X64,
            library="libteem.dylib",
        ),
        Target(
            folder="wasm",
            system="wasm",
            triple="wasm32-unknown-wasi",
            zig_target="wasm32-wasi",
            zig_cpu="generic+simd128",
            variants=_WASM,
            library="teem.wasm",
        ),
    )
}
