"""The C that passes each function of `teem.h` on to the native function of that name."""

import re
from collections.abc import Mapping, Sequence

from engine.objects import c_name

from teem.engine.native import bridge
from teem.engine.native.calling import Native
from teem.engine.native.kinds import Kind, Number, Reference, Text
from teem.engine.native.library import MESSAGE_BYTES
from teem.version import __version__

_PROTOTYPE = re.compile(r"^TEEM_API (.+?) ?(teem_\w+)\((teem_world \*world[^)]*)\);", re.MULTILINE)
# teem.c calls these by name.
_EDGES = ("open_heap", "open_session", "prepare_step", "take_step", "end_call", "close_session", "close_heap")


def api_of(natives: Sequence[Native]) -> list[Native]:
    """Those that C calls."""
    return [each for each in natives if each.function.__name__.startswith(("teem_", *_EDGES))]


def natives_table(natives: Sequence[Native]) -> str:
    lines = [f'#define VERSION "{__version__}"', f"#define MESSAGE_BYTES {MESSAGE_BYTES}"]
    lines += [f"#define STATUS_{name} {getattr(bridge, name)}" for name in ("OK", "FAULT", "NO_MEMORY")]
    lines += [f"#define NATIVE_{each.function.__name__} {natives.index(each)}" for each in api_of(natives)]
    names = [c_name(each.symbol) for each in natives]
    lines += [
        *(f"native {name};" for name in names),
        f"static native *const NATIVES[] = {{{', '.join(names)}}};",
    ]
    return "\n".join(lines) + "\n"


def functions(header: str, natives: Mapping[str, Native]) -> str:
    """`natives` are by their functions' names."""
    prototypes = [each for each in _PROTOTYPE.findall(header) if each[1] not in ("teem_step", "teem_close")]
    if strays := {name for name in natives if name.startswith("teem_")} ^ {name for _, name, _ in prototypes}:
        raise ValueError(f"These are not both in teem.h and in teem/embedding: {', '.join(sorted(strays))}.")
    return "\n".join(_function(result, name, own, natives[name]) for result, name, own in prototypes)


def _function(result: str, name: str, parameters: str, native: Native) -> str:
    given = zip(parameters.split(",")[1:], native.parameters[1:], strict=True)
    fields, values = zip(("void *session", "NULL"), *(_argument(*each) for each in given), strict=True)
    call = f"call(world, NATIVE_{name}, &arguments, &result)"
    if result == "int":
        answer = call
    elif result.endswith("*"):
        answer = f"{call} ? NULL : ({result})(uintptr_t)result"
    else:
        answer = f"{call} ? {'NAN' if result == 'double' else -1} : ({result})result"
    return (
        f"{result} {name}({parameters}) {{\n"
        f"    struct {{ {'; '.join(fields)}; }} arguments = {{{', '.join(values)}}};\n"
        f"    {'double' if result == 'double' else 'int64_t'} result = 0;\n"
        f"    return {answer};\n}}\n"
    )


def _argument(parameter: str, kind: Kind) -> tuple[str, str]:
    """A field of the arguments, and its value."""
    name = re.findall(r"\w+", parameter)[-1]
    match kind:
        case Text():
            return f"engine_text {name}", f"text_of({name})"
        case Reference():
            return f"const void *{name}", name
        case Number(dtype) if dtype.kind == "f":
            return f"double {name}", name
    return f"int64_t {name}", f"address({name})" if "*" in parameter else name
