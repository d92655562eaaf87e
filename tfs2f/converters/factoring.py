"""Splitting 3 × 3 convolutions into a 3 × 1 and a 1 × 3 with few channels between them
(Jaderberg et al., 2014), where that changes the photo least."""

from collections.abc import Sequence

import keras
import numpy as np
import tensorflow as tf
from scipy import linalg

from tfs2f.converters.tflite import Example
from tfs2f.errors import UsageError
from tfs2f.networks.generators import COLUMNS, GeneratorSpec, build_generator

_LANES = 16  # ranks fill whole vector registers
_LEAST_SAVING = 0.4  # to pay for a second layer
_PATCHES = 400  # of each layer, from each sketch


def arithmetic(generator: keras.Model) -> int:
    """The multiplications for one photo."""
    return sum(_cost(layer) for layer in generator.layers if hasattr(layer, "kernel"))


def _cost(layer: keras.Layer) -> int:
    places = min(np.prod(end.shape[1:3]) for end in (layer.input, layer.output))
    return int(places * np.prod(layer.kernel.shape))


def _split_cost(layer: keras.Layer, rank: int) -> int:
    _, height, length, width = layer.output.shape
    return int(3 * rank * height * (np.prod(layer.input.shape[2:]) + length * width))


def _useful_ranks(layer: keras.Layer) -> list[int]:
    if getattr(layer, "kernel_size", None) != (3, 3):
        return []
    ranks = range(_LANES, 3 * layer.input.shape[-1], _LANES)
    return [one for one in ranks if _split_cost(layer, one) <= (1 - _LEAST_SAVING) * _cost(layer)]


class _Split:
    """One layer, with the second moments of the patches that it reads, and of the photo's
    slopes by its outputs. Together they predict the photo's squared error."""

    def __init__(self, layer: keras.Layer, patches: np.ndarray, slopes: np.ndarray) -> None:
        self.layer, self.patches, self.slopes = layer, _damped(patches), _damped(slopes)
        kernel = layer.get_weights()[0]
        self.channels, width = kernel.shape[2:]
        self.kernel = kernel.reshape(-1, width)
        # Taking rows and columns as independent turns the best split into one SVD.
        moments = self.patches.reshape((3, 3, self.channels) * 2)
        down = linalg.cholesky(np.einsum("axcbxd->acbd", moments).reshape(3 * self.channels, -1))
        across = linalg.cholesky(np.kron(np.einsum("yacybc->ab", moments), self.slopes))
        unfolded = kernel.transpose(0, 2, 1, 3).reshape(3 * self.channels, -1)
        self.directions = linalg.solve(down, linalg.svd(down @ unfolded @ across.T, False)[0])

    def halves(self, rank: int) -> tuple[np.ndarray, np.ndarray, float]:
        """Both kernels, and the error."""
        columns = self.directions[:, :rank].reshape(3, self.channels, rank)
        spread = np.einsum("ycr,xz->yxczr", columns, np.eye(3)).reshape(-1, 3 * rank)
        seen = spread.T @ self.patches
        rows = linalg.solve(seen @ spread, seen @ self.kernel)
        miss = spread @ rows - self.kernel
        rows = rows.reshape(3, rank, -1)
        # One learning rate suits both halves if they are equally large.
        scale = (np.square(rows).sum((0, 2)) / np.square(columns).sum((0, 1)) + 1e-12) ** 0.25
        error = float(np.sum((self.patches @ miss) * (miss @ self.slopes)))
        return (columns * scale)[:, None], (rows / scale[:, None])[None], error


def _damped(moments: np.ndarray) -> np.ndarray:
    return moments + np.eye(len(moments)) * (1e-4 * moments.diagonal().mean() + 1e-12)


