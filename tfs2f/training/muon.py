"""Muon (Jordan et al., 2024) for convolution kernels, on top of Adam for all other variables.

Keras's own Muon takes only matrices, and leaves convolution kernels to AdamW.
"""

import math

import keras
from keras import KerasTensor as Tensor
from keras import ops

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 5
_MOMENTUM = 0.8
_FEWEST_CHANNELS = 8  # the layers that touch pixels, or the nine colours, stay with Adam


@keras.saving.register_keras_serializable("tfs2f")
class ConvMuon(keras.optimizers.Adam):
    def update_step(
        self, gradient: Tensor, variable: keras.Variable, learning_rate: Tensor
    ) -> None:
        shape = tuple(variable.shape)
        if len(shape) != 4 or min(shape[2:]) < _FEWEST_CHANNELS or 9 in shape[2:]:
            super().update_step(gradient, variable, learning_rate)
            return
        velocity = self._momentums[self._get_variable_index(variable)]
        moved = _MOMENTUM * velocity + gradient
        self.assign(velocity, moved)
        matrix = ops.reshape(gradient + _MOMENTUM * moved, (-1, shape[-1]))
        # Scaled to the root mean square of a typical Adam step, so that one rate suits both.
        scale = 0.3 * math.sqrt(max(matrix.shape)) * learning_rate
        self.assign_sub(variable, ops.reshape(_orthogonalised(matrix), shape) * scale)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with all its singular values brought near 1."""
    a, b, c = _NEWTON_SCHULZ
    x = matrix * ops.rsqrt(ops.sum(ops.square(matrix)) + 1e-20)
    # Iterating on the small Gram matrix leaves only two products with the long side.
    gram = ops.einsum("ki,kj->ij", x, x)
    identity = ops.eye(gram.shape[0])
    factor = identity
    for _ in range(_ITERATIONS):
        step = a * identity + b * gram + c * ops.matmul(gram, gram)
        factor = ops.matmul(factor, step)
        gram = ops.matmul(step, ops.matmul(gram, step))
    return ops.matmul(x, factor)
