"""One face in many hands: other sketches made from its photo, other pens, and poor light."""

import functools
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from keras import KerasTensor as Tensor
from keras import ops
from PIL import Image, ImageDraw
from pydantic import model_validator

from tfs2f.data import pages
from tfs2f.data.regions import Region
from tfs2f.frame import FRAME, LANDMARKS
from tfs2f.images import LUMA, resize
from tfs2f.networks.imaging import blurred, even_paper
from tfs2f.settings import Settings, Share

Artist = Callable[[Tensor], Tensor]  # from grey photos to RGB sketches
_PAGES = 400
_USUAL_SKIN = 0.86  # the grey that an artist sees any skin as


class Strokes(Settings):
    """Shares of the examples."""

    # What is drawn, if not the pair's own sketch:
    redrawn: Share = 0  # by a photo-to-sketch network; without one these keep their own
    filtered: Share = 0  # the photo's edges and shadows
    outline: Share = 0  # the labels' bare contours
    lined: Share = 0  # of the redrawn ones: those that keep the lines of the pair's own sketch
    # What it is drawn with, if not as it is:
    pen: Share = 0
    charcoal: Share = 0
    # How it reaches the generator, if not as a scan:
    photographed: Share = 0
    edged: Share = 0  # the edge of the sheet shows beside the head

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.redrawn + self.filtered + self.outline > 1 or self.pen + self.charcoal > 1:
            raise ValueError("the shares add up to more than 1")
        return self


def draw(
    settings: Strokes, artists: int, side: int, random: np.random.Generator
) -> dict[str, np.ndarray]:
    shares = [settings.filtered, settings.outline, *[settings.redrawn / max(1, artists)] * artists]
    source = random.multinomial(1, [max(0, 1 - sum(shares)), *shares])
    is_pen, is_charcoal, _ = random.multinomial(1, [settings.pen, settings.charcoal, 0])
    is_hard = is_pen or source[2]
    photographed = random.random() < settings.photographed
    a, b, c, d = random.random(4)
    is_head_only = random.random() < (0.5 if source[2] else 0.2 if is_pen else 0.03)
    numbers = {
        "source": source,
        "end": (random.uniform(0.5, 0.9) if is_head_only else 2,),
        "filter": random.uniform((0, 2.5, 0, 0.65), (1, 7, 0.9, 1.05)),
        # How far the ink spreads, the grey at which it turns black, and how abruptly.
        "medium": (a, 0.62 + 0.2 * b + 0.08 * a, 1)
        if is_hard
        else (0.5 * a * is_charcoal, 0.7, 0.6 * b * is_charcoal),
        "dust": (0.3 + 0.5 * c, 0.3 + 0.6 * d) if is_charcoal else (0, 0),
        "lens": (random.random() * photographed, photographed or random.random() < 0.4),
    }
    top, left = random.integers(side, size=2)
    page = _page(int(random.integers(_PAGES)) if photographed else None, side)
    if settings.edged and random.random() < settings.edged:
        page = _with_edge(page, random)
    layers = np.stack([page, _grain(side)[top : top + side, left : left + side]])
    is_lined = settings.lined and random.random() < settings.lined
    numbers["lined"] = (random.uniform(0.6, 1) if is_lined else 0,)
    return {name: np.array(values, np.float32) for name, values in numbers.items()} | {
        "layers": layers
    }


@functools.cache
def _page(seed: int | None, side: int) -> np.ndarray:
    """A blank sheet as a phone sees it, where the frame would be."""
    if seed is None:
        return np.full((side, side), 255, np.uint8)
    random, blank = (
        np.random.default_rng(seed),
        pages.Subject(Image.new("L", FRAME, 255), LANDMARKS),
    )
    seen = pages.photograph(blank, blank.on_paper() @ pages.tilt(random), FRAME, random)
    return np.asarray(
        resize(Image.fromarray((seen.clip(0, 1) * 255).astype(np.uint8)), (side, side))
    )


