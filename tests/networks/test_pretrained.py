import numpy as np
import pytest
import safetensors.numpy

from tfs2f import Tfs2fError
from tfs2f.networks.backbones import build_backbone
from tfs2f.networks.pretrained import TimmWeights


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


def test_resnet_is_frozen_and_gives_each_depth():
    resnet = build_backbone("resnet18.tv_in1k", 4)
    maps = resnet(np.random.default_rng(0).random((1, 64, 64, 3)))
    assert [tuple(one.shape[2:]) for one in maps] == [(32, 64), (16, 64), (8, 128), (4, 256)]
    assert not resnet.trainable_weights
