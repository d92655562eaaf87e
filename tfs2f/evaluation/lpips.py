"""LPIPS version 0.1 on VGG16 (Zhang et al., 2018)."""

import keras
import numpy as np
from keras import ops
from PIL import Image

from tfs2f.networks.backbones import Backbone, build_backbone, unit_length
from tfs2f.networks.calibration import channel_weights

BACKBONE: Backbone = "vgg16.tv_in1k"


class Lpips:
    def __init__(self) -> None:
        heads = channel_weights()
        vgg = build_backbone(BACKBONE, len(heads))
        images = [keras.Input((None, None, 3)) for _ in range(2)]
        distances = []
        for a, b, weights in zip(*map(vgg, images), heads, strict=True):
            weighted = ops.square(unit_length(a) - unit_length(b)) * weights
            distances.append(ops.mean(ops.sum(weighted, -1), (1, 2)))
        self._network = keras.Model(images, keras.layers.add(distances))

    def __call__(self, generated: Image.Image, photo: Image.Image) -> float:
        pair = [
            np.asarray(one.convert("RGB"), np.float32)[None] / 255 for one in (generated, photo)
        ]
        return float(self._network.predict_on_batch(pair)[0])
