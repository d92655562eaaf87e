"""Made-up drawings for the aligner: crude faces that it must find, and things that it must not."""

import functools
import string
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.interpolate import make_interp_spline

SIDE = 300
Point = tuple[float, float]


class _Pen:
    """Draws with an unsteady hand. The canvas runs from -1 to 1."""

    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self._image = Image.new("L", (2 * SIDE,) * 2, 255)
        self._draw = ImageDraw.Draw(self._image)
        self._width = round(np.exp(random.uniform(np.log(2), np.log(13))))
        self._ink = int(random.uniform(0, 1) ** 2 * 130)
        self._shake = random.uniform(0, 0.012)

    def between(self, low: float, high: float) -> float:
        return float(self.random.uniform(low, high))

    def maybe(self, chance: float = 0.5) -> bool:
        return bool(self.random.random() < chance)

    def line(self, *points: Point, smooth: bool = False, filled: bool = False) -> None:
        path = np.array(points) + self.random.normal(0, self._shake, (len(points), 2))
        if smooth and len(path) > 2:
            path = make_interp_spline(np.linspace(0, 1, len(path)), path, 2)(np.linspace(0, 1, 50))
        pixels = ((path + 1) * SIDE).ravel().tolist()
        if filled:
            self._draw.polygon(pixels, self._ink)
        self._draw.line(pixels, self._ink, self._width, "curve")

    def arc(
        self,
        x: float,
        y: float,
        wide: float,
        tall: float,
        turns: Point = (0, 1),
        filled: bool = False,
    ) -> None:
        angles = np.linspace(*turns, 11) * 2 * np.pi
        points = zip(x + wide * np.cos(angles), y + tall * np.sin(angles), strict=True)
        self.line(*points, smooth=True, filled=filled)

    def box(self, left: float, top: float, right: float, bottom: float) -> None:
        self.line((left, top), (right, top), (right, bottom), (left, bottom), (left, top))

    def rays(
        self, y: float, inner: float, outer: float, count: float, turns: Point = (0, 1)
    ) -> None:
        for angle in np.linspace(*turns, int(count), endpoint=False) * 2 * np.pi:
            self.line(*((r * np.cos(angle), y + r * np.sin(angle)) for r in (inner, outer)))

    def finish(self) -> Image.Image:
        return self._image.reduce(2)


def face(random: np.random.Generator) -> tuple[Image.Image, np.ndarray]:
    """A face as someone who cannot draw would make it, and its landmarks in pixels."""
    pen = _Pen(random)
    eye, mouth = pen.between(0.15, 0.21), pen.between(0.3, 0.46)
    wide, tall = eye * pen.between(1.9, 2.7), pen.between(0.53, 0.72)
    pen.arc(0, 0.04, wide, tall, (0, 1) if pen.maybe(0.7) else (-0.08, 0.58))
    size, open_ = eye * pen.between(0.25, 0.55), pen.between(0.35, 1)
    dots, brows, ears, glasses = (pen.maybe(chance) for chance in (0.2, 0.75, 0.5, 0.12))
    for side in (-1, 1):
        x = side * eye
        if not dots:
            pen.arc(x, 0, size, size * open_)
        pen.arc(x, 0, size * 0.25, size * 0.25, filled=True)
        if brows:
            pen.arc(x, -size * open_ - 0.03, size * 1.2, pen.between(0.01, 0.05), (0.52, 0.98))
        if ears:
            pen.arc(side * wide, 0.08, side * 0.07, 0.11, (-0.25, 0.25))
        if glasses:
            pen.arc(x, 0, eye * 0.8, eye * 0.65)
        if pen.maybe(0.6):
            pen.line(
                (side * 0.2, tall), (side * 0.22, tall + 0.15), (side * 0.7, 0.97), smooth=True
            )
    tip, flare = mouth * pen.between(0.5, 0.7), pen.between(0.04, 0.1)
    if pen.maybe():
        pen.line(
            (0, 0.03), (random.choice([-1, 1]) * flare, tip), (0, tip + 0.02), smooth=pen.maybe()
        )
    elif pen.maybe(0.85):
        pen.arc(0, tip - 0.03, flare, 0.04, (-0.05, 0.55))
    half, smile = eye * pen.between(0.6, 1.2), pen.between(-0.02, 0.09)
    for lip in (0, -0.04, 0.05)[: random.choice([1, 3])]:
        pen.line((-half, mouth - smile), (0, mouth + lip), (half, mouth - smile), smooth=True)
    _hair(pen, wide, tall)
    return pen.finish(), (np.array([(-eye, 0), (eye, 0), (0, mouth)]) + 1) * SIDE / 2


