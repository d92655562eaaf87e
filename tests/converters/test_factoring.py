import keras
import numpy as np
import pytest

from tests.support import SKETCH, grey_levels_apart
from tfs2f import Translator
from tfs2f.bundle import locate
from tfs2f.converters import parity
from tfs2f.converters.factoring import arithmetic, factored
from tfs2f.converters.restore import load_generator
from tfs2f.errors import UsageError
from tfs2f.networks.generators import GeneratorSpec, build_generator
from tfs2f.training.recipes import load_recipe

SPEC = GeneratorSpec(kind="compact", widths=(8, 48, 48), blocks=(0, 0, 1), side=32)
EXAMPLES = parity.examples(parity.sample_sketches(), SPEC.side)


def test_kernels_of_low_rank_are_split_without_loss():
    """With stride 1 and 2, and at the borders too."""
    keras.utils.set_random_seed(0)
    whole, random = build_generator(SPEC), np.random.default_rng(0)
    whole.set_weights([w + random.normal(0, 0.05, w.shape) for w in whole.get_weights()])
    for layer in whole.layers:
        if layer.weights and layer.kernel.shape == (3, 3, 48, 48):
            halves = random.normal(0, 0.1, (2, 3, 48, 16))
            layer.kernel.assign(np.einsum("ycr,xor->yxco", *halves))
    spec, slim = factored(whole, SPEC, EXAMPLES, 0.4)
    assert spec.ranks == dict.fromkeys(("down2", "encode2", "level2_block0_in", "decode1"), 16)
    assert arithmetic(slim) <= 0.4 * arithmetic(whole)
    sketches = random.random((2, 32, 32, 1), np.float32)
    assert np.std(whole(sketches)) > 0.05
    np.testing.assert_allclose(slim(sketches), whole(sketches), atol=1e-3)
    with pytest.raises(UsageError, match="cannot go below 0.40"):
        factored(whole, SPEC, EXAMPLES, 0.1)
    with pytest.raises(UsageError, match="no layer left"):
        factored(slim, spec, EXAMPLES, 0.9)


def test_a_slimmed_model_paints_alike_and_trains_on(
    cli, sketches, face_data, tiny_recipe, tmp_path
):
    slim, run = tmp_path / "slim", tmp_path / "run"
    assert cli("slim", "cuhk", "--sketches", sketches, "--share", 0.55, "-o", slim)[0] == 0
    before, after = (arithmetic(load_generator(locate(one))) for one in ("cuhk", slim))
    assert 0.5 < after / before <= 0.55
    source, copy = Translator.load("cuhk"), Translator.load(slim)
    assert copy.info.terms == source.info.terms
    assert grey_levels_apart(copy.translate(SKETCH), source.translate(SKETCH)) < 4
    options = ("--preset", tiny_recipe, "--init", slim, "--epochs", 1, "--no-scores")
    assert cli("train", face_data, "-o", run, *options)[0] == 0
    assert arithmetic(load_generator(run)) == after


def test_general_has_under_a_tenth_of_the_papers_arithmetic():
    paper = build_generator(load_recipe("paper").generator)
    assert arithmetic(paper) == pytest.approx(6.05e9, rel=0.01)
    assert arithmetic(load_generator(locate("general"))) < arithmetic(paper) / 10
