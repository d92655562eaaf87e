import numpy as np
import pytest
from PIL import Image
from scipy import linalg

from tests.support import drawn_pair
from tfs2f.evaluation import paired
from tfs2f.evaluation.distribution import InceptionFeatures, fid, kid, realism
from tfs2f.evaluation.identity import identify


def cloud(seed, count, shift=0.0, spread=1.0):
    return np.random.default_rng(seed).normal(shift, spread, (count, 8))


def test_fid_equals_the_textbook_formula():
    a, b = cloud(0, 200), cloud(1, 150, 0.5) @ cloud(2, 8)
    ca, cb = np.cov(a.T), np.cov(b.T)
    expected = np.sum((a.mean(0) - b.mean(0)) ** 2) + np.trace(ca + cb - 2 * linalg.sqrtm(ca @ cb))
    assert fid(a, b) == pytest.approx(expected.real)


def test_fid_is_exact_with_fewer_pictures_than_features():
    few = cloud(0, 4)
    assert fid(few, few + 2) == pytest.approx(8 * 2**2)


def test_kid_is_unbiased_and_its_spread_is_its_error():
    assert abs(np.mean([kid(cloud(s, 20), cloud(s + 500, 20))[0] for s in range(200)])) < 0.05
    values, spreads = np.transpose([kid(cloud(s, 60), cloud(s + 500, 60, 1)) for s in range(40)])
    assert values.min() > 1 and np.mean(spreads) == pytest.approx(np.std(values), rel=0.35)


def test_realism_uses_the_smaller_half_of_the_balls():
    real = np.array([[0.0], [1], [2], [3], [100], [200]])  # radii 3, 2, 2, 3, 99, 198
    assert realism(np.array([[4.0]]), real) == pytest.approx(3)
    assert realism(np.array([[103.0]]), real) == pytest.approx(0.03)


def test_identification_ranks_the_true_photo():
    photos = np.arange(8.0)[:, None]
    probes = photos + np.array([0, 0, 0, 0, 0, 0.6, 0.5, -7])[:, None]
    scores = identify(probes, photos)
    assert (scores.rank1, scores.rank5) == (5 / 8, 7 / 8)
    assert scores.distance == pytest.approx(8.1 / 8)


def test_pixel_scores():
    photo = drawn_pair(0)[1]
    assert paired.l1(Image.new("L", (8, 8), 51), Image.new("RGB", (8, 8))) == pytest.approx(0.2)
    assert paired.ssim(photo, photo) == 1 and paired.ssim(photo, drawn_pair(1)[1]) < 0.9


def test_inception_features_do_not_depend_on_the_batch():
    features, photos = InceptionFeatures(), [drawn_pair(seed)[1] for seed in range(5)]
    together = features(photos)
    assert together.shape == (5, 2048) and np.abs(together[0] - together[1]).max() > 0.1
    np.testing.assert_allclose(features(photos[2:3])[0], together[2], atol=1e-4)
