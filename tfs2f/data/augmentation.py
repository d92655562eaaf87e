"""Random changes to a pair, in `keras.ops` so that tf.data and JAX run the same code.

NumPy draws the numbers and the graph applies them, which makes every batch a function of the
seed and the step alone.
"""

from collections.abc import Sequence

import numpy as np
from keras import KerasTensor as Tensor
from keras import ops
from pydantic import Field, NonNegativeFloat, PositiveInt

from tfs2f import description
from tfs2f.data import lips, strokes
from tfs2f.data.regions import Region
from tfs2f.data.strokes import Artist, Strokes
from tfs2f.frame import BACKDROP, FRAME, LANDMARKS
from tfs2f.networks.imaging import bilinear, mean_colours
from tfs2f.settings import Settings

# A warp is given at the knots of this many rows and columns, and interpolated in between.
KNOTS = 33
_WARP_CELLS = 7
# Warping an enlarged copy keeps the detail that bilinear sampling would blur away.
_ENLARGEMENT = 2
_OUTLINE_ERROR = 0.009  # a finger does not trace exactly, and it draws the eyes too large
_EYES = (LANDMARKS[:2] / FRAME - 0.5)[:, ::-1]

_BACKDROP = np.array(BACKDROP, np.float32) / 255
_ONLY_BACKGROUND = np.eye(len(Region), dtype=np.float32)[Region.BACKGROUND]

_LINE = np.linspace(-0.5, 0.5, KNOTS)
_GRID = np.stack(np.meshgrid(_LINE, _LINE, indexing="ij"), -1)
_BUMPS = np.exp(-(((_LINE[:, None] - np.linspace(-0.5, 0.5, _WARP_CELLS)) * _WARP_CELLS) ** 2) / 2)
_BUMPS /= np.linalg.norm(_BUMPS, axis=1, keepdims=True)
_PALETTES = [
    np.array(list(map(description.rgb, one.values()))) for one in description.WORDS.values()
]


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
    least_set_share: float = Field(0, ge=0, lt=1)  # a smaller one of joined sets is repeated
    # For labelled pairs:
    darkened: float = Field(0, ge=0, le=1)  # the chance that bright skin gets another pair's tones
    tint: NonNegativeFloat = 0  # of the person in the photo
    dark_skin_repeats: PositiveInt = 1  # how often such a pair comes, where the others come once
    spectacles: float = Field(0, ge=0, le=1)  # the chance that a face without any gets wire ones
    bare_lips: bool = False  # no lipstick in a photo whose sketch is made from it
    strokes: Strokes = Strokes()


def draw(settings: Augmentation, random: np.random.Generator) -> dict[str, np.ndarray]:
    """One pair's changes: the (y, x) in [-0.5, 0.5] that each knot shows, and a style."""
    angle = np.radians(random.uniform(-1, 1) * settings.degrees)
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    zoom = 1 + random.uniform(-1, 1, 2) * settings.zoom
    knots = _GRID @ rotation * zoom + random.uniform(-1, 1, 2) * settings.shift
    knots += _warp(settings.warp, random)
    if random.random() < 0.5 and settings.flip:
        knots[..., 1] *= -1
    style = random.uniform(-1, 1, 3) * (settings.gamma, settings.paper, settings.softness)
    return {"knots": knots.astype(np.float32), "style": style.astype(np.float32)}


def draw_for_labels(
    settings: Augmentation, knots: np.ndarray, artists: int, side: int, random: np.random.Generator
) -> dict[str, np.ndarray]:
    """What a labelled pair needs besides, such as a `wish` for one feature in another colour."""
    feature, wish = random.integers(3), np.full((3, 3), description.UNKNOWN)
    one, other = _PALETTES[feature][random.integers(len(_PALETTES[feature]), size=2)]
    colour = one + (other - one) * random.random() ** 3
    if feature and random.random() < 0.08:  # dyed hair must not tint the face either
        colour = (colour + random.random(3)) / 2
    wish[feature] = np.clip(colour * np.exp(random.normal(0, 0.04, 3)), 0, 1)
    from_eyes = knots[..., None, :] - _EYES
    near = np.exp(-np.sum(from_eyes**2, -1, keepdims=True) / (2 * 0.05**2))
    swelling = np.sum(from_eyes * near, -2) * random.uniform(0, (0.6, 0.35))
    numbers = {
        "wish": wish,
        "tint": np.exp(random.normal(0, settings.tint / 3, 3) + random.normal(0, settings.tint)),
        "slip": _warp(_OUTLINE_ERROR, random) - swelling,
        "bare_lips": np.array(settings.bare_lips),
    }
    drawn = {name: values.astype(np.float32) for name, values in numbers.items()}
    return drawn | strokes.draw(settings.strokes, artists, side, random)


