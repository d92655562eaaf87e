import itertools

import numpy as np
import pytest

from tests.support import drawn_pair, save
from tfs2f.data.augmentation import Augmentation
from tfs2f.data.pairs import Pair, Picture
from tfs2f.data.pipeline import Batches
from tfs2f.data.splits import load_splits
from tfs2f.images import sketch_to_array

STILL = {"degrees": 0, "shift": 0, "flip": False}


def take(dataset, count):
    return list(itertools.islice(dataset.as_numpy_iterator(), count))


@pytest.fixture
def twin(tmp_path):
    """A pair whose photo is its sketch."""
    picture = Picture(save(drawn_pair(3, (64, 80))[0], tmp_path / "twin.png"))
    return Pair("twin", picture, picture)


@pytest.mark.parametrize(
    "change", [{"degrees": 20}, {"shift": 0.1}, {"flip": True}, {"zoom": 0.2}, {"warp": 0.03}]
)
def test_each_change_moves_sketch_and_photo_alike(twin, change):
    ((sketches, photos),) = take(
        Batches([twin], 8, Augmentation(**STILL | change), 64).dataset(), 1
    )
    assert sketches.shape == (8, 64, 64, 1) and photos.shape == (8, 64, 64, 3)
    assert sketches.min() >= 0 and sketches.max() <= 1
    np.testing.assert_allclose(sketches[..., 0], photos[..., 0], atol=1e-5)
    assert np.ptp(sketches, axis=0).max() > 0.5


@pytest.mark.parametrize("change", [{"gamma": 0.5}, {"paper": 0.2}, {"softness": 1}])
def test_a_change_of_style_leaves_the_photo_alone(twin, change):
    batches = Batches([twin], 8, Augmentation(**STILL | change), 64)
    ((sketches, photos),) = take(batches.dataset(), 1)
    assert np.ptp(sketches, axis=0).max() > 0.1 and np.ptp(photos, axis=0).max() == 0
    assert sketches.min() >= 0 and sketches.max() <= 1


def test_without_changes_training_sees_what_translating_sees(twin):
    ((sketches, _),) = take(Batches([twin], 1, Augmentation(**STILL), 64).dataset(), 1)
    assert np.abs(sketches[0] - sketch_to_array(twin.sketch.read(), 64) / 255).mean() < 0.01


def test_every_pair_comes_once_in_each_lap(toy_data):
    batches = take(Batches(load_splits(toy_data).train, 5, Augmentation(**STILL), 32).dataset(), 4)
    seen = [sketch.tobytes() for sketches, _ in batches for sketch in sketches]
    assert len(set(seen[:10])) == 10 and set(seen[:10]) == set(seen[10:]) and seen[:10] != seen[10:]


def test_a_later_start_and_shards_give_the_same_batches(toy_data):
    batches = Batches(load_splits(toy_data).train, 4, Augmentation(), 32)
    expected = take(batches.dataset(), 6)[5][0]
    np.testing.assert_array_equal(take(batches.dataset(5), 1)[0][0], expected)
    for shard in range(2):
        sketches, _ = take(batches.dataset(5, shard, 2), 1)[0]
        np.testing.assert_allclose(sketches, expected[shard::2], atol=1e-5)