def _hair(pen: _Pen, wide: float, tall: float) -> None:
    if pen.maybe(0.25):
        pen.rays(0, tall - 0.1, tall + 0.12, pen.between(6, 30), (0.6, 0.92))
    elif pen.maybe(0.85):
        length, parting = pen.between(-0.1, 0.8), pen.between(-0.2, 0.2)
        for side in (-1, 1):
            for out in np.linspace(-0.06, 0.14, int(pen.between(1, 9))):
                top, bend = (
                    (parting, 0.14 - tall - out * 1.5),
                    (side * (wide * 0.8 + out), -0.35 - out),
                )
                pen.line(top, bend, (side * (wide + 0.05 + out), length), smooth=True)


def thing(random: np.random.Generator) -> Image.Image:
    pen = _Pen(random)
    kinds = (_house, _plant, _vehicle, _round_thing, _animal, _fish, _shapes, _shapes, _scribble)
    kinds[random.integers(len(kinds))](pen)
    return pen.finish()


def _house(pen: _Pen) -> None:
    wide, eaves, window = pen.between(0.35, 0.7), pen.between(-0.4, 0), pen.between(0.06, 0.13)
    pen.box(-wide, eaves, wide, 0.7)
    pen.line((-wide - 0.08, eaves), (0, eaves - pen.between(0.2, 0.5)), (wide + 0.08, eaves))
    pen.box(-0.1, pen.between(0.25, 0.45), 0.1, 0.7)
    panes, y = pen.maybe(), eaves + 0.22
    for x in (-wide / 2, wide / 2):
        pen.box(x - window, y - window, x + window, y + window)
        if panes:
            pen.line((x - window, y), (x + window, y), (x, y), (x, y - window), (x, y + window))


def _plant(pen: _Pen) -> None:
    size = pen.between(0.2, 0.45)
    for x in (-0.06, 0.06)[: 1 + pen.maybe()]:
        pen.line((x, size - 0.3), (x * 0.7, 0.5), (x * 2, 0.9), smooth=True)
    petal = size * pen.between(0.3, 0.6)
    for turn in np.linspace(0, 1, int(pen.between(5, 12)), endpoint=False):
        x, y = size * np.cos(turn * 2 * np.pi), size * np.sin(turn * 2 * np.pi) - 0.3
        pen.arc(x, y, petal, petal, (turn - 0.35, turn + 0.35))
    for _ in range(int(pen.between(0, 5))):
        pen.arc(pen.between(-size, size) / 2, pen.between(-0.45, -0.15), 0.06, 0.06)


def _vehicle(pen: _Pen) -> None:
    roof, wheel = pen.between(-0.45, -0.2), pen.between(0.1, 0.25)
    if pen.maybe(0.75):
        pen.box(-0.8, -0.05, 0.8, 0.3)
        pen.line((-0.5, -0.05), (-0.3, roof), (0.3, roof), (0.5, -0.05), smooth=pen.maybe())
    else:
        pen.line((-0.45, 0.3), (-0.15, roof), (0, 0.3), (0.3, roof), (0.45, 0.3))
    for x in (-0.45, 0.45):
        for size in (wheel, wheel / 3)[: 1 + pen.maybe()]:
            pen.arc(x, 0.3, size, size)