def _warp(strength: float, random: np.random.Generator) -> np.ndarray:
    pushes = random.normal(0, strength, (2, _WARP_CELLS, _WARP_CELLS))
    return np.asarray(_BUMPS @ pushes @ _BUMPS.T).transpose(1, 2, 0)


def augment(drawn: dict[str, Tensor], artists: Sequence[Artist] = ()) -> tuple[Tensor, ...]:
    """From uint8 grey + RGB `pixels` to sketches and photos in [0, 1].

    With `labels`, the pixels have a fifth channel, of lines to add to any sketch. There is then
    a third part: the `regions`, their true `colours`, the `wish`, the data `set` as a
    one-hot row, and 1 for a photo that was `darkened`.
    """
    side, knots = drawn["pixels"].shape[1], drawn["knots"]
    pixels = ops.cast(drawn["pixels"], "float32") / 255
    enlarged = ops.image.resize(pixels, (side * _ENLARGEMENT,) * 2, "bicubic")
    values = ops.clip(_sample(enlarged, knots, side), 0, 1)
    sketch, photo = values[..., :1], values[..., 1:4]
    if "labels" not in drawn:
        return _restyle(sketch, drawn["style"]), photo

    bits = (
        ops.cast(drawn["labels"], "int32")[..., None]
        // (1 << np.arange(len(Region), dtype=np.int32))
        % 2
    )
    regions = ops.concatenate(
        [
            _sample(bits[..., :-1], knots, side),
            _sample(bits[..., -1:], knots + drawn["slip"], side),
        ],
        -1,
    )
    away = ops.minimum(
        regions[..., Region.BACKGROUND, None] + regions[..., Region.CUT_OFF, None], 1
    )
    # As a power, a tint leaves black and white alone.
    photo += ((photo + 1e-6) ** drawn["tint"][:, None, None] - photo) * (1 - away)
    sketch = strokes.sketch_anew(sketch, photo, regions, values[..., 4:], drawn, artists)
    is_bared = (drawn["bare_lips"] * (1 - drawn["source"][:, 0]))[:, None, None, None]
    may_be_lips = ops.relu(1 - regions[..., Region.WHITES, None] - regions[..., Region.HAIR, None])
    skin_colour = mean_colours(photo, regions[..., :1])[:, 0]
    photo = lips.without_lipstick(photo, skin_colour, is_bared * may_be_lips)
    kept = strokes.drawn_part(regions, drawn)
    sketch = strokes.capture(_restyle(1 + (sketch - 1) * kept, drawn["style"]), drawn)
    photo = _BACKDROP + (photo - _BACKDROP) * kept
    regions = (regions * kept + _ONLY_BACKGROUND * (1 - kept))[..., : Region.OUTLINE]
    colours = mean_colours(photo, regions[..., :3])
    passed_on = {name: drawn[name] for name in ("wish", "set", "darkened")}
    return sketch, photo, {"regions": regions, "colours": colours} | passed_on


def _restyle(sketch: Tensor, style: Tensor) -> Tensor:
    gamma, paper, softness = (style[:, index, None, None, None] for index in range(3))
    padded = ops.pad(sketch, ((0, 0), (1, 1), (1, 1), (0, 0)), "reflect")
    blurred = (padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]) / 3
    blurred = (blurred[:, :, :-2] + blurred[:, :, 1:-1] + blurred[:, :, 2:]) / 3
    sketch = ops.clip(sketch + softness * (blurred - sketch), 0, 1)
    return ops.minimum(sketch ** ops.exp(gamma) * (1 + paper), 1)


def _sample(images: Tensor, knots: Tensor, side: int) -> Tensor:
    """The warped images, mirrored at their borders."""
    count, stored, _, channels = images.shape
    centres = (np.arange(side) + 0.5) / side * (KNOTS - 1)
    spread = np.maximum(0, 1 - np.abs(centres[:, None] - np.arange(KNOTS))).astype(np.float32)
    last = stored - 1
    y, x = (
        (ops.matmul(ops.matmul(spread, knots[..., axis]), spread.T) + 0.5) * stored - 0.5
        for axis in (0, 1)
    )
    y, x = (ops.clip(last - ops.abs(last - ops.abs(at)), 0, last - 0.001) for at in (y, x))
    starts = np.arange(count, dtype=np.int32)[:, None, None] * stored * stored
    return bilinear(ops.reshape(images, (-1, channels)), starts, float(stored), y, x)
