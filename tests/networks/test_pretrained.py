import keras
import numpy as np
import pytest
import safetensors.numpy
import skimage.data

from tfs2f import Tfs2fError
from tfs2f.networks.backbones import build_backbone
from tfs2f.networks.pretrained import TimmWeights

ESPRESSO = 967  # among ImageNet's classes


def test_a_local_float16_file_replaces_the_download(tmp_path, monkeypatch):
    monkeypatch.setenv("TFS2F_WEIGHTS", str(tmp_path))
    with pytest.raises(Tfs2fError, match="has no file net.safetensors"):
        TimmWeights("net")
    stored = {
        "conv.weight": np.full((1, 2, 3, 3), 3),
        "norm.weight": [2],
        "norm.bias": [1],
        "norm.running_mean": [4],
        "norm.running_var": [16],
    }
    arrays = {name: np.array(value, np.float16) for name, value in stored.items()}
    safetensors.numpy.save_file(arrays, tmp_path / "net.safetensors")
    kernel, bias = TimmWeights("net").conv_with_norm("conv", "norm", 0)
    assert kernel.shape == (3, 3, 2, 1) and (kernel == 1.5).all() and bias == -1


@pytest.mark.parametrize(("name", "width"), [("resnet18.tv_in1k", 64), ("resnet50.tv_in1k", 256)])
def test_resnet_is_frozen_and_gives_each_depth(name, width):
    resnet = build_backbone(name, 4)
    maps = resnet(np.random.default_rng(0).random((1, 64, 64, 3)))
    shapes = [(32, 64), (16, width), (8, 2 * width), (4, 4 * width)]
    assert [tuple(one.shape[2:]) for one in maps] == shapes
    assert not resnet.trainable_weights


@pytest.mark.parametrize("name", ["resnet18.tv_in1k", "resnet50.tv_in1k"])
def test_resnet_with_its_own_classifier_knows_a_cup_of_coffee(name):
    photo = keras.ops.image.resize(skimage.data.coffee()[None, :, 100:500] / 255, (224, 224))
    features, weights = np.mean(build_backbone(name, 5)(photo)[-1], (0, 1, 2)), TimmWeights(name)
    chances = keras.ops.softmax(weights["fc.weight"] @ features + weights["fc.bias"])
    assert chances[ESPRESSO] > 0.8
