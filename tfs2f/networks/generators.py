"""The U-Nets that turn a grey sketch into an RGB photo."""

from typing import Literal, Self

import keras
import numpy as np
from keras import KerasTensor as Tensor
from keras import layers, ops
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from tfs2f.settings import Settings

LUMA = np.array([[0.299], [0.587], [0.114]], np.float32)


class GeneratorSpec(Settings):
    kind: Literal["compact", "pix2pix"]
    widths: tuple[PositiveInt, ...] = Field(min_length=2)  # channels after each halving
    blocks: tuple[NonNegativeInt, ...] = ()  # compact: residual blocks at each level
    side: PositiveInt = 256
    smooth_colour: bool = False

    @model_validator(mode="after")
    def _levels_fit(self) -> Self:
        if self.side % 2 ** len(self.widths):
            raise ValueError(f"side {self.side} cannot be halved {len(self.widths)} times")
        if self.kind == "compact" and len(self.blocks) != len(self.widths):
            raise ValueError("blocks needs one number for each of the widths")
        return self


def build_generator(spec: GeneratorSpec, for_training: bool = False) -> keras.Model:
    """Both forms have the same weights. The losses see the photo before its colour is smoothed."""
    sketch = keras.Input((spec.side, spec.side, 1), name="sketch")
    photo = _compact(sketch, spec) if spec.kind == "compact" else _pix2pix(sketch, spec)
    if spec.smooth_colour and not for_training:
        photo = _smooth_colour(photo)
    return keras.Model(sketch, photo, name="generator")


def _smooth_colour(photo: Tensor) -> Tensor:
    """Keeps brightness sharp and blurs colour, as cameras do. This clears coloured specks from
    eyes and hair."""
    half = layers.AveragePooling2D(4, 2, "same", dtype="float32")(photo)
    blurred = layers.UpSampling2D(interpolation="bilinear", dtype="float32")(half)
    return blurred + ops.matmul(photo - blurred, np.tile(LUMA, 3))


def _compact(sketch: Tensor, spec: GeneratorSpec) -> Tensor:
    """No normalisation layers: on a CPU they cost as much to train as the convolutions."""
    x = layers.Rescaling(-2.0, 2.0)(sketch)  # paper becomes 0, like the convolutions' padding
    skips = []
    for level, width in enumerate(spec.widths):
        x = _conv(x, width, f"down{level}", size=3 if level else 4, strides=2)
        if level >= 2:
            x = _conv(x, width, f"encode{level}")
        skips.append(x)
    for level, width in reversed(list(enumerate(spec.widths))):
        if x is not skips[level]:
            x = layers.Conv2D(width, 1, name=f"narrow{level}")(x)
            x = layers.UpSampling2D(interpolation="bilinear")(x) + skips[level]
            x = _conv(x, width, f"decode{level}")
        for block in range(spec.blocks[level]):
            x = _residual(x, f"level{level}_block{block}")
    # From zeros, the four phases of the stride start out equal, so no checkerboard is built in.
    x = layers.Conv2DTranspose(3, 4, 2, "same", kernel_initializer="zeros", name="paint")(x)
    return layers.Rescaling(0.5, 0.5, dtype="float32", name="photo")(x)


def _conv(x: Tensor, width: int, name: str, size: int = 3, strides: int = 1) -> Tensor:
    return layers.Conv2D(
        width, size, strides, "same", activation="relu", kernel_initializer="he_normal", name=name
    )(x)


def _residual(x: Tensor, name: str) -> Tensor:
    inner = _conv(x, x.shape[-1], f"{name}_in")
    return x + layers.Conv2D(x.shape[-1], 1, kernel_initializer="zeros", name=f"{name}_out")(inner)


def _pix2pix(sketch: Tensor, spec: GeneratorSpec) -> Tensor:
    x = layers.Rescaling(2.0, -1.0)(sketch)
    skips = []
    for level, width in enumerate(spec.widths):
        normalised = 0 < level < len(spec.widths) - 1
        x = layers.LeakyReLU(0.2)(x) if level else x
        x = pix2pix_conv(layers.Conv2D, width, 2, normalised)(x)
        x = pix2pix_norm()(x) if normalised else x
        skips.append(x)
    for depth, skip in enumerate(reversed(skips[:-1])):
        x = pix2pix_conv(layers.Conv2DTranspose, skip.shape[-1], 2, True)(layers.ReLU()(x))
        x = pix2pix_norm()(x)
        x = layers.Dropout(0.5)(x) if 1 <= depth <= 3 else x
        x = layers.Concatenate()([x, skip])
    x = pix2pix_conv(layers.Conv2DTranspose, 3, 2, False)(layers.ReLU()(x))
    x = layers.Activation("tanh", dtype="float32")(x)
    return layers.Rescaling(0.5, 0.5, dtype="float32", name="photo")(x)


def pix2pix_conv(kind: type, width: int, strides: int, normalised: bool) -> layers.Layer:
    initializer = keras.initializers.RandomNormal(stddev=0.02)
    return kind(width, 4, strides, "same", use_bias=not normalised, kernel_initializer=initializer)


def pix2pix_norm() -> layers.Layer:
    return layers.BatchNormalization(epsilon=1e-5)
