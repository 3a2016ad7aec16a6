"""The pictures of diver.py, drawn in code so that it needs no files. Nothing here is about teem."""

import math
import random

import numpy as np
import pygame
from pygame import Vector2, draw

FINE = 3  # things are drawn this much too large and then shrunk, for smooth edges
KICK_FRAMES = 12
SUIT, TRIM, TANK = "#16222e", "#ff7a2e", "#ffd23f"


class Art:
    def __init__(self, size, water_line, seabed, boulders, ruins):
        self.backdrop = water(size, water_line)
        self.backdrop.blit(scenery(size, seabed, boulders, ruins), (0, 0))
        self.kicks = [diver(math.tau * frame / KICK_FRAMES) for frame in range(KICK_FRAMES)]
        self.pearl, self.font, self.faces_left = pearl(), pygame.font.Font(None, 30), False

    def draw_water(self, screen, camera, time):
        screen.blit(self.backdrop, -camera)
        for mote in range(70):
            x = (mote * 7919 + 14 * math.sin(time * 0.4 + mote) - camera.x * 1.2) % screen.get_width()
            y = (mote * mote * 613 + time * 5 - camera.y * 1.2) % screen.get_height()
            screen.fill((26, 34, 36), (x, y, 2, 2), pygame.BLEND_RGB_ADD)

    def draw_pearl(self, screen, at, time):
        screen.blit(self.pearl, self.pearl.get_rect(center=at + Vector2(0, 4 * math.sin(2 * time))))

    def draw_diver(self, screen, at, velocity, time):
        self.faces_left = velocity.x < 0 if abs(velocity.x) > 10 else self.faces_left
        kick = self.kicks[int(time * (16 if velocity.length() > 40 else 5)) % KICK_FRAMES]
        image = pygame.transform.rotozoom(kick, -velocity.y * 0.25, 1 / 2)
        image = pygame.transform.flip(image, self.faces_left, False)
        screen.blit(image, image.get_rect(center=at))
        for bubble in range(6):
            age = (time * 0.6 + bubble / 6) % 1
            mouth = at + Vector2(-40 if self.faces_left else 40, -8) - velocity * age * 0.9
            draw.circle(
                screen, "#b8ecf6", mouth + Vector2(5 * math.sin(9 * age + bubble), -90 * age), 2 + 3 * age, 1
            )

    def draw_score(self, screen, score):
        text = (
            f"Pearls: {score}" if score else "Swim with the arrow keys. The school knows where the pearl is."
        )
        label = self.font.render(text, True, "#eafaff")
        screen.blit(label, (18, screen.get_height() - 34))


def water(size, water_line):
    x, y = np.ogrid[: size[0], : size[1]]
    depth = np.clip((y - water_line) / size[1], 0, 1)[..., None]
    color = np.array([8, 44, 84]) + np.array([22, 112, 100]) * (1 - depth) ** 1.7
    slant = x + 0.3 * y
    shafts = np.clip(np.sin(slant / 47) + np.sin(slant / 83 + 2) + 0.5 * np.sin(slant / 19), 0, None)
    color = color + shafts[..., None] * np.array([10, 13, 11]) * (1 - depth) ** 2.5
    for height, width, shade in ((390, 170, 0.9), (470, 110, 0.84)):
        ridge = height + 45 * np.sin(x / width + height) + 16 * np.sin(x / width * 3.1)
        color = color * (1 - (1 - shade) * np.clip((y - ridge) / 3, 0, 1))[..., None]
    under = np.clip(y - water_line - 4 * np.sin(x / 31) - 2 * np.sin(x / 13), 0, 1)[..., None]
    return pygame.surfarray.make_surface(
        (color * under + np.array([168, 222, 240]) * (1 - under)).astype(np.uint8)
    )


