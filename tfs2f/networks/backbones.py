"""Frozen ImageNet networks that return their feature maps at several depths."""

from typing import Literal

import keras
import numpy as np
from keras import KerasTensor as Tensor
from keras import layers, ops

from tfs2f.networks.pretrained import TimmWeights

Backbone = Literal["resnet18.tv_in1k", "vgg16.tv_in1k"]

_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406])
_IMAGENET_STD = np.array([0.229, 0.224, 0.225])
# The places of each stage's convolutions in torchvision's `features`.
_VGG16_STAGES = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))


def build_backbone(name: Backbone, depths: int) -> keras.Model:
    """VGG16 gives relu1_2 to relu5_3; ResNet-18 gives its stem and its four stages."""
    photo = keras.Input((None, None, 3))
    scale, offset = 1 / _IMAGENET_STD, -_IMAGENET_MEAN / _IMAGENET_STD
    x = layers.Rescaling(scale.tolist(), offset.tolist())(photo)
    stages = _vgg16 if name.startswith("vgg16") else _resnet18
    backbone = keras.Model(photo, stages(x, TimmWeights(name), depths))
    backbone.trainable = False
    return backbone


def unit_length(features: Tensor) -> Tensor:
    """Each position's features scaled to length 1, in float32."""
    features = ops.cast(features, "float32")
    return features * ops.rsqrt(ops.sum(ops.square(features), -1, keepdims=True) + 1e-6)


def _conv(x: Tensor, weights: list[np.ndarray], strides: int = 1, relu: bool = True) -> Tensor:
    size, _, _, width = weights[0].shape
    if strides > 1 and size > 1:  # "same" would pad one side only; PyTorch pads both
        x = layers.ZeroPadding2D(size // 2)(x)
    padding = "same" if strides == 1 else "valid"
    conv = layers.Conv2D(
        width,
        size,
        strides,
        padding,
        activation="relu" if relu else None,
        kernel_initializer="zeros",
    )
    x = conv(x)
    conv.set_weights(weights)
    return x


def _vgg16(x: Tensor, weights: TimmWeights, depths: int) -> list[Tensor]:
    maps: list[Tensor] = []
    for stage in _VGG16_STAGES[:depths]:
        x = layers.MaxPooling2D()(x) if maps else x
        for place in stage:
            x = _conv(x, weights.conv(f"features.{place}"))
        maps.append(x)
    return maps


def _resnet18(x: Tensor, weights: TimmWeights, depths: int) -> list[Tensor]:
    def folded(conv: str, norm: str) -> list[np.ndarray]:
        return weights.conv_with_norm(conv, norm, 1e-5)

    maps = [_conv(x, folded("conv1", "bn1"), strides=2)]
    x = layers.MaxPooling2D(3, 2)(layers.ZeroPadding2D()(maps[0]))
    for stage in range(1, depths):
        for block, strides in ((f"layer{stage}.0", min(stage, 2)), (f"layer{stage}.1", 1)):
            y = _conv(x, folded(f"{block}.conv1", f"{block}.bn1"), strides)
            y = _conv(y, folded(f"{block}.conv2", f"{block}.bn2"), relu=False)
            if strides > 1:
                shortcut = folded(f"{block}.downsample.0", f"{block}.downsample.1")
                x = _conv(x, shortcut, strides, relu=False)
            x = layers.ReLU()(x + y)
        maps.append(x)
    return maps
