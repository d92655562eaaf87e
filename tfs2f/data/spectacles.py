"""Made-up wire spectacles. A pencil draws a bright wire as dark as a black frame, and the
training sets have too few of them for a generator to learn that."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from tfs2f.frame import FRAME, LANDMARKS
from tfs2f.images import resize

_METALS = np.array([(150, 125, 85), (140, 135, 130), (105, 75, 55), (60, 55, 55)])
_DRAWN_AT = 4  # times the size, for even lines
_BRIDGE = (slice(112, 132), slice(96, 104))  # in the frame
_BARE = 0.8  # a stroke across the bridge leaves less of the paper's brightness


def wears_some(sketch: np.ndarray) -> bool:
    """Or has a fringe or shading where they would sit."""
    bridge = np.asarray(resize(Image.fromarray(sketch), FRAME))[_BRIDGE]
    return bool(bridge.mean(1).min() < _BARE * np.percentile(sketch, 90))


def put_on(photo: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The square uint8 photo with spectacles, and white paper with a drawing of them alone."""
    side = len(photo)
    rims, wires = _outlines(random)
    wire = _stroked(rims + wires, random.uniform(0.9, 1.7), side)
    glass = _stroked(rims, None, side)
    shadow = ndimage.gaussian_filter(np.roll(wire, random.integers(1, 6), 0), (1.5, 1.5, 0))
    # The wire is in the light that the face is in, and glints here and there.
    light = ndimage.uniform_filter(photo.mean(-1, keepdims=True), (side // 6, side // 6, 1)) / 150
    glints = np.exp(_unevenness(side, 40, random) * 0.45)
    metal = _METALS[random.integers(len(_METALS))] * light * glints
    behind = photo * (1 - 0.8 * shadow * random.uniform(0.3, 1))
    behind += glass * (random.uniform(0, 12) - behind * random.uniform(0.03, 0.12))
    worn = behind + (metal - behind) * wire

    width = random.uniform(1, 2.8)
    ink = _stroked(rims + wires, width, side)
    if width > 2:  # drawn by its two edges
        ink -= _stroked(rims + wires, width - 1.5, side) * random.random()
    pressure = random.uniform(0.5, 0.85) + 0.12 * _unevenness(side, 90, random)
    drawing = 255 * (1 - ink * pressure)
    return worn.clip(0, 255).astype(np.uint8), drawing.clip(0, 255).astype(np.uint8)


def _outlines(random: np.random.Generator) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The two rims; and the bridge and the arms. Points are (x, y) in the frame."""
    width, height, squareness, taper, gap, drop = random.uniform(
        (18, 11, 2, 0, 4, 0), (22, 19, 3.4, 0.2, 6.5, 4)
    )
    angles = np.linspace(0, 2 * np.pi, 60)
    circle = np.stack([np.cos(angles), np.sin(angles)], 1)
    rim = np.sign(circle) * np.abs(circle) ** (2 / squareness)
    rim[:, 0] += taper * np.maximum(rim[:, 1], 0) ** 2 * (0.6 - rim[:, 0])  # room for the nose
    rim = rim * (width, height) + (gap + width, drop)
    inner, outer = rim[np.argmin(rim @ (1, 0.4))], rim[np.argmax(rim @ (1, -0.4))]
    bridge = np.array([inner, inner * (0.5, 1) - (0, 1.5), inner * (0, 1) - (0, 2)])
    arm = np.array([outer, outer + (3, 0), (max(55, outer[0] + 5), outer[1] + 2)])
    middle = LANDMARKS[:2].mean(0) + random.normal(0, 0.7, 2)

    def on_both_sides(*lines: np.ndarray) -> list[np.ndarray]:
        return [middle + line * (sign, 1) for line in lines for sign in (-1, 1)]

    return on_both_sides(rim), on_both_sides(bridge, arm)


def _stroked(lines: list[np.ndarray], width: float | None, side: int) -> np.ndarray:
    """How much of each pixel the lines cover; or, without a width, their insides."""
    canvas = Image.new("L", (FRAME[0] * _DRAWN_AT, FRAME[1] * _DRAWN_AT))
    pen = ImageDraw.Draw(canvas)
    for line in lines:
        points = (line * _DRAWN_AT).ravel().tolist()
        if width:
            pen.line(points, 255, round(width * _DRAWN_AT), "curve")
        else:
            pen.polygon(points, 255)
    covered = canvas.resize((side, side), Image.Resampling.BILINEAR)
    return np.asarray(covered, np.float32)[..., None] / 255


def _unevenness(side: int, cells: int, random: np.random.Generator) -> np.ndarray:
    noise = Image.fromarray(random.standard_normal((cells, cells), np.float32))
    return np.asarray(noise.resize((side, side)))[..., None]