def _round_thing(pen: _Pen) -> None:
    """A sun, a clock, a cup, or a head with no face in it."""
    size = pen.between(0.3, 0.65)
    pen.arc(0, 0, size * pen.between(0.7, 1), size)
    if pen.maybe():
        pen.rays(0, size * pen.between(0.8, 1.2), size * pen.between(0.9, 1.5), pen.between(6, 20))
    if pen.maybe(0.3):
        pen.line((pen.between(-0.3, 0.3), -0.25), (0, 0), (0.25, pen.between(-0.3, 0.3)))
    elif pen.maybe():
        _hair(pen, size * 0.8, size)
    elif pen.maybe():
        pen.arc(size, 0, 0.2, 0.2, (-0.25, 0.25))


def _animal(pen: _Pen) -> None:
    size, y = pen.between(0.25, 0.55), pen.between(-0.3, 0)
    pen.arc(0, y, size, size * 0.85)
    pointed = pen.maybe(0.7)
    for side in (-size, size):
        if pointed:
            pen.line(
                (side * 0.9, y - size * 0.4),
                (side * 0.8, y - size * 1.3),
                (side * 0.3, y - size * 0.8),
            )
        else:
            pen.arc(side * 0.45, y - size * 1.3, size * 0.2, size * 0.6)
        pen.arc(side * 0.4, y - size * 0.15, size * 0.12, size * 0.12, filled=pen.maybe())
        for tilt in (0.05, 0.25, 0.45):
            pen.line((side * 0.25, y + size * 0.25), (side * 1.3, y + size * tilt))
        pen.arc(side * 0.15, y + size * 0.35, size * 0.15, size * 0.12, (0, 0.5))
    if pen.maybe():
        pen.arc(0.1, y + size + 0.3, size * 1.2, 0.4)


def _fish(pen: _Pen) -> None:
    tall = pen.between(0.2, 0.45)
    pen.arc(-0.15, 0, 0.55, tall)
    pen.line((0.4, 0), (0.8, -tall), (0.8, tall), (0.4, 0))
    pen.arc(-0.45, -0.05, 0.04, 0.04, filled=pen.maybe())


def _shapes(pen: _Pen) -> None:
    for _ in range(int(pen.between(1, 12))):
        x, y = pen.random.normal(0, 0.3, 2)
        wide, tall = np.exp(pen.random.uniform(-3, -0.5) + pen.random.normal(0, 0.3, 2))
        if pen.maybe(0.4):
            pen.arc(x, y, wide, tall, (0, pen.between(0.4, 1.4)), filled=pen.maybe(0.15))
        elif pen.maybe():
            pen.box(x - wide, y - tall, x + wide, y + tall)
        else:
            for shift in np.linspace(0, wide, int(pen.between(1, 14))):
                pen.line((x + shift, y - tall), (x + shift - wide, y + tall))


def _scribble(pen: _Pen) -> None:
    points = pen.random.normal(0, 0.35, (int(pen.between(3, 30)), 2))
    pen.line(*map(tuple, points), smooth=pen.maybe(0.7))


def writing(random: np.random.Generator, lines: int) -> Image.Image:
    """So many lines of nonsense, in print or in a hand."""
    size = int(np.exp(random.uniform(np.log(8), np.log(48))))
    image = Image.new("L", (SIDE, min(400, round(lines * size * 1.4))), 255)
    draw, font = ImageDraw.Draw(image), _font(random.integers(1 << 30) % len(_fonts()), size)
    letters = list(string.ascii_lowercase * 3 + string.ascii_uppercase + string.digits + " " * 20)
    by_hand = random.random() < 0.3
    for y in range(0, image.height - size, round(size * 1.4)):
        if by_hand:
            along = np.arange(0, SIDE * random.uniform(0.5, 1), size / 5)
            loops = np.stack([along, np.full_like(along, y + size / 2)], 1)
            draw.line((loops + random.normal(0, size / 5, loops.shape)).ravel().tolist(), 30)
        else:
            draw.text((4, y), "".join(random.choice(letters, 2 * SIDE // size)), 0, font)
    return image


@functools.cache
def _fonts() -> list[Path]:
    return sorted(Path(matplotlib.get_data_path(), "fonts", "ttf").glob("DejaVuS*-*.ttf"))


@functools.cache
def _font(index: int, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_fonts()[index], size)
