"""Koi and butterflies that mind the mouse. Quitting saves the game, and the next start goes on from there.

Run `pip install pygame-ce`, then `python examples/garden.py`. To ship it: `pyinstaller examples/garden.py`.
"""

from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pygame

import teem
from teem.adapters.pygame import PixelWorld

WINDOW, WATER_LINE = (960, 540), 300
FLOWERS = [(90, 215), (150, 170), (215, 235), (470, 245), (745, 225), (810, 160), (875, 205)]
SKY, WATER, STEM, PETAL, POLLEN = "#cfeaf7", "#1b6f8a", "#3f8a48", "#f48fb8", "#f7d14c"


def load(saved, canvas):
    """This takes a moment, so it runs behind a loading screen."""
    if saved.exists():
        garden = PixelWorld(teem.restore(saved))
    else:
        garden = PixelWorld(WINDOW, view="side", water_line=WATER_LINE, pixels_per_meter=80)
        for flower in FLOWERS:
            garden.add_perch(flower, kind="flower")
        garden.add("koi", count=18, length=56)
        butterflies = garden.add(["monarch", "morpho", "swallowtail"], count=14, length=13)
        butterflies.set(behaviors={"avoid_threats": {"shy": True}})
        garden.add_threat((0, 0), 110, name="mouse")
    garden.prepare(canvas)
    return garden


def is_quitting():
    return any(event.type == pygame.QUIT for event in pygame.event.get())


def draw_loading(screen):
    screen.fill(WATER)
    text = pygame.font.Font(None, 44).render(
        "Loading" + "." * (pygame.time.get_ticks() // 400 % 4), True, SKY
    )
    screen.blit(text, (410, 250))


def draw(screen, garden):
    screen.fill(SKY)
    screen.fill(WATER, (0, WATER_LINE, *WINDOW))
    for x, y in FLOWERS:
        pygame.draw.line(screen, STEM, (x, y + 12), (x, WATER_LINE), 4)
        pygame.draw.ellipse(screen, STEM, (x - 34, WATER_LINE - 4, 68, 9))
        pygame.draw.ellipse(screen, PETAL, (x - 20, y + 4, 40, 16))
        pygame.draw.ellipse(screen, POLLEN, (x - 8, y + 3, 16, 8))
    garden.draw(screen)


def main():
    pygame.init()
    screen, clock = pygame.display.set_mode(WINDOW), pygame.time.Clock()
    saved = Path(pygame.system.get_pref_path("teem", "garden"), "game.teem")

    # Loading in another thread keeps the window alive.
    loading = ThreadPoolExecutor().submit(load, saved, screen.copy())
    while wait([loading], timeout=0.1).not_done:
        if is_quitting():
            return
        draw_loading(screen)
        pygame.display.flip()

    garden = loading.result()
    while not is_quitting():
        garden["mouse"].at = pygame.mouse.get_pos()
        garden.step(clock.tick(60) / 1000)
        draw(screen, garden)
        pygame.display.flip()
    garden.save(saved)


if __name__ == "__main__":
    main()
    pygame.quit()
