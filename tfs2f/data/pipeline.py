"""An endless, repeatable stream of (sketch, photo) batches that can start at any step."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from tfs2f.data.augmentation import Augmentation, augment
from tfs2f.data.examples import Examples
from tfs2f.data.loaders import LOADERS, loaded_ahead
from tfs2f.data.pairs import Pair
from tfs2f.data.strokes import Artist
from tfs2f.errors import Tfs2fError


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
        self.batch_size = batch_size
        self.artists = artists
        self._load = Examples(pairs, batch_size, augmentation, side, seed, labelled, len(artists))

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
            drawn = {
                name: tf.ensure_shape(tensor, example[name].shape)
                for name, tensor in zip(example, loaded, strict=True)
            }
            return augment(drawn, self.artists)

        return tf.data.Dataset.counter(first_step).map(batch, num_parallel_calls=2).prefetch(2)

    def jax_batches(self, first_step: int = 0) -> Iterator[Any]:
        """The same batches for a host without TensorFlow."""
        import jax

        @jax.jit
        def compiled(drawn: Any) -> Any:
            with jax.default_matmul_precision("float32"):  # a GPU's default would shake the warp
                return augment(drawn, self.artists)

        # A GPU trains on more examples than one Python process can draw.
        processes = 0 if jax.default_backend() == "cpu" else LOADERS
        for drawn in loaded_ahead(
            self._load, itertools.count(first_step), jax.device_put, processes
        ):
            yield compiled(drawn)
