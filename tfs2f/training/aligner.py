"""Training the aligner's two networks on made-up pages."""

import functools
import itertools
import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import keras
from keras import KerasTensor as Tensor
from keras import layers, ops

from tfs2f.data import scenes
from tfs2f.data.prepared import read_listing
from tfs2f.errors import Tfs2fError
from tfs2f.frame import VIEWS
from tfs2f.networks.aligner import Aligner, cell_centres
from tfs2f.parallel import WORKERS, in_pool
from tfs2f.training.muon import ConvMuon

_RATE = 1.5e-3
_WARMUP_STEPS = 100


def train_aligner(folder: Path, minutes: float, batch_size: int = 64) -> Aligner:
    """`folder` comes from `tfs2f prepare --label`. Only its training pairs are used."""
    deadline = time.monotonic() + 60 * minutes
    entries = [one for one in read_listing(folder) if one.split == "train" and one.landmarks]
    if not entries:
        raise Tfs2fError(f"{folder} has no labelled training pairs: prepare it with --label.")
    aligner = Aligner()
    page, crop = (
        keras.Input((side, side, 1), dtype="uint8", name=name)
        for name, side in (("page", VIEWS.page), ("crop", VIEWS.crop))
    )
    landmarks, verdicts = aligner.refiner(layers.Rescaling(1 / 255)(crop))
    cells = aligner.locator(layers.Rescaling(1 / 255)(page))
    both = keras.Model(
        {"page": page, "crop": crop}, {"cells": cells, "landmarks": landmarks, "verdicts": verdicts}
    )
    both.compile(
        ConvMuon(_RATE, 0.9, 0.99, weight_decay=0.1, global_clipnorm=10),
        {"cells": _cells_loss, "landmarks": _landmarks_loss, "verdicts": _verdicts_loss},
    )
    # Processes, because making pages holds the interpreter's lock.
    pool = ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn"))
    make = functools.partial(scenes.batch, folder, entries, batch_size)
    batches = in_pool(pool, make, itertools.count(), 3 * WORKERS)
    both.fit(
        batches,
        steps_per_epoch=200,
        epochs=sys.maxsize,
        verbose=2,
        shuffle=False,
        callbacks=[_Schedule(deadline)],
    )
    batches.close()
    return aligner


class _Schedule(keras.callbacks.Callback):
    def __init__(self, deadline: float) -> None:
        super().__init__()
        self._deadline = deadline
        self._seconds = deadline - time.monotonic()
        self._steps = itertools.count(1)

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        step, left = next(self._steps), (self._deadline - time.monotonic()) / self._seconds
        if step % 10 == 1:
            self.model.optimizer.learning_rate = _RATE * min(1, step / _WARMUP_STEPS) * max(0, left)
        self.model.stop_training = left <= 0


def _cells_loss(target: Tensor, cells: Tensor) -> Tensor:
    """The cells compete with each other and with "no face", whose logit is 0."""
    side, has_face = cells.shape[1], target[:, 6]
    rows = ops.reshape(cells, (-1, side * side, 6))
    left, right = target[:, None, 0:2], target[:, None, 2:4]
    offsets = ((left + right) / 2 - cell_centres(side)) * side
    length = ops.norm(right - left, axis=-1, keepdims=True)
    near = ops.softmax(-2 * ops.sum(offsets**2, -1))
    logits = ops.log_softmax(ops.pad(rows[..., 0], ((0, 0), (0, 1))))
    errors = (
        ops.abs(rows[..., 1:3] - offsets) / ops.sqrt(length * side),
        2 * ops.abs(rows[..., 3:4] - ops.log(length / VIEWS.usual_eye_distance)),
        ops.abs(rows[..., 4:] - (right - left) / length),
    )
    misses = sum(ops.sum(error, -1) for error in errors) - logits[:, :-1]
    return has_face * ops.sum(near * misses, -1) - (1 - has_face) * logits[:, -1]


def _landmarks_loss(target: Tensor, landmarks: Tensor) -> Tensor:
    """Roughly in pixels of the view."""
    errors = ops.sqrt(ops.sum((landmarks - ops.reshape(target[:, :6], (-1, 3, 2))) ** 2, -1) + 1e-8)
    return target[:, 6] * ops.mean(errors, -1) * VIEWS.crop


def _verdicts_loss(target: Tensor, logits: Tensor) -> Tensor:
    face, dark = (ops.binary_crossentropy(target[:, i], logits[:, i], True) for i in (0, 1))
    return 2 * face + target[:, 0] * dark
