"""Scores that compare two sets of pictures through their InceptionV3 features."""

import itertools
from collections.abc import Iterable

import numpy as np
from PIL import Image
from scipy import linalg
from scipy.spatial.distance import cdist

from tfs2f.networks import inception

_BATCH = 4


class InceptionFeatures:
    def __init__(self) -> None:
        self._network = inception.build_inception()

    def __call__(self, images: Iterable[Image.Image]) -> np.ndarray:
        size = (inception.SIDE, inception.SIDE)
        resized = (image.convert("RGB").resize(size, Image.Resampling.BICUBIC) for image in images)
        features = [np.empty((0, self._network.output_shape[-1]))]
        while chunk := list(itertools.islice(resized, _BATCH)):
            batch = np.zeros((_BATCH, *size, 3), np.float32)  # one shape, so one compilation
            batch[: len(chunk)] = np.array(chunk) / 127.5 - 1
            features.append(self._network.predict_on_batch(batch)[: len(chunk)])
        return np.concatenate(features)


def fid(first: np.ndarray, second: np.ndarray) -> float:
    """The Fréchet distance between Gaussians fitted to two sets of features.

    With each covariance written RᵀR, the trace of √(Σ₁Σ₂) is the sum of the singular values of
    R₁R₂ᵀ. That is exact for singular covariances, and far cheaper than a matrix square root.
    """
    r1, r2 = (
        np.linalg.qr(features - features.mean(0), mode="r") / np.sqrt(len(features) - 1)
        for features in (first, second)
    )
    means = np.sum((first.mean(0) - second.mean(0)) ** 2)
    return max(
        0.0, float(means + np.sum(r1**2) + np.sum(r2**2) - 2 * linalg.svdvals(r1 @ r2.T).sum())
    )


def real_fid(real: np.ndarray, others: np.ndarray) -> tuple[float, str]:
    """The FID that real photos get at this sample size, and which two sets that compares."""
    if len(others) >= max(2, len(real) // 2):
        return fid(others, real), f"{len(others)} training photos against the {len(real)} scored"
    first, second = real[0::2], real[1::2]
    return fid(first, second), f"{len(first)} of the true photos against the other {len(second)}"


def kid(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """The unbiased KID of the whole sets, and its standard deviation over 100 random subsets.

    A subset is half of each set (at most 1,000), for which the spread estimates the standard error.
    """
    kernels = [
        (a @ b.T / a.shape[1] + 1) ** 3
        for a, b in ((first, first), (second, second), (first, second))
    ]
    random = np.random.default_rng(0)
    estimates = []
    for _ in range(100):
        i, j = (
            random.choice(count, np.clip(count // 2, 2, 1000), replace=False)
            for count in (len(first), len(second))
        )
        places = (np.ix_(i, i), np.ix_(j, j), np.ix_(i, j))
        estimates.append(_mmd(*(k[place] for k, place in zip(kernels, places, strict=True))))
    return _mmd(*kernels), float(np.std(estimates))


def _mmd(within_first: np.ndarray, within_second: np.ndarray, across: np.ndarray) -> float:
    within = (
        (k.sum() - k.trace()) / (len(k) * (len(k) - 1)) for k in (within_first, within_second)
    )
    return float(sum(within) - 2 * across.mean())


def realism(generated: np.ndarray, real: np.ndarray, neighbours: int = 3) -> float:
    """The median realism score of Kynkäänniemi et al. (2019); 1 or more is among the real photos.

    Each real photo has a ball that reaches its k-th neighbour, and the larger half of the balls is
    dropped. A picture scores the best ratio of a ball's radius to its distance from the centre.
    """
    radii = np.sort(cdist(real, real), axis=1)[:, min(neighbours, len(real) - 1)]
    kept = radii <= np.median(radii)
    distances = np.maximum(cdist(generated, real[kept]), 1e-6)
    return float(np.median((radii[kept] / distances).max(1)))
