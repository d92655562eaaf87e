"""The aligner's training examples: pages for the locator, and close views for the refiner."""

import functools
from pathlib import Path

import numpy as np
import skimage.data
from PIL import Image, ImageFilter, ImageOps

from tfs2f.data import doodles, pages
from tfs2f.data.pages import Subject
from tfs2f.data.prepared import Entry
from tfs2f.data.regions import Region, mask
from tfs2f.frame import EYE_DISTANCE, VIEWS
from tfs2f.images import to_uint8
from tfs2f.reading import read_image

_FACES = {"sketch": 0.6, "photo": 0.2, "outline": 0.07, "doodle": 0.13}
_OTHERS = {"thing": 0.42, "text": 0.12, "blank": 0.06, "picture": 0.2, "faceless": 0.2}
_PICTURES = ("brick", "grass", "gravel", "coffee", "coins", "moon", "page", "chelsea")
_CACHED_PICTURES = 6000  # 50 kB each
_DOODLES = 1500  # of each kind; drawing one costs more than all else, so they are kept


def batch(
    folder: Path, entries: list[Entry], size: int, step: int
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Inputs and targets. Landmarks are shares of the view's side."""
    random = np.random.default_rng(step)
    rows = []
    for _ in range(size):
        has_face = random.random() < 0.75
        kinds = _FACES if has_face else _OTHERS
        kind = str(random.choice(list(kinds), p=list(kinds.values())))
        subject = _varied(
            _subject(kind, folder, entries[random.integers(len(entries))], random), random
        )
        dark = kind not in ("photo", "picture") and random.random() < 0.12
        page, on_page = _page(subject, dark, random)
        misplaced = has_face and random.random() < 0.08
        crop, on_crop = _crop(subject, dark, misplaced, random)
        seen = has_face and not misplaced
        rows.append(
            (page, crop, [*on_page.ravel(), has_face], [*on_crop.ravel(), seen], [seen, dark])
        )
    page, crop, *targets = map(np.array, zip(*rows, strict=True))
    names = ("cells", "landmarks", "verdicts")
    return (
        {"page": page[..., None], "crop": crop[..., None]},
        {name: target.astype(np.float32) for name, target in zip(names, targets, strict=True)},
    )


def _subject(kind: str, folder: Path, entry: Entry, random: np.random.Generator) -> Subject:
    sketch, photo, labels = (
        _read(folder / str(path)) for path in (entry.sketch, entry.photo, entry.labels)
    )
    landmarks = np.array(entry.landmarks)
    if kind == "sketch":
        return Subject(sketch, landmarks)
    if kind == "photo":
        bits = np.asarray(labels)
        hidden = mask(bits, Region.CUT_OFF) | mask(bits, Region.BACKGROUND) & (
            random.random() < 0.8
        )
        return Subject(photo, landmarks, Image.fromarray(~hidden).convert("L"))
    if kind == "outline":
        return Subject(
            Image.fromarray(~mask(np.asarray(labels), Region.OUTLINE)).convert("L"), landmarks
        )
    if kind == "doodle":
        return _doodled_face(int(random.integers(_DOODLES)))
    image = (
        _faceless(sketch, random)
        if kind == "faceless"
        else _other(kind, int(random.integers(_DOODLES)))
    )
    centre = np.array(image.size) * random.normal(0.5, 0.07, 2)
    half = max(image.size) * random.uniform(0.05, 0.24)
    return Subject(image, centre + np.array([(-1, 0), (1, 0), (0, 2)]) * half)


@functools.lru_cache(_CACHED_PICTURES)
def _read(path: Path) -> Image.Image:
    return read_image(path).convert("L")


@functools.cache
def _doodled_face(seed: int) -> Subject:
    return Subject(*doodles.face(np.random.default_rng(seed)))


@functools.cache
def _other(kind: str, seed: int) -> Image.Image:
    random = np.random.default_rng(seed)
    if kind == "thing":
        return doodles.thing(random)
    if kind == "text":
        return doodles.writing(random, 40) if seed < 200 else _other(kind, seed % 200)
    if kind == "blank":
        return Image.new("L", (8, 8), 255)
    image = _picture(_PICTURES[seed % len(_PICTURES)])
    side = random.uniform(0.3, 1) * min(image.size)
    corner = random.uniform(0, np.array(image.size) - side)
    image = image.resize((256, 256), box=(*corner, *(corner + side)))
    return traced(image, random.uniform(1, 5)) if random.random() < 0.6 else image


def traced(picture: Image.Image, pressure: float) -> Image.Image:
    """A grey picture as a pencil would show it."""
    ratio = np.asarray(picture) / (np.asarray(picture.filter(ImageFilter.BoxBlur(4))) + 1.0)
    return Image.fromarray((ratio.clip(0, 1) ** pressure * 255).astype(np.uint8))


@functools.cache
def _picture(name: str) -> Image.Image:
    return Image.fromarray(getattr(skimage.data, name)()).convert("L")


def _faceless(sketch: Image.Image, random: np.random.Generator) -> Image.Image:
    """Real pencil work that shows no face: the features wiped out, or all cut up and shuffled."""
    pixels = np.array(sketch)
    if random.random() < 0.4:
        y, x = np.ogrid[: sketch.height, : sketch.width]
        pixels[np.hypot((y - 148) / 62, (x - 100) / 52) < 1] = 255
        return Image.fromarray(pixels)
    tiles = pixels.reshape(5, 50, 4, 50).swapaxes(1, 2).reshape(20, 50, 50)
    tiles = np.array(
        [np.rot90(tile, int(random.integers(4))) for tile in random.permutation(tiles)]
    )
    return Image.fromarray(tiles.reshape(5, 4, 50, 50).swapaxes(1, 2).reshape(pixels.shape))


def _varied(subject: Subject, random: np.random.Generator) -> Subject:
    """Mirrored, fainter or heavier, or gone over with a marker."""
    image, landmarks, cutout = subject.image, subject.landmarks, subject.cutout
    if random.random() < 0.5:
        image, cutout = ImageOps.mirror(image), cutout and ImageOps.mirror(cutout)
        landmarks = (landmarks * (-1, 1) + (image.width, 0))[[1, 0, 2]]
    tones = np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.4))
    if not cutout and random.random() < 0.2:
        image = image.filter(ImageFilter.BoxBlur(random.uniform(0.3, 1.5)))
        tones = np.clip((np.linspace(0, 1, 256) - random.uniform(0.6, 0.85)) * 8, 0, 1)
    return Subject(image.point((tones * 255).round().astype(int).tolist()), landmarks, cutout)


