"""Networks that give one real-or-generated logit for each patch."""

import keras
from keras import layers
from pydantic import Field, PositiveInt

from tfs2f.networks.generators import pix2pix_conv, pix2pix_norm
from tfs2f.settings import Settings


class PatchGANSpec(Settings):
    widths: tuple[PositiveInt, ...] = Field(min_length=1)
    halvings: PositiveInt = 3  # with four widths, each logit sees 70 × 70 pixels
    batch_norm: bool = False


def build_patchgan(spec: PatchGANSpec, side: int = 256) -> keras.Model:
    """Judges a photo together with its sketch."""
    sketch = keras.Input((side, side, 1), name="sketch")
    photo = keras.Input((side, side, 3), name="photo")
    x = layers.Rescaling(2.0, -1.0)(layers.Concatenate()([sketch, photo]))
    for level, width in enumerate(spec.widths):
        normalised = spec.batch_norm and level > 0
        x = pix2pix_conv(layers.Conv2D, width, 2 if level < spec.halvings else 1, normalised)(x)
        x = pix2pix_norm()(x) if normalised else x
        x = layers.LeakyReLU(0.2)(x)
    logits = pix2pix_conv(layers.Conv2D, 1, 1, False)(x)
    return keras.Model([sketch, photo], logits, name="patchgan")


def build_feature_head(channels: int, width: int = 64) -> keras.Model:
    """Judges a frozen network's unit-length features, which already tell textures apart."""
    features = keras.Input((None, None, channels))
    gain = keras.initializers.RandomNormal(stddev=1.0)  # the input's length is 1, not √channels
    x = layers.Conv2D(width, 1, activation="leaky_relu", kernel_initializer=gain)(features)
    x = layers.Conv2D(width, 3, 2, "same", activation="leaky_relu")(x)
    return keras.Model(features, layers.Conv2D(1, 3, padding="same")(x))
