"""Other back ends and more devices train the same model as one TensorFlow device."""

import json
import os
import shutil
import socket
import subprocess

import numpy as np
import pytest

from tests.support import command, grey_levels_apart, run_command, write_recipe
from tests.training.checkpoints import assert_same_training, read_checkpoint
from tfs2f import Translator
from tfs2f.converters.restore import load_generator
from tfs2f.images import SAMPLE_SKETCH
from tfs2f.networks.generators import BACKDROP_BIAS
from tfs2f.training.stippling import finished

TWO_DEVICES = """
import tensorflow as tf
cpu, = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
"""
NO_TENSORFLOW = "sys.modules['tensorflow'] = sys.modules['ai_edge_litert'] = None"
CRITIC = {
    "backbone": "resnet18.tv_in1k",
    "distance_weights": [1, 1],
    "bias_weights": [1, 1],
    "judged_depths": [1],
    "window": 0.75,
}


@pytest.fixture
def resumed(cli, toy_data, tmp_path):
    """Arguments that take a copy of one run from its first epoch on, with every kind of loss.
    The back ends draw different random weights, so they can only be compared from a checkpoint."""

    def start(precision="float32", batch_size=4):
        recipe = write_recipe(tmp_path / "recipe.json", critics=[CRITIC], batch_size=batch_size)
        common = ["train", toy_data, "--no-scores"]
        first = ["--preset", recipe, "--precision", precision, "--epochs", 1]
        assert cli(*common, *first, "-o", tmp_path / "one")[0] == 0
        shutil.copytree(tmp_path / "one", tmp_path / "other")
        arguments = [*common, "--resume", "--epochs", 2, "-o"]
        assert cli(*arguments, tmp_path / "one")[0] == 0
        return [*arguments, tmp_path / "other"]

    return start


def test_a_jax_step_without_tensorflow_agrees_and_exports(resumed, cli, tmp_path):
    done = run_command(*resumed(batch_size=10), "--backend", "jax", before=NO_TENSORFLOW)
    assert done.returncode == 0, done.stderr
    assert_same_training(tmp_path / "other", tmp_path / "one", 2e-3)

    assert not (tmp_path / "other/bundle").exists()  # it held the weights of the first epoch
    assert cli("export", tmp_path / "other", "-o", tmp_path / "export")[0] == 0
    photos = [Translator.load(tmp_path / one).translate(SAMPLE_SKETCH) for one in ("export", "one")]
    assert grey_levels_apart(*photos) < 0.1


def test_jax_scales_float16_losses_and_carries_batch_norm(toy_data, tmp_path):
    generator = {"widths": [4] * 5, "side": 32}
    recipe = write_recipe(tmp_path / "paper.json", base="paper", generator=generator)
    options = ["--backend", "jax", "--precision", "mixed_float16", "--epochs", 15, "--no-scores"]
    done = run_command(
        "train",
        toy_data,
        "-o",
        tmp_path / "run",
        "--preset",
        recipe,
        "--aligned",
        *options,
        before=NO_TENSORFLOW,
    )
    assert done.returncode == 0, done.stderr
    history = read_checkpoint(tmp_path / "run")[1]["history"]
    assert history[-1]["l1"] < 0.9 * history[0]["l1"]
    generator = load_generator(tmp_path / "run")
    assert all(w.numpy().any() for w in generator.weights if w.name == "moving_mean")


def test_jax_holds_the_last_layer_to_its_constraints(toy_data, tmp_path):
    recipe = write_recipe(tmp_path / "recipe.json", no_stipple=True, average_decay=0)
    options = ["--preset", recipe, "--backend", "jax", "--epochs", 1, "--aligned", "--no-scores"]
    done = run_command("train", toy_data, "-o", tmp_path / "run", *options, before=NO_TENSORFLOW)
    assert done.returncode == 0, done.stderr
    kernel, bias = load_generator(tmp_path / "run").get_layer("paint").get_weights()
    np.testing.assert_allclose(finished(kernel), kernel, atol=1e-4)
    assert bias == pytest.approx([BACKDROP_BIAS] * 3)


def test_two_devices_agree_with_one(resumed, tmp_path):
    done = run_command(*resumed(), before=TWO_DEVICES)
    assert done.returncode == 0 and "2 device(s)" in done.stderr, done.stderr
    assert_same_training(tmp_path / "other", tmp_path / "one", 2e-3)


def test_two_devices_train_in_float16(train_arguments, tmp_path):
    arguments = train_arguments(tmp_path, "--precision", "mixed_float16", "--epochs", 10)
    done = run_command(*arguments, before=TWO_DEVICES)
    assert done.returncode == 0, done.stderr
    history = read_checkpoint(tmp_path)[1]["history"]
    assert history[-1]["l1"] < 0.9 * history[0]["l1"]


def run_two_workers(commands):
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        cluster = {"worker": [f"127.0.0.1:{free.getsockname()[1]}" for free in (a, b)]}
    workers = []
    for index, own in enumerate(commands):
        config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})
        environment = os.environ | {"TF_CONFIG": config}
        workers.append(subprocess.Popen(own, env=environment, stderr=subprocess.PIPE, text=True))
    try:
        errors = [worker.communicate(timeout=200)[1] for worker in workers]
    finally:
        for worker in workers:
            worker.kill()
    return [worker.returncode for worker in workers], "\n".join(errors)


def test_two_workers_agree_with_one_device(resumed, tmp_path):
    codes, errors = run_two_workers([command(*resumed())] * 2)
    assert codes == [0, 0] and "2 device(s)" in errors, errors
    assert_same_training(tmp_path / "other", tmp_path / "one", 2e-3)


def test_only_the_chief_writes_and_a_signal_to_any_worker_saves(train_arguments, tmp_path):
    terminate = """
import os
from tfs2f.training.conductor import Conductor
Conductor.on_train_begin = lambda *_, **__: os.kill(os.getpid(), 15)
"""
    chief = command(*train_arguments(tmp_path / "chief", "--minutes", 3))
    second = command(*train_arguments(tmp_path / "second", "--minutes", 3), before=terminate)
    codes, errors = run_two_workers([chief, second])
    assert codes == [1, 1] and errors.count("Stopped at step 1:") == 2, errors
    assert read_checkpoint(tmp_path / "chief")[1]["step"] == 1
    assert not (tmp_path / "second").exists()
