"""Quantisation-aware fine-tuning: the same photos from a generator that minds rounding less."""

from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf
from keras import KerasTensor as Tensor
from keras import ops

from tfs2f.converters.equalising import equalise
from tfs2f.networks.generators import COLUMNS

_STEPS = 600
_RATE = 1.5e-4
_HEADROOM = 2  # calibration covers all sketches, so its steps are larger than one sketch needs
_ROUNDED = ("narrow1", "decode1", "narrow0", "decode0", "paint")  # their inputs cause most error
_FLAT_WEIGHT = 5
_TUNED = ("down0", "down1", "narrow2", "decode2", "level2_block0_out", "colour0", "colour1",
          "colour2", *_ROUNDED)  # fmt: skip


class _Rounding(keras.layers.Layer):
    """Rounds as int8 does. The gradient also draws in the outliers that set the step."""

    def call(self, x: Tensor) -> Tensor:
        step = _HEADROOM * (ops.max(x) - ops.min(x)) / 255 + 1e-12  # a layer may be silent
        return x + step * ops.stop_gradient(ops.round(x / step) - x / step)


def hardened(generator: keras.Model, batches: Sequence[list[np.ndarray]]) -> keras.Model:
    """A copy of a compact generator, tuned on `batches` of inputs. Others come back as given."""
    if "paint" not in {layer.name for layer in generator.layers}:
        return generator
    copy = keras.models.clone_model(generator)
    copy.set_weights(generator.get_weights())
    equalise(copy, batches)

    def call(layer: keras.Layer, *inputs: Tensor, **options: object) -> Tensor:
        if getattr(layer, "name", "").removesuffix(COLUMNS) in _ROUNDED:
            inputs = (_Rounding()(inputs[0]),)
        return layer(*inputs, **options)

    noisy = keras.models.clone_model(copy, clone_function=lambda one: one, call_function=call)
    layers = [layer for layer in copy.layers if layer.name.removesuffix(COLUMNS) in _TUNED]
    tuned = [one for layer in layers for one in layer.weights]
    tuned = [one for one in tuned if one is not copy.get_layer("paint").bias]  # the backdrop
    optimizer = keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(_RATE, _STEPS))

    def photo(model: keras.Model, inputs: list[Tensor]) -> Tensor:
        return keras.tree.flatten(model(inputs if len(inputs) > 1 else inputs[0]))[0]

    @tf.function
    def step(inputs: list[Tensor]) -> None:
        wanted = photo(generator, inputs)
        # An error shows most where the photo is flat.
        contrast = ops.max_pool(wanted, 3, 1, "same") + ops.max_pool(-wanted, 3, 1, "same")
        shows = 1 + _FLAT_WEIGHT / (1 + contrast * 255)
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch([one.value for one in tuned])
            loss = ops.log(ops.mean((photo(noisy, inputs) - wanted) ** 2 * shows) + 1e-8)
        optimizer.apply(tape.gradient(loss, [one.value for one in tuned]), tuned)

    # A few dozen sketches go further when moved, mirrored and given each other's colours.
    random = np.random.default_rng(0)
    for one, other in random.integers(len(batches), size=(_STEPS, 2)):
        sketch = np.roll(batches[one][0], random.integers(-4, 5, 2), (1, 2))
        step([sketch[:, :, :: random.choice([1, -1])], *batches[other][1:]])
    return copy
