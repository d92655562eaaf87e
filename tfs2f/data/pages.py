"""Made-up photos of a drawing: paper, ruling, captions, a desk, light, perspective and a lens.

Lengths on the paper are in eye distances, measured from the point between the eyes.
"""

import functools
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageFilter

from tfs2f.data import doodles
from tfs2f.images import Size

_BILINEAR = Image.Resampling.BILINEAR


@dataclass(frozen=True)
class Subject:
    """A grey picture, and in its pixels the eyes and mouth, or what stands in for them."""

    image: Image.Image
    landmarks: np.ndarray
    cutout: Image.Image | None = None  # a photo's person, who stands before the desk

    def on_paper(self) -> np.ndarray:
        """The 3 × 3 matrix from the paper to the picture's pixels."""
        return placement(self.landmarks[:2].mean(0), self.landmarks[1] - self.landmarks[0])


def placement(centre: np.ndarray, across: np.ndarray) -> np.ndarray:
    """The 3 × 3 matrix from the paper to a picture with the eyes at `centre` ± `across` / 2."""
    return np.array(
        [[across[0], -across[1], centre[0]], [across[1], across[0], centre[1]], [0, 0, 1]]
    )


def tilt(random: np.random.Generator, strength: float = 1) -> np.ndarray:
    """A camera that is not square to the paper."""
    matrix = np.eye(3)
    matrix[:2, :2] += random.normal(0, 0.025 * strength, (2, 2))
    matrix[2, :2] = random.normal(0, 0.012 * strength, 2)
    return matrix


def mapped(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    result = np.c_[points, np.ones(len(points))] @ matrix.T
    return np.asarray(result[:, :2] / result[:, 2:])


def scan(subject: Subject, camera: np.ndarray, size: Size) -> np.ndarray:
    """The subject alone, in [0, 1]. `camera` leads from the paper to the result's pixels."""
    return _projected(subject.image, subject.on_paper() @ np.linalg.inv(camera), size, 255)


def photograph(
    subject: Subject, camera: np.ndarray, size: Size, random: np.random.Generator
) -> np.ndarray:
    to_paper = np.linalg.inv(camera)
    x, y = (
        np.arange(size[0], dtype=np.float32) + 0.5,
        np.arange(size[1], dtype=np.float32)[:, None] + 0.5,
    )
    u, v, w = (a * x + (b * y + c) for a, b, c in to_paper.astype(np.float32))
    u, v = u / np.maximum(w, 0.1), v / np.maximum(w, 0.1)
    pixel = 1 / float(np.linalg.norm(camera[:2, 0]))

    picture = scan(subject, camera, size)
    if subject.cutout:
        sheet = _projected(subject.cutout, subject.on_paper() @ to_paper, size, 0)
    else:
        picture = 1 - (1 - picture) * random.uniform(0.45, 1)
        picture *= _ruling(u, v, pixel, random) * _captions(to_paper, size, random)
        left, right, top, bottom = np.array([1.7, 1.7, 2.1, 2.2]) + random.exponential(1.3, 4)
        edge = np.minimum(np.minimum(u + left, right - u), np.minimum(v + top, bottom - v))
        sheet = np.clip(edge / pixel, 0, 1).astype(np.float32)
    desk = _desk(size, random)
    lit = (desk + (picture - desk) * sheet) * _light(u, v, size, random)

    image = Image.fromarray((lit.clip(0, 1) * 255).astype(np.uint8))
    blur = max(0.3, 0.018 / pixel) * random.uniform(0, 1)
    grain = random.standard_normal(lit.shape, np.float32) * random.uniform(0, 0.015)
    return np.asarray(
        np.asarray(image.filter(ImageFilter.GaussianBlur(blur))) / np.float32(255) + grain
    )


def _projected(image: Image.Image, to_image: np.ndarray, size: Size, fill: int) -> np.ndarray:
    middle = np.array(size) / 2
    step = np.linalg.norm(np.diff(mapped(to_image, np.array([middle, middle + (1, 0)])), axis=0))
    factor = int(np.clip(step + 0.3, 1, 16))
    matrix = np.diag([1 / factor, 1 / factor, 1]) @ to_image
    terms = (matrix / matrix[2, 2]).ravel()[:8]
    seen = image.reduce(factor).transform(
        size, Image.Transform.PERSPECTIVE, terms, _BILINEAR, fillcolor=fill
    )
    return np.asarray(seen) / np.float32(255)


def _ruling(u: np.ndarray, v: np.ndarray, pixel: float, random: np.random.Generator) -> np.ndarray:
    paper = np.ones_like(u)
    pitch, width = random.uniform(0.15, 0.6), random.uniform(0.008, 0.025)
    seen_width = float(max(width, pixel))
    darkness = random.uniform(0.1, 0.45) * width / seen_width
    for along in (v, u)[: random.choice(3, p=[0.68, 0.22, 0.1])]:
        phase = along / pitch + random.random()
        away = np.abs(phase - np.floor(phase) - 0.5) * pitch
        paper *= 1 - darkness * np.clip(1 - away / seen_width, 0, 1)
    return paper


def _captions(to_paper: np.ndarray, size: Size, random: np.random.Generator) -> np.ndarray | float:
    ink: np.ndarray | float = 1.0
    for _ in range(random.choice(3, p=[0.5, 0.35, 0.15])):
        text = _writing(int(random.integers(64)))
        scale = doodles.SIDE / random.uniform(1.5, 5)
        gap = random.uniform(1.9, 3.2) * scale
        top = -gap if random.random() < 0.5 else gap + text.height
        to_text = placement(
            np.array([random.uniform(0, 1) * text.width, top]), np.array([scale, 0])
        )
        ink = ink * _projected(text, to_text @ to_paper, size, 255)
    return ink


@functools.cache
def _writing(seed: int) -> Image.Image:
    return doodles.writing(np.random.default_rng(seed), 1 + seed % 3)


def _clouds(
    size: Size, cells: np.ndarray, random: np.random.Generator, sharp: bool = False
) -> np.ndarray:
    noise = Image.fromarray(random.standard_normal(cells, np.float32))
    return np.asarray(
        noise.resize(size, Image.Resampling.NEAREST if sharp else Image.Resampling.BICUBIC)
    )


def _desk(size: Size, random: np.random.Generator) -> np.ndarray:
    """Plain, grained or cluttered."""
    grain = _clouds(size, np.exp(random.uniform(0.7, 4.5, 2)).astype(int), random)
    things = _clouds(size, random.integers(2, 10, 2), random, sharp=random.random() < 0.5)
    strengths = (random.random(2) ** 2 * (0.15, 0.25)).tolist()
    return np.asarray(
        np.clip(random.uniform(0.05, 0.95) + grain * strengths[0] + things * strengths[1], 0, 1)
    )


def _light(u: np.ndarray, v: np.ndarray, size: Size, random: np.random.Generator) -> np.ndarray:
    light = np.exp(_clouds(size, random.integers(2, 4, 2), random) * random.uniform(0, 0.14))
    light *= random.uniform(0.55, 1.02) / light.max()
    if random.random() < 0.5:  # the shadow of a hand or of the phone
        across, down = random.normal(0, 1, 2).tolist()
        beyond = (u * across + v * down) / float(np.hypot(across, down)) + random.normal(0, 1.5)
        beyond += _clouds(size, random.integers(2, 5, 2), random) * random.uniform(0, 0.6)
        shade = np.clip(beyond / float(np.exp(random.uniform(-2.2, 0.7))) + 0.5, 0, 1)
        light *= 1 - random.uniform(0.1, 0.5) * shade
    return np.asarray(light)
