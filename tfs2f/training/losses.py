"""The terms of the objectives, in `keras.ops`. Each is a float32 mean over the batch."""

import numpy as np
from keras import KerasTensor as Tensor
from keras import ops

from tfs2f.frame import BACKDROP
from tfs2f.networks.imaging import blurred, brightness


def cross_entropy(logits: Tensor, real: bool, weights: Tensor | float = 1.0) -> Tensor:
    """-log D for the label `real`, -log(1 - D) for the label generated. Weights are by example."""
    logits = ops.cast(logits, "float32")
    return ops.mean(ops.mean(ops.softplus(-logits if real else logits), (1, 2, 3)) * weights)


def l1(photo: Tensor, fake: Tensor) -> Tensor:
    """On the scale [-1, 1], where pix2pix's λ = 100 is defined."""
    return 2 * ops.mean(ops.abs(photo - fake))


def feature_distance(real: Tensor, fake: Tensor, weights: np.ndarray | float) -> Tensor:
    """Squared distance between unit-length feature maps."""
    return ops.mean(ops.sum(ops.square(real - fake) * weights, -1))


def colour_specks(photo: Tensor, fake: Tensor) -> Tensor:
    """L1 of the finest detail in colour alone, of which a camera records next to none."""
    error = photo - fake
    chroma = error - brightness(error)
    return ops.mean(ops.abs(chroma - blurred(chroma, 1.5)))


def ripples(features: Tensor, fake: Tensor) -> Tensor:
    """How active the last layer's `features` are where it paints the backdrop. Features that
    only cancel out leave marks there, above all in int8; silent ones leave none."""
    marks = ops.max(ops.abs(fake - np.array(BACKDROP, np.float32) / 255), -1, keepdims=True)
    is_bare = ops.max_pool(ops.stop_gradient(marks), 6, 2, "same") < 0.03
    return ops.mean(ops.abs(ops.cast(features, "float32")) * ops.cast(is_bare, "float32"))


def dissimilarity(photo: Tensor, fake: Tensor) -> Tensor:
    """1 - SSIM of the grey images."""
    mean_a, mean_b, variance_a, variance_b, covariance = _window_statistics(photo, fake)
    lighting = (2 * mean_a * mean_b + 0.01**2) / (mean_a**2 + mean_b**2 + 0.01**2)
    structure = (2 * covariance + 0.03**2) / (variance_a + variance_b + 0.03**2)
    return 1 - ops.mean(lighting * structure)


def reshaping(photo: Tensor, other: Tensor) -> Tensor:
    """1 - the local correlation, which is blind to brightness and contrast."""
    _, _, variance_a, variance_b, covariance = _window_statistics(photo, other)
    floor = 0.02**2
    return 1 - ops.mean(
        (covariance + floor) * ops.rsqrt((variance_a + floor) * (variance_b + floor))
    )


def _window_statistics(first: Tensor, second: Tensor, window: int = 8) -> tuple[Tensor, ...]:
    """Of the grey images, over half-overlapping windows."""
    a, b = brightness(first), brightness(second)
    moments = ops.average_pool(
        ops.concatenate([a, b, a * a, b * b, a * b], -1), window, window // 2
    )
    mean_a, mean_b, aa, bb, ab = ops.unstack(moments, axis=-1)
    return mean_a, mean_b, aa - mean_a**2, bb - mean_b**2, ab - mean_a * mean_b
