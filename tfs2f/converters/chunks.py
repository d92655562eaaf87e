"""Working through a batch of any size inside a graph, a few images at a time."""

from collections.abc import Callable, Sequence

import tensorflow as tf


def in_chunks(
    function: Callable[..., Sequence[tf.Tensor]],
    size: int,
    batches: Sequence[tf.Tensor],
    results: Sequence[tf.TensorSpec],
) -> list[tf.Tensor]:
    """`results` says what `function` gives for one image."""
    count = (tf.shape(batches[0])[0] + size - 1) // size
    empty = [
        tf.TensorArray(one.dtype, count, infer_shape=False, element_shape=(None, *one.shape))
        for one in results
    ]

    def add(index: tf.Tensor, done: list[tf.TensorArray]) -> tuple[tf.Tensor, list[tf.TensorArray]]:
        parts = function(*(batch[index * size : (index + 1) * size] for batch in batches))
        return index + 1, [one.write(index, part) for one, part in zip(done, parts, strict=True)]

    _, done = tf.while_loop(lambda index, _: index < count, add, (0, empty), parallel_iterations=2)
    return [one.concat() for one in done]
