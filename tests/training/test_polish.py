import keras
import numpy as np
import pytest
import tensorflow as tf
from PIL import Image

from tests.support import SKETCH, write_recipe
from tfs2f import Translator
from tfs2f.converters.restore import load_generator
from tfs2f.frame import BACKDROP, FRAME
from tfs2f.images import resize
from tfs2f.networks.imaging import as_delivered
from tfs2f.training import losses
from tfs2f.training.critic import CriticSpec, FeatureCritic
from tfs2f.training.stippling import NoStipple, finished


@pytest.mark.parametrize("change", [NoStipple(), finished])
def test_even_features_paint_an_even_picture_of_the_same_colour(change):
    kernel = np.random.default_rng(0).normal(size=(4, 4, 3, 5)).astype(np.float32)
    before, after = (
        keras.ops.conv_transpose(np.ones((1, 6, 6, 5), np.float32), one, 2, "same")[0, 2:-2, 2:-2]
        for one in (kernel, change(kernel))
    )
    assert np.ptp(before, axis=(0, 1)).min() > 1
    np.testing.assert_allclose(after - np.mean(before, axis=(0, 1)), 0, atol=1e-4)


def test_ripples_count_features_only_behind_the_backdrop():
    photo = np.full((1, 32, 32, 3), BACKDROP[0] / 255, np.float32)
    photo[:, 16:] = 0.2
    behind_the_face = np.zeros((1, 16, 16, 2), np.float32)
    behind_the_face[:, 8:] = 1
    assert losses.ripples(behind_the_face, photo) == 0
    assert losses.ripples(1 - behind_the_face, photo) > 0.4


def test_the_bias_loss_minds_a_lasting_error_but_not_chance():
    """Each generated photo is far from its true one either way, unless all of them are blurred."""
    spec = CriticSpec(backbone="resnet18.tv_in1k", distance_weights=(0, 0), bias_weights=(1, 1))
    random, sets = np.random.default_rng(0), np.eye(4, dtype=np.float32)[[0, 0, 1, 1]]
    critic = FeatureCritic(spec)
    compare = tf.function(critic.compare)
    for _ in range(30):
        real, fake = random.random((2, 4, 32, 32, 3), np.float32)
        fake[2:] = (fake[2:] + np.roll(fake[2:], 1, 1)) / 2
        compare(real, fake, tf.constant(0.0), sets)
    sharp, blurred, *unused = np.linalg.norm(critic.biases[0].numpy(), axis=1)
    assert blurred > 10 * sharp > 0 and not any(unused)
    assert compare(real, fake, tf.constant(0.0), sets)[0] > 0.05
    assert compare(real, real, tf.constant(0.0), sets)[0] == 0


def test_a_critic_can_see_the_photo_that_the_user_gets():
    photo = np.random.default_rng(0).integers(70, 186, (256, 256, 3), np.uint8)
    seen = as_delivered(photo[None].astype(np.float32), FRAME)[0]
    np.testing.assert_allclose(seen, resize(Image.fromarray(photo), FRAME), atol=1.5)

    # Stripes one pixel wide hardly survive the resizing.
    grey = np.full((1, 64, 64, 3), 0.5, np.float32)
    striped = grey + np.float32(0.1) * (-1) ** np.arange(64, dtype=np.float32)[:, None]
    spec = {"backbone": "resnet18.tv_in1k", "distance_weights": (1, 1), "window": 0.8, "roam": 0}
    whole, resized = (
        critic.compare(grey, striped, tf.constant(0.0), None)[0]
        for critic in (FeatureCritic(CriticSpec(**spec, size=size)) for size in (None, (40, 60)))
    )
    assert resized < whole / 20


def test_polishing_leaves_an_exact_backdrop_and_no_stipple(cli, face_data, tmp_path):
    critic = {
        "backbone": "vgg16.tv_in1k",
        "calibrated": True,
        "distance_weights": [1, 1],
        "bias_weights": [1],
        "window": 0.125,
    }
    recipe = write_recipe(tmp_path / "r.json", base="polish", critics=[critic], generator_rate=1e-5)
    options = ("--preset", recipe, "--init", "general", "--epochs", 2, "--no-scores")
    assert cli("train", face_data, "-o", tmp_path / "run", *options)[0] == 0
    kernel, bias = load_generator(tmp_path / "run").get_layer("paint").get_weights()
    np.testing.assert_allclose(finished(kernel), kernel, atol=1e-4)
    np.testing.assert_allclose((bias + 1) * 127.5, BACKDROP, atol=0.01)
    assert Translator.load(tmp_path / "run").translate(SKETCH).getpixel((9, 9)) == BACKDROP
