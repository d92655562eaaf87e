"""The U-Nets that turn a grey sketch into an RGB photo."""

from typing import Literal, NamedTuple, Self

import keras
import numpy as np
from keras import KerasTensor as Tensor
from keras import layers, ops
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from tfs2f.description import UNKNOWN
from tfs2f.errors import Tfs2fError
from tfs2f.frame import BACKDROP
from tfs2f.images import LUMA, to_uint8
from tfs2f.networks.imaging import resized
from tfs2f.settings import Settings

BACKDROP_BIAS = BACKDROP[0] / 127.5 - 1
COLUMNS = "_columns"  # ends the name of the first half of a layer with a rank
_COLOURED_LEVELS = 3  # colours act only on the finest levels, which cannot move a feature
# From nine colours to how far the irises exceed a share of the skin's brightness. That share is
# dark brown for the darkest skin, and out of reach for light skin.
_EYES_OVER_SKIN = np.zeros((9, 9), np.float32)
_EYES_OVER_SKIN[:3, 6:], _EYES_OVER_SKIN[6:, 6:] = -LUMA * (0.65, 0.48, 0.44), np.eye(3)


class GeneratorSpec(Settings):
    kind: Literal["compact", "pix2pix"]
    widths: tuple[PositiveInt, ...] = Field(min_length=2)  # channels after each halving
    blocks: tuple[NonNegativeInt, ...] = ()  # compact: residual blocks at each level
    last_width: PositiveInt | None = None  # compact: of the layer before the photo
    described: bool = False  # compact: takes the colours of skin, hair and eyes
    eyes_fit_skin: bool = False  # described: guessed eyes are never too light for the skin
    side: PositiveInt = 256
    smooth_colour: bool = False
    # compact: the named 3 × 3 layers look down columns into so many channels, then along rows
    ranks: dict[str, PositiveInt] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _levels_fit(self) -> Self:
        if self.side % 2 ** len(self.widths):
            raise ValueError(f"side {self.side} cannot be halved {len(self.widths)} times")
        if self.kind == "compact" and len(self.blocks) != len(self.widths):
            raise ValueError("blocks needs one number for each of the widths")
        if self.kind != "compact" and self.described:
            raise ValueError("only a compact generator takes a description")
        return self


def build_generator(spec: GeneratorSpec, for_training: bool = False) -> keras.Model:
    """From a sketch to a photo, or from [sketch, description] to [photo, guess].

    Both forms have the same weights. The losses see the photo before its colour is smoothed,
    and a described generator also shows them what its last layer paints from.
    """
    sketch = keras.Input((spec.side, spec.side, 1), name="sketch")
    description = guess = colours = None
    if spec.kind == "compact":
        skips = _encode(sketch, spec)
        if spec.described:
            description = keras.Input((9,), name="description")
            guess, colours = _complete(description, skips[-1], spec)
        features = _decode(skips, colours, spec)
        photo = _photo(features, spec)
    else:
        photo = _pix2pix(sketch, spec)
    if spec.smooth_colour and not for_training:
        photo = _smooth_colour(photo)
    if spec.described:
        outputs = [photo, guess, features] if for_training else [photo, guess]
        generator = keras.Model([sketch, description], outputs, name="generator")
    else:
        generator = keras.Model(sketch, photo, name="generator")
    names = {layer.name for layer in generator.layers}
    if unknown := [name for name in spec.ranks if name + COLUMNS not in names]:
        raise Tfs2fError(f"The generator has no 3 × 3 layer {unknown[0]} to give a rank.")
    return generator


def is_described(generator: keras.Model) -> bool:
    return len(generator.inputs) == 2


def copy_weights(source: keras.Model, target: keras.Model) -> None:
    if not is_described(source):
        target.set_weights(source.get_weights())
        return
    for layer in source.layers:  # by name, since `eyes_fit_skin` changes their order
        if layer.weights:
            target.get_layer(layer.name).set_weights(layer.get_weights())


class Painting(NamedTuple):
    photo: Tensor
    guess: Tensor | None = None  # at the colours
    features: Tensor | None = None


def paint(
    generator: keras.Model, sketch: Tensor, colours: Tensor | None = None, training: bool = False
) -> Painting:
    """Calls any generator. Colours, given or guessed, are (n, 3, 3)."""
    if not is_described(generator):
        return Painting(generator(sketch, training=training))
    if colours is None:
        colours = ops.full((ops.shape(sketch)[0], 9), UNKNOWN)
    photo, guess, *features = generator([sketch, ops.reshape(colours, (-1, 9))], training=training)
    return Painting(photo, ops.reshape(guess, (-1, 3, 3)), *features)


