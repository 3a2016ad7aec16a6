"""Stepping and drawing 5,000 fish in pygame, against only drawing them with a rotation and a blit each."""

import os
import sys
import time

import numpy as np
from timing import print_table

import teem

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame

from teem.adapters.pygame import PixelWorld

COUNT = 5000
SIZE = (1920, 1080)
LENGTHS = (24, 32, 48, 64)  # pixels
JUDGED_LENGTH, LEAST_RATIO = 32, 3
FRAMES, ROUNDS = 30, 5
CLOCK = time.process_time if "--cpu-time" in sys.argv else time.perf_counter


def frame_ms(*works):
    """Each one's best mean. They take turns, so that a busy spell slows them alike."""
    means = np.empty((ROUNDS, len(works)))
    for turn, index in np.ndindex(means.shape):
        start = CLOCK()
        for _ in range(FRAMES):
            works[index]()
        means[turn, index] = (CLOCK() - start) / FRAMES * 1e3
    return means.min(axis=0)


def measure(screen, length):
    sea = PixelWorld(screen, view="side", seed=1, threads=1 if CLOCK is time.process_time else None)
    fish = sea.add("sardine", count=COUNT, length=length, at=screen.get_rect().center, radius=SIZE[0])
    sea.prepare(screen)
    for _ in range(120):
        sea.step(1 / 60)
        sea.draw(screen)
    sea.step(1 / 120)  # so that poses are interpolated, as in a game

    # The plain way gets the same fish, cropped close, and its places and angles for nothing.
    sheet = teem.sprite_sheet("sardine", view="side", pixels=length, phases=1)
    still = sheet.crop((0, 0, *sheet.info["frame"]))
    still = still.crop(still.getbbox())
    image = pygame.image.frombytes(still.tobytes(), still.size, "RGBA").convert_alpha()
    places = fish.positions.tolist()
    angles = np.degrees(np.arctan2(-fish.velocities[:, 1], fish.velocities[:, 0])).tolist()

    def plainly():
        for place, angle in zip(places, angles, strict=True):
            turned = pygame.transform.rotate(image, angle)
            screen.blit(turned, turned.get_rect(center=place))

    def step_and_draw():
        sea.step(1 / 60)
        sea.draw(screen)

    return frame_ms(plainly, lambda: sea.draw(screen), step_and_draw)


def main():
    pygame.display.init()
    screen = pygame.display.set_mode(SIZE)
    times = {length: measure(screen, length) for length in LENGTHS}
    print_table(
        f"{COUNT:,} sardines in pygame at {SIZE[0]} × {SIZE[1]}, ms a frame",
        ("length in pixels", "rotate and blit", "teem draws", "teem steps and draws", "times as fast"),
        [(length, *(f"{ms:.1f}" for ms in (*row, row[0] / row[2]))) for length, row in times.items()],
    )
    plain, _, whole = times[JUDGED_LENGTH]
    if plain / whole < LEAST_RATIO:
        sys.exit(f"at {JUDGED_LENGTH} pixels it should be {LEAST_RATIO} times as fast")


if __name__ == "__main__":
    main()
