"""A generator as TensorFlow's CPU kernels run it fastest, from uint8 sketches to uint8 photos."""

from collections.abc import Callable

import keras
import numpy as np
import tensorflow as tf

from tfs2f.converters.chunks import in_chunks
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

    photo = tf.TensorSpec(generator.outputs[0].shape[1:], tf.uint8)
    return lambda *inputs: in_chunks(lambda *chunk: [photos(*chunk)], _CHUNK, inputs, [photo])[0]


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
