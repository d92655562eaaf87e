import numpy as np
import pytest
import tensorflow as tf

from tests.support import write_recipe
from tfs2f.data.regions import Region
from tfs2f.training import recoloured
from tfs2f.training.gan import SketchToPhotoGAN
from tfs2f.training.recipes import load_recipe


def test_a_darkened_photo_is_no_example_of_real_and_its_fake_must_look_real():
    logits = on_photo, on_fake, on_repainted = [tf.Variable(tf.zeros((2, 3, 3, 1))) for _ in "abc"]
    with tf.GradientTape(persistent=True) as tape:
        generator, heads = recoloured.head_losses(
            [on_photo], [on_fake], [on_repainted], tf.constant([0.0, 1.0])
        )

    def pushes(loss):
        """By kind and example: 1 where descent raises the logits, -1 where it lowers them."""
        gradients = tape.gradient(loss, logits, unconnected_gradients="zero")
        return (-np.sign(np.sum(gradients, (2, 3, 4)))).tolist()

    assert pushes(heads) == [[1, 0], [0, 0], [-1, -1]]
    assert pushes(generator) == [[0, 0], [0, 1], [1, 1]]


@pytest.mark.parametrize("weight", [0, 1])
def test_the_heads_see_a_wished_colour_only_with_that_weight(tmp_path, weight):
    critic = {"backbone": "resnet18.tv_in1k", "distance_weights": [0, 0], "judged_depths": [0]}
    changes = {"base": "general", "critics": [critic], "weights": {"recoloured": weight}}
    gan = SketchToPhotoGAN.from_recipe(load_recipe(str(write_recipe(tmp_path / "r", **changes))))
    random = np.random.default_rng(0)
    gan.generator.set_weights([random.normal(0, 0.2, w.shape) for w in gan.generator.weights])
    gan.descend = lambda objectives: objectives()  # the losses, without a step

    sketch, photo = (tf.random.uniform((1, 32, 32, channels)) for channels in (1, 3))
    labels = {
        "regions": np.zeros((1, 32, 32, Region.OUTLINE), np.float32),
        "colours": np.full((1, 3, 3), 0.5, np.float32),
        "darkened": np.zeros(1, np.float32),
    }
    dark, light = (
        gan.train_step((sketch, photo, labels | {"wish": labels["colours"] * gain}))
        for gain in (0, 2)
    )
    assert (dark["discriminator_loss"] != light["discriminator_loss"]) == bool(weight)
