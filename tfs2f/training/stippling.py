"""Keeping the last layer from painting a checkerboard or coloured specks, at no cost to run.

Its kernel is (4, 4, RGB, features), with stride 2.
"""

import keras
import numpy as np
from keras import KerasTensor as Tensor
from keras import ops

from tfs2f.images import LUMA
from tfs2f.networks.generators import BACKDROP_BIAS

# Each of these maps four taps along one axis to four taps with the same sum for both phases.
_EVEN = np.eye(4) - np.outer((1, -1, 1, -1), (1, -1, 1, -1)) / 4
_BILINEAR = np.outer((1, 3, 3, 1), np.ones(4)) / 8
_FLAT = np.ones((4, 4)) / 4


@keras.saving.register_keras_serializable("tfs2f")
class NoStipple(keras.constraints.Constraint):
    """Brightness keeps its detail, and colour has half the resolution, as in a camera's JPEG."""

    def __call__(self, kernel: Tensor) -> Tensor:
        return _with_colour(kernel, _BILINEAR)


@keras.saving.register_keras_serializable("tfs2f")
class Backdrop(keras.constraints.Constraint):
    """For the bias, so that where no feature is active the backdrop is exact."""

    def __call__(self, bias: Tensor) -> Tensor:
        return ops.full(bias.shape, BACKDROP_BIAS, bias.dtype)


def finished(kernel: Tensor) -> Tensor:
    """With softer colour than the losses saw, which clears the specks that please the critics."""
    return _with_colour(kernel, _FLAT)


def _with_colour(kernel: Tensor, colour_taps: np.ndarray) -> Tensor:
    grey = ops.sum(kernel * LUMA, 2, keepdims=True)
    return sum(
        ops.einsum("ya,abcf->ybcf", taps, ops.einsum("xb,abcf->axcf", taps, part))
        for taps, part in ((np.float32(_EVEN), grey), (np.float32(colour_taps), kernel - grey))
    )
