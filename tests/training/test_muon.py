import keras
import numpy as np

from tfs2f.training.muon import ConvMuon


def first_step(optimizer, gradient):
    variable = keras.Variable(np.zeros_like(gradient))
    optimizer.apply([keras.ops.convert_to_tensor(gradient)], [variable])
    return -variable.numpy()


def test_a_kernel_moves_about_equally_in_every_direction_of_its_gradient():
    gradient = np.random.default_rng(0).normal(size=(3, 3, 8, 16)) * np.geomspace(1, 30, 16)
    step = first_step(ConvMuon(1.0), gradient.astype(np.float32)).reshape(72, 16)
    left, _, right = np.linalg.svd(gradient.reshape(72, 16), full_matrices=False)
    along = left.T @ step @ right.T / (0.3 * np.sqrt(72))
    np.testing.assert_allclose(along, np.eye(16), atol=0.35)


def test_other_variables_take_adams_step():
    gradient = np.random.default_rng(0).normal(size=(4, 4, 3, 16)).astype(np.float32)
    steps = [first_step(kind(0.1), gradient) for kind in (ConvMuon, keras.optimizers.Adam)]
    np.testing.assert_array_equal(*steps)
