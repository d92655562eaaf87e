"""Keras's InceptionV3 with torchvision's weights, giving torchvision's 2,048 pool features."""

import keras
import numpy as np
from keras import layers

from tfs2f.networks.pretrained import TimmWeights

WEIGHTS = "inception_v3.tv_in1k"
SIDE = 299

_A = "1x1 5x5_1 5x5_2 3x3dbl_1 3x3dbl_2 3x3dbl_3 _pool"
_B = "3x3 3x3dbl_1 3x3dbl_2 3x3dbl_3"
_C = "1x1 7x7_1 7x7_2 7x7_3 7x7dbl_1 7x7dbl_2 7x7dbl_3 7x7dbl_4 7x7dbl_5 _pool"
_D = "3x3_1 3x3_2 7x7x3_1 7x7x3_2 7x7x3_3 7x7x3_4"
_E = "1x1 3x3_1 3x3_2a 3x3_2b 3x3dbl_1 3x3dbl_2 3x3dbl_3a 3x3dbl_3b _pool"
_BLOCKS = {
    **dict.fromkeys(("5b", "5c", "5d"), _A),
    "6a": _B,
    **dict.fromkeys(("6b", "6c", "6d", "6e"), _C),
    "7a": _D,
    **dict.fromkeys(("7b", "7c"), _E),
}
# torchvision's names for the 94 convolutions, in the order that Keras creates them.
_CONVOLUTIONS = [
    *(f"Conv2d_{name}" for name in ("1a_3x3", "2a_3x3", "2b_3x3", "3b_1x1", "4a_3x3")),
    *(f"Mixed_{block}.branch{name}" for block, names in _BLOCKS.items() for name in names.split()),
]


def build_inception() -> keras.Model:
    """Takes 299 × 299 RGB in [-1, 1]."""
    stock = keras.applications.InceptionV3(
        include_top=False, weights=None, pooling="avg", input_shape=(SIDE, SIDE, 3)
    )
    convs = [layer for layer in stock.layers if isinstance(layer, layers.Conv2D)]
    # `layers` is sorted by depth; the automatic names count in creation order.
    convs.sort(key=lambda layer: int(layer.name.partition("_")[2] or 0))
    source_of = dict(zip((conv.name for conv in convs), _CONVOLUTIONS, strict=True))

    def convert(layer: layers.Layer) -> layers.Layer:
        config = layer.get_config()
        if isinstance(layer, layers.Conv2D):
            return layers.Conv2D.from_config(
                config | {"use_bias": True, "kernel_initializer": "zeros"}
            )
        if isinstance(layer, layers.BatchNormalization):  # folded into the convolution
            return layers.Identity()
        if isinstance(layer, layers.AveragePooling2D):
            # PyTorch counts the zero padding in the average; Keras's "same" does not.
            return keras.Sequential([layers.ZeroPadding2D(), layers.AveragePooling2D(3, 1)])
        return layer.from_config(config)

    inception = keras.models.clone_model(stock, clone_function=convert)
    weights = TimmWeights(WEIGHTS)
    for name, source in source_of.items():
        folded: list[np.ndarray] = weights.conv_with_norm(f"{source}.conv", f"{source}.bn", 1e-3)
        inception.get_layer(name).set_weights(folded)
    return inception
