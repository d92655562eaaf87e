"""Reading and changing .tflite files where the converter has no setting."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils

OPERATORS, TYPES = schema.BuiltinOperator, schema.TensorType
_IMAGES = (b"sketch", b"photo")


def with_uint8_images(tflite: bytes) -> bytes:
    """`sketch` and `photo` as bytes, which a cast would do too but no delegate takes. The image
    becomes tensor 0, and the rest follow by name."""
    model = schema.ModelT.InitFromPackedBuf(tflite)
    graph, (signature,) = model.subgraphs[0], model.signatureDefs
    for ends, is_input in ((signature.inputs, True), (signature.outputs, False)):
        for end in ends:
            if end.name in _IMAGES and graph.tensors[end.tensorIndex].type != TYPES.UINT8:
                end.tensorIndex = _bytes_beside(model, end.tensorIndex, is_input)
            graph.tensors[end.tensorIndex].name = end.name
        ends.sort(key=lambda end: (end.name not in _IMAGES, end.name))
    graph.inputs, graph.outputs = (
        [end.tensorIndex for end in ends] for ends in (signature.inputs, signature.outputs)
    )
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))


def _bytes_beside(model: Any, floats: int, is_input: bool) -> int:
    graph = model.subgraphs[0]
    if not is_input:
        _spend_int8_on_the_visible_range(model, floats)
    tensor = schema.TensorT()
    tensor.shape, tensor.type = graph.tensors[floats].shape, TYPES.UINT8
    tensor.quantization = schema.QuantizationParametersT()
    tensor.quantization.scale, tensor.quantization.zeroPoint = [1 / 255], [0]
    graph.tensors.append(tensor)
    index = len(graph.tensors) - 1

    code = schema.OperatorCodeT()
    code.builtinCode = code.deprecatedBuiltinCode = (
        OPERATORS.DEQUANTIZE if is_input else OPERATORS.QUANTIZE
    )
    model.operatorCodes.append(code)
    operator = schema.OperatorT()
    operator.opcodeIndex = len(model.operatorCodes) - 1
    operator.inputs, operator.outputs = ([index], [floats]) if is_input else ([floats], [index])
    graph.operators.insert(0 if is_input else len(graph.operators), operator)
    return index


def _spend_int8_on_the_visible_range(model: Any, floats: int) -> None:
    """Calibration would also cover what lies beyond black and white, in coarser steps."""
    graph = model.subgraphs[0]
    makers = {int(op.outputs[0]): op for op in graph.operators}
    painted = makers[floats].inputs[0]
    kinds = [
        model.operatorCodes[makers[one].opcodeIndex].builtinCode
        for one in (floats, painted)
        if one in makers
    ]
    if kinds == [OPERATORS.DEQUANTIZE, OPERATORS.TRANSPOSE_CONV]:
        steps = graph.tensors[painted].quantization
        steps.scale, steps.zeroPoint = [1 / 255], [-128]


def convolutions(tflite: bytes) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each float convolution's Keras name, and its kernel and bias as Keras holds them."""
    model = schema.ModelT.InitFromPackedBuf(tflite)
    graph = model.subgraphs[0]
    operators = [(model.operatorCodes[op.opcodeIndex].builtinCode, op) for op in graph.operators]
    stored_as = {
        op.outputs[0]: op.inputs[0] for kind, op in operators if kind == OPERATORS.DEQUANTIZE
    }

    def constant(index: int) -> np.ndarray:
        tensor = graph.tensors[stored_as.get(index, index)]
        dtype = {TYPES.FLOAT16: np.float16, TYPES.FLOAT32: np.float32}[tensor.type]
        data = model.buffers[tensor.buffer].data
        return np.frombuffer(data, dtype).reshape(tensor.shape).astype(np.float32)

    for kind, op in operators:
        if kind == OPERATORS.CONV_2D:
            # The output keeps its Keras name, as in `generator/down0/Relu`.
            name = graph.tensors[op.outputs[0]].name.decode().split("/")[1]
            yield name, constant(op.inputs[1]).transpose(1, 2, 3, 0), constant(op.inputs[2])
        elif kind == OPERATORS.TRANSPOSE_CONV:
            yield "paint", constant(op.inputs[1]).transpose(1, 2, 0, 3), constant(op.inputs[3])