def predict(generator: keras.Model, sketch: np.ndarray, description: np.ndarray) -> np.ndarray:
    """One uint8 photo for one uint8 sketch, outside any graph."""
    sketches = sketch[None] / np.float32(255)
    if is_described(generator):
        return to_uint8(generator.predict_on_batch([sketches, description[None]])[0][0])
    return to_uint8(generator.predict_on_batch(sketches)[0])


def _smooth_colour(photo: Tensor) -> Tensor:
    """Keeps brightness sharp and blurs colour, as cameras do. This clears coloured specks from
    eyes and hair."""
    half = layers.AveragePooling2D(4, 2, "same", dtype="float32")(photo)
    blurred = layers.UpSampling2D(interpolation="bilinear", dtype="float32")(half)
    return blurred + ops.matmul(photo - blurred, np.tile(LUMA, 3))


def _encode(sketch: Tensor, spec: GeneratorSpec) -> list[Tensor]:
    """No normalisation layers: on a CPU they cost as much to train as the convolutions."""
    x = layers.Rescaling(-2.0, 2.0)(sketch)  # paper becomes 0, like the convolutions' padding
    skips = []
    for level, width in enumerate(spec.widths):
        x = _conv(x, width, f"down{level}", spec, size=3 if level else 4, strides=2)
        if level >= 2:
            x = _conv(x, width, f"encode{level}", spec)
        skips.append(x)
    return skips


def _complete(description: Tensor, deepest: Tensor, spec: GeneratorSpec) -> tuple[Tensor, Tensor]:
    """The head sees the sketch alone, so that giving one colour does not recolour the rest."""
    # In int8, XNNPACK takes neither an average pool nor a ReLU that stands alone.
    pooled = ops.stop_gradient(deepest)
    while pooled.shape[1] > 2:
        pooled = resized(pooled, max(2, pooled.shape[1] // 2))
    x = layers.Conv2D(32, 2, activation="relu", name="ponder")(pooled)
    guess = layers.Conv2D(9, 1, activation="sigmoid", dtype="float32", name="guess")(x)
    given = layers.Reshape((1, 1, 9), dtype="float32")(description)
    known = ops.relu(given + given) * 0.5
    is_unknown = known - given
    flat = layers.Reshape((9,), dtype="float32")
    if spec.eyes_fit_skin:
        excess = ops.relu(ops.matmul(flat(known + is_unknown * guess), _EYES_OVER_SKIN))
        guess -= is_unknown * layers.Reshape((1, 1, 9), dtype="float32")(excess)
    return flat(guess), layers.Rescaling(5.0, -2.0, name="centred")(known + is_unknown * guess)


def _coloured(x: Tensor, colours: Tensor | None, name: str) -> Tensor:
    if colours is None:
        return x
    gains = layers.Conv2D(
        x.shape[-1], 1, kernel_initializer="zeros", bias_initializer="ones", name=name
    )
    return x * gains(colours)


def _decode(skips: list[Tensor], colours: Tensor | None, spec: GeneratorSpec) -> Tensor:
    x = skips[-1]
    for level, width in reversed(list(enumerate(spec.widths))):
        if x is not skips[level]:
            x = _coloured(x, colours if level < _COLOURED_LEVELS else None, f"colour{level + 1}")
            x = layers.Conv2D(width, 1, name=f"narrow{level}")(x)
            x = layers.UpSampling2D(interpolation="bilinear")(x) + skips[level]
            x = _conv(x, width if level else spec.last_width or width, f"decode{level}", spec)
        for block in range(spec.blocks[level]):
            x = _residual(x, f"level{level}_block{block}", spec)
    return _coloured(x, colours, "colour0")


def _photo(x: Tensor, spec: GeneratorSpec) -> Tensor:
    # From zeros, the four phases of the stride start out equal, so no checkerboard is built in.
    # The bias starts as the backdrop, which no mix of features would paint as evenly.
    bias = keras.initializers.Constant(BACKDROP_BIAS if spec.described else 0)
    x = layers.Conv2DTranspose(
        3, 4, 2, "same", kernel_initializer="zeros", bias_initializer=bias, name="paint"
    )(x)
    return layers.Rescaling(0.5, 0.5, dtype="float32", name="photo")(x)


def _conv(
    x: Tensor, width: int, name: str, spec: GeneratorSpec, size: int = 3, strides: int = 1
) -> Tensor:
    window, steps = (size, size), (strides, strides)
    if rank := spec.ranks.get(name):
        x = layers.Conv2D(rank, (size, 1), (strides, 1), "same", name=name + COLUMNS)(x)
        window, steps = (1, size), (1, strides)
    return layers.Conv2D(
        width, window, steps, "same", activation="relu", kernel_initializer="he_normal", name=name
    )(x)


def _residual(x: Tensor, name: str, spec: GeneratorSpec) -> Tensor:
    inner = _conv(x, x.shape[-1], f"{name}_in", spec)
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
