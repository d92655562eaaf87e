import numpy as np

from tfs2f.data import scenes
from tfs2f.data.prepared import read_listing
from tfs2f.networks.aligner import Aligner
from tfs2f.training.aligner import train_aligner


def test_scenes_are_labelled_where_the_aligner_sees_them_and_training_moves_it(
    cli, face_data, tmp_path
):
    assert cli("prepare", face_data, "-o", tmp_path / "data", "--label")[0] == 0
    entries = [entry for entry in read_listing(tmp_path / "data") if entry.landmarks]
    inputs, targets = scenes.batch(tmp_path / "data", entries, 64, step=0)
    landmarks, verdicts = Aligner.trained().refiner.predict_on_batch(
        inputs["crop"] / np.float32(255)
    )
    seen = targets["verdicts"][:, 0] == 1
    assert 20 < seen.sum() < 60 and np.mean((verdicts[:, 0] > 0) == seen) > 0.9
    assert np.median(np.abs(landmarks.reshape(-1, 6) - targets["landmarks"][:, :6])[seen]) < 0.01

    train_aligner(tmp_path / "data", minutes=0.25, batch_size=4).save_compact(tmp_path / "new")
    kernel = Aligner.trained(tmp_path / "new").locator.get_layer("cells").kernel  # starts as zeros
    assert 0 < np.abs(kernel).max() < np.inf
