import shutil
from dataclasses import replace

import numpy as np
import pytest

from tests.support import RELEASED
from tfs2f import Translator
from tfs2f.converters.blending import joint_info, move_towards
from tfs2f.converters.restore import describe, load_generator
from tfs2f.errors import UsageError
from tfs2f.networks.generators import GeneratorSpec, build_generator
from tfs2f.training.recipes import load_recipe

RUN = RELEASED / "6/run"


def flat(generator):
    return np.concatenate([one.ravel() for one in generator.get_weights()])


def test_a_blend_goes_its_share_of_the_way(cli, tmp_path):
    later = shutil.copytree(RUN, tmp_path / "later")
    generator = load_generator(RUN)
    start = flat(generator)
    generator.set_weights([one + 0.01 for one in generator.get_weights()])
    generator.save(later / "generator.keras")

    assert cli("blend", RUN, later, "--share", 1.5, "-o", tmp_path / "beyond")[0] == 0
    np.testing.assert_allclose(flat(load_generator(tmp_path / "beyond")) - start, 0.015, atol=1e-5)
    assert Translator.load(tmp_path / "beyond").info.name == "beyond"


def test_a_blend_names_the_data_and_terms_of_both():
    info = describe(RUN)
    assert joint_info(info, info) == info
    both = joint_info(replace(info, terms="Research only.", training_data="9 pairs"), info)
    assert both.terms == f"Research only. {info.terms}"
    assert both.training_data == f"9 pairs and {info.training_data}"


def test_other_networks_and_unrelated_weights_are_refused(cli, tmp_path):
    code, _, errors = cli("blend", "general", "cuhk", "-o", tmp_path / "blend")
    assert code == 2 and "differ in their networks" in errors and not any(tmp_path.iterdir())
    paper = replace(describe(RUN), architecture=load_recipe("paper").generator.model_dump())
    with pytest.raises(UsageError, match="Only compact"):
        joint_info(paper, paper)
    spec = GeneratorSpec(kind="compact", widths=(8, 16, 16), blocks=(0, 0, 1), side=32)
    with pytest.raises(UsageError, match="unrelated"):
        move_towards(build_generator(spec), build_generator(spec), 0.5)
