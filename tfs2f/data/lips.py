"""Taking red out of lips, which a pencil cannot show."""

import numpy as np
from keras import KerasTensor as Tensor
from keras import ops

from tfs2f.frame import FRAME, LANDMARKS

# Redness is log(red / green), beyond the skin's. Both values are measured in the training photos.
_BARE_LIPS = 0.24
_DIMMING = np.array([0.15, 1.15, 0.75], np.float32)  # of each channel's log, by a unit of redness
_MOUTH = (48, 30)  # half its width and height in the frame, with room for it to move


def paler(relative: Tensor, share: Tensor, spared: float = 0) -> Tensor:
    """Colours relative to the skin's, less a share of their redness above `spared`."""
    redness = ops.log(relative[..., :1] / relative[..., 1:2])
    return relative * ops.exp(share * ops.relu(redness - spared) * _DIMMING)


def without_lipstick(photo: Tensor, skin_colour: Tensor, may_be_lips: Tensor) -> Tensor:
    side = photo.shape[1]
    places = (np.indices((side, side)).T + 0.5) / side * FRAME
    distance = np.linalg.norm((places - LANDMARKS[2]) / _MOUTH, axis=-1, keepdims=True)
    share = 0.85 * may_be_lips * np.clip((1 - distance) * 5, 0, 1).astype(np.float32)
    skin = ops.relu(skin_colour)[:, None, None] + 0.04
    return ops.minimum(skin * paler((photo + 0.04) / skin, share, _BARE_LIPS) - 0.04, 1)
