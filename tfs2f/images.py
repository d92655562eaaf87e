"""Resizing pictures, and putting them side by side."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

Size = tuple[int, int]  # width, height

LUMA = np.array([[0.299], [0.587], [0.114]], np.float32)
SAMPLE_SKETCH = Path(__file__).with_name("sample-sketch.png")  # of a fictional face


def resize(image: Image.Image, size: Size) -> Image.Image:
    return image.resize(size, Image.Resampling.LANCZOS)


def fit_on_paper(sketch: Image.Image, frame: Size) -> Image.Image:
    """The whole sketch, undistorted and centred, on white paper of the frame's proportions."""
    scale = max(sketch.width / frame[0], sketch.height / frame[1])
    # Past a few times the frame, more pixels only cost time and memory.
    scale = min(max(scale, 1), 4)
    paper = (round(frame[0] * scale), round(frame[1] * scale))
    return ImageOps.pad(sketch.convert("L"), paper, Image.Resampling.LANCZOS, color="white")


def sketch_to_array(sketch: Image.Image, side: int) -> np.ndarray:
    """A generator's input: grey uint8, side × side × 1."""
    return np.asarray(resize(sketch.convert("L"), (side, side)))[..., None]


def to_uint8(values: np.ndarray) -> np.ndarray:
    return np.asarray((values.clip(0, 1) * 255).round().astype(np.uint8))


def contact_sheet(rows: Sequence[Sequence[Image.Image]], cell: Size) -> Image.Image:
    sheet = Image.new("RGB", (cell[0] * max(map(len, rows)), cell[1] * len(rows)), "white")
    for y, row in enumerate(rows):
        for x, image in enumerate(row):
            sheet.paste(resize(image, cell), (x * cell[0], y * cell[1]))
    return sheet
