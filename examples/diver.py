"""Swim with the arrow keys or WASD. The school parts around you, and circles a pearl when you are near one.

Run `pip install pygame-ce`, then `python examples/diver.py`.
"""

import pygame
from diver_art import Art
from pygame import Vector2

from teem.adapters.pygame import PixelWorld

WINDOW, LEVEL, WATER_LINE = (960, 540), (1920, 660), 50
SEABED = [(0, 500), (160, 550), (420, 580), (700, 545), (900, 560), (1250, 565), (1560, 545), (1920, 510)]
BOULDERS = [((330, 565), 70), ((425, 580), 45), ((1400, 565), 70), ((1800, 520), 60)]
RUINS = [pygame.Rect(760, 420, 54, 160), pygame.Rect(930, 475, 54, 105), pygame.Rect(735, 398, 104, 24)]
PEARLS = [(1230, 290), (420, 280), (1620, 270)]
SPEED, AGILITY, REACH = 160, 3.0, 36  # pixels a second, 1/s and pixels
# Closer together, and less wary of walls, than in the open sea. These are in pixels and seconds.
HABITS = {
    "separation": {"radius": 44},
    "circle": {"radius": 150},
    "avoid_solids": {"look_ahead": 0.6},
    "avoid_bounds": {"look_ahead": 0.8},
    "keep_in_water": {"look_ahead": 0.5},
}
KEYS = {
    **dict.fromkeys((pygame.K_LEFT, pygame.K_a), (-1, 0)),
    **dict.fromkeys((pygame.K_RIGHT, pygame.K_d), (1, 0)),
    **dict.fromkeys((pygame.K_UP, pygame.K_w), (0, -1)),
    **dict.fromkeys((pygame.K_DOWN, pygame.K_s), (0, 1)),
}


class Game:
    def __init__(self, screen):
        self.screen, self.held, self.is_over = screen, set(), False
        self.place, self.velocity, self.score = Vector2(200, 260), Vector2(), 0
        self.art = Art(LEVEL, WATER_LINE, SEABED, BOULDERS, RUINS)

        sea = self.sea = PixelWorld(LEVEL, view="side", water_line=WATER_LINE, seed=3)
        sea.add_polygon([*SEABED, LEVEL, (0, LEVEL[1])])
        sea.add_solid(RUINS)
        for center, radius in BOULDERS:
            sea.add_circle(center, radius)
        self.school = sea.add("sardine", count=160, length=36, at=(680, 240), radius=200, velocities=(-90, 0))
        self.school.set(body={"color": "#3f8fc8"}, behaviors=HABITS)
        for name, home in (("west", (380, 430)), ("east", (1560, 430))):
            sea.add("clownfish", count=5, length=34, at=home, radius=50, name=name).tether(home, 170)
        self.diver = sea.add_threat(self.place, 170, style="run_around")
        self.pearl = sea.add_marker(PEARLS[0])
        self.zone = sea.add_trigger(PEARLS[0], 520, mode="cluster", around=self.pearl, groups=self.school)
        sea.prepare(screen)

    def frame(self, dt):
        for event in pygame.event.get():
            key = getattr(event, "key", None)
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                self.is_over = True
            elif key in KEYS:
                (self.held.add if event.type == pygame.KEYDOWN else self.held.discard)(key)
        self.swim(dt)
        self.diver.at = self.place
        if self.place.distance_to(self.pearl.at) < REACH:
            self.score += 1
            self.pearl.at = self.zone.at = PEARLS[self.score % len(PEARLS)]
        self.sea.step(dt)
        self.draw()

    def swim(self, dt):
        wish = sum((Vector2(KEYS[key]) for key in self.held), Vector2())
        self.velocity = self.velocity.lerp(wish.normalize() * SPEED if wish else wish, min(AGILITY * dt, 1))
        x, y = self.place + self.velocity * dt
        self.place = self.sea.clear_of_solids((x, max(y, WATER_LINE)), radius=36)

    def draw(self):
        sea, screen, time = self.sea, self.screen, self.sea.world.time
        sea.center_on(self.place, screen)
        self.art.draw_water(screen, sea.camera, time)
        self.art.draw_pearl(screen, sea.to_screen(self.pearl.at), time)
        sea.draw(screen)
        self.art.draw_diver(screen, sea.to_screen(self.place), self.velocity, time)
        self.art.draw_score(screen, self.score)


def main():
    pygame.display.init()
    pygame.font.init()
    pygame.display.set_caption("Follow the school")
    game, clock = Game(pygame.display.set_mode(WINDOW)), pygame.time.Clock()
    while not game.is_over:
        game.frame(min(clock.tick(60) / 1000, 0.1))
        pygame.display.flip()


if __name__ == "__main__":
    main()
