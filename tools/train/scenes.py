"""Synthetic pictures, for what photographs have too little of: clean edges, lines and text."""

import random
import string

from PIL import Image, ImageDraw, ImageFont

SIDE = 384
SUPERSAMPLING = 3

Colour = tuple[int, int, int]


def any_colour(chance: random.Random) -> Colour:
    """From grey to fully saturated."""
    grey, purity = chance.randrange(256), chance.random()
    red, green, blue = (round(grey + purity * (chance.randrange(256) - grey)) for _ in range(3))
    return red, green, blue


def dead_leaves(pen: ImageDraw.ImageDraw, side: int, chance: random.Random) -> None:
    """Overlapping shapes whose sizes follow a power law, as those of objects in photographs do."""
    for _ in range(2500):
        radius = min(side / 4, side / 90 * (1 - chance.random()) ** -0.6)
        x, y = chance.uniform(0, side), chance.uniform(0, side)
        if chance.random() < 0.6:
            pen.circle((x, y), radius, any_colour(chance))
        else:
            corners, turn = chance.randint(3, 5), chance.uniform(0, 360)
            pen.regular_polygon((x, y, radius), corners, turn, any_colour(chance))


def line_art(pen: ImageDraw.ImageDraw, side: int, chance: random.Random) -> None:
    """Patches of parallel strokes."""
    for _ in range(40):
        x, y = chance.uniform(0, side), chance.uniform(0, side)
        along = complex(chance.gauss(0, side / 6), chance.gauss(0, side / 6))
        width, colour = chance.randint(2, 14), any_colour(chance)
        across = 1j * along / abs(along) * (width + chance.uniform(5, 24))
        for stroke in range(chance.randint(1, 14)):
            start = complex(x, y) + stroke * across
            end = start + along
            pen.line((start.real, start.imag, end.real, end.imag), colour, width)


def lettering(pen: ImageDraw.ImageDraw, side: int, chance: random.Random) -> None:
    y = 0
    while y < side:
        size = SUPERSAMPLING * chance.randint(9, 48)
        text = "".join(chance.choices(string.ascii_letters + string.digits + " " * 12, k=90))
        pen.rectangle((0, y, side, side), chance.choice([(255, 255, 255), any_colour(chance)]))
        ink = chance.choice([(0, 0, 0), any_colour(chance)])
        pen.text((0, y), text, ink, ImageFont.load_default(size))
        y += size * 5 // 4


def render(index: int) -> Image.Image:
    chance, side = random.Random(index), SIDE * SUPERSAMPLING
    canvas = Image.new("RGB", (side, side), any_colour(chance))
    (dead_leaves, line_art, lettering)[index % 3](ImageDraw.Draw(canvas), side, chance)
    return canvas.resize((SIDE, SIDE), Image.Resampling.HAMMING)
