"""How much each of VGG16's channels counts for a viewer, as LPIPS 0.1 measured it."""

import numpy as np

from tfs2f.downloads import Wheel

HEADS = "lpips==0.1.4"
_HEADS_FILE = "lpips-vgg.pth"
_HEADS_SHA256 = "a78928a0af1e5f0fcb1f3b9e8f8c3a2a5a3de244d830ad5c1feddc79b8432868"
_WHEEL = Wheel(HEADS, {_HEADS_FILE: ("lpips/weights/v0.1/vgg.pth", _HEADS_SHA256)})
# The file is a PyTorch pickle. Its hash is fixed, so the floats are read in place, unpickled never.
_HEAD_OFFSETS = (6001, 5481, 6265, 3425, 1369)
_CHANNELS = (64, 128, 256, 512, 512)


def channel_weights() -> list[np.ndarray]:
    """For relu1_2 to relu5_3."""
    heads = _WHEEL.read(_HEADS_FILE)
    return [
        np.frombuffer(heads, "<f4", *place) for place in zip(_CHANNELS, _HEAD_OFFSETS, strict=True)
    ]
