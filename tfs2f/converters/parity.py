"""Comparing an export with the Keras model that it came from."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
from PIL import Image, ImageOps

from tfs2f.aligning import Aligner
from tfs2f.converters.restore import describe
from tfs2f.converters.tflite import Example
from tfs2f.data.names import role_of
from tfs2f.data.pairs import Picture, spread
from tfs2f.data.splits import load_splits
from tfs2f.description import Description
from tfs2f.errors import Tfs2fError
from tfs2f.frame import LEAST_CONFIDENCE, SKETCH_SIDE
from tfs2f.images import SAMPLE_SKETCH, resize, sketch_to_array
from tfs2f.networks.generators import predict
from tfs2f.reading import images_in, read_image

_FEWEST_SKETCHES, _MOST_SKETCHES = 4, 96


def sample_sketches() -> list[Image.Image]:
    return variations(read_image(SAMPLE_SKETCH).convert("L"))


def variations(sketch: Image.Image) -> list[Image.Image]:
    """As it is, mirrored, and as if in ink."""
    return [sketch, ImageOps.mirror(sketch), sketch.point(lambda grey: 255 * (grey > 190))]


def framed_sketches(folder: Path, model: Path) -> list[Image.Image]:
    """From a folder of sketches or a data set's training split, as the generator gets them."""
    if {"sketch", "photo"} <= {role_of(path.relative_to(folder)) for path in images_in(folder)}:
        pictures = [pair.sketch for pair in load_splits(folder).train]
    else:
        pictures = list(map(Picture, images_in(folder)))
    sketches = (picture.read() for picture in spread(pictures, _MOST_SKETCHES))
    if describe(model).aligns:
        found = map(Aligner.shipped().best_guess, sketches)
        sketches = (
            Image.fromarray(one.sketch[..., 0])
            for one in found
            if one.confidence >= LEAST_CONFIDENCE
        )
    framed = [resize(sketch, (SKETCH_SIDE, SKETCH_SIDE)) for sketch in sketches]
    if len(framed) < _FEWEST_SKETCHES:
        raise Tfs2fError(
            f"{folder} gives {len(framed)} sketches of faces, and {_FEWEST_SKETCHES} are needed."
        )
    return framed


def examples(sketches: Sequence[Image.Image], side: int) -> list[Example]:
    """Every third without a description, and the others going round the colours."""
    return [
        (sketch_to_array(sketch, side), Description().filled(index * bool(index % 3)).to_array())
        for index, sketch in enumerate(sketches)
    ]


def require_psnr(
    generator: keras.Model, exported: Callable[..., Any], checked: Sequence[Example], least: float
) -> float:
    errors = [
        np.mean((exported(*one)[0] - predict(generator, *one).astype(float)) ** 2)
        for one in checked
    ]
    psnr = float(10 * np.log10(255**2 / max(np.mean(errors), 1e-5)))
    if not psnr >= least:
        raise Tfs2fError(
            f"The export differs too much from the Keras model (PSNR {psnr:.1f} dB, where "
            f"{least} is needed), so nothing was written."
        )
    return psnr
