"""Judging another program's pictures of the showpiece against the outlines that the bake says it has."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

import teem
from support.bakes import FPS, own_vertices, rows_of, shown
from support.environment import ROOT
from support.filmed_worlds import project

PICTURES = ROOT / "out" / "engines"
PIXELS, FIELD_OF_VIEW = 320, 30.0
PORTRAIT_FRAMES = (30, 31, 31.5, 80.25)
HUES = {0: (1, 0, 0), 1: (0, 0, 1), 2: (1, 0.4, 0), 3: (1, 0.4, 0)}


def portrait(baked, frame, animal, picture):
    """A moment that looks at one animal, and the outline that the bake says it has."""
    place, forward, up = shown(baked, frame, [animal])[animal]
    vertices, triangles = own_vertices(baked, frame, animal)
    corners = place + vertices @ [forward, np.cross(up, forward) / np.linalg.norm(up), up]
    body = baked["body_of_kind"][baked["group"][rows_of(baked, int(frame))[animal]], 0]
    reach = max(baked[f"bodies/{body}/span"], baked[f"bodies/{body}/length"])
    # Engines hold a camera's place in 32 bits.
    eye, target = np.float32([place + reach * np.array([1.0, -1.3, 1.7]), place]).tolist()
    pixels = project(
        teem.Camera(position=eye, target=target, field_of_view=FIELD_OF_VIEW), corners, (PIXELS,) * 2
    )
    outline = Image.new("L", (PIXELS, PIXELS))
    for triangle in pixels[triangles]:
        ImageDraw.Draw(outline).polygon(triangle.ravel().tolist(), 255)
    return {"time": frame / FPS, "eye": eye, "target": target, "picture": str(picture)}, outline


def seen_in(picture):
    """Where something covers the green or clear background, and the picture's colors."""
    pixels = np.asarray(Image.open(picture).convert("RGBA")).astype(int)
    return (pixels[..., 3] > 127) & (np.abs(pixels[..., :3] - (0, 255, 0)).sum(axis=2) > 30), pixels[..., :3]


def misfit(seen, outline, slack):
    """The share of either shape that lies more than so many pixels outside the other."""
    shapes = Image.fromarray(seen.astype(np.uint8) * 255), outline
    wide = [np.asarray(each.filter(ImageFilter.MaxFilter(2 * slack + 1))) > 0 for each in shapes]
    return max((seen & ~wide[1]).sum(), ((np.asarray(outline) > 0) & ~wide[0]).sum()) / max(seen.sum(), 1)


def keep(name, pictures, columns):
    sheet = Image.new("RGB", (columns * PIXELS, -(-len(pictures) // columns) * PIXELS), "#b4cde6")
    for index, picture in enumerate(pictures):
        pixels = np.asarray(Image.open(picture).convert("RGBA"))
        mask = Image.fromarray(pixels[..., 3] if pixels[..., 3].min() == 0 else seen_in(picture)[0])
        sheet.paste(Image.open(picture), (index % columns * PIXELS, index // columns * PIXELS), mask)
    PICTURES.mkdir(parents=True, exist_ok=True)
    sheet.save(PICTURES / f"{name}.png")


def assert_likenesses(sittings, portraits, slack):
    for (_, animal), (moment, outline) in zip(sittings, portraits, strict=True):
        seen, colors = seen_in(moment["picture"])
        assert misfit(seen, outline, slack) < 0.03, moment["picture"]
        brightness = colors[seen].max(axis=1)
        assert np.quantile(brightness, 0.9) > 90 and brightness.std() > 8, "it is lit, and not flat"
        hues = colors[seen] / np.maximum(brightness, 1)[:, None]
        assert (np.abs(hues - HUES[animal]).max(axis=1) < 0.4).mean() > 0.15, moment["picture"]
    first, second = portraits[:2]
    assert misfit(seen_in(first[0]["picture"])[0], second[1], slack) > 0.1, "the wings have moved"
