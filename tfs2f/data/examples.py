"""The NumPy half of a batch: which pairs it holds, and the changes drawn for each."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from tfs2f.data import complexion, spectacles
from tfs2f.data.augmentation import Augmentation, draw, draw_for_labels
from tfs2f.data.grafts import PARTS, graft
from tfs2f.data.pairs import Pair, spread
from tfs2f.data.regions import described
from tfs2f.images import LUMA, resize
from tfs2f.parallel import in_threads

_CACHED_PAIRS = 1280  # 0.3 MB each; larger sets are decoded as they are needed
_DARK_SKIN = 0.46  # as a grey; a tenth of FS2K is darker
MOST_SETS = 4  # that the losses tell apart; made-up sketches count as the last
_MOST_TURNS = 4  # or a folder of a few pairs would take over the run
_DONORS = 96
_DONORS_TRIED = 4


@dataclass
class Examples:
    """Called with a step, it gives what `augment` takes. It can be sent to another process."""

    pairs: Sequence[Pair]
    batch_size: int
    augmentation: Augmentation
    side: int
    seed: int
    labelled: bool
    artists: int

    def __post_init__(self) -> None:
        pairs, augmentation = self.pairs, self.augmentation
        # `prepare` puts each data set's name before the names of its pairs.
        sets = [pair.name.rpartition("/")[0].partition("/")[0] for pair in pairs]
        self._sets = np.unique(sets, return_inverse=True)[1]
        sizes = np.bincount(self._sets)[self._sets]
        turns = np.round(augmentation.least_set_share * len(pairs) / sizes).clip(1, _MOST_TURNS)
        self._turns = np.arange(len(pairs)).repeat(turns.astype(int))
        self._donors = spread(self._turns.tolist(), _DONORS)
        if self.labelled and augmentation.dark_skin_repeats > 1:
            dark = np.array(list(in_threads(_has_dark_skin, pairs)))[self._turns]
            self._turns = self._turns.repeat(np.where(dark, augmentation.dark_skin_repeats, 1))

    # The caches are made at first use, since they cannot be pickled.
    @functools.cached_property
    def _decoded(self) -> Callable[[int], np.ndarray]:
        return functools.lru_cache(_CACHED_PAIRS)(self._decode)

    @functools.cached_property
    def _order(self) -> Callable[[int], np.ndarray]:
        return functools.lru_cache(2)(self._shuffle)

    def __call__(self, step: int, shard: int = 0, shards: int = 1) -> dict[str, np.ndarray]:
        examples = []
        first = int(step) * self.batch_size
        for position in range(first + shard, first + self.batch_size, shards):
            lap, place = divmod(position, len(self._turns))
            random = np.random.default_rng([self.seed, 1, position])
            index = int(self._order(lap)[place])
            example, layers = draw(self.augmentation, random), self._decoded(index)
            for part in range(len(PARTS)):
                if random.random() < self.augmentation.graft:
                    donors = random.choice(self._donors, _DONORS_TRIED).tolist()
                    layers = graft(layers, map(self._decoded, donors), part)
            example["pixels"] = layers
            if self.labelled:
                example["labels"] = layers[..., 4]
                pixels = self._darkened(layers, random)
                example["darkened"] = np.array(np.any(pixels != layers[..., :4]), np.float32)
                example["pixels"] = self._with_added_lines(pixels, random)
                example |= draw_for_labels(
                    self.augmentation, example["knots"], self.artists, self.side, random
                )
                row = self._sets[index] % (MOST_SETS - 1) if example["source"][0] else -1
                example["set"] = np.eye(MOST_SETS, dtype=np.float32)[row]
            examples.append(example)
        return {name: np.stack([one[name] for one in examples]) for name in examples[0]}

    def _darkened(self, layers: np.ndarray, random: np.random.Generator) -> np.ndarray:
        pixels, chance = layers[..., :4], self.augmentation.darkened
        if not (chance and random.random() < chance):
            return pixels
        others = map(self._decoded, random.integers(len(self.pairs), size=2).tolist())
        found = (complexion.skin_tones(other[..., 1:4], other[..., 4]) for other in others)
        # The darker of two, since few photos show the darkest skin.
        tones = min(
            (one for one in found if one is not None), key=complexion.skin_grey, default=None
        )
        if tones is None:
            return pixels
        photo = complexion.darkened(pixels[..., 1:], layers[..., 4], tones)
        return np.dstack([pixels[..., 0], photo])

    def _with_added_lines(self, pixels: np.ndarray, random: np.random.Generator) -> np.ndarray:
        sketch, photo, chance = pixels[..., 0], pixels[..., 1:], self.augmentation.spectacles
        if chance and random.random() < chance and not spectacles.wears_some(sketch):
            return np.dstack([sketch, *spectacles.put_on(photo, random)])
        return np.dstack([pixels, np.full_like(sketch, 255)])

    def _shuffle(self, lap: int) -> np.ndarray:
        return np.random.default_rng([self.seed, 0, lap]).permutation(self._turns)

    def _decode(self, index: int) -> np.ndarray:
        """The grey sketch, the photo and, if wanted, its labels, as channels."""
        pair, size = self.pairs[index], (self.side, self.side)
        images = (pair.sketch.read().convert("L"), pair.photo.read().convert("RGB"))
        layers = [resize(image, size) for image in images]
        if self.labelled and pair.labels:
            layers.append(pair.labels.read().resize(size, Image.Resampling.NEAREST))
        return np.dstack([np.asarray(layer) for layer in layers])


def _has_dark_skin(pair: Pair) -> bool:
    return bool(0 <= described(pair).to_array()[:3] @ LUMA[:, 0] < _DARK_SKIN)
