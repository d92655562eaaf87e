"""Finding the face in a picture and framing it, with a bundle's aligner on LiteRT."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image

from tfs2f.bundle import shipped_aligner
from tfs2f.errors import NoFaceError
from tfs2f.frame import EYE_DISTANCE, FRAME, LEAST_CONFIDENCE, PAGE_SIDE
from tfs2f.quiet import native_messages_hidden
from tfs2f.runtime import Graph


@dataclass(frozen=True)
class Alignment:
    """Places are in the pixels of the picture that was given."""

    sketch: np.ndarray  # the frame as a grey uint8 square, on even white paper
    confidence: float
    landmarks: np.ndarray  # (x, y) of both eyes and the mouth
    transform: np.ndarray  # 2 × 3, from (x, y, 1) in the frame

    @property
    def eye_distance(self) -> float:
        return float(np.linalg.norm(self.transform[:, 0])) * EYE_DISTANCE

    def frame(self, picture: Image.Image) -> Image.Image:
        """The picture's own colours in the frame; black beyond its edges."""
        step = max(1, self.eye_distance / EYE_DISTANCE)
        size = np.maximum(1, np.round(np.array(picture.size) / step))
        small = picture.resize(size.astype(int).tolist(), Image.Resampling.LANCZOS)
        matrix = self.transform * (size / picture.size)[:, None]
        return small.transform(
            FRAME, Image.Transform.AFFINE, matrix.ravel(), Image.Resampling.BICUBIC
        )


class Aligner:
    def __init__(self, tflite: bytes, threads: int | None = None) -> None:
        self._graph = Graph(tflite, threads)

    @classmethod
    def shipped(cls) -> Self:
        """For many pictures at once, each on one core."""
        with native_messages_hidden():
            return cls(shipped_aligner(), threads=1)

    def __call__(self, picture: Image.Image, name: object = "the picture") -> Alignment:
        """Raises `NoFaceError` unless there is a face."""
        alignment = self.best_guess(picture)
        if not alignment.confidence >= LEAST_CONFIDENCE:
            raise NoFaceError(name)
        return alignment

    def best_guess(self, picture: Image.Image) -> Alignment:
        page, corner, size = fit_on_square(picture)
        found = self._graph(page=page)
        scale = np.array(picture.size) / size
        transform = found["transform"] * PAGE_SIDE
        transform[:, 2] -= corner
        return Alignment(
            found["sketch"],
            float(found["confidence"]),
            (found["landmarks"] * PAGE_SIDE - corner) * scale,
            transform * scale[:, None],
        )


def fit_on_square(picture: Image.Image) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The aligner's input, and the corner and the size of the picture on it."""
    size = np.maximum(1, np.round(np.array(picture.size) * PAGE_SIDE / max(picture.size))).astype(
        int
    )
    left, top = corner = (PAGE_SIDE - size) // 2
    page = np.full((PAGE_SIDE, PAGE_SIDE, 1), 255, np.uint8)
    fitted = picture.convert("L").resize(size.tolist(), Image.Resampling.BICUBIC, reducing_gap=2)
    page[top : top + size[1], left : left + size[0], 0] = np.asarray(fitted)
    return page, corner, size
