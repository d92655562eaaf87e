import numpy as np

from tests.support import grey_levels_apart
from tfs2f import Translator
from tfs2f.bundle import Bundle, locate
from tfs2f.converters.restore import load_generator
from tfs2f.images import SAMPLE_SKETCH, read_image, sketch_to_array
from tfs2f.runtime import Graph


def test_the_shipped_tflite_comes_back_as_the_same_keras_network():
    sketch = sketch_to_array(read_image(SAMPLE_SKETCH), 256)
    restored = load_generator(locate("cuhk")).predict_on_batch(sketch[None])[0]
    np.testing.assert_allclose(restored, Graph(Bundle.load("cuhk").generator)(sketch), atol=1e-3)


def test_an_export_translates_like_its_source_and_is_not_overwritten(cli, tmp_path):
    assert cli("export", "cuhk", "--format", "tflite", "-o", tmp_path)[0] == 0
    source, copy = Translator.load("cuhk"), Translator.load(tmp_path)
    assert copy.info == source.info
    assert grey_levels_apart(copy.translate(SAMPLE_SKETCH), source.translate(SAMPLE_SKETCH)) < 0.1
    assert cli("export", "cuhk", "-o", tmp_path)[0] == 2
