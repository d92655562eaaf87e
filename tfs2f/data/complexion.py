"""Giving a brightly lit face another person's skin tones, from the shadows to the highlights.

A set from one studio shows its artist's strokes on one complexion only. Asked for another, a
generator would have no photo to learn from, and would paint it flat.
"""

import numpy as np
from scipy import ndimage

from tfs2f.data.regions import Region, mask
from tfs2f.images import LUMA, to_uint8

_BRIGHT_SKIN = 0.74  # as a grey
_BANDS = np.array([0.03, 0.1, 0.25, 0.45, 0.65, 0.82, 0.93, 0.98])  # quantiles between the tones
_MIDDLE = 4
_MOST_SPREAD = (-0.3, 0.25)  # more than this is the other photo's lighting, not its skin
_BLACK = 0.01  # added to every value, so that logarithms stay finite
_HUE_RANGE = 0.2  # of skin about its tones, in log colour
# Whites and teeth dim by this power of what the skin does: half of what the training photos show,
# dim ones included.
WHITES_EXPONENT = 0.4


def skin_tones(photo: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    """The skin's log colours, from its deepest shadows to its highlights."""
    skin = np.log(photo[mask(labels, Region.ALL_SKIN)] / np.float32(255) + _BLACK)
    if len(skin) < 100:
        return None
    bands = np.split(skin[np.argsort((skin @ LUMA)[:, 0])], np.int32(_BANDS * len(skin)))
    return np.array([band.mean(0) for band in bands])


def skin_grey(tones: np.ndarray) -> float:
    return (np.exp(tones[_MIDDLE]) @ LUMA - _BLACK).item()


def darkened(photo: np.ndarray, labels: np.ndarray, tones: np.ndarray) -> np.ndarray:
    """The uint8 photo with skin of those tones, if its own is bright and they are darker."""
    own = skin_tones(photo, labels)
    if own is None or not skin_grey(tones) < _BRIGHT_SKIN < skin_grey(own):
        return photo
    pixels = photo / np.float32(255)
    logs = np.log(pixels + _BLACK)
    grey, own_greys = logs @ LUMA, own @ LUMA

    def by_grey(values: np.ndarray) -> np.ndarray:
        """From one row for each tone to one for each pixel."""
        return np.dstack([np.interp(grey, own_greys[:, 0], channel) for channel in values.T])

    usual = (tones - own)[_MIDDLE]
    spread = tones - own - usual
    spread_grey = spread @ LUMA
    change = by_grey(
        usual + spread_grey.clip(*_MOST_SPREAD) + (spread - spread_grey).clip(-0.08, 0.08)
    )
    unlike = logs - grey - by_grey(own - own_greys)

    skin, hair, whites, background = (
        mask(labels, one)
        for one in (Region.ALL_SKIN, Region.HAIR, Region.WHITES, Region.BACKGROUND)
    )
    face = np.minimum(4 * _soft(skin, 8), 1)
    # The labels leave out ears and chest, which their colour gives away.
    alike = np.exp(-((np.linalg.norm(unlike, axis=-1, keepdims=True) / _HUE_RANGE) ** 4))
    tinted = np.maximum(face, alike)
    # Irises and lashes lie between the lids too, and are told from the whites by being dark.
    white = _soft(whites, 0.6) * np.clip((grey - own_greys[_MIDDLE] + 0.9) / 0.4, 0, 1)

    # Hair dims too: to pick the skin by its brightness would flatten its strands.
    share = 0.3 + 0.7 * np.maximum(tinted, _soft(hair, 3)) * (1 - 0.7 * _soft(hair, 5))
    dimming = change @ LUMA * share * (1 - white) + usual @ LUMA * WHITES_EXPONENT * white
    # Overexposure hides pores and fine creases most of all, and least in blue.
    fine = np.clip(logs[..., 2:] - _soft(logs[..., 2], 1.5), -0.05, 0.05)
    gain = dimming - usual @ LUMA * fine * face * (1 - white)
    gain = gain + (change - change @ LUMA + 0.15 * unlike) * tinted * (1 - 0.7 * white)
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
