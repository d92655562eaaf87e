"""A stored model as a float32 Keras generator.

The network is built from its recorded numbers and only weights are read, so nothing in a
stranger's run or bundle is executed.
"""

import zipfile
from pathlib import Path

import keras
import numpy as np

from tfs2f.bundle import Bundle, ModelInfo
from tfs2f.errors import Tfs2fError
from tfs2f.networks.generators import GeneratorSpec, build_generator
from tfs2f.runs import RunFolder

_OWN_TERMS = "Those of the training data."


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
        architecture = config["recipe"]["generator"]
    except (KeyError, TypeError, ValueError) as error:
        raise Tfs2fError(f"{run.config} is incomplete: {error}.") from error
    return ModelInfo(folder.resolve().name, (width, height), architecture, history, _OWN_TERMS)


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
    elif spec.kind == "compact":
        try:
            _copy_from_tflite(Bundle.load(folder).generator, generator)
        except (KeyError, ValueError) as error:
            raise Tfs2fError(f"{folder} does not hold the network that it describes.") from error
    else:
        raise Tfs2fError(
            f"The export {folder} has lost its BatchNorm layers: name its run instead."
        )
    return generator


def _copy_from_tflite(tflite: bytes, generator: keras.Model) -> None:
    """A compact generator's .tflite holds every weight, so a shipped model needs no second file."""
    from ai_edge_litert import schema_py_generated as schema

    model = schema.ModelT.InitFromPackedBuf(tflite)
    graph = model.subgraphs[0]
    kinds = schema.BuiltinOperator
    operators = [(model.operatorCodes[op.opcodeIndex].builtinCode, op) for op in graph.operators]
    stored_as = {op.outputs[0]: op.inputs[0] for kind, op in operators if kind == kinds.DEQUANTIZE}

    def constant(index: int) -> np.ndarray:
        tensor = graph.tensors[stored_as.get(index, index)]
        dtype = np.float16 if tensor.type == schema.TensorType.FLOAT16 else np.float32
        data = model.buffers[tensor.buffer].data
        return np.frombuffer(data, dtype).reshape(tensor.shape).astype(np.float32)

    weights = {}
    for kind, op in operators:
        if kind == kinds.CONV_2D:
            # The output keeps its Keras name, as in `generator/down0/Relu`.
            name = graph.tensors[op.outputs[0]].name.decode().split("/")[1]
            weights[name] = [constant(op.inputs[1]).transpose(1, 2, 3, 0), constant(op.inputs[2])]
        elif kind == kinds.TRANSPOSE_CONV:
            weights["paint"] = [
                constant(op.inputs[1]).transpose(1, 2, 0, 3),
                constant(op.inputs[3]),
            ]
    # The converter folds the last rescaling into the layer before it.
    rescaling = generator.get_layer("photo")
    kernel, bias = weights["paint"]
    weights["paint"] = [kernel / rescaling.scale, (bias - rescaling.offset) / rescaling.scale]
    for layer in generator.layers:
        if layer.weights:
            layer.set_weights(weights[layer.name])
