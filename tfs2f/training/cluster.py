"""Where a run trains: the devices, the other workers, and the precision that suits them."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import keras

from tfs2f.data.pipeline import Batches
from tfs2f.errors import UsageError
from tfs2f.training.request import is_chief


class Cluster:
    """TF_CONFIG's workers if it is set; otherwise every device of this host."""

    def __init__(self) -> None:
        self.is_chief = is_chief()
        self._has_workers = bool(os.environ.get("TF_CONFIG"))
        self._strategy = None
        if keras.backend.backend() == "jax":
            if self._has_workers:
                raise UsageError("TF_CONFIG needs the tensorflow back end.")
            return
        import tensorflow as tf

        if self._has_workers:
            self._strategy = tf.distribute.MultiWorkerMirroredStrategy()
            return
        devices = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
        if len(devices) > 1:
            self._strategy = tf.distribute.MirroredStrategy(devices)

    @property
    def replicas(self) -> int:
        return self._strategy.num_replicas_in_sync if self._strategy else 1

    @contextlib.contextmanager
    def building(self, precision: str) -> Iterator[None]:
        """Models made inside are mirrored on every replica and compute in `precision`."""
        before = keras.config.dtype_policy()
        keras.config.set_dtype_policy(resolve_precision(precision))
        try:
            with self._strategy.scope() if self._strategy else contextlib.nullcontext():
                yield
        finally:
            keras.config.set_dtype_policy(before)

    def feed(self, batches: Batches, first_step: int) -> Any:
        if keras.backend.backend() == "jax":
            return batches.jax_batches(first_step)
        if not self._strategy:
            return batches.dataset(first_step)

        def own_shard(worker: Any) -> Any:
            shard = batches.dataset(
                first_step, worker.input_pipeline_id, worker.num_input_pipelines
            )
            return shard.rebatch(batches.batch_size // self.replicas, drop_remainder=True)

        return self._strategy.distribute_datasets_from_function(own_shard)

    def highest(self, values: Sequence[float]) -> list[float]:
        """Each value's maximum over the workers. Clocks and signals differ between hosts, and a
        worker that stopped alone would leave the others waiting."""
        if not (self._strategy and self._has_workers):
            return list(values)
        import tensorflow as tf

        own = self._strategy.run(tf.identity, (tf.constant([values], tf.float64),))
        return list(self._strategy.gather(own, axis=0).numpy().max(0).tolist())


def resolve_precision(precision: str) -> str:
    """`auto` is bfloat16 only where the hardware computes it; emulating it is slow."""
    if precision != "auto":
        return precision
    if keras.backend.backend() == "jax":
        import jax

        native = jax.default_backend() != "cpu"
    else:
        import tensorflow as tf

        cpu = Path("/proc/cpuinfo")
        native = cpu.exists() and "avx512_bf16" in cpu.read_text()
        if gpus := tf.config.list_physical_devices("GPU"):
            details = map(tf.config.experimental.get_device_details, gpus)
            native = all(gpu.get("compute_capability", (0,)) >= (8,) for gpu in details)
    return "mixed_bfloat16" if native else "float32"
