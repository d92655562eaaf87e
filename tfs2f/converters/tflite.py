"""A Keras generator as a static-shape .tflite, checked against the original."""

import contextlib
import io
import tempfile
from dataclasses import replace
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from tfs2f.bundle import Bundle
from tfs2f.converters.restore import describe, load_generator
from tfs2f.errors import Tfs2fError
from tfs2f.images import SAMPLE_SKETCH, read_image, sketch_to_array
from tfs2f.quiet import native_messages_hidden
from tfs2f.runtime import Graph

_MOST_GREY_LEVELS = 0.5


def export_bundle(model: Path, folder: Path, terms: str | None = None) -> None:
    info = describe(model)
    with native_messages_hidden():
        tflite = to_tflite(load_generator(model))
    Bundle(replace(info, terms=terms or info.terms), tflite).save(folder)


def to_tflite(generator: keras.Model) -> bytes:
    """Weights are stored as float16, for half the size; all else is float32."""
    # A free batch size would leave shape operators behind, which XNNPACK does not take.
    signature = [tf.TensorSpec((1, *generator.input_shape[1:]), name="sketch")]
    with tempfile.TemporaryDirectory() as saved, contextlib.redirect_stdout(io.StringIO()):
        generator.export(saved, verbose=False, input_signature=signature)
        converter = tf.lite.TFLiteConverter.from_saved_model(saved)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.target_spec.supported_types = [tf.float16]
        tflite: bytes = converter.convert()
    check_parity(generator, tflite)
    return tflite


def check_parity(generator: keras.Model, tflite: bytes) -> None:
    graph = Graph(tflite)
    sketch = sketch_to_array(read_image(SAMPLE_SKETCH), graph.side)
    error = 255 * np.abs(graph(sketch) - generator.predict_on_batch(sketch[None])[0]).mean()
    if not error <= _MOST_GREY_LEVELS:
        raise Tfs2fError(f"The TFLite model differs from Keras's by {error:.1f} grey levels.")
