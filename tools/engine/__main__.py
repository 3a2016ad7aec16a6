"""`python -m engine libraries|wheels|lint [TARGET…]`, for `make engine`, `make wheel` and `make lint`."""

import argparse
import shutil

from engine.libraries import HEADER, ROOT, build, lint
from engine.targets import TARGETS
from engine.wheels import build_wheels

import teem
from teem.species.presets import built_in


def main() -> None:
    parser = argparse.ArgumentParser(prog="engine")
    parser.add_argument("what", choices=("libraries", "wheels", "lint"))
    parser.add_argument(
        "targets", nargs="*", metavar="TARGET", help=f"By default, all: {', '.join(TARGETS)}."
    )
    options = parser.parse_args()
    if unknown := set(options.targets) - TARGETS.keys():
        parser.error(f"{min(unknown)} is not one of {', '.join(TARGETS)}")
    targets, folder = [TARGETS[name] for name in options.targets or TARGETS], ROOT / "dist"
    if options.what == "lint":
        raise SystemExit(lint())
    if options.what == "wheels":
        build_wheels([each for each in targets if each.wheel_tag], folder)
        return
    for target in targets:
        library = build(target, folder / "engine" / target.folder)
        print(f"{library.relative_to(ROOT)}: {library.stat().st_size / 1e6:.1f} MB", flush=True)
    shutil.copytree(HEADER.parent, folder / "engine" / "include", dirs_exist_ok=True)
    teem.World().pack(folder / "engine" / "presets.teempack", species=sorted(built_in("species")))


if __name__ == "__main__":
    main()
