"""A photo's labels: one grey image, in which each bit marks a region."""

import enum

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.interpolate import make_interp_spline

from tfs2f.data.labelling import EYES, Face
from tfs2f.data.pairs import Pair
from tfs2f.description import Description, hex_code


class Region(enum.IntEnum):
    """The first three are where colours are measured, so they hold only what is sure."""

    SKIN = 0
    HAIR = 1
    EYES = 2
    BACKGROUND = 3
    CUT_OFF = 4  # beyond the edge of the source photo
    ALL_SKIN = 5  # of the face and the neck
    WHITES = 6  # between the eyelids, and between the lips
    OUTLINE = 7  # the face as a finger would draw it


# Places in the face mesh.
_JAW = (127, 234, 93, 132, 58, 172, 136, 150, 149, 176, 148, 152,
        377, 400, 378, 379, 365, 397, 288, 361, 323, 454, 356)  # fmt: skip
_FOREHEAD = (389, 251, 284, 332, 297, 338, 10, 109, 67, 103, 54, 21, 162)
_CHEEKS = (117, 119, 188, 6, 412, 348, 346, 411, 425, 371, 4, 142, 205, 187)
_LIPS = (61, 40, 37, 0, 267, 270, 291, 321, 314, 84, 91)
_TEETH = (78, 80, 13, 310, 308, 318, 14, 88)
_LINES = (
    *((*eye, eye[0]) for eye in EYES),
    (46, 63, 105, 66, 55), (276, 293, 334, 296, 285),  # brows
    (49, 64, 97, 2, 326, 294, 279),  # nose
    (61, 40, 37, 0, 267, 270, 291), (61, 91, 84, 314, 321, 291),  # lips
    (61, 80, 13, 310, 291), (61, 88, 14, 318, 291),
)  # fmt: skip
_DRAWN_AT = 3  # times the size, for even lines


def mask(labels: np.ndarray, region: Region) -> np.ndarray:
    return np.asarray(labels >> region.value & 1, bool)


def described(pair: Pair) -> Description:
    """The mean colours in the pair's photo; unknown where there is no label."""
    if not pair.labels:
        return Description()
    pixels, bits = np.asarray(pair.photo.read().convert("RGB")), np.asarray(pair.labels.read())
    regions = (pixels[mask(bits, region)] for region in list(Region)[:3])
    return Description(*(hex_code(one.mean(0) / 255) if len(one) else None for one in regions))


def label(photo: Image.Image, face: Face, person: np.ndarray, seen: np.ndarray) -> Image.Image:
    pixels, mesh = np.asarray(photo, np.float32), face.mesh
    y, x = np.indices(person.shape) + 0.5

    def within(places: tuple[int, ...]) -> np.ndarray:
        canvas = Image.new("1", photo.size)
        ImageDraw.Draw(canvas).polygon(mesh[list(places)].ravel().tolist(), 1)
        return np.asarray(canvas)

    oval, cheeks = within(_JAW + _FOREHEAD), within(_CHEEKS)
    unlike_skin = np.linalg.norm(pixels - np.median(pixels[cheeks], 0), axis=-1)
    skin = cheeks & (unlike_skin <= np.percentile(unlike_skin[cheeks], 85))

    head = (person > 0.9) & (y < face.irises[:, 1].mean() - 8)
    near_face = ndimage.binary_dilation(oval, iterations=4)
    crown = ndimage.binary_erosion(head, iterations=4) & ~near_face
    hair = crown
    if crown.any():  # the colour of its outer part tells hair from a high forehead
        outer = crown & ~ndimage.binary_erosion(person > 0.5, iterations=16, border_value=1)
        usual = np.median(pixels[outer if outer.any() else crown], 0)
        unlike_hair = np.linalg.norm(pixels - usual, axis=-1)
        hair = crown & (unlike_hair <= unlike_skin)
        # Long hair is what carries on from the crown in its colour, beside the face.
        beside = ndimage.binary_erosion(person > 0.9, iterations=3, border_value=1) & ~near_face
        alike = beside & (y < mesh[:, 1].max()) & (unlike_hair < np.minimum(45, unlike_skin / 1.5))
        hair = ndimage.binary_propagation(
            hair, mask=hair | ndimage.binary_opening(alike, iterations=2)
        )

    eyes = np.zeros_like(oval)
    for eye, (cx, cy, radius) in zip(EYES, face.irises, strict=True):
        distance = np.hypot(x - cx, y - cy) / radius
        eyes |= within(eye) & (distance > 0.3) & (distance < 0.85) & (y > cy - 0.3 * radius)

    whites = within(EYES[0]) | within(EYES[1]) | within(_TEETH)
    # By hue, and loosely by brightness, so that shaded skin counts and a collar does not.
    tones = np.log(pixels + 8) - np.log(np.median(pixels[cheeks], 0) + 8)
    skin_like = (np.ptp(tones, axis=-1) < 0.4) & (np.abs(tones.mean(-1) + 0.15) < 0.45)
    neck = (np.abs(x - mesh[152, 0]) < 30) & (y > mesh[14, 1]) & (y < mesh[152, 1] + 25)
    around = ndimage.binary_dilation(oval, iterations=8) | neck
    features = ndimage.binary_dilation(whites | within(_LIPS), iterations=3)
    all_skin = skin | skin_like & around & (person > 0.9) & ~features & ~hair

    shape = ndimage.gaussian_filter(person, 3) > 0.5
    hairline = ndimage.gaussian_filter((hair | crown & ~oval & (unlike_skin > 90)) * 1.0, 4) > 0.3
    outline = _features(face, photo.size) | _edge(shape) & ndimage.binary_erosion(
        seen, iterations=6, border_value=1
    )
    inner = ndimage.binary_erosion(shape, iterations=7) & ndimage.binary_dilation(
        oval, iterations=22
    )
    outline |= _edge(hairline) & inner & (y < face.irises[:, 1].mean() - 14)
    layers = (skin, hair & seen, eyes, (person < 0.02) & seen, ~seen, all_skin, whites, outline)
    return Image.fromarray(np.packbits(layers, axis=0, bitorder="little")[0])


def _edge(region: np.ndarray) -> np.ndarray:
    grown = ndimage.binary_dilation(region)
    return np.asarray(grown & ~ndimage.binary_erosion(region, border_value=1))


def _features(face: Face, size: tuple[int, int]) -> np.ndarray:
    canvas = Image.new("L", (size[0] * _DRAWN_AT, size[1] * _DRAWN_AT))
    pen = ImageDraw.Draw(canvas)
    for places in (_JAW, *_LINES):
        curve = make_interp_spline(np.linspace(0, 1, len(places)), face.mesh[list(places)], 2)
        pen.line((curve(np.linspace(0, 1, 60)) * _DRAWN_AT).ravel().tolist(), 255, 5, "curve")
    for x, y, radius in face.irises * _DRAWN_AT:
        pen.circle((x, y), 0.7 * radius, 255)
    return np.asarray(canvas.reduce(_DRAWN_AT)) > 127
