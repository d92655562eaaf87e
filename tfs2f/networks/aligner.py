"""Finding the face on a page, and warping it into the standard frame.

The locator sees the whole page, small, and says roughly where the face is and which way up. The
refiner sees that place upright, and marks the eyes and the mouth. Points are (x, y), as shares
of the picture's side.
"""

from pathlib import Path
from typing import Self

import keras
import numpy as np
import safetensors.numpy
from keras import KerasTensor as Tensor
from keras import layers, ops

from tfs2f.files import write_atomically
from tfs2f.frame import EYE_DISTANCE, FRAME, LANDMARKS, PAGE_SIDE, SKETCH_SIDE, VIEWS
from tfs2f.networks.imaging import bilinear, even_paper, resized

SHIPPED_WEIGHTS = Path(__file__).with_name("aligner.safetensors")

_LEVELS = 4  # the page and its halvings
_LOOKS = 2  # the second makes the result all but independent of the locator's error
# A turned head has its eyes closer together. Past this ratio its mouth sets the scale.
_LONGEST_FACE = 1.28
# Artists often draw the eyes too far apart. Below the frame's own ratio, the mouth has an equal
# say in the scale, down to a limit that keeps a cartoon's eyes near their place.
_USUAL_FACE = float(LANDMARKS[2, 1] - LANDMARKS[0, 1]) / EYE_DISTANCE
_SHORTEST_FACE = 0.9
# On validation, faces score above 7 and things unlike any in training up to about 4.
_CAUTION = 4


def build_locator() -> keras.Model:
    """For each cell of a grid: a logit that the point between the eyes lies in it, that point's
    offset in cells, the log of the eye distance, and the direction from left eye to right."""
    page = keras.Input((VIEWS.page, VIEWS.page, 1))
    maps = _encoder(page, (16, 32, 48, 64, 96), "locate")
    x = _merged(maps[-1], maps[-2], "locate")
    cells = layers.Conv2D(6, 1, kernel_initializer="zeros", dtype="float32", name="cells")(x)
    return keras.Model(page, cells, name="locator")


def build_refiner() -> keras.Model:
    """The three landmarks, and logits for "a face" and "light lines on a dark ground"."""
    crop = keras.Input((VIEWS.crop, VIEWS.crop, 1))
    maps = _encoder(crop, (16, 32, 48, 64, 96), "refine")
    x = _merged(_merged(maps[3], maps[2], "refine2"), maps[1], "refine1")
    heat = layers.Conv2D(3, 1, dtype="float32", name="heat")(x)
    grid = cell_centres(heat.shape[1])
    chances = ops.softmax(ops.transpose(ops.reshape(heat, (-1, len(grid), 3)), (0, 2, 1)))
    verdicts = layers.Dense(2, dtype="float32", name="verdicts")(layers.Flatten()(maps[-1]))
    return keras.Model(crop, [ops.matmul(chances, grid), verdicts], name="refiner")


def cell_centres(cells: int) -> np.ndarray:
    line = (np.arange(cells, dtype=np.float32) + 0.5) / cells
    return np.stack(np.meshgrid(line, line), -1).reshape(-1, 2)


def _encoder(picture: Tensor, widths: tuple[int, ...], name: str) -> list[Tensor]:
    centred = picture - ops.mean(picture, (1, 2, 3), keepdims=True)
    x = centred * ops.rsqrt(ops.mean(centred * centred, (1, 2, 3), keepdims=True) + 4e-4)
    maps = []
    for level, width in enumerate(widths):
        x = _conv(x, width, f"{name}_down{level}", 3 if level else 4, 2)
        if x.shape[1] in range(4, 25):
            x = _conv(x, width, f"{name}_encode{level}")
        maps.append(x)
    return maps


def _merged(coarse: Tensor, fine: Tensor, name: str) -> Tensor:
    x = layers.Conv2D(fine.shape[-1], 1, name=f"{name}_narrow")(coarse)
    x = layers.UpSampling2D(interpolation="bilinear")(x) + fine
    return _conv(x, fine.shape[-1], f"{name}_decode")


def _conv(x: Tensor, width: int, name: str, size: int = 3, strides: int = 1) -> Tensor:
    return layers.Conv2D(
        width, size, strides, "same", activation="relu", kernel_initializer="he_normal", name=name
    )(x)


