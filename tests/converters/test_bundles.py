import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

from tests.support import SKETCH, grey_levels_apart
from tfs2f import Translator
from tfs2f.bundle import Bundle, locate
from tfs2f.converters import bundles, parity
from tfs2f.converters.tflite import generator_to_tflite
from tfs2f.frame import BACKDROP
from tfs2f.networks.generators import GeneratorSpec, build_generator
from tfs2f.painting import Painter

# The list in the GPU delegate's guide, and the two conversions of 8-bit inputs and outputs.
GPU_OPERATORS = {
    "ADD", "AVERAGE_POOL_2D", "CONCATENATION", "CONV_2D", "DEPTHWISE_CONV_2D", "EXP",
    "FULLY_CONNECTED", "LOGISTIC", "MAX_POOL_2D", "MAXIMUM", "MINIMUM", "MUL", "PAD", "PRELU",
    "RELU", "RELU6", "RESHAPE", "RESIZE_BILINEAR", "SOFTMAX", "STRIDED_SLICE", "SUB",
    "TRANSPOSE_CONV", "QUANTIZE", "DEQUANTIZE",
}  # fmt: skip


def assert_fit_for_phones(tflite, operators=GPU_OPERATORS):
    interpreter = Interpreter(model_content=tflite)
    interpreter.allocate_tensors()
    inputs, outputs = interpreter.get_input_details(), interpreter.get_output_details()
    *used, delegate = interpreter._get_ops_details()
    assert {op["op_name"] for op in used} <= operators and delegate["op_name"] == "DELEGATE"
    # One XNNPACK node leads from the graph's inputs to its outputs.
    assert {one["index"] for one in inputs} <= set(delegate["inputs"])
    assert {one["index"] for one in outputs} == set(delegate["outputs"])
    assert inputs[0]["dtype"] == outputs[0]["dtype"] == np.uint8
    assert all(min(one["shape_signature"]) > 0 for one in inputs + outputs)


@pytest.mark.parametrize("model", ["general", "general-int8", "cuhk"])
def test_the_shipped_generators_are_fit_for_phones(model):
    assert_fit_for_phones(Bundle.load(model).generator)


@pytest.mark.parametrize(
    ("model", "precision", "grey_levels"),
    [("cuhk", "float16", 0.1), ("general", "float32", 0.1), ("general", "int8", 3)],
)
def test_an_export_translates_like_its_source(
    cli, sketches, tmp_path, model, precision, grey_levels
):
    folder = tmp_path / "export"
    assert (
        cli("export", model, "-o", folder, "--precision", precision, "--sketches", sketches)[0] == 0
    )
    source, copy = Translator.load(model), Translator.load(folder)
    assert copy.info == source.info
    assert grey_levels_apart(copy.translate(SKETCH), source.translate(SKETCH)) < grey_levels
    assert_fit_for_phones(Bundle.load(folder).generator)
    assert cli("export", model, "-o", folder)[0] == 2
    if precision == "int8":
        assert sum(path.stat().st_size for path in folder.iterdir()) <= 4e6
        assert "only int8 weights" in cli("export", folder, "-o", tmp_path / "again")[2]


def test_the_shipped_int8_bundle_is_small_and_follows_its_source(translator):
    int8 = Translator.load("general-int8")
    assert int8.info == translator.info and int8.aligner_sha256 == translator.aligner_sha256
    assert sum(path.stat().st_size for path in locate("general-int8").iterdir()) <= 4e6
    for seed in range(8):
        photo = int8.translate(SKETCH, seed=seed)
        assert grey_levels_apart(photo, translator.translate(SKETCH, seed=seed)) < 3
        assert np.all(np.asarray(photo)[4:30, 4:20] == BACKDROP)


def test_int8_asks_for_sketches(cli, tmp_path):
    code, _, errors = cli("export", "general", "-o", tmp_path, "--precision", "int8")
    assert code == 2 and "--sketches" in errors


def test_a_wrong_conversion_leaves_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(bundles, "generator_to_tflite", lambda *_: Bundle.load("cuhk").generator)
    code, _, errors = cli("export", "general", "-o", tmp_path / "export")
    assert code == 1 and "PSNR" in errors and not any(tmp_path.iterdir())


def test_the_papers_kind_of_generator_converts():
    generator = build_generator(GeneratorSpec(kind="pix2pix", widths=(8,) * 5, side=32))
    random = np.random.default_rng(1)
    generator.set_weights([w + random.normal(0, 0.05, w.shape) for w in generator.get_weights()])
    tflite = generator_to_tflite(generator, "float16")
    assert parity.require_psnr(generator, Painter(tflite), parity.examples([SKETCH], 32), 0) > 45
    assert_fit_for_phones(tflite, GPU_OPERATORS | {"LEAKY_RELU", "TANH"})
