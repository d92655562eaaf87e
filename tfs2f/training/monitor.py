"""Looking at the generator on held-out pairs while it trains. Nothing is chosen by these scores."""

import io
from pathlib import Path

import keras
import numpy as np
from PIL import Image

from tfs2f.data import regions
from tfs2f.data.pairs import Pair, spread
from tfs2f.evaluation import distribution, paired
from tfs2f.evaluation.cases import FEWEST
from tfs2f.files import write_atomically
from tfs2f.images import Size, contact_sheet, resize, sketch_to_array
from tfs2f.networks import inception
from tfs2f.networks.generators import predict

MOST_PAIRS = 100
_SHOWN = 8


class Monitor:
    def __init__(
        self, held_out: list[Pair], split: str, train: list[Pair], frame: Size, scores: bool
    ) -> None:
        pairs = spread(held_out or train, MOST_PAIRS)
        self._sketches = [resize(pair.sketch.read(), frame) for pair in pairs]
        self._photos = [resize(pair.photo.read(), frame) for pair in pairs]
        self._colours = [regions.described(pair).to_array() for pair in pairs]
        self._features = None
        self.method = (
            f"Scores and samples are on n = {len(pairs)} {split if held_out else 'training'} pairs."
        )
        if scores and len(pairs) >= FEWEST:
            self._features = distribution.InceptionFeatures()
            self._real = self._features(self._photos)
            others = spread(train, len(pairs)) if held_out else []
            floor, sets = distribution.real_fid(
                self._real, self._features(pair.photo.read() for pair in others)
            )
            self.method += (
                f" FID and realism use timm/{inception.WEIGHTS}."
                f" Real against real, FID is {floor:.1f} ({sets})."
            )

    def look(self, generator: keras.Model, sheet: Path) -> dict[str, float]:
        """Scores the generator, and saves rows of sketches, outputs and true photos as `sheet`."""
        side = generator.inputs[0].shape[1]
        outputs = []
        for sketch, colours in zip(self._sketches, self._colours, strict=True):
            pixels = predict(generator, sketch_to_array(sketch, side), colours)
            outputs.append(resize(Image.fromarray(pixels), sketch.size))
        rows = [spread(row, _SHOWN) for row in (self._sketches, outputs, self._photos)]
        jpeg = io.BytesIO()
        contact_sheet(rows, outputs[0].size).save(jpeg, "JPEG", quality=92)
        sheet.parent.mkdir(exist_ok=True)
        write_atomically(sheet, jpeg.getvalue())

        errors = [paired.l1(*pair) for pair in zip(outputs, self._photos, strict=True)]
        scores = {"held_out_l1": float(np.mean(errors))}
        if self._features:
            generated = self._features(outputs)
            scores["fid"] = distribution.fid(generated, self._real)
            scores["realism"] = distribution.realism(generated, self._real)
        return scores
