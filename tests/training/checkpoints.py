"""Reading a run's checkpoint, to compare runs."""

import json

import numpy as np
import safetensors


def read_checkpoint(run):
    with safetensors.safe_open(run / "checkpoint.safetensors", "numpy") as file:
        names = file.keys()
        arrays = {name: file.get_tensor(name) for name in names}
        return arrays, json.loads(file.metadata()["progress"])


def assert_same_training(run, reference, tolerance):
    """Networks, average, optimizers, learning rates, step and losses all agree."""
    (arrays, progress), (expected, expected_progress) = map(read_checkpoint, (run, reference))
    assert progress["step"] == expected_progress["step"] and arrays.keys() == expected.keys()
    for name, array in arrays.items():
        error = np.linalg.norm(array - expected[name].astype(float))
        assert error <= tolerance * (np.linalg.norm(expected[name]) + 1e-4), name
    for row, expected_row in zip(progress["history"], expected_progress["history"], strict=True):
        for name in ("epoch", "images", "l1", "generator_loss", "discriminator_loss"):
            np.testing.assert_allclose(row[name], expected_row[name], rtol=tolerance)