def factored(
    generator: keras.Model, spec: GeneratorSpec, examples: Sequence[Example], share: float
) -> tuple[GeneratorSpec, keras.Model]:
    """A like generator with at most `share` of the arithmetic."""
    layers = [layer for layer in generator.layers if _useful_ranks(layer)]
    if not layers:
        raise UsageError("This model has no layer left to split.")
    splits = {one.layer.name: one for one in _measured(generator, layers, examples)}
    ranks = _ranks(splits, arithmetic(generator), share)
    weights = {layer.name: layer.get_weights() for layer in generator.layers}
    for name, rank in ranks.items():
        columns, weights[name][0], _ = splits[name].halves(rank)
        weights[name + COLUMNS] = [columns, np.zeros(rank)]
    spec = spec.model_copy(update={"ranks": spec.ranks | ranks})
    slim = build_generator(spec)
    for layer in slim.layers:
        if layer.weights:
            layer.set_weights(weights[layer.name])
    return spec, slim


def _measured(
    generator: keras.Model, layers: Sequence[keras.Layer], examples: Sequence[Example]
) -> list[_Split]:
    ends = [[layer.input for layer in layers], [layer.output for layer in layers]]
    probe = keras.Model(generator.inputs, [generator.outputs[0], *ends])
    random = tf.random.Generator.from_seed(0)
    # An error in the face matters more than one in the clothes or the outline of the hair.
    y, x, _ = np.indices((*generator.outputs[0].shape[1:3], 1)) / generator.outputs[0].shape[1]
    care = np.float32(0.3 + np.exp(-((np.hypot(y - 0.6, x - 0.5) / 0.27) ** 4)))

    @tf.function
    def moments(batch: list[tf.Tensor]) -> list[tuple[tf.Tensor, tf.Tensor]]:
        with tf.GradientTape() as tape:
            photo, inputs, outputs = probe(batch)
        # Along a random direction, one pass gives the slopes of all pixels in expectation.
        slopes = tape.gradient(photo, outputs, random.normal(photo.shape) * care)
        return [_moments(*one) for one in zip(layers, inputs, outputs, slopes, strict=True)]

    totals = [np.zeros(())] * (2 * len(layers))
    for sketch, colours in examples:
        batch = [sketch[None] / np.float32(255), colours[None]][: len(generator.inputs)]
        totals = list(map(np.add, totals, keras.tree.flatten(moments(batch)), strict=True))
    return list(map(_Split, layers, totals[::2], totals[1::2], strict=True))


def _moments(
    layer: keras.Layer, given: tf.Tensor, made: tf.Tensor, slopes: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    slopes = tf.reshape(tf.where(made > 0, slopes, 0), (-1, made.shape[-1]))
    patches = tf.image.extract_patches(given, (1, 3, 3, 1), (1, *layer.strides, 1), [1] * 4, "SAME")
    # A patch counts for as much as the photo depends on it, which leaves out the backdrop.
    influence = tf.math.l2_normalize(tf.norm(slopes, axis=1, keepdims=True))
    every = slopes.shape[0] // _PATCHES | 1  # odd, so as not to stay in the same columns
    patches = (tf.reshape(patches, (slopes.shape[0], -1)) * influence)[::every]
    return tf.matmul(patches, patches, True) * every, tf.matmul(slopes, slopes, True)


def _ranks(splits: dict[str, _Split], whole: int, share: float) -> dict[str, int]:
    """Those with the least error among all that save enough: a knapsack problem."""
    best: dict[int, tuple[float, dict[str, int]]] = {0: (0, {})}  # by thousandths saved
    for name, split in splits.items():
        before, cost = dict(best), _cost(split.layer)
        for rank in _useful_ranks(split.layer):
            saving = 1000 * (cost - _split_cost(split.layer, rank)) // whole
            added = split.halves(rank)[2]
            for saved, (error, ranks) in before.items():
                if saved + saving not in best or error + added < best[saved + saving][0]:
                    best[saved + saving] = (error + added, ranks | {name: rank})
    enough = [choice for saved, choice in best.items() if saved >= 1000 * (1 - share)]
    if not enough:
        least = 1 - max(best) // 10 / 100
        raise UsageError(f"This model cannot go below {least:.2f} of its arithmetic.")
    return min(enough, key=lambda choice: choice[0])[1]
