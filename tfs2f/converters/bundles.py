"""Exporting a model as a TFLite bundle, checked against Keras before anything is written."""

import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import keras
from PIL import Image

from tfs2f import bundle, description
from tfs2f.aligning import Aligner, fit_on_square
from tfs2f.bundle import Bundle, ModelInfo
from tfs2f.converters import blending, parity
from tfs2f.converters.factoring import factored
from tfs2f.converters.restore import describe, load_generator
from tfs2f.converters.tflite import Example, Precision, generator_to_tflite
from tfs2f.description import Description
from tfs2f.errors import UsageError
from tfs2f.frame import LEAST_CONFIDENCE
from tfs2f.images import SAMPLE_SKETCH, sketch_to_array
from tfs2f.networks.generators import GeneratorSpec
from tfs2f.painting import Painter
from tfs2f.provenance import mark
from tfs2f.quiet import native_messages_hidden
from tfs2f.reading import read_image
from tfs2f.runtime import Graph

_LEAST_PSNR = {"float32": 50, "float16": 45, "int8": 35}
_TEST_DESCRIPTION = Description(skin="tan", hair="black")


def export_bundle(
    model: Path,
    folder: Path,
    precision: Precision = "float16",
    sketches: Sequence[Image.Image] = (),
    terms: str | None = None,
    aligner: bytes | None = None,
) -> float:
    """Gives the PSNR against Keras. `sketches` are framed; int8 calibrates on three in four."""
    info = describe(model)
    info = replace(info, terms=terms or info.terms)
    with native_messages_hidden():
        return _write(load_generator(model), info, folder, precision, sketches, aligner)


def export_slimmed(
    model: Path, folder: Path, sketches: Sequence[Image.Image], share: float
) -> float:
    """With `share` of the arithmetic. Gives the PSNR against `model`, on the sketches held back."""
    info = describe(model)
    spec = GeneratorSpec.parse(info.architecture, model)
    if spec.kind != "compact":
        raise UsageError("Only a compact generator can be slimmed, which `paper`'s is not.")
    varied = [one for sketch in _studied(sketches) for one in parity.variations(sketch)]
    with native_messages_hidden():
        whole = load_generator(model)
        spec, slim = factored(whole, spec, parity.examples(varied, spec.side), share)
        _write(slim, replace(info, architecture=spec.model_dump()), folder, "float32", sketches)
        painter = Painter(Bundle.load(folder).generator)
        return parity.require_psnr(whole, painter, _checked(sketches, spec.side), 0)


def export_blended(first: Path, second: Path, folder: Path, share: float, name: str) -> None:
    """With the weights `share` of the way from `first` to `second`."""
    info = replace(blending.joint_info(describe(first), describe(second)), name=name)
    with native_messages_hidden():
        generator = load_generator(first)
        blending.move_towards(generator, load_generator(second), share)
        _write(generator, info, folder, "float32", ())


def _studied(sketches: Sequence[Image.Image]) -> list[Image.Image]:
    return [one for index, one in enumerate(sketches) if index % 4]


def _checked(sketches: Sequence[Image.Image], side: int) -> list[Example]:
    return parity.examples([*parity.sample_sketches(), *sketches[::4]], side)


def _write(
    generator: keras.Model,
    info: ModelInfo,
    folder: Path,
    precision: Precision,
    sketches: Sequence[Image.Image],
    aligner: bytes | None = None,
) -> float:
    side = generator.inputs[0].shape[1]
    calibration = parity.examples(_studied(sketches), side)
    files = {bundle.GENERATOR: generator_to_tflite(generator, precision, calibration)}
    if info.aligns:
        files[bundle.ALIGNER] = aligner or bundle.shipped_aligner()
    painter = Painter(files[bundle.GENERATOR])
    psnr = parity.require_psnr(generator, painter, _checked(sketches, side), _LEAST_PSNR[precision])
    notes = _notes(files, precision, painter)
    Bundle(info, files | _test_files(files, painter), notes).save(folder)
    return psnr


def _notes(files: dict[str, bytes], precision: Precision, painter: Painter) -> dict[str, Any]:
    notes: dict[str, Any] = {
        "precision": precision,
        "tensors": {name: _tensors(files[name]) for name in files},
    }
    notes["test"] = {"most_grey_levels": 2}
    if bundle.ALIGNER in files:
        notes["least_confidence"] = LEAST_CONFIDENCE
    if painter.described:
        notes |= {"colours": description.WORDS, "guesses": description.GUESSES}
        notes["test"]["description"] = _TEST_DESCRIPTION.to_array().astype(float).round(4).tolist()
    return notes


def _tensors(tflite: bytes) -> dict[str, Any]:
    from ai_edge_litert.interpreter import Interpreter

    graph, interpreter = Graph(tflite, 1), Interpreter(model_content=tflite)
    ends = {
        "inputs": (graph.inputs, interpreter.get_input_details()),
        "outputs": (graph.outputs, interpreter.get_output_details()),
    }
    listed = {}
    for end, (named, in_order) in ends.items():
        names = {tensor["index"]: name for name, tensor in named.items()}
        listed[end] = [
            {
                "name": names[one["index"]],
                "type": one["dtype"].__name__,
                "shape": one["shape"].tolist(),
            }
            for one in in_order
        ]
    return listed


def _test_files(files: dict[str, bytes], painter: Painter) -> dict[str, bytes]:
    """Each graph's input and output for the sample sketch, to check an app against."""
    pictures, sketch = {}, read_image(SAMPLE_SKETCH)
    if bundle.ALIGNER in files:
        pictures[bundle.TEST_PAGE] = page = Image.fromarray(fit_on_square(sketch)[0][..., 0])
        sketch = Image.fromarray(Aligner(files[bundle.ALIGNER])(page).sketch[..., 0])
    pixels = sketch_to_array(sketch, painter.side)
    pictures[bundle.TEST_SKETCH] = Image.fromarray(pixels[..., 0])
    pictures[bundle.TEST_PHOTO] = mark(
        Image.fromarray(painter(pixels, _TEST_DESCRIPTION.to_array())[0]), {}
    )
    encoded = {name: io.BytesIO() for name in pictures}
    for name, picture in pictures.items():
        picture.save(encoded[name], "PNG", optimize=True)
    return {name: file.getvalue() for name, file in encoded.items()}
