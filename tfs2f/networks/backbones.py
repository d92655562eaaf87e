"""Frozen ImageNet networks that return their feature maps at several depths."""

from typing import Literal

import keras
import numpy as np
from keras import KerasTensor as Tensor
from keras import layers, ops

from tfs2f.networks.pretrained import TimmWeights

Backbone = Literal["resnet18.tv_in1k", "resnet50.tv_in1k", "vgg16.tv_in1k"]

_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406])
_IMAGENET_STD = np.array([0.229, 0.224, 0.225])
# The places of each stage's convolutions in torchvision's `features`.
_VGG16_STAGES = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))
# The blocks of each stage, and the convolutions of each block.
_RESNETS = {"resnet18.tv_in1k": ((2, 2, 2, 2), 2), "resnet50.tv_in1k": ((3, 4, 6, 3), 3)}


def build_backbone(name: Backbone, depths: int) -> keras.Model:
    """VGG16 gives relu1_2 to relu5_3; a ResNet gives its stem and its four stages."""
    photo = keras.Input((None, None, 3))
    scale, offset = 1 / _IMAGENET_STD, -_IMAGENET_MEAN / _IMAGENET_STD
    x = layers.Rescaling(scale.tolist(), offset.tolist())(photo)
    weights = TimmWeights(name)
    maps = _resnet(x, weights, depths, name) if name in _RESNETS else _vgg16(x, weights, depths)
    backbone = keras.Model(photo, maps)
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


def _resnet(x: Tensor, weights: TimmWeights, depths: int, name: str) -> list[Tensor]:
    def folded(conv: str, norm: str) -> list[np.ndarray]:
        return weights.conv_with_norm(conv, norm, 1e-5)

    blocks, last = _RESNETS[name]
    maps = [_conv(x, folded("conv1", "bn1"), strides=2)]
    x = layers.MaxPooling2D(3, 2)(layers.ZeroPadding2D()(maps[0]))
    for stage in range(1, depths):
        for index in range(blocks[stage - 1]):
            block, strides = f"layer{stage}.{index}", 1 if index else min(stage, 2)
            y = x
            for step in range(1, last + 1):
                conv = folded(f"{block}.conv{step}", f"{block}.bn{step}")
                y = _conv(y, conv, strides if step == last - 1 else 1, relu=step < last)
            if y.shape[-1] != x.shape[-1]:
                shortcut = folded(f"{block}.downsample.0", f"{block}.downsample.1")
                x = _conv(x, shortcut, strides, relu=False)
            x = layers.ReLU()(x + y)
        maps.append(x)
    return maps
