"""Bringing one raw pair into the standard frame, and saying what is doubtful about it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.morphology import convex_hull_image

from tfs2f.aligning import Aligner, Alignment
from tfs2f.data import labelling, regions
from tfs2f.data.overlay import overlay
from tfs2f.data.pairs import Pair, readable, spread
from tfs2f.errors import NoFaceError
from tfs2f.frame import BACKDROP, EYE_DISTANCE, FRAME, LANDMARKS, LEAST_CONFIDENCE
from tfs2f.images import LUMA, resize, to_uint8

_SURE = 0.9
_FRINGE = 4  # pixels
_MOST_MISFIT = 0.2 * EYE_DISTANCE


@dataclass
class Framed:
    sketch: Image.Image
    photo: Image.Image
    labels: Image.Image | None = None
    landmarks: np.ndarray | None = None
    doubts: list[str] = field(default_factory=list)


def framing_of(pairs: Sequence[Pair], aligner: Aligner) -> Literal["aligned", "raw", "faceless"]:
    """What most of a sample of the pairs are."""
    placed = []
    sample = [side for pair in readable(spread(pairs, 12)) for side in (pair.sketch, pair.photo)]
    for picture in (side.read() for side in sample):
        found = aligner.best_guess(picture)
        if found.confidence >= LEAST_CONFIDENCE:
            eyes = found.landmarks[:2] / picture.size * FRAME
            placed.append(np.abs(eyes - LANDMARKS[:2]).max() < 0.12 * EYE_DISTANCE)
    if len(placed) <= len(sample) / 2:
        return "faceless"
    return "aligned" if np.mean(placed) >= 0.8 else "raw"


def frame_pair(pair: Pair, aligner: Aligner | None, labelled: bool) -> Framed:
    """Without an aligner, the pair is taken as framed already."""
    sketch, photo = pair.sketch.read().convert("L"), pair.photo.read().convert("RGB")
    seen = np.ones(FRAME[::-1], bool)
    if aligner:
        drawn, true = aligner(sketch, pair.sketch.path), aligner(photo, pair.photo.path)
        seen = np.asarray(true.frame(_picture_area(photo))) > 250
        framed = Framed(resize(Image.fromarray(drawn.sketch[..., 0]), FRAME), true.frame(photo))
        framed.doubts += _doubts(drawn, true, seen)
        nearest = ndimage.distance_transform_edt(~seen, return_indices=True)[1]
        framed.photo = Image.fromarray(np.asarray(framed.photo)[tuple(nearest)])
    else:
        framed = Framed(resize(sketch, FRAME), resize(photo, FRAME))
    if labelled:
        _label(framed, seen, for_training=pair.split == "train")
    return framed


def _picture_area(photo: Image.Image) -> Image.Image:
    """White, but for any black bars that pad the photo."""
    area = Image.new("L", photo.size)
    left, top, right, bottom = photo.convert("L").point(lambda grey: grey > 6).getbbox() or (0,) * 4
    area.paste(255, (left + 1, top + 1, right - 1, bottom - 1))
    return area


def _doubts(drawn: Alignment, true: Alignment, seen: np.ndarray) -> list[str]:
    mouths = [
        np.linalg.solve(one.transform[:, :2], one.landmarks[2] - one.transform[:, 2])
        for one in (drawn, true)
    ]
    doubts = {
        "the face in the sketch is unclear": drawn.confidence < _SURE,
        "the face in the photo is unclear": true.confidence < _SURE,
        "the face in the photo is small": true.eye_distance < EYE_DISTANCE / 2,
        "the photo's edge cuts off much of the frame": seen.mean() < 0.6,
        "the mouths are in different places": np.linalg.norm(mouths[0] - mouths[1]) > _MOST_MISFIT,
    }
    return [doubt for doubt, holds in doubts.items() if holds]


def _label(framed: Framed, seen: np.ndarray, for_training: bool) -> None:
    """Only in training pairs may the sketch and the photo correct each other."""
    face = labelling.find_face(framed.photo)
    if face is None:
        raise NoFaceError("the framed photo")
    # Shoulders carry on in the repeated edge. Hair would turn into a pillar there, so it ends.
    shown = seen | (np.arange(FRAME[1]) > LANDMARKS[0, 1])[:, None]
    person = labelling.find_person(framed.photo, shown) * ndimage.gaussian_filter(shown * 1.0, 0.7)
    if for_training:
        drawn = labelling.find_face(framed.sketch)
        if drawn and np.linalg.norm(drawn.mesh - face.mesh, axis=1).mean() < _MOST_MISFIT:
            framed.sketch, framed.landmarks = overlay(framed.sketch, drawn, face), face.landmarks
        else:
            framed.doubts.append("the sketch's features lie far from the photo's")
        person *= _drawn_area(framed.sketch, chin=int(face.mesh[:, 1].max()))
    framed.labels = regions.label(framed.photo, face, person, seen)
    if for_training:
        framed.photo = _without_fringe(framed.photo, person)
    matte = Image.fromarray(to_uint8(person))
    framed.photo = Image.composite(framed.photo, Image.new("RGB", FRAME, BACKDROP), matte)


def _without_fringe(photo: Image.Image, person: np.ndarray) -> Image.Image:
    """The wall shows through the edge of hair. That edge takes its colour from further in."""
    depth = ndimage.distance_transform_edt(person > 0.5)
    inside = np.clip((depth - _FRINGE) / 3, 0, 1)[..., None]
    pixels = np.asarray(photo) / 255
    colour = pixels - pixels @ LUMA
    near, weight = (ndimage.gaussian_filter(one, (3, 3, 0)) for one in (colour * inside, inside))
    return Image.fromarray(to_uint8(pixels + (near / (weight + 0.01) - colour) * (1 - inside)))


def _drawn_area(sketch: Image.Image, chin: int) -> np.ndarray:
    """What lies beside the drawn head is a scrap of background. Shoulders often go undrawn."""
    ink = ndimage.uniform_filter(np.asarray(sketch), 3) < 215
    ink[chin:, FRAME[0] // 2] = True
    away = ndimage.distance_transform_edt(~convex_hull_image(ink))
    away[chin - 10 :] = 0
    return np.asarray(np.clip((9 - away) / 3, 0, 1))
