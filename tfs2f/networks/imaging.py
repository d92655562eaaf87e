"""Image operations in `keras.ops`, shared by the exported graphs and the augmentation."""

import keras
import numpy as np
from keras import KerasTensor as Tensor
from keras import ops
from PIL import Image

from tfs2f.description import UNKNOWN
from tfs2f.images import LUMA, Size, resize

_PAPER_GRID = 32
_WIDEST_INK = 11  # in cells of that grid; anything darker and wider is taken for a shadow
_DEEPEST_SHADOW = 0.35


def bilinear(pixels: Tensor, start: Tensor, side: Tensor, y: Tensor, x: Tensor) -> Tensor:
    """Looks up a square image whose rows lie end to end in `pixels`, from index `start` on.

    `y` and `x` must lie within it. Unlike `ops.image.map_coordinates` this fetches a pixel's
    channels together, and converts to TFLite's built-in operators.
    """
    top, left = ops.floor(y), ops.floor(x)
    down, right = y - top, x - left
    if len(pixels.shape) == 2:
        down, right = down[..., None], right[..., None]
    corner = ops.cast(top * side + left, "int32") + start
    row = ops.cast(side, "int32")
    a, b, c, d = (
        ops.cast(_gather(pixels, index), "float32")
        for index in (corner, corner + 1, corner + row, corner + (row + 1))
    )
    upper, lower = a + (b - a) * right, c + (d - c) * right
    return upper + (lower - upper) * down


def _gather(values: Tensor, indices: Tensor) -> Tensor:
    if keras.backend.backend() == "tensorflow":
        import tensorflow as tf

        return tf.gather(values, indices)  # ops.take spends three operators on negative indices
    return ops.take(values, indices, axis=0)


def resized(images: Tensor, side: int) -> Tensor:
    """Bilinear. At exactly half the size, that is the mean of each 2 × 2 block."""
    return ops.image.resize(images, (side, side))


def brightness(colours: Tensor) -> Tensor:
    """Of RGB along the last axis, which is kept."""
    return ops.sum(colours * LUMA[:, 0], -1, keepdims=True)


def blurred(images: Tensor, sigma: float) -> Tensor:
    """A Gaussian blur of square images, as two matrix products."""
    places = np.arange(images.shape[1])
    band = np.exp(-(((places[:, None] - places) / sigma) ** 2) / 2).round(6)
    band = (band / band.sum(1, keepdims=True)).astype(np.float32)
    return _filtered(images, band, band)


def as_delivered(photos: Tensor, size: Size) -> Tensor:
    """Square photos at `size`, through the very filter that makes a user's photo."""
    side = photos.shape[1]
    impulses = Image.fromarray(np.eye(side, dtype=np.float32))
    across, down = (np.array(resize(impulses, (side, length))) for length in size)
    return _filtered(photos, down, across)


def _filtered(images: Tensor, down: np.ndarray, across: np.ndarray) -> Tensor:
    planes = ops.transpose(images, (0, 3, 1, 2))
    return ops.transpose(ops.matmul(ops.matmul(down, planes), across.T), (0, 2, 3, 1))


def even_paper(sketch: Tensor, inside: Tensor | float = 1.0) -> Tensor:
    """White paper and full-strength strokes, whatever the light. White where not `inside`."""
    side = sketch.shape[1]
    half = resized(sketch * inside, side // 2)
    cell = max(1, side // 2 // _PAPER_GRID)
    brightest = ops.max_pool(half, cell, cell)
    # A closing wipes out the ink, and leaves the edges of shadows where they are.
    paper = -_widened(-_widened(brightest))
    paper = ops.maximum(paper, _DEEPEST_SHADOW * ops.max(paper, (1, 2, 3), keepdims=True) + 0.01)
    ink = ops.relu(0.95 - sketch / resized(paper, side)) * inside
    # On the face alone, since the desk may show at the frame's edge.
    face = ink[:, side * 5 // 16 : side * 13 // 16, side // 4 : side * 3 // 4]
    strongest = ops.max(resized(face, side // 4), (1, 2, 3), keepdims=True)
    return ops.relu(1 - ink * (0.78 / ops.maximum(strongest, 0.15)))


def _widened(grid: Tensor) -> Tensor:
    rows = ops.max_pool(grid, (1, _WIDEST_INK), 1, "same")
    return ops.max_pool(rows, (_WIDEST_INK, 1), 1, "same")


def mean_colours(photos: Tensor, regions: Tensor) -> Tensor:
    """(n, regions, 3), with `UNKNOWN` for a region that is next to empty."""
    area = ops.sum(regions, (1, 2))[..., None]
    sums = ops.stack([ops.sum(regions * photos[..., i : i + 1], (1, 2)) for i in range(3)], -1)
    return ops.where(area > 2, sums / ops.maximum(area, 2), UNKNOWN)
