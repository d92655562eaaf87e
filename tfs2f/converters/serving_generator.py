"""A generator as TensorFlow's CPU kernels run it fastest, from uint8 sketches to uint8 photos."""

from collections.abc import Callable

import keras
import numpy as np
import tensorflow as tf

from tfs2f.converters.decoding import to_bytes
from tfs2f.networks.generators import is_described, paint

Photos = Callable[[tf.Tensor, tf.Tensor], tf.Tensor]  # from sketches and descriptions

_CHUNK = 8  # a compact generator's finest maps for so many sketches stay in the processor's cache


def for_serving(generator: keras.Model) -> Photos:
    """Only a described generator is rearranged; any other runs as Keras exports it."""
    if not (
        is_described(generator) and generator.outputs[0] is generator.get_layer("photo").output
    ):
        return lambda sketch, colours: to_bytes(
            paint(generator, _floats(sketch), colours).photo * 255
        )
    body = keras.Model(generator.inputs, generator.get_layer("paint").input)
    kernel, bias = _by_phase(generator)

    def photos(sketch: tf.Tensor, colours: tf.Tensor) -> tf.Tensor:
        # The weights stay variables: constants are a little faster, but can crash oneDNN's kernels.
        features = body([_floats(sketch), colours])
        phases = tf.nn.conv2d(features, kernel, 1, [[0, 0], [1, 1], [1, 1], [0, 0]])
        # This is `depth_to_space`, which would move one byte at a time.
        side = 2 * phases.shape[1]
        pairs = tf.reshape(to_bytes(tf.nn.bias_add(phases, bias)), (-1, side, 6))
        rows = tf.gather(pairs, np.r_[0:side:2, 1:side:2], axis=1)
        return tf.reshape(rows, (-1, side, side, 3))[:, 1:-1, 1:-1]

    def in_chunks(sketch: tf.Tensor, colours: tf.Tensor) -> tf.Tensor:
        count = (tf.shape(sketch)[0] + _CHUNK - 1) // _CHUNK
        done = tf.TensorArray(
            tf.uint8, count, infer_shape=False, element_shape=(None, *sketch.shape[1:3], 3)
        )

        def add(index: tf.Tensor, done: tf.TensorArray) -> tuple[tf.Tensor, tf.TensorArray]:
            chunk = slice(index * _CHUNK, (index + 1) * _CHUNK)
            return index + 1, done.write(index, photos(sketch[chunk], colours[chunk]))

        _, done = tf.while_loop(lambda i, _: i < count, add, (0, done), parallel_iterations=2)
        return done.concat()

    return in_chunks


def _by_phase(generator: keras.Model) -> tuple[np.ndarray, np.ndarray]:
    """The last layer as a plain 2 × 2 convolution that gives four pixels at once, in grey levels.
    A transposed convolution to three channels leaves most of each vector register empty."""
    kernel, bias = generator.get_layer("paint").get_weights()
    rescaling = generator.get_layer("photo")
    taps = kernel.reshape(2, 2, 2, 2, 3, -1)[::-1, :, ::-1].transpose(0, 2, 5, 1, 3, 4)
    return (
        taps.reshape(2, 2, -1, 12) * (255 * rescaling.scale),
        np.tile(bias * rescaling.scale + rescaling.offset, 4) * 255,
    )


def _floats(sketch: tf.Tensor) -> tf.Tensor:
    return tf.cast(sketch, tf.float32) / 255
