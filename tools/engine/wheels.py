"""Platform wheels: the plain wheel, with the engine added and Numba left to the extra that needs it."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from engine.libraries import ROOT, build
from engine.targets import Target


def build_wheels(targets: Iterable[Target], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        _run("hatchling", "build", "--target", "wheel", "--directory", work)
        (plain,) = Path(work).glob("*.whl")
        for target in targets:
            _run("wheel", "unpack", "--dest", Path(work, target.folder), plain)
            (tree,) = Path(work, target.folder).iterdir()
            prebuilt = build(target, tree / "teem" / "engine" / "prebuilt", for_python=True)
            prebuilt.with_suffix(".lib").unlink(missing_ok=True)
            (info,) = tree.glob("*.dist-info")
            _change(info / "METADATA", r"^(Requires-Dist: numba[<>=].*)", r"\1; extra == 'cuda'")
            _change(
                info / "WHEEL",
                r"^Root-Is-Purelib: true\nTag: .*",
                f"Root-Is-Purelib: false\nTag: py3-none-{target.wheel_tag}",
            )
            _run("wheel", "pack", "--dest-dir", folder, tree)


def _run(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", *arguments], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)


def _change(file: Path, old: str, new: str) -> None:
    text, count = re.subn(old, new, file.read_text("utf-8"), flags=re.MULTILINE)
    if count != 1:
        raise ValueError(f"{file.name} should have one match of {old}.")
    file.write_text(text, "utf-8")
