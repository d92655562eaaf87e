"""Readying a compact generator for int8, which gives all of a tensor's channels one scale.

A few channels reach twenty times as far as the rest, and would leave those a handful of steps. A
channel can be shrunk where it is made and enlarged where it is read without changing the photo
(Nagel et al., 2019).
"""

from collections.abc import Iterator, Sequence

import keras
import numpy as np

from tfs2f.networks.generators import COLUMNS

_STRENGTH = 0.65  # full equality would move the imbalance into the weights


Stream = tuple[list[str], list[str]]  # the layers that add into a tensor, and those that read it


def equalise(generator: keras.Model, batches: Sequence[list[np.ndarray]]) -> None:
    """Changes the weights in place. `batches` are inputs to measure the channels on."""
    names = [layer.name for layer in generator.layers]
    levels = range(sum(name.startswith("narrow") for name in names))
    streams = [stream for level in levels for stream in _streams(level, names)]
    if not streams:
        return
    streams += [([name], [name.removesuffix(COLUMNS)]) for name in names if name.endswith(COLUMNS)]
    tensors = [generator.get_layer(readers[0]).input for _, readers in streams]
    probe = keras.Model(generator.inputs, [keras.ops.max(abs(one), (0, 1, 2)) for one in tensors])
    reaches = zip(
        *(keras.tree.flatten(probe.predict_on_batch(one)) for one in batches), strict=True
    )
    for (makers, readers), measured in zip(streams, reaches, strict=True):
        reach = np.max(measured, 0) + 1e-6
        scale = np.maximum(reach / np.median(reach), 0.5) ** _STRENGTH
        for layer in map(generator.get_layer, makers):
            layer.set_weights([weights / scale for weights in layer.get_weights()])
        for layer in map(generator.get_layer, readers):
            # A transposed convolution has its input channels last.
            layer.kernel.assign(layer.kernel * (scale if layer.name == "paint" else scale[:, None]))


def _streams(level: int, names: list[str]) -> Iterator[Stream]:
    def first_halves(*layers: str) -> list[str]:
        return [name + COLUMNS if name + COLUMNS in names else name for name in layers]

    skip = f"encode{level}" if f"encode{level}" in names else f"down{level}"
    yield [f"narrow{level}", skip], first_halves(f"decode{level}", f"down{level + 1}")
    blocks = [name for name in names if name.startswith(f"level{level}_")]
    yield (
        [f"decode{level}", *(name for name in blocks if name.endswith("_out"))],
        first_halves(
            f"narrow{level - 1}" if level else "paint",
            *(name for name in blocks if name.endswith("_in")),
        ),
    )
