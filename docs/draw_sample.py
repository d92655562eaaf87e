"""Draws tfs2f/sample-sketch.png, a face that belongs to nobody, from curves and pencil strokes.

Coordinates are in the 200 × 250 frame, with the eyes at (75, 125) and (125, 125).
"""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter

from tfs2f.images import SAMPLE_SKETCH, resize

SCALE = 6
Points = Sequence[tuple[float, float]] | np.ndarray
random = np.random.default_rng(7)
paper = Image.new("RGB", (200 * SCALE, 250 * SCALE), "white")
pencil = ImageDraw.Draw(paper, "RGBA")


def curve(points: Points, count: int = 60) -> np.ndarray:
    spline = make_interp_spline(np.linspace(0, 1, len(points)), points, min(2, len(points) - 1))
    return np.asarray(spline(np.linspace(0, 1, count)))


def stroke(points: Points, pressure: float, width: float = 0.6) -> None:
    path = [tuple(point) for point in curve(points) * SCALE]
    pencil.line(path, (25, 25, 25, int(255 * pressure)), max(1, round(width * SCALE)))


def line(points: Points, pressure: float, width: float = 0.7) -> None:
    """An outline, gone over a few times."""
    for _ in range(3):
        stroke(np.array(points) + random.normal(0, 0.22, (len(points), 2)), pressure / 2, width)


def strands(first: Points, second: Points, count: int, pressure: float, length: float) -> None:
    """Strokes that run between two guide curves."""
    for _ in range(count):
        mix, start = random.random(), random.uniform(-length, 1)
        path = curve(first) * mix + curve(second) * (1 - mix)
        part = path[max(0, int(start * 60)) : max(0, int((start + length) * 60))]
        if len(part) > 3:
            ends = part[[0, len(part) // 2, -1]] + random.normal(0, 0.45, (3, 2))
            stroke(ends, pressure * random.uniform(0.4, 1), random.uniform(0.3, 0.7))


def shade(x: float, y: float, wide: float, tall: float, count: int, pressure: float = 0.1) -> None:
    for centre in random.normal((x, y), (wide / 2, tall / 2), (count, 2)):
        reach = np.array([1.3, -1.9]) * random.uniform(0.6, 1.4)
        stroke(np.array([centre - reach, centre + reach]), pressure, 0.5)


def disc(x: float, y: float, radius: float, grey: int) -> None:
    pencil.circle((x * SCALE, y * SCALE), radius * SCALE, (grey,) * 3)


def half_face(side: int) -> None:
    def at(*points: tuple[float, float]) -> Points:
        """x counts outwards from the middle of the face."""
        return [(100 + side * x, y) for x, y in points]

    line(at((53, 112), (53, 140), (49, 168), (39, 192), (19, 210), (0, 215)), 0.7, 0.9)
    strands(
        at((52, 130), (48, 168), (37, 192), (8, 213)),
        at((49, 130), (43, 166), (33, 188), (8, 209)),
        60,
        0.13,
        0.2,
    )
    # Neck and collar
    line(at((36, 196), (35, 215), (38, 232)), 0.6)
    line(at((37, 224), (52, 234), (76, 241), (100, 250)), 0.6)
    line(at((39, 227), (34, 241), (24, 251)), 0.55)
    line(at((45, 230), (41, 243), (34, 251)), 0.45)
    shade(100 + side * 14, 219, 17, 5, 110, 0.06)
    shade(100 + side * 29, 212, 4, 8, 40)
    # Eye and brow
    disc(100 + side * 25, 124.6, 4.6, 75)
    disc(100 + side * 25, 124.6, 2.5, 20)
    disc(101.3 + side * 25, 123.4, 0.9, 235)
    line(at((14, 127.5), (19, 122), (26, 120.4), (33, 122.2), (38, 125.5)), 1, 1.5)
    line(at((14, 127.5), (20, 128.6), (28, 129.2), (37, 126)), 0.5)
    line(at((14, 123.5), (20, 118.6), (28, 117.4), (37, 121)), 0.45)
    shade(100 + side * 25, 132.5, 9, 1.5, 20, 0.04)
    shade(100 + side * 12, 120, 3, 8, 40, 0.06)
    strands(
        at((11, 107), (22, 103), (34, 102), (44, 108)),
        at((11, 112), (22, 109), (34, 107), (44, 109)),
        120,
        0.3,
        0.3,
    )
    # Nose
    strands(at((9, 124), (7, 138), (10, 151)), at((12, 126), (11, 138), (14, 151)), 40, 0.13, 0.4)
    line(at((11, 151), (15, 157), (14.5, 162), (11, 163.5)), 0.6)
    line(at((10, 162), (7, 160.8), (4, 162.6)), 1, 1.6)
    line(at((4, 163), (2, 164.4), (0, 164.8)), 0.45)
    shade(100 + side * 4, 163, 6, 2, 22)
    # Mouth
    upper = at((0, 178.4), (4.5, 176.8), (12, 179), (20, 182.4))
    parting = at((0, 184), (5, 183.2), (12, 183.4), (21, 182.3))
    lower = at((0, 191.8), (7, 191.2), (14, 188), (20, 182.8))
    line(upper, 0.4)
    line(parting, 0.95, 1.1)
    line(lower, 0.4)
    strands(upper, parting, 45, 0.2, 0.5)
    strands(parting, lower, 35, 0.13, 0.5)
    shade(100 + side * 4, 195.5, 7, 1.5, 28, 0.06)


def hair() -> None:
    """A bob, parted on one side."""
    left_outer = [(112, 30), (76, 32), (44, 60), (29, 110), (26, 165), (38, 212)]
    left_inner = [(116, 66), (96, 77), (70, 92), (50, 116), (50, 165), (63, 205)]
    right_outer = [(113, 30), (138, 37), (161, 66), (171, 112), (174, 165), (163, 212)]
    right_inner = [(117, 66), (130, 76), (143, 94), (152, 122), (150, 165), (137, 205)]
    strands(left_outer, left_inner, 1900, 0.3, 0.2)
    strands(right_outer, right_inner, 1500, 0.3, 0.2)


if __name__ == "__main__":
    half_face(-1)
    half_face(1)
    hair()
    ink = 255 - np.asarray(paper.convert("L"), float)
    grain = gaussian_filter(random.normal(0, 1, ink.shape), 1.5)
    ink = gaussian_filter(ink, 1) * (1 + 0.06 * grain / grain.std())
    drawing = Image.fromarray((252 - ink).clip(0, 255).astype(np.uint8))
    resize(drawing, (400, 500)).save(SAMPLE_SKETCH, optimize=True)
