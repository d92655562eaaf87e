"""Sketch in, photo out, on LiteRT."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from PIL import Image

from tfs2f.aligning import Aligner
from tfs2f.bundle import ALIGNER, DEFAULT_MODEL, Bundle, ModelName
from tfs2f.description import FEATURES, MOST_SEED, Description, hex_code
from tfs2f.errors import NoFaceError, UsageError
from tfs2f.files import sha256
from tfs2f.frame import LEAST_CONFIDENCE, PAGE_SIDE
from tfs2f.images import Size, fit_on_paper, resize, sketch_to_array
from tfs2f.painting import Painter
from tfs2f.provenance import GeneratedPhoto, mark
from tfs2f.reading import ImageSource, name_of, read_pages
from tfs2f.variants import MOST_VARIANTS, variant_sheet

# With `aligned` the user vouches for the face, so only a page that clearly has none is refused.
_LEAST_CONFIDENCE_ALIGNED = LEAST_CONFIDENCE / 10


@dataclass(frozen=True)
class FramedSketch:
    pixels: np.ndarray
    size: Size  # of its photo
    alignment: dict[str, Any] | None = None


class Translator:
    """A loaded model. One instance can serve several threads."""

    def __init__(self, bundle: Bundle, threads: int | None = None) -> None:
        self.info = bundle.info
        self.sha256 = sha256(bundle.generator)
        self.painter = Painter(bundle.generator, threads)
        self.aligner = Aligner(bundle.files[ALIGNER], threads) if bundle.info.aligns else None
        self.aligner_sha256 = sha256(bundle.files[ALIGNER]) if bundle.info.aligns else None

    @classmethod
    def load(cls, model: ModelName = DEFAULT_MODEL, threads: int | None = None) -> Self:
        """`model` is a shipped name, a run folder or an export."""
        return cls(Bundle.load(model), threads)

    def translate(
        self,
        sketch: ImageSource,
        aligned: bool = False,
        *,
        skin: str | None = None,
        hair: str | None = None,
        eyes: str | None = None,
        seed: int = 0,
        variants: int | None = None,
    ) -> GeneratedPhoto:
        """The photo for a path, encoded bytes, a Pillow image or a NumPy array.

        With `aligned` the sketch is the frame already, and the photo has the sketch's size. With
        `variants`, the result is a sheet of so many photos, from `seed` on.
        """
        description = Description.parse(skin=skin, hair=hair, eyes=eyes)
        framed = self.frame(next(self.pages(sketch, aligned)), aligned, name_of(sketch))
        return self.paint(framed, description, seed, variants)

    def pages(self, sketch: ImageSource, aligned: bool = False) -> Iterator[Image.Image]:
        """Each page of a PDF or TIFF file, ready for `translate`."""
        return read_pages(sketch, None if aligned else PAGE_SIDE)

    def frame(self, page: Image.Image, aligned: bool, name: str) -> FramedSketch:
        side, frame = self.painter.side, self.info.frame
        found = self.aligner.best_guess(page) if self.aligner else None
        least = _LEAST_CONFIDENCE_ALIGNED if aligned else LEAST_CONFIDENCE
        if found and not found.confidence >= least:
            raise NoFaceError(name)
        if aligned:
            return FramedSketch(sketch_to_array(page, side), page.size)
        if not found:
            return FramedSketch(sketch_to_array(fit_on_paper(page, frame), side), frame)
        *eyes, mouth = (found.landmarks / page.size).round(4).tolist()
        alignment = {"confidence": round(found.confidence, 3), "eyes": eyes, "mouth": mouth}
        return FramedSketch(
            sketch_to_array(Image.fromarray(found.sketch[..., 0]), side), frame, alignment
        )

    def check(self, description: Description, seed: int, variants: int | None) -> None:
        """Refuses a request that this model could only pretend to follow."""
        if not 0 <= seed <= MOST_SEED:
            raise UsageError(f"The seed must be from 0 to {MOST_SEED}.")
        if not self.painter.described and (description.given or seed or variants):
            raise UsageError(f"The model {self.info.name} takes no colours, seed or variants.")
        if variants is not None and not 1 <= variants <= MOST_VARIANTS:
            raise UsageError(f"The number of variants must be from 1 to {MOST_VARIANTS}.")
        if variants and not description.unknown:
            raise UsageError("Variants differ in what is unknown, and every colour is given.")

    def paint(
        self,
        framed: FramedSketch,
        description: Description,
        seed: int = 0,
        variants: int | None = None,
    ) -> GeneratedPhoto:
        self.check(description, seed, variants)
        made = [self._one(framed, description, seed + step) for step in range(variants or 1)]
        making = {"alignment": framed.alignment, "seed": seed, "described": description.given}
        if not variants:
            return mark(made[0][0], making | {"guessed": made[0][1]})
        listed = [
            {"seed": seed + step, "guessed": guessed} for step, (_, guessed) in enumerate(made)
        ]
        sheet = variant_sheet([photo for photo, _ in made], listed)
        return mark(
            sheet, making | {"guessed": dict.fromkeys(description.unknown), "variants": listed}
        )

    def _one(
        self, framed: FramedSketch, description: Description, seed: int
    ) -> tuple[Image.Image, dict[str, str | None]]:
        filled = description.filled(seed)
        pixels, guess = self.painter(framed.pixels, filled.to_array())
        own = (
            {}
            if guess is None
            else dict(zip(FEATURES, map(hex_code, guess.reshape(3, 3)), strict=True))
        )
        guessed = {name: (own | filled.given).get(name) for name in description.unknown}
        return resize(Image.fromarray(pixels), framed.size), guessed
