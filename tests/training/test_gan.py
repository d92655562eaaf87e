import keras
import numpy as np
import pytest
import tensorflow as tf

from tests.support import write_recipe
from tfs2f import Tfs2fError
from tfs2f.data.pipeline import Batches
from tfs2f.data.splits import load_splits
from tfs2f.training.cluster import Cluster
from tfs2f.training.gan import SketchToPhotoGAN
from tfs2f.training.recipes import load_recipe


@pytest.fixture
def recipe(tiny_recipe):
    return load_recipe(str(tiny_recipe))


@pytest.fixture
def dataset(toy_data, recipe):
    return Batches(load_splits(toy_data).train, 4, recipe.augmentation, 32).dataset()


def built(recipe, precision="float32"):
    keras.utils.set_random_seed(0)
    with Cluster().building(precision):
        return SketchToPhotoGAN.from_recipe(recipe)


def change_in_one_step(gan, batch):
    variables = [variable for _, own in gan.players() for variable in own]
    before = [variable.numpy() for variable in variables]
    logs = gan.train_on_batch(*batch, return_dict=True)
    return logs, [variable.numpy() - old for variable, old in zip(variables, before, strict=True)]


def test_a_step_descends_the_papers_two_objectives(recipe, dataset):
    parts = built(recipe)
    gan = SketchToPhotoGAN(parts.generator, parts.discriminator)
    gan.compile(keras.optimizers.SGD(1.0), keras.optimizers.SGD(1.0))
    sketch, photo = next(iter(dataset))
    with tf.GradientTape(persistent=True) as tape:
        fake = gan.generator(sketch)
        on_real, on_fake = (tf.sigmoid(gan.discriminator([sketch, x])) for x in (photo, fake))
        l1 = tf.reduce_mean(tf.abs((2 * photo - 1) - (2 * fake - 1)))
        generator_loss = -tf.reduce_mean(tf.math.log(on_fake)) + 100 * l1
        discriminator_loss = -tf.reduce_mean(tf.math.log(on_real) + tf.math.log(1 - on_fake))
    gradients = tape.gradient(generator_loss, gan.generator.trainable_variables)
    gradients += tape.gradient(discriminator_loss, gan.discriminator.trainable_variables)

    logs, changes = change_in_one_step(gan, (sketch, photo))
    assert logs["generator_loss"] == pytest.approx(generator_loss.numpy(), rel=1e-4)
    assert logs["discriminator_loss"] == pytest.approx(discriminator_loss.numpy(), rel=1e-4)
    for change, gradient in zip(changes, gradients, strict=True):
        np.testing.assert_allclose(change, -gradient, atol=1e-5, rtol=1e-3)


def test_fit_learns_with_a_users_dataset_and_stock_callbacks(recipe, dataset, tmp_path):
    gan = built(recipe)
    callbacks = [
        keras.callbacks.ModelCheckpoint(tmp_path / "gan.keras"),
        keras.callbacks.CSVLogger(tmp_path / "log.csv"),
        keras.callbacks.EarlyStopping("val_l1", mode="min", patience=9),
        keras.callbacks.LearningRateScheduler(lambda epoch: 0.003),
    ]
    history = gan.fit(
        dataset.take(50),
        validation_data=dataset.take(2),
        epochs=3,
        callbacks=callbacks,
        shuffle=False,
        verbose=0,
    ).history
    assert history["l1"][-1] < 0.7 * history["l1"][0]
    assert history["val_l1"][-1] == pytest.approx(history["l1"][-1], rel=0.5)
    assert "discriminator_loss" in (tmp_path / "log.csv").read_text()
    assert "val_generator_loss" not in history

    reloaded, (sketches, _) = keras.saving.load_model(tmp_path / "gan.keras"), next(iter(dataset))
    np.testing.assert_allclose(reloaded.predict(sketches, verbose=0), gan(sketches), atol=1e-6)
    assert reloaded.discriminator_optimizer.iterations == 150
    continued, expected = (
        change_in_one_step(one, next(iter(dataset)))[1] for one in (reloaded, gan)
    )
    np.testing.assert_allclose(
        np.concatenate(continued, None), np.concatenate(expected, None), atol=1e-6
    )


def test_the_average_trails_the_generator(recipe, dataset):
    gan = built(recipe)
    gan.train_on_batch(*next(iter(dataset)))
    generator, average = (
        net.get_layer("paint").get_weights()[0] for net in (gan.generator, gan.average)
    )
    assert np.abs(generator).max() > 0  # from zeros
    np.testing.assert_allclose(average, 0.9 * generator, rtol=1e-5)


@pytest.mark.parametrize("precision", ["mixed_float16", "mixed_bfloat16"])
def test_mixed_precision_takes_a_step_of_the_same_size(recipe, dataset, precision):
    steps = []
    for policy in ("float32", precision):
        gan = built(recipe, policy)
        gan.compile(keras.optimizers.SGD(1.0), keras.optimizers.SGD(1.0))
        is_scaled = isinstance(gan.discriminator_optimizer, keras.optimizers.LossScaleOptimizer)
        assert is_scaled == (policy == "mixed_float16")
        for optimizer, _ in gan.players() if is_scaled else ():
            optimizer.dynamic_scale.assign(256)
        _, changes = change_in_one_step(gan, next(iter(dataset)))
        count = len(gan.generator.trainable_variables)
        steps.append([np.concatenate(own, None) for own in (changes[:count], changes[count:])])
    for exact, mixed in zip(*steps, strict=True):
        assert np.linalg.norm(mixed - exact) < 0.25 * np.linalg.norm(exact)


def test_an_overflow_skips_the_step_and_lowers_the_scale(recipe, dataset):
    gan = built(recipe, "mixed_float16")
    for optimizer, _ in gan.players():
        optimizer.dynamic_scale.assign(2.0**40)
    _, changes = change_in_one_step(gan, next(iter(dataset)))
    assert not np.concatenate(changes, None).any()
    assert [optimizer.dynamic_scale.numpy() for optimizer, _ in gan.players()] == [2.0**39] * 2


@pytest.mark.parametrize(
    ("changes", "place"),
    [
        ({"batch": 2}, "batch"),
        ({"weights": {"l1": -1}}, "weights.l1"),
        ({"generator": {"side": 50}}, "generator"),
    ],
)
def test_a_mistake_in_a_recipe_is_located(tmp_path, changes, place):
    with pytest.raises(Tfs2fError, match=f"mine.json is not valid at {place}:"):
        load_recipe(str(write_recipe(tmp_path / "mine.json", **changes)))