def scenery(size, seabed, boulders, ruins):
    layer, chance = pygame.Surface(Vector2(size) * FINE, pygame.SRCALPHA), random.Random(4)
    layer.fill((14, 70, 90, 0))

    def polygon(color, points):
        draw.polygon(layer, color, [Vector2(point) * FINE for point in points])

    for _ in range(90):
        x, height, bend = chance.uniform(0, size[0]), chance.uniform(30, 150), chance.uniform(0, 6)
        root = np.interp(x, *zip(*seabed, strict=True)) + 8
        spine = [
            (x + 9 * t * math.sin(bend + 7 * t), root - height * t, 6 * (1 - t**2))
            for t in np.linspace(0, 1, 16)
        ]
        outline = [(x - half, y) for x, y, half in spine] + [(x + half, y) for x, y, half in spine[::-1]]
        polygon(chance.choice(["#146a62", "#1c8068", "#0f5258", "#2c946c"]), outline)
    for rect in ruins:
        large = pygame.Rect(Vector2(rect.topleft) * FINE, Vector2(rect.size) * FINE)
        draw.rect(layer, "#5f8c98", large, border_radius=3 * FINE)
        for flute in range(7, rect.width - 6, 12) if rect.height > rect.width else ():
            draw.rect(layer, "#4a7484", (large.x + flute * FINE, large.y + 14 * FINE, 4 * FINE, large.height))
    for center, radius in boulders:
        for step, color in enumerate(("#23485e", "#2b5468", "#346073")):
            middle = Vector2(center) + Vector2(0.04, -0.13) * step * radius
            draw.circle(layer, color, middle * FINE, radius * (1 - 0.15 * step) * FINE)
    for sunk, color in ((0, "#9aa68c"), (7, "#748c80"), (26, "#587674"), (58, "#436068")):
        polygon(color, [*((x, y + sunk) for x, y in seabed), size, (0, size[1])])
    return pygame.transform.smoothscale(layer, size)


def diver(kick):
    """Facing right, at twice its size on the screen."""
    image = pygame.Surface((300 * FINE, 110 * FINE), pygame.SRCALPHA)

    def limb(color, start, end, radius, end_radius):
        for share in np.linspace(0, 1, 40):
            center = Vector2(start).lerp(end, share) + Vector2(160, 55)
            draw.circle(image, color, center * FINE, (radius + (end_radius - radius) * share) * FINE)

    for swing, suit, fin in ((kick + math.pi, "#0e1822", "#c05a20"), (kick, SUIT, TRIM)):
        knee = Vector2(-14, 2) + Vector2(-42, 0).rotate(-4 + 13 * math.sin(swing))
        ankle = knee + Vector2(-38, 0).rotate(10 + 20 * math.sin(swing - 0.9))
        blade = Vector2(-42, 0).rotate(8 + 32 * math.sin(swing - 1.8))
        limb(suit, (-14, 2), knee, 12, 8.5)
        limb(suit, knee, ankle, 8.5, 5)
        tips = [ankle + blade.rotate(-15), ankle + blade * 0.88, ankle + blade.rotate(15)]
        draw.polygon(
            image, fin, [(point + Vector2(160, 55)) * FINE for point in (ankle - blade * 0.3, *tips)]
        )
    limb(TANK, (-6, -20), (38, -20), 9, 9)
    limb("#fff0a8", (-6, -24), (38, -24), 1.5, 1.5)
    limb(SUIT, (-12, 2), (42, 0), 12.5, 15)
    for strap in (2, 28):
        limb("#3a4c5c", (strap, -27), (strap, 12), 2.5, 2.5)
    limb(TRIM, (-12, 4), (38, 2), 1.8, 1.8)
    limb("#3a4c5c", (46, -21), (74, 10), 2, 2)
    limb(SUIT, (56, -3), (70, -6), 7, 13)
    limb("#e8b48c", (75, -2), (75, 1), 7, 6)
    limb(TRIM, (78, -9), (80, -4), 7, 7)
    limb("#bdf0ff", (79, -9), (81, -4), 4.8, 4.8)
    limb("#243646", (42, 4), (54, 26), 7, 5.5)
    limb("#243646", (54, 26), (84, 24), 5.5, 4)
    limb("#e8b48c", (86, 24), (92, 23), 4.5, 3.5)
    return pygame.transform.smoothscale(image, (300, 110))


def pearl():
    distance = np.hypot(*np.ogrid[-45:46, -45:46])
    ball = np.clip(10.5 - distance, 0, 1)[..., None]
    sheen = 1 - np.hypot(*np.ogrid[-42:49, -41:50])[..., None] / 16 * np.array([0.12, 0.32, 0.2])
    image = pygame.Surface((91, 91), pygame.SRCALPHA)
    pygame.surfarray.pixels3d(image)[:] = 255 * ball * sheen.clip(0) + (1 - ball) * np.array([255, 240, 200])
    pygame.surfarray.pixels_alpha(image)[:] = np.maximum(
        255 * ball[..., 0], 190 * np.exp(-((distance / 20) ** 2))
    )
    return image
