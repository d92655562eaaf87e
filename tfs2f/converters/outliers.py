"""Choosing what int8 is calibrated on. Each tensor's step is set by its largest value on any
input, so one odd sketch would coarsen every photo to spare a few pixels of its own."""

from collections.abc import Sequence

import keras
import numpy as np
from keras import ops

_KEPT = 36  # half of the most that an export takes; a few alone would leave too much clipped


def without_outliers(
    generator: keras.Model, examples: Sequence[dict[str, np.ndarray]]
) -> list[dict[str, np.ndarray]]:
    """The examples on which the layers at the finer levels reach least far beyond the usual."""
    if len(examples) <= _KEPT:
        return list(examples)
    side = generator.inputs[0].shape[1]
    tensors = [one.input for one in generator.layers if hasattr(one, "kernel")]
    fine = [ops.max(abs(one), (1, 2, 3)) for one in tensors if one.shape[1] >= side // 4]
    probe = keras.Model(generator.inputs, ops.concatenate(fine))
    reaches = np.array([probe.predict_on_batch(list(one.values())) for one in examples]) + 1e-6
    excess = np.sum(np.maximum(reaches / np.median(reaches, 0), 1) ** 4, 1)
    return [examples[index] for index in np.argsort(excess)[:_KEPT]]