def _page(
    subject: Subject, dark: bool, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    side = VIEWS.page
    size = np.array(
        [side, round(side * random.choice([1, 0.8, 0.75, 0.707, random.uniform(0.45, 1)]))]
    )
    size = random.permutation(size)
    eyes = min(size) * np.exp(random.uniform(np.log(0.055), np.log(0.48)))
    quarters = random.choice(4, p=[0.58, 0.15, 0.12, 0.15])
    across = _turned(quarters * 90 + random.normal(0, random.choice([5, 16]))) * eyes
    room = np.maximum(0, size / 2 - 1.3 * eyes)
    nose = size / 2 + random.uniform(-room, room) * random.choice([0.4, 1])
    centre = nose - np.array([-across[1], across[0]]) * 0.45
    seen, landmarks = _view(subject, centre, across, (size[0], size[1]), dark, random)
    left, top = corner = (side - size) // 2
    page = np.full((side, side), 255, np.uint8)
    page[top : top + size[1], left : left + size[0]] = seen
    return page, (landmarks + corner) / side


def _crop(
    subject: Subject, dark: bool, misplaced: bool, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    side = VIEWS.crop
    error = random.choice([0.25, 1])  # of a second look, or of the locator
    eyes = side * EYE_DISTANCE / VIEWS.span * np.exp(random.normal(-0.03, 0.15 * error))
    degrees = random.uniform(80, 280) if misplaced else random.normal(0, 12 * error)
    centre = np.array(VIEWS.centre) * side + random.normal(0, 0.2 * error * eyes, 2)
    seen, landmarks = _view(subject, centre, _turned(degrees) * eyes, (side, side), dark, random)
    if random.random() < 0.35:  # the white beyond the picture's edge
        margin = np.rot90(seen, int(random.integers(4)))
        margin[: random.integers(side // 5)] = 255
    if random.random() < 0.3:
        seen = np.asarray(Image.fromarray(seen).filter(ImageFilter.GaussianBlur(random.random())))
    return seen, landmarks / side


def _turned(degrees: float) -> np.ndarray:
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def _view(
    subject: Subject,
    centre: np.ndarray,
    across: np.ndarray,
    size: tuple[int, int],
    dark: bool,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    camera = pages.placement(centre, across) @ pages.tilt(random, 1.5)
    if subject.cutout or random.random() < 0.7:
        seen = pages.photograph(subject, camera, size, random)
    else:
        seen = pages.scan(subject, camera, size) * random.choice([1, random.uniform(0.7, 1)])
    seen = 1 - seen if dark else seen
    landmarks = pages.mapped(camera @ np.linalg.inv(subject.on_paper()), subject.landmarks)
    return to_uint8(seen), landmarks
