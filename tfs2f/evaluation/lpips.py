"""LPIPS version 0.1 on VGG16 (Zhang et al., 2018)."""

import keras
import numpy as np
from keras import ops
from PIL import Image

from tfs2f.downloads import Wheel
from tfs2f.networks.backbones import Backbone, build_backbone, unit_length

BACKBONE: Backbone = "vgg16.tv_in1k"
HEADS = "lpips==0.1.4"
_HEADS_FILE = "lpips-vgg.pth"
_HEADS_SHA256 = "a78928a0af1e5f0fcb1f3b9e8f8c3a2a5a3de244d830ad5c1feddc79b8432868"
_WHEEL = Wheel(HEADS, {_HEADS_FILE: ("lpips/weights/v0.1/vgg.pth", _HEADS_SHA256)})
# The file is a PyTorch pickle. Its hash is fixed, so the floats are read in place, unpickled never.
_HEAD_OFFSETS = (6001, 5481, 6265, 3425, 1369)


class Lpips:
    def __init__(self) -> None:
        heads = _WHEEL.read(_HEADS_FILE)
        vgg = build_backbone(BACKBONE, len(_HEAD_OFFSETS))
        images = [keras.Input((None, None, 3)) for _ in range(2)]
        distances = []
        for a, b, offset in zip(*map(vgg, images), _HEAD_OFFSETS, strict=True):
            weights = np.frombuffer(heads, "<f4", a.shape[-1], offset)
            weighted = ops.square(unit_length(a) - unit_length(b)) * weights
            distances.append(ops.mean(ops.sum(weighted, -1), (1, 2)))
        self._network = keras.Model(images, keras.layers.add(distances))

    def __call__(self, generated: Image.Image, photo: Image.Image) -> float:
        pair = [
            np.asarray(one.convert("RGB"), np.float32)[None] / 255 for one in (generated, photo)
        ]
        return float(self._network.predict_on_batch(pair)[0])
