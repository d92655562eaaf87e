import keras
import numpy as np
import pytest

from tfs2f import Tfs2fError
from tfs2f.description import WORDS, Description, rgb
from tfs2f.images import LUMA
from tfs2f.networks.discriminators import build_patchgan
from tfs2f.networks.generators import GeneratorSpec, build_generator, copy_weights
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


def test_inference_is_repeatable_and_ignores_the_rest_of_the_batch(generator):
    together = generator.predict_on_batch(SKETCHES)
    assert np.abs(together[0] - together[1]).max() > 1e-3
    np.testing.assert_array_equal(generator.predict_on_batch(SKETCHES), together)
    np.testing.assert_allclose(generator.predict_on_batch(SKETCHES[:1])[0], together[0], atol=1e-5)


def test_stock_keras_reloads_it(generator, tmp_path):
    generator.save(tmp_path / "generator.keras")
    reloaded = keras.saving.load_model(tmp_path / "generator.keras")
    np.testing.assert_allclose(reloaded(SKETCHES), generator(SKETCHES), atol=1e-6)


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


def test_only_guessed_eyes_darken_with_the_skin():
    plain = GeneratorSpec(kind="compact", widths=(8, 8), blocks=(0, 0), side=32, described=True)
    fitting = plain.model_copy(update={"eyes_fit_skin": True})
    free, fitted = build_generator(plain), build_generator(fitting)
    random = np.random.default_rng(0)
    free.set_weights([w + random.normal(0, 0.05, w.shape) for w in free.get_weights()])
    kernel, bias = free.get_layer("guess").get_weights()
    free.get_layer("guess").set_weights([0 * kernel, 0 * bias - 1])  # a grey of 0.27 for all
    copy_weights(free, fitted)
    told = [
        Description("very-light"),
        Description("very-dark", eyes="blue"),
        Description("very-dark"),
    ]
    inputs = [SKETCHES, np.array([one.to_array() for one in told])]
    (photos, guesses), (changed, darker) = (one.predict_on_batch(inputs) for one in (free, fitted))
    np.testing.assert_allclose(changed[:2], photos[:2], atol=1e-6)
    assert np.abs(changed[2] - photos[2]).max() > 1e-3
    np.testing.assert_allclose(darker[:, :6], guesses[:, :6], atol=1e-6)
    np.testing.assert_allclose(darker[2, 6:], rgb(WORDS["eyes"]["dark-brown"]), atol=0.03)


def test_a_rank_for_a_missing_layer_is_refused():
    with pytest.raises(Tfs2fError, match="decode7"):
        build_generator(SPECS[0].model_copy(update={"ranks": {"decode1": 4, "decode7": 4}}))


def test_paper_is_the_54m_unet_with_a_70_pixel_patchgan():
    recipe = load_recipe("paper")
    assert round(build_generator(recipe.generator).count_params() / 1e6) == 54
    field = 1
    for layer in reversed(build_patchgan(recipe.discriminator).layers):
        if isinstance(layer, keras.layers.Conv2D):
            field = (field - 1) * layer.strides[0] + layer.kernel_size[0]
    assert field == 70
