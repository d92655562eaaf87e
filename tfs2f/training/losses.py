"""The terms of the objectives, in `keras.ops`. Each is a float32 mean over the batch."""

from keras import KerasTensor as Tensor
from keras import ops

from tfs2f.networks.generators import LUMA


def cross_entropy(logits: Tensor, real: bool) -> Tensor:
    """-log D for the label `real`, -log(1 - D) for the label generated."""
    logits = ops.cast(logits, "float32")
    return ops.mean(ops.softplus(-logits if real else logits))


def l1(photo: Tensor, fake: Tensor) -> Tensor:
    """On the scale [-1, 1], where pix2pix's λ = 100 is defined."""
    return 2 * ops.mean(ops.abs(photo - fake))


def feature_distance(real: Tensor, fake: Tensor) -> Tensor:
    """Squared distance between unit-length feature maps."""
    return ops.mean(ops.sum(ops.square(real - fake), -1))


def dissimilarity(photo: Tensor, fake: Tensor, window: int = 8) -> Tensor:
    """1 - SSIM of the grey images, over half-overlapping windows."""
    a, b = (ops.matmul(image, LUMA) for image in (photo, fake))
    mean_a, mean_b, squares, product = (
        ops.average_pool(x, window, window // 2) for x in (a, b, a * a + b * b, a * b)
    )
    brightness = (2 * mean_a * mean_b + 0.01**2) / (mean_a**2 + mean_b**2 + 0.01**2)
    variances = squares - mean_a**2 - mean_b**2
    structure = (2 * (product - mean_a * mean_b) + 0.03**2) / (variances + 0.03**2)
    return 1 - ops.mean(brightness * structure)
