"""web/src/generated.ts, which holds what the package takes from teem.h and from Python."""

import json

from engine.libraries import ROOT

from engine import core, presets, tunable
from teem.export.skins import GLOSSY, MATTE
from teem.species.presets import built_in
from teem.version import __version__
from web import header
from web.splitting import REST


def write() -> None:
    constants = {
        "VERSION": __version__,
        "FUNCTIONS": header.functions(),
        "STRUCTS": header.structs(),
        **{
            f"{name.upper()}S": header.enum(name)
            for name in ("view", "threat_style", "noun", "plant", "biome", "query_shape", "unease")
        },
        "CONDITIONS": [each.removeprefix("is_") for each in header.enum("condition")],
        "EVENT_KINDS": header.enum("event_kind"),
        "PRESETS": list(built_in("species")),
        "CORE_PRESETS": core.presets(),
        "REST": REST,
        "SLANTED_PRESETS": presets.slanted(),
        "LEVELS": presets.LEVELS,
        "PIXELS_PER_METER": presets.PIXELS_PER_METER,
        "ROUGHNESS": {"matte": MATTE, "glossy": GLOSSY},
    }
    lines = ["// `make web` writes this file."]
    lines += [f"export const {name} = {json.dumps(value)} as const;" for name, value in constants.items()]
    lengths = json.dumps(list(tunable.lengths().items()))
    lines.append(f"export const LENGTHS = new Map<string, boolean>({lengths});")
    # Bundlers take a file along only if its address is spelled out like this.
    files = (
        f'"{name}": () => new URL("./{name}", import.meta.url)'
        for name in ("teem.wasm", REST, *presets.files())
    )
    lines.append(f"export const FILES: Record<string, () => URL> = {{{', '.join(files)}}};")
    (ROOT / "web" / "src" / "generated.ts").write_text("\n".join(lines) + "\n")
