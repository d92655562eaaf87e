"""An endless, repeatable stream of (sketch, photo) batches that can start at any step."""

import functools
import itertools
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from tfs2f.data.augmentation import KNOTS, Augmentation, augment, draw
from tfs2f.data.grafts import PARTS, graft
from tfs2f.data.pairs import Pair, spread
from tfs2f.images import resize

_CACHED_PAIRS = 256  # 1 MB each; larger sets are decoded as they are needed
# Warping an enlarged copy keeps the detail that bilinear sampling would blur away.
_ENLARGEMENT = 2
_DONORS = 96  # few enough to stay in the cache
_DONORS_TRIED = 4


class Batches:
    def __init__(
        self,
        pairs: Sequence[Pair],
        batch_size: int,
        augmentation: Augmentation,
        side: int = 256,
        seed: int = 0,
    ) -> None:
        self.pairs = pairs
        self.batch_size = batch_size
        self.augmentation = augmentation
        self.side = side
        self.seed = seed
        self._donors = spread(range(len(pairs)), _DONORS)
        self._pixels = functools.lru_cache(_CACHED_PAIRS)(self._decode)
        self._order = functools.lru_cache(2)(self._shuffle)

    def dataset(self, first_step: int = 0, shard: int = 0, shards: int = 1) -> Any:
        """A `tf.data.Dataset`. Each of several `shards` reads only its part of every batch."""
        import tensorflow as tf

        count, stored = self.batch_size // shards, self.side * _ENLARGEMENT
        shapes = [(count, stored, stored, 4), (count, KNOTS, KNOTS, 2), (count, 3)]

        def batch(step: Any) -> Any:
            types = [tf.uint8, tf.float32, tf.float32]
            loaded = tf.numpy_function(self._load, [step, shard, shards], types)
            pairs, knots, style = map(tf.ensure_shape, loaded, shapes)
            return augment(pairs, knots, style, self.side)

        return tf.data.Dataset.counter(first_step).map(batch, num_parallel_calls=2).prefetch(2)

    def jax_batches(self, first_step: int = 0) -> Iterator[Any]:
        """The same batches for a host without TensorFlow."""
        import jax

        compiled = jax.jit(augment, static_argnums=3)
        with ThreadPoolExecutor(8) as pool:
            loading = (pool.submit(self._load, step) for step in itertools.count(first_step))
            ahead = deque(itertools.islice(loading, 8))
            for future in loading:
                ahead.append(future)
                yield compiled(*ahead.popleft().result(), self.side)

    def _load(self, step: int, shard: int = 0, shards: int = 1) -> list[np.ndarray]:
        examples = []
        first = int(step) * self.batch_size
        for position in range(first + shard, first + self.batch_size, shards):
            lap, place = divmod(position, len(self.pairs))
            random = np.random.default_rng([self.seed, 1, position])
            changes = draw(self.augmentation, random)
            pixels = self._pixels(int(self._order(lap)[place]))
            for part in range(len(PARTS)):
                if random.random() < self.augmentation.graft:
                    donors = random.choice(self._donors, _DONORS_TRIED).tolist()
                    pixels = graft(pixels, map(self._pixels, donors), part)
            examples.append((pixels, *changes))
        return [np.stack(column) for column in zip(*examples, strict=True)]

    def _shuffle(self, lap: int) -> np.ndarray:
        return np.random.default_rng([self.seed, 0, lap]).permutation(len(self.pairs))

    def _decode(self, index: int) -> np.ndarray:
        pair = self.pairs[index]
        images = (pair.sketch.read().convert("L"), pair.photo.read().convert("RGB"))
        # Through the network's size first, to lose the same detail as a sketch to translate.
        size, stored = (self.side,) * 2, (self.side * _ENLARGEMENT,) * 2
        return np.dstack([np.asarray(resize(resize(image, size), stored)) for image in images])
