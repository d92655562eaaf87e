import multiprocessing

import numpy as np
import pytest

from tfs2f.data.augmentation import Augmentation
from tfs2f.data.examples import Examples
from tfs2f.data.loaders import loaded_ahead
from tfs2f.data.splits import load_splits


def test_other_processes_load_the_same_batches_in_order_and_then_end(toy_data):
    load = Examples(load_splits(toy_data).train, 3, Augmentation(graft=0.5), 32, 0, False, 0)
    steps = range(4, 11)
    np.testing.assert_equal(list(loaded_ahead(load, steps, dict, 2)), list(map(load, steps)))
    assert not multiprocessing.active_children()


def test_an_error_in_a_loader_reaches_the_trainer():
    with pytest.raises(KeyError, match="3"):
        next(loaded_ahead({}.__getitem__, [3], dict, 1))