class Aligner(keras.Model):
    """From one uint8 grey page, (1, side, side, 1), to

    - `sketch`: the frame, stretched to a square, as dark lines on even white paper, in uint8;
    - `confidence` that there is a face, from 0 to 1;
    - `landmarks`: the eyes and the mouth on the page;
    - `transform`: the 2 × 3 matrix from (x, y, 1) in the frame's pixels to the page.
    """

    def __init__(self) -> None:
        super().__init__(name="aligner")
        self.locator, self.refiner = build_locator(), build_refiner()
        self.built = True

    @classmethod
    def trained(cls, weights: Path = SHIPPED_WEIGHTS) -> Self:
        aligner, arrays = cls(), safetensors.numpy.load_file(weights)
        for variable in aligner.weights:
            variable.assign(arrays[variable.path].astype(np.float32))
        return aligner

    def save_compact(self, path: Path) -> None:
        arrays = {variable.path: variable.numpy().astype(np.float16) for variable in self.weights}
        write_atomically(path, safetensors.numpy.save(arrays))

    def call(self, page: Tensor) -> dict[str, Tensor]:
        levels = [ops.cast(page, "float32")]
        for level in range(1, _LEVELS):
            levels.append(resized(levels[-1], PAGE_SIDE >> level))
        pixels = ops.concatenate([ops.reshape(level, (-1,)) for level in levels])

        small = next(level for level in levels if level.shape[1] == VIEWS.page)
        centre, across, presence = _best_cell(self.locator(small / 255)[0])
        inverted = 0.0
        for look in range(_LOOKS):
            view = _transform(centre, across, np.array(VIEWS.centre) * VIEWS.span)
            crop = _look(pixels, *_places(view, (VIEWS.span,) * 2, VIEWS.crop), across, VIEWS.crop)
            found, verdicts = (output[0] for output in self.refiner(_darkened(crop, inverted)))
            inverted = inverted if look else ops.cast(verdicts[1] > 0, "float32")
            landmarks = ops.matmul(found * VIEWS.span, ops.transpose(view[:, :2])) + view[:, 2]
            centre, across = _pose(landmarks)

        across *= ops.sqrt(ops.clip(_ratio(landmarks), _SHORTEST_FACE, _USUAL_FACE) / _USUAL_FACE)
        transform = _transform(centre, across, LANDMARKS[:2].mean(0))
        x, y = _places(transform, FRAME, SKETCH_SIDE)
        framed = _look(pixels, x, y, across, SKETCH_SIDE)
        sketch = even_paper(_darkened(framed, inverted), _inside(levels[1], x, y))
        return {
            "sketch": ops.cast(sketch * 255 + 0.5, "uint8"),
            "confidence": ops.sigmoid((presence + verdicts[0]) / 2 - _CAUTION)[None],
            "landmarks": landmarks[None],
            "transform": transform[None],
        }


def _darkened(view: Tensor, inverted: Tensor) -> Tensor:
    """With dark lines on a light ground."""
    return inverted + (1 - 2 * inverted) * view


def _best_cell(cells: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The point between the eyes, the step from eye to eye, and a logit that there is a face."""
    side = cells.shape[0]
    rows = ops.reshape(cells, (side * side, -1))
    best = ops.top_k(rows[:, 0], 1)[1][0]  # ops.argmax needs an operator that TFLite lacks
    row = ops.take(rows, best, axis=0)
    centre = ops.take(cell_centres(side), best, axis=0) + row[1:3] / side
    length = ops.exp(ops.clip(row[3], -3, 2)) * VIEWS.usual_eye_distance
    return centre, row[4:] / _length(row[4:]) * length, ops.logsumexp(rows[:, 0])


def _pose(landmarks: Tensor) -> tuple[Tensor, Tensor]:
    centre, across = (landmarks[0] + landmarks[1]) / 2, landmarks[1] - landmarks[0]
    return centre, across * ops.maximum(1.0, _ratio(landmarks) / _LONGEST_FACE)


def _ratio(landmarks: Tensor) -> Tensor:
    """From the eyes to the mouth, in eye distances."""
    down = landmarks[2] - (landmarks[0] + landmarks[1]) / 2
    return _length(down) / _length(landmarks[1] - landmarks[0])


def _length(vector: Tensor) -> Tensor:
    return ops.sqrt(ops.sum(vector * vector) + 1e-7)


def _transform(centre: Tensor, across: Tensor, anchor: np.ndarray) -> Tensor:
    """From a view in the frame's scale, with `anchor` between the eyes, to the page."""
    right = across / EYE_DISTANCE
    down = ops.stack([-right[1], right[0]])
    origin = centre - right * float(anchor[0]) - down * float(anchor[1])
    return ops.stack([right, down, origin], 1)


def _places(transform: Tensor, size: tuple[int, int], side: int) -> tuple[Tensor, Tensor]:
    """Where on the page each pixel lies, when a view of `size` is shown on `side` × `side`."""
    line = (np.arange(side, dtype=np.float32) + 0.5) / side
    columns, rows = line[None] * size[0], line[:, None] * size[1]
    x, y = ((transform[i, 0] * columns + transform[i, 2]) + transform[i, 1] * rows for i in (0, 1))
    return x, y


def _look(pixels: Tensor, x: Tensor, y: Tensor, across: Tensor, side: int) -> Tensor:
    """Samples the smallest halving that still has the detail, so thin lines do not break up."""
    step = _length(across) / EYE_DISTANCE * PAGE_SIDE * FRAME[1] / side
    level = ops.sum(ops.cast(step > 2.0 ** np.arange(1, _LEVELS, dtype=np.float32), "int32"))
    sides = PAGE_SIDE >> np.arange(_LEVELS, dtype=np.int32)
    start = ops.take(np.cumsum(sides**2, dtype=np.int32) - sides**2, level)
    width = ops.take(sides.astype(np.float32), level)
    x, y = (ops.minimum(ops.relu(at * width - 0.5), width - 1.001) for at in (x, y))
    return ops.reshape(bilinear(pixels, start, width, y, x) / 255, (1, side, side, 1))


def _inside(page: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """1 on the picture, and 0 on the white that fills it out to a square, and beyond."""
    side = page.shape[1]
    plane = ops.reshape(page, (side, side))
    line = (np.arange(side, dtype=np.float32) + 0.5) / side
    margins = []
    for axis, at in enumerate((x, y)):
        used = ops.cast(ops.min(plane, axis) < 255, "float32")
        first, last = 1 - ops.max(used * (1 - line)), ops.max(used * line)
        margins.append(ops.minimum(at - first, last - at))
    inside = ops.clip(ops.minimum(*margins) * side - 1, 0, 1)
    return ops.reshape(inside, (1, *x.shape, 1))
