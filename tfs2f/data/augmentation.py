"""Random changes to a pair, in `keras.ops` so that tf.data and JAX run the same code.

NumPy draws the numbers and the graph applies them, which makes every batch a function of the
seed and the step alone.
"""

import numpy as np
from keras import KerasTensor as Tensor
from keras import ops
from pydantic import Field, NonNegativeFloat

from tfs2f.settings import Settings

# A warp is given at the knots of this many rows and columns, and interpolated in between.
KNOTS = 33
_WARP_CELLS = 7


class Augmentation(Settings):
    """Lengths are shares of the picture's side. What moves, moves in sketch and photo alike."""

    degrees: NonNegativeFloat = 7
    shift: NonNegativeFloat = 0.04
    flip: bool = True
    zoom: float = Field(0, ge=0, lt=1)
    warp: NonNegativeFloat = 0
    # The sketch alone: darker or lighter strokes, greyer or whiter paper, softer or harder pencil.
    gamma: NonNegativeFloat = 0
    paper: float = Field(0, ge=0, lt=1)
    softness: NonNegativeFloat = 0
    graft: float = Field(0, ge=0, le=1)  # the chance that each part of a face is someone else's


def draw(settings: Augmentation, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """One pair's changes: the (y, x) in [-0.5, 0.5] that each knot shows, and a style."""
    line = np.linspace(-0.5, 0.5, KNOTS)
    knots = np.stack(np.meshgrid(line, line, indexing="ij"), -1)

    angle = np.radians(random.uniform(-1, 1) * settings.degrees)
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    zoom = 1 + random.uniform(-1, 1, 2) * settings.zoom
    knots = knots @ rotation * zoom + random.uniform(-1, 1, 2) * settings.shift

    bumps = np.exp(
        -(((line[:, None] - np.linspace(-0.5, 0.5, _WARP_CELLS)) * _WARP_CELLS) ** 2) / 2
    )
    bumps /= np.linalg.norm(bumps, axis=1, keepdims=True)
    pushes = random.normal(0, settings.warp, (2, _WARP_CELLS, _WARP_CELLS))
    knots += (bumps @ pushes @ bumps.T).transpose(1, 2, 0)

    if random.random() < 0.5 and settings.flip:
        knots[..., 1] *= -1
    style = random.uniform(-1, 1, 3) * (settings.gamma, settings.paper, settings.softness)
    return knots.astype(np.float32), style.astype(np.float32)


def augment(pairs: Tensor, knots: Tensor, style: Tensor, side: int) -> tuple[Tensor, Tensor]:
    """From uint8 grey + RGB `pairs` of any square size to sketches and photos in [0, 1]."""
    centres = (np.arange(side) + 0.5) / side * (KNOTS - 1)
    spread = np.maximum(0, 1 - np.abs(centres[:, None] - np.arange(KNOTS))).astype(np.float32)
    y, x = (
        (ops.matmul(ops.matmul(spread, knots[..., axis]), spread.T) + 0.5) * pairs.shape[1] - 0.5
        for axis in (0, 1)
    )
    values = _sample(pairs, y, x) / 255
    return _restyle(values[..., :1], style), values[..., 1:]


def _restyle(sketch: Tensor, style: Tensor) -> Tensor:
    gamma, paper, softness = (style[:, index, None, None, None] for index in range(3))
    padded = ops.pad(sketch, ((0, 0), (1, 1), (1, 1), (0, 0)), "reflect")
    blurred = (padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]) / 3
    blurred = (blurred[:, :, :-2] + blurred[:, :, 1:-1] + blurred[:, :, 2:]) / 3
    sketch = ops.clip(sketch + softness * (blurred - sketch), 0, 1)
    return ops.minimum(sketch ** ops.exp(gamma) * (1 + paper), 1)


def _sample(images: Tensor, y: Tensor, x: Tensor) -> Tensor:
    """Bilinear look-up that mirrors at the border. It fetches a pixel's channels together, which
    `ops.image.map_coordinates` does one by one at several times the cost."""
    count, side, _, channels = images.shape
    last = side - 1
    y, x = (ops.clip(last - ops.abs(last - ops.abs(at)), 0, last - 0.001) for at in (y, x))
    top, left = ops.floor(y), ops.floor(x)
    down, right = (y - top)[..., None], (x - left)[..., None]
    starts = np.arange(count, dtype=np.int32)[:, None, None] * side * side
    corner = ops.cast(top * side + left, "int32") + starts
    pixels = ops.reshape(images, (-1, channels))
    a, b, c, d = (
        ops.cast(ops.take(pixels, corner + offset, axis=0), "float32")
        for offset in (0, 1, side, side + 1)
    )
    upper, lower = a + (b - a) * right, c + (d - c) * right
    return upper + (lower - upper) * down