def _with_edge(page: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A line near one side, and another tone beyond it."""
    side = 3 * len(page)
    start, end = random.uniform(-0.05, 0.13, 2) * side
    shade = Image.new("L", (side, side), 255)
    pen = ImageDraw.Draw(shade)
    pen.polygon([(-side, 0), (start, 0), (end, side), (-side, side)], int(random.uniform(230, 256)))
    pen.line([(start, 0), (end, side)], int(random.uniform(90, 220)), int(random.integers(2, 7)))
    turned = np.rot90(np.asarray(shade.reduce(3)), int(random.choice([0, 2, 3])))
    return np.asarray(page * (turned / 255), np.uint8)


@functools.cache
def _grain(side: int) -> np.ndarray:
    return np.random.default_rng(0).integers(256, size=(2 * side, 2 * side), dtype=np.uint8)


def sketch_anew(
    sketch: Tensor,
    photo: Tensor,
    regions: Tensor,
    added: Tensor,
    drawn: dict[str, Tensor],
    artists: Sequence[Artist],
) -> Tensor:
    """The sketch from the chosen source, with the `added` lines, in the chosen medium."""
    background, cut_off, outline = (
        regions[..., one, None] for one in (Region.BACKGROUND, Region.CUT_OFF, Region.OUTLINE)
    )
    grain = (blurred(_layer(drawn, 1), 0.6) - 0.5) * 4
    width, pressure, shading, evenness = _numbers(drawn["filter"])
    # Artists draw dark and light skin much alike, and leave most of the lighting out.
    grey, skin = ops.matmul(photo, LUMA), regions[..., Region.ALL_SKIN, None]
    usual = ops.sum(grey * skin, (1, 2), True) / (ops.sum(skin, (1, 2), True) + 1e-3)
    light = (blurred(grey * skin, 9) + 0.03 * usual) / (blurred(skin, 9) + 0.03)
    gain = (_USUAL_SKIN / ops.maximum(light, 0.12)) ** evenness
    away = blurred(ops.minimum(background + cut_off, 1), 0.8)
    grey = ops.minimum(grey * _mixed(gain, 1, away), 1)

    tones = ops.log(grey + 0.08)
    around = _mixed(blurred(tones, 2), blurred(tones, 5), width)
    lines = ops.relu(around - blurred(tones, 0.7) - 0.015) * pressure + 2 * away * (1 - away)
    shade = ops.relu(1 - grey / _USUAL_SKIN) * shading * (1 + 0.3 * grain) * (1 - away)
    filtered = ops.exp(-0.7 * lines) * ops.relu(1 - shade)

    redrawn = [ops.clip(ops.mean(artist(grey), -1, keepdims=True), 0, 1) for artist in artists]
    # An artist network copies shadows that no person would draw, and its lines are soft.
    (lined,), face = _numbers(drawn["lined"]), ops.minimum(blurred(skin, 6) * 2, 1)
    own_lines = (sketch + 1e-3) ** (lined * (0.4 + 0.5 * face))
    redrawn = [(one + 1e-3) ** (1 - 0.7 * lined * face) * own_lines for one in redrawn]
    made = [ops.maximum(one, cut_off) for one in (filtered, 1 - outline, *redrawn)]
    chosen = sum(
        share * one for share, one in zip(_numbers(drawn["source"]), [sketch, *made], strict=True)
    )
    chosen = ops.minimum(chosen, added)

    spread, threshold, hardness = _numbers(drawn["medium"])
    soft = _mixed(chosen, blurred(chosen, 2), spread)
    # In hatched or shaded parts a pen keeps only what is darker than its surroundings.
    relief = soft / (0.35 + 0.65 * blurred(chosen, 6))
    inked = _mixed(soft, ops.sigmoid((relief - threshold) * 30), hardness)
    roughness, smudge = _numbers(drawn["dust"])
    ink = 1 - inked * _mixed(1, blurred(inked, 4), smudge)
    return ops.clip(1 - ink * (1 + roughness * grain), 0, 1)


def drawn_part(regions: Tensor, drawn: dict[str, Tensor]) -> Tensor:
    """Many people draw a head alone. Taught so, the generator invents no shoulders for it."""
    side, (end,) = regions.shape[1], _numbers(drawn["end"])
    y, x = np.indices((side, side, 1), np.float32)[:2] / side
    # The skin has gaps at the mouth and at a beard.
    middle = np.clip((1 - np.hypot((y - 0.66) / 0.25, (x - 0.5) / 0.25)) * 10, 0, 1)
    skin = ops.clip(blurred(regions[..., Region.ALL_SKIN, None], 7) * 8 - 1, 0, 1)
    return ops.maximum(ops.sigmoid((end - y) * 80), ops.maximum(skin, middle))


def capture(sketch: Tensor, drawn: dict[str, Tensor]) -> Tensor:
    """As the aligner would pass it on, or else untouched, as with `--aligned`."""
    blur, evened = _numbers(drawn["lens"])
    seen = _mixed(sketch, 0.3 + 0.7 * blurred(sketch, 1.3), blur) * _layer(drawn, 0)
    return _mixed(seen, even_paper(seen), evened)


def _numbers(columns: Tensor) -> list[Tensor]:
    return [columns[:, index, None, None, None] for index in range(columns.shape[1])]


def _layer(drawn: dict[str, Tensor], index: int) -> Tensor:
    return ops.cast(drawn["layers"][:, index, ..., None], "float32") / 255


def _mixed(first: Tensor, second: Tensor, share: Tensor) -> Tensor:
    return first + (second - first) * share
