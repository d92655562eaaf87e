"""Taking and applying gradients on TensorFlow, on one device or under a strategy."""

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf


class TwoPlayerModel(keras.Model):
    def descend(self, objectives: Callable[[], tuple[Any, ...]]) -> tuple[Any, ...]:
        """Runs `objectives` once and moves each of `players()` down its own loss."""
        replica = tf.distribute.get_replica_context()
        players = self.players()
        with tf.GradientTape(persistent=True) as tape:
            values = objectives()
            # Optimizers add up the replicas' gradients.
            losses = [
                optimizer.scale_loss(loss / replica.num_replicas_in_sync)
                for (optimizer, _), loss in zip(players, values, strict=False)
            ]
        gradients = [
            tape.gradient(loss, variables)
            for (_, variables), loss in zip(players, losses, strict=True)
        ]
        # Neither player may move while the other's gradient still reads its weights.
        with tf.control_dependencies(tf.nest.flatten(gradients)):
            for (optimizer, variables), own in zip(players, gradients, strict=True):
                if isinstance(optimizer, keras.optimizers.LossScaleOptimizer):
                    # Keras looks for overflow before it adds up, and so on one replica only.
                    own = replica.all_reduce("MEAN", own)
                optimizer.apply(own, variables)
        return values

    def make_train_function(self, force: bool = False) -> None:
        strategy = self.distribute_strategy
        if strategy.num_replicas_in_sync == 1:
            super().make_train_function(force)
        elif force or self.train_function is None:  # type: ignore[has-type]
            # Keras's own version cannot gather scalar logs from several workers.
            @tf.function
            def step(batch: Any) -> Any:
                logs = strategy.run(self.train_step, (batch,))
                return {name: strategy.reduce("MEAN", logs[name], axis=None) for name in logs}

            self.train_function = lambda batches: step(next(batches))

    def _maybe_symbolic_build(self, *_: Any, **__: Any) -> None:
        """All is built already, and Keras's trial run fails on a multi-worker batch."""
