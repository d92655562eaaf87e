import keras
import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

from tfs2f import Tfs2fError
from tfs2f.bundle import Bundle
from tfs2f.converters.tflite import check_parity, to_tflite
from tfs2f.networks.discriminators import build_patchgan
from tfs2f.networks.generators import LUMA, GeneratorSpec, build_generator
from tfs2f.runtime import Graph
from tfs2f.training.recipes import load_recipe

SPECS = [
    GeneratorSpec(kind="compact", widths=(8, 8, 16), blocks=(0, 1, 1), side=32, smooth_colour=True),
    GeneratorSpec(kind="pix2pix", widths=(8, 8, 8, 8, 8), side=32),
]
SKETCHES = np.random.default_rng(0).random((3, 32, 32, 1), np.float32)


@pytest.fixture(params=SPECS, ids=lambda spec: spec.kind, scope="module")
def generator(request):
    network = build_generator(request.param)
    random = np.random.default_rng(1)
    network.set_weights([w + random.normal(0, 0.05, w.shape) for w in network.get_weights()])
    return network


def runs_wholly_on_xnnpack(tflite):
    interpreter = Interpreter(model_content=tflite)
    interpreter.allocate_tensors()
    delegated = [op for op in interpreter._get_ops_details() if op["op_name"] == "DELEGATE"]
    (sketch,), (photo,) = interpreter.get_input_details(), interpreter.get_output_details()
    return (
        len(delegated) == 1
        and sketch["index"] in delegated[0]["inputs"]
        and list(delegated[0]["outputs"]) == [photo["index"]]
        and min(sketch["shape_signature"]) > 0
    )


def test_inference_is_repeatable_and_ignores_the_rest_of_the_batch(generator):
    together = generator.predict_on_batch(SKETCHES)
    assert np.abs(together[0] - together[1]).max() > 1e-3
    np.testing.assert_array_equal(generator.predict_on_batch(SKETCHES), together)
    np.testing.assert_allclose(generator.predict_on_batch(SKETCHES[:1])[0], together[0], atol=1e-5)


def test_stock_keras_reloads_it(generator, tmp_path):
    generator.save(tmp_path / "generator.keras")
    reloaded = keras.saving.load_model(tmp_path / "generator.keras")
    np.testing.assert_allclose(reloaded(SKETCHES), generator(SKETCHES), atol=1e-6)


def test_litert_gives_the_same_photo_wholly_on_xnnpack(generator):
    tflite = to_tflite(generator)
    np.testing.assert_allclose(Graph(tflite)(SKETCHES[0]), generator(SKETCHES)[0], atol=0.005)
    assert runs_wholly_on_xnnpack(tflite)
    with pytest.raises(Tfs2fError, match="differs"):
        check_parity(keras.Sequential([generator, keras.layers.Rescaling(0.9)]), tflite)


def test_smoothing_blurs_colour_and_keeps_brightness():
    raw, smooth = build_generator(SPECS[0], for_training=True), build_generator(SPECS[0])
    random = np.random.default_rng(0)
    weights = [w + random.normal(0, 0.05, w.shape) for w in raw.get_weights()]
    photos = []
    for network in (raw, smooth):
        network.set_weights(weights)
        photos.append(network.predict_on_batch(SKETCHES))
    np.testing.assert_allclose(photos[0] @ LUMA, photos[1] @ LUMA, atol=1e-5)
    before, after = (np.abs(np.diff(photo - photo @ LUMA, axis=2)).mean() for photo in photos)
    assert after < before / 3


def test_the_shipped_file_is_small_and_wholly_on_xnnpack():
    tflite = Bundle.load("cuhk").generator
    assert len(tflite) <= 6e6 and runs_wholly_on_xnnpack(tflite)


def test_paper_is_the_54m_unet_with_a_70_pixel_patchgan():
    recipe = load_recipe("paper")
    assert round(build_generator(recipe.generator).count_params() / 1e6) == 54
    field = 1
    for layer in reversed(build_patchgan(recipe.discriminator).layers):
        if isinstance(layer, keras.layers.Conv2D):
            field = (field - 1) * layer.strides[0] + layer.kernel_size[0]
    assert field == 70
