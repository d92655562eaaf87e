"""Pixel scores of one generated photo against its true photo, of the same size."""

import numpy as np
from PIL import Image
from skimage.metrics import structural_similarity


def l1(generated: Image.Image, photo: Image.Image) -> float:
    """Over RGB in [0, 1]."""
    a, b = (np.asarray(image.convert("RGB")) / 255 for image in (generated, photo))
    return float(np.abs(a - b).mean())


def ssim(generated: Image.Image, photo: Image.Image) -> float:
    """scikit-image's defaults, on grey."""
    a, b = (np.asarray(image.convert("L")) for image in (generated, photo))
    return float(structural_similarity(a, b, data_range=255))
