"""Keras graphs as static-shape .tflite files."""

import contextlib
import io
import tempfile
from collections.abc import Callable, Sequence
from typing import Literal

import keras
import numpy as np
import tensorflow as tf

from tfs2f.converters.flatbuffer import with_uint8_images
from tfs2f.converters.hardening import hardened
from tfs2f.converters.outliers import without_outliers
from tfs2f.frame import PAGE_SIDE
from tfs2f.networks.aligner import Aligner
from tfs2f.networks.generators import is_described

Precision = Literal["float32", "float16", "int8"]
Example = tuple[np.ndarray, np.ndarray]  # a uint8 sketch and a description


def generator_to_tflite(
    generator: keras.Model, precision: Precision, calibration: Sequence[Example] = ()
) -> bytes:
    names = ("sketch", "description")[: len(generator.inputs)]
    # A free batch size would leave shape operators behind, which XNNPACK does not take.
    signature = [
        tf.TensorSpec((1, *tensor.shape[1:]), name=name)
        for name, tensor in zip(names, generator.inputs, strict=True)
    ]

    def run(*inputs: tf.Tensor) -> dict[str, tf.Tensor]:
        if is_described(generator):
            return dict(zip(("photo", "guess"), generator(list(inputs)), strict=True))
        return {"photo": generator(*inputs)}

    examples = [
        dict(zip(names, (sketch[None] / np.float32(255), colours[None]), strict=False))
        for sketch, colours in calibration
    ]
    if precision == "int8":
        generator = hardened(generator, [list(example.values()) for example in examples])
        examples = without_outliers(generator, examples)
    return with_uint8_images(_convert(generator, run, signature, precision, examples))


def aligner_to_tflite(aligner: Aligner) -> bytes:
    """It computes in float32 in every bundle: eight bits cannot hold a place on the page."""
    signature = [tf.TensorSpec((1, PAGE_SIDE, PAGE_SIDE, 1), tf.uint8, "page")]
    return with_uint8_images(_convert(aligner, aligner.call, signature, "float16"))


def _convert(
    model: keras.Model,
    run: Callable[..., dict[str, tf.Tensor]],
    signature: list[tf.TensorSpec],
    precision: Precision,
    examples: Sequence[dict[str, np.ndarray]] = (),
) -> bytes:
    with tempfile.TemporaryDirectory() as saved, contextlib.redirect_stdout(io.StringIO()):
        archive = keras.export.ExportArchive()
        archive.track(model)
        archive.add_endpoint("serving_default", run, signature)
        archive.write_out(saved, verbose=False)
        converter = tf.lite.TFLiteConverter.from_saved_model(saved, ["serving_default"])
        if precision != "float32":
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
        if precision == "float16":
            converter.target_spec.supported_types = [tf.float16]
        if precision == "int8":
            converter.representative_dataset = lambda: examples
            converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        return bytes(converter.convert())
