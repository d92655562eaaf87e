"""A stored model as a float32 Keras generator.

The network is built from its recorded numbers and only weights are read, so nothing in a
stranger's run or bundle is executed.
"""

import zipfile
from pathlib import Path

import keras
import numpy as np

from tfs2f.bundle import Bundle, ModelInfo
from tfs2f.description import Description
from tfs2f.errors import Tfs2fError
from tfs2f.images import SAMPLE_SKETCH, sketch_to_array
from tfs2f.networks.generators import GeneratorSpec, build_generator, predict
from tfs2f.painting import Painter
from tfs2f.reading import read_image
from tfs2f.runs import RunFolder

_OWN_TERMS = "The terms of the training data apply."


def describe(folder: Path) -> ModelInfo:
    run = RunFolder(folder)
    if not run.exists():
        return Bundle.load(folder).info
    config = run.read_config()
    try:
        data = config["data"]
        history = f"{data['pairs']} pairs of {data['name']}"
        if config["init"]:
            history += f", starting from a model trained on {config['init_training_data']}"
        width, height = data["frame"]
        architecture, aligns = config["recipe"]["generator"], data.get("standard_frame", False)
    except (KeyError, TypeError, ValueError) as error:
        raise Tfs2fError(f"{run.config} is incomplete: {error}.") from error
    return ModelInfo(
        folder.resolve().name, (width, height), architecture, history, _OWN_TERMS, aligns
    )


def load_generator(folder: Path) -> keras.Model:
    """`folder` is a run or a bundle."""
    spec = GeneratorSpec.parse(describe(folder).architecture, folder)
    generator = build_generator(spec)
    run = RunFolder(folder)
    if run.exists():
        if not run.generator.is_file():
            raise Tfs2fError(f"The run {folder} has no generator yet: finish it with --resume.")
        try:
            generator.load_weights(run.generator)
        except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
            raise Tfs2fError(f"{run.generator} is damaged, or not this run's.") from error
    elif (bundle := Bundle.load(folder)).notes.get("precision") == "int8":
        raise Tfs2fError(f"The export {folder} has only int8 weights: name its source instead.")
    elif spec.kind == "compact":
        try:
            _copy_from_tflite(bundle.generator, generator)
        except (KeyError, ValueError) as error:
            raise Tfs2fError(f"{folder} does not hold the network that it describes.") from error
    else:
        raise Tfs2fError(
            f"The export {folder} has lost its BatchNorm layers: name its run instead."
        )
    return generator


def _copy_from_tflite(tflite: bytes, generator: keras.Model) -> None:
    """A compact generator's .tflite holds every weight, so a shipped model needs no second file."""
    from tfs2f.converters.flatbuffer import convolutions

    weights = {name: [kernel, bias] for name, kernel, bias in convolutions(tflite)}
    # The converter folds the last rescaling into the layer before it.
    rescaling = generator.get_layer("photo")
    kernel, bias = weights["paint"]
    weights["paint"] = [kernel / rescaling.scale, (bias - rescaling.offset) / rescaling.scale]
    # And the one that centres the colours into the layers after it.
    for name in (name for name in weights if name.startswith("colour")):
        rescaling, (kernel, bias) = generator.get_layer("centred"), weights[name]
        kernel = kernel / rescaling.scale
        weights[name] = [kernel, bias - rescaling.offset * kernel.sum((0, 1, 2))]
    for layer in generator.layers:
        if layer.weights:
            layer.set_weights(weights[layer.name])

    painter = Painter(tflite)
    given = (
        sketch_to_array(read_image(SAMPLE_SKETCH), painter.side),
        Description().filled(1).to_array(),
    )
    if np.abs(predict(generator, *given).astype(float) - painter(*given)[0]).mean() > 1:
        raise ValueError("the copy paints another photo")
