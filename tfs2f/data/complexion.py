"""Giving a brightly lit face another person's skin colour, with the contrast that goes with it.

A set from one studio shows its artist's strokes on one complexion only. Asked for another, a
generator would have no photo to learn from, and would paint it flat.
"""

import numpy as np
from keras import KerasTensor as Tensor
from scipy import ndimage

from tfs2f.data.regions import Region, mask
from tfs2f.images import LUMA, to_uint8

_BRIGHT_SKIN = 0.8  # as a grey
_BLACK = 0.04  # added to every value, so that logarithms stay finite
# In the training photos, the skin's contrast falls in a line that would reach zero at this grey.
_NO_CONTRAST = 1.57
_HUE_RANGE = 0.2  # of skin about its mean, in log colour
# Whites and teeth dim by this power of what the skin does: half of what the training photos show,
# dim ones included.
WHITES_EXPONENT = 0.4


def contrast_gain(grey: Tensor, new_grey: Tensor) -> Tensor:
    """Darker skin reflects as much off its surface, so its lights and shadows lie further apart."""
    return (_NO_CONTRAST - new_grey) / (_NO_CONTRAST - grey)


def skin_colour(photo: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    skin = photo[mask(labels, Region.SKIN)]
    return skin.mean(0, np.float32) / 255 if len(skin) else None


def darkened(photo: np.ndarray, labels: np.ndarray, colour: np.ndarray | None) -> np.ndarray:
    """The uint8 photo with skin of that colour, if its own is bright and that one is not."""
    own = skin_colour(photo, labels)
    if own is None or colour is None or not colour @ LUMA < _BRIGHT_SKIN < own @ LUMA:
        return photo
    pixels = photo / np.float32(255)
    relative = np.log((pixels + _BLACK) / (own + _BLACK))
    shading = relative @ LUMA

    skin, hair, whites, background = (
        mask(labels, one)
        for one in (Region.ALL_SKIN, Region.HAIR, Region.WHITES, Region.BACKGROUND)
    )
    face = np.minimum(4 * _soft(skin, 8), 1) * (1 - _soft(hair, 2))
    # The labels leave out ears and chest, which their colour gives away.
    unlike = np.linalg.norm(relative - shading, axis=-1, keepdims=True) / _HUE_RANGE
    tinted = np.maximum(face, np.exp(-(unlike**4))) * np.clip(shading + 1.6, 0, 1)
    # Irises and lashes lie between the lids too, and are told from the whites by being dark.
    white = _soft(whites, 0.6) * np.clip((shading + 0.9) / 0.4, 0, 1)
    tinted *= 1 - 0.7 * white

    # Overexposure hides pores and fine creases most of all.
    fine = np.clip(shading - ndimage.gaussian_filter(shading, (1.5, 1.5, 0)), -0.05, 0.05)
    deeper = (contrast_gain(own @ LUMA, colour @ LUMA) - 1) * (np.maximum(shading, -0.8) + fine)
    change = np.log((colour + 0.01) / (own + 0.01))
    # All of the person dims: to pick the skin by its brightness would flatten strands of hair.
    dimming = change @ LUMA * (1 - 0.5 * _soft(hair, 5)) * (1 - (1 - WHITES_EXPONENT) * white)
    gain = dimming + deeper * face * (1 - white) + (change - change @ LUMA) * tinted
    dimmed = pixels * np.exp(gain * np.maximum(1 - 1.6 * _soft(background, 1), 0))
    return to_uint8(dimmed + _gloss(pixels, skin) * np.maximum(pixels - dimmed, 0) @ LUMA)


def _gloss(pixels: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """The share of the light that the surface reflects, which no pigment dims. It shows best in
    blue, of which skin returns least and which overexposure clips last."""
    blue = pixels[..., 2]
    excess = blue[..., None] - _soft(blue * skin, 12) / (_soft(skin, 12) + 1e-3)
    return np.asarray(np.clip(1.25 * excess, 0, 0.25) * _soft(skin, 2))


def _soft(region: np.ndarray, sigma: float) -> np.ndarray:
    return np.asarray(ndimage.gaussian_filter(region.astype(np.float32), sigma))[..., None]
