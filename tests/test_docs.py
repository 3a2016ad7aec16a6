"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

import teem
import teem.render

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        *(
            f"docs/{name}.md"
            for name in (
                "python",
                "extending",
                "habitats",
                "butterflies",
                "cities",
                "helicopters",
                "birds",
                "2d",
                "fish",
                "together",
                "measuring",
                "baking",
                "sweeps",
                "datasets",
                "directing",
                "panda3d",
            )
        ),
    ],
)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record, brief = teem.render.record, {"fps": 0.15, "size": (64, 36), "quality": "low"}
    monkeypatch.setattr(teem.render, "record", lambda *given, **options: record(*given, **options | brief))
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert names["world"].groups


def test_the_example_scene_and_species_load(tmp_path):
    for name, text in zip(("scene", "swift"), blocks("docs/scenes.md", "toml"), strict=True):
        (tmp_path / f"{name}.toml").write_text(text, encoding="utf-8")
    world = teem.load(tmp_path / "scene.toml")
    world.threats["player"].at = (0, 0)
    world.run(0.1)
    assert world.groups["starling"].mode == "tight"
    assert list(world.solids) == ["tower"] and (world.habitat.perches.kinds == "perch").sum() == 1
    assert teem.Species.load(tmp_path / "swift.toml").flight.speed == 16


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / (file or page.name)
        assert target.is_file()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_every_public_name_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in teem.__all__ if not re.search(rf"\b{name}\b", manual)] == []
    assert all(getattr(teem, name) is not None for name in teem.__all__)
