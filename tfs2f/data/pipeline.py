"""An endless, repeatable stream of (sketch, photo) batches that can start at any step."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from PIL import Image

from tfs2f.data import complexion, spectacles
from tfs2f.data.augmentation import Augmentation, augment, draw, draw_for_labels
from tfs2f.data.grafts import PARTS, graft
from tfs2f.data.pairs import Pair, spread
from tfs2f.data.regions import described
from tfs2f.data.strokes import Artist
from tfs2f.errors import Tfs2fError
from tfs2f.images import LUMA, resize
from tfs2f.parallel import in_pool, in_threads

_CACHED_PAIRS = 1280  # 0.3 MB each; larger sets are decoded as they are needed
_DARK_SKIN = 0.46  # as a grey; a tenth of FS2K is darker
MOST_SETS = 4  # that the losses tell apart; made-up sketches count as the last
_MOST_TURNS = 4  # or a folder of a few pairs would take over the run
_DONORS = 96
_DONORS_TRIED = 4


class Batches:
    """With `labelled`, a batch has the third part that a generator with a description needs."""

    def __init__(
        self,
        pairs: Sequence[Pair],
        batch_size: int,
        augmentation: Augmentation,
        side: int = 256,
        seed: int = 0,
        labelled: bool = False,
        artists: Sequence[Artist] = (),
    ) -> None:
        if labelled and not all(pair.labels for pair in pairs):
            raise Tfs2fError("These pairs have no labels: run `tfs2f prepare --label` on them.")
        self.pairs = pairs
        self.batch_size = batch_size
        self.augmentation = augmentation
        self.side = side
        self.seed = seed
        self.labelled = labelled
        self.artists = artists
        # `prepare` puts each data set's name before the names of its pairs.
        sets = [pair.name.rpartition("/")[0].partition("/")[0] for pair in pairs]
        self._sets = np.unique(sets, return_inverse=True)[1]
        sizes = np.bincount(self._sets)[self._sets]
        turns = np.round(augmentation.least_set_share * len(pairs) / sizes).clip(1, _MOST_TURNS)
        self._turns = np.arange(len(pairs)).repeat(turns.astype(int))
        self._donors = spread(self._turns.tolist(), _DONORS)
        if labelled and augmentation.dark_skin_repeats > 1:
            dark = np.array(list(in_threads(_has_dark_skin, pairs)))[self._turns]
            self._turns = self._turns.repeat(np.where(dark, augmentation.dark_skin_repeats, 1))
        self._decoded = functools.lru_cache(_CACHED_PAIRS)(self._decode)
        self._order = functools.lru_cache(2)(self._shuffle)

    def dataset(self, first_step: int = 0, shard: int = 0, shards: int = 1) -> Any:
        """A `tf.data.Dataset`. Each of several `shards` reads only its part of every batch."""
        import tensorflow as tf

        example = self._load(first_step, shard, shards)

        def batch(step: Any) -> Any:
            loaded = tf.numpy_function(
                lambda step: list(self._load(step, shard, shards).values()),
                [step],
                [tf.as_dtype(array.dtype) for array in example.values()],
            )
            shaped = map(tf.ensure_shape, loaded, (array.shape for array in example.values()))
            return augment(dict(zip(example, shaped, strict=True)), self.artists)

        return tf.data.Dataset.counter(first_step).map(batch, num_parallel_calls=2).prefetch(2)

    def jax_batches(self, first_step: int = 0) -> Iterator[Any]:
        """The same batches for a host without TensorFlow."""
        import jax

        @jax.jit
        def compiled(drawn: Any) -> Any:
            with jax.default_matmul_precision("float32"):  # a GPU's default would shake the warp
                return augment(drawn, self.artists)

        def load(step: int) -> Any:
            return jax.device_put(self._load(step))

        return (
            compiled(one)
            for one in in_pool(ThreadPoolExecutor(2), load, itertools.count(first_step), 6)
        )

    def _load(self, step: int, shard: int = 0, shards: int = 1) -> dict[str, np.ndarray]:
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
                example["pixels"] = self._with_added_lines(self._darkened(layers, random), random)
                example |= draw_for_labels(
                    self.augmentation, example["knots"], len(self.artists), self.side, random
                )
                row = self._sets[index] % (MOST_SETS - 1) if example["source"][0] else -1
                example["set"] = np.eye(MOST_SETS, dtype=np.float32)[row]
            examples.append(example)
        return {name: np.stack([one[name] for one in examples]) for name in examples[0]}

    def _darkened(self, layers: np.ndarray, random: np.random.Generator) -> np.ndarray:
        pixels, chance = layers[..., :4], self.augmentation.darkened
        if not (chance and random.random() < chance):
            return pixels
        other = self._decoded(int(random.integers(len(self.pairs))))
        colour = complexion.skin_colour(other[..., 1:4], other[..., 4])
        photo = complexion.darkened(pixels[..., 1:], layers[..., 4], colour)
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
