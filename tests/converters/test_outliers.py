import numpy as np

from tfs2f.converters.outliers import without_outliers
from tfs2f.networks.generators import GeneratorSpec, build_generator


def test_the_sketches_that_drive_the_layers_furthest_do_not_calibrate():
    spec = GeneratorSpec(kind="compact", widths=(8, 8), blocks=(0, 0), side=16)
    strokes = np.random.default_rng(0).random((1, 16, 16, 1), np.float32)
    pressures = [1, *np.linspace(0.1, 0.2, 36), 0.8]
    examples = [{"sketch": 1 - strokes * pressure} for pressure in pressures]
    generator = build_generator(spec)
    assert set(map(id, without_outliers(generator, examples))) == set(map(id, examples[1:-1]))
    assert len(without_outliers(generator, examples[:9])) == 9
