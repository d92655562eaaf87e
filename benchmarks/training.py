"""Images a second for both presets, and for the input pipeline alone: `training.py DATA`.

Set KERAS_BACKEND=jax for the other back end.
"""

import argparse
import itertools
import time
from pathlib import Path

import keras
import numpy as np

from tfs2f.data.pipeline import Batches
from tfs2f.data.splits import load_splits
from tfs2f.training.cluster import Cluster, resolve_precision
from tfs2f.training.gan import SketchToPhotoGAN
from tfs2f.training.recipes import load_recipe

WARM_UP = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--steps", type=int, default=40)
    options = parser.parse_args()
    cluster, pairs = Cluster(), load_splits(options.data).train

    for preset in ("mobile", "paper"):
        recipe = load_recipe(preset)
        batches = Batches(pairs, recipe.batch_size, recipe.augmentation)
        fed = [time.perf_counter() for _ in itertools.islice(cluster.feed(batches, 0), 150)]
        with cluster.building(options.precision):
            gan = SketchToPhotoGAN.from_recipe(recipe)
        trained = step_times(gan, cluster.feed(batches, 0), options.steps)
        step, pipeline = (recipe.batch_size / np.diff(one).mean() for one in (trained, fed[50:]))
        print(
            f"{preset}, {resolve_precision(options.precision)}, batch {recipe.batch_size}: "
            f"{step:.1f} images/s; the pipeline alone {pipeline:.0f} images/s"
        )


def step_times(gan: SketchToPhotoGAN, stream: object, steps: int) -> list[float]:
    times = []

    def note_time(_: int, logs: dict[str, float]) -> None:
        float(logs["l1"])  # waits for the device
        times.append(time.perf_counter())

    clock = keras.callbacks.LambdaCallback(on_train_batch_end=note_time)
    gan.fit(stream, steps_per_epoch=WARM_UP + steps, shuffle=False, verbose=0, callbacks=[clock])
    return times[WARM_UP:]


if __name__ == "__main__":
    main()
