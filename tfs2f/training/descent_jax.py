"""Taking and applying gradients on JAX, where variables are passed in and out of each step."""

from collections.abc import Callable
from typing import Any

import jax
import keras


class TwoPlayerModel(keras.Model):
    def descend(self, objectives: Callable[[], tuple[Any, ...]]) -> tuple[Any, ...]:
        """Runs `objectives` once and moves each of `players()` down its own loss."""
        players = self.players()
        held = self.non_trainable_variables
        held_values = [variable.value for variable in held]

        def forward(moved: list[list[Any]]) -> tuple[Any, Any]:
            mapping = list(zip(held, held_values, strict=True))
            for (_, variables), own in zip(players, moved, strict=True):
                mapping += zip(variables, own, strict=True)
            with keras.StatelessScope(mapping) as scope:
                values = objectives()
            return list(values[: len(players)]), (values, list(map(scope.get_current_value, held)))

        before = [[variable.value for variable in variables] for _, variables in players]
        losses, backward, (values, held_values) = jax.vjp(forward, before, has_aux=True)
        _assign(held, held_values)  # BatchNorm's statistics and dropout's seeds
        for index, (optimizer, variables) in enumerate(players):
            seeds = [jax.numpy.zeros_like(loss) for loss in losses]
            seeds[index] = optimizer.scale_loss(jax.numpy.ones_like(losses[index]))
            gradients = backward(seeds)[0][index]
            state = [variable.value for variable in optimizer.variables]
            after, state = optimizer.stateless_apply(state, gradients, before[index])
            _assign([*variables, *optimizer.variables], [*after, *state])
        return values

    @property
    def non_trainable_variables(self) -> list[keras.Variable]:
        """`fit` carries one optimizer's state from step to step; the second one's rides here."""
        second = getattr(self, "discriminator_optimizer", None)
        return super().non_trainable_variables + (second.variables if second else [])

    def make_train_function(self, force: bool = False) -> None:
        if force or self.train_function is None:  # type: ignore[has-type]
            self.train_function = self._make_function(self._stateless_train_step)

    def _stateless_train_step(self, state: Any, data: Any) -> tuple[Any, Any]:
        groups = (
            self.trainable_variables,
            self.non_trainable_variables,
            self.optimizer.variables,
            self.metrics_variables,
        )
        mapping = zip(keras.tree.flatten(groups), keras.tree.flatten(state), strict=True)
        with keras.StatelessScope(list(mapping)) as scope:
            logs = self.train_step(data)
        return logs, tuple([scope.get_current_value(v) for v in group] for group in groups)

    def _maybe_symbolic_build(self, *_: Any, **__: Any) -> None:
        """All is built already, and Keras's trial run would use up a batch of the stream."""


def _assign(variables: list[keras.Variable], values: list[Any]) -> None:
    for variable, value in zip(variables, values, strict=True):
        variable.assign(value)
