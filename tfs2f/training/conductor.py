"""The callback that steers a run: its schedule, its epochs, and when it saves and stops."""

import math
import signal
import sys
import time
from typing import Any

import keras
from tqdm import tqdm

from tfs2f.errors import Tfs2fError
from tfs2f.training.checkpoint import Progress
from tfs2f.training.cluster import Cluster
from tfs2f.training.config import RunConfig
from tfs2f.training.recorder import Recorder

_RATE_STEPS = 4  # setting a variable on JAX holds up the device, so not at every step
_FINISHING_SECONDS = 25  # of --minutes, kept for imports, the last scores and the export


class Conductor(keras.callbacks.Callback):
    """Epochs are counted here, over one endless stream, so that a run can resume in the middle
    of one."""

    def __init__(
        self,
        config: RunConfig,
        progress: Progress,
        cluster: Cluster,
        recorder: Recorder | None,
        checkpoint_seconds: float,
        started: float,
    ) -> None:
        super().__init__()
        self.config = config
        self.progress = progress
        self.cluster = cluster
        self.recorder = recorder
        self.checkpoint_seconds = checkpoint_seconds
        self.interrupted = False
        self.failure: Tfs2fError | OSError | None = None
        self._clock_zero = started - progress.seconds
        self._saved_at = time.monotonic()

    @property
    def share_done(self) -> float:
        length = self.config.recipe.length
        if length.unit == "minutes":
            seconds = length.count * 60
            return min(1, self.progress.seconds / max(seconds - _FINISHING_SECONDS, seconds / 2))
        if length.unit == "epochs":
            steps = length.count * self.config.steps_per_epoch
        else:
            steps = length.count / self.config.recipe.batch_size
        return min(1, self.progress.step / math.ceil(steps))

    def __enter__(self) -> None:
        """Ctrl-C and SIGTERM let the step finish and save. A second one acts as usual."""
        numbers = (signal.SIGINT, signal.SIGTERM)
        self._handlers = {number: signal.signal(number, self._interrupt) for number in numbers}
        self._bar = tqdm(
            total=1,
            initial=self.share_done,
            bar_format="{percentage:3.0f}% |{bar:20}| {elapsed}, {remaining} left{postfix}",
            mininterval=0.5 if sys.stderr.isatty() else 30,
            maxinterval=60,
            miniters=0,
            smoothing=0.05,
            disable=not self.cluster.is_chief,
        )

    def __exit__(self, *_: object) -> None:
        self._restore_handlers()
        self._bar.close()

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        recipe, step = self.config.recipe, self.progress.step
        if step % _RATE_STEPS == 0:
            factor = recipe.rate_factor(step, self.share_done)
            self.model.optimizer.learning_rate = recipe.generator_rate * factor
            self.model.discriminator_optimizer.learning_rate = recipe.discriminator_rate * factor

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        progress = self.progress
        progress.step += 1
        progress.epoch_steps += 1
        for name, value in logs.items():
            if not math.isfinite(value):
                raise Tfs2fError(
                    f"The {name.replace('_', ' ')} is {value} at step {progress.step}."
                )
            progress.epoch_sums[name] = progress.epoch_sums.get(name, 0) + float(value)

        own = [time.monotonic() - self._clock_zero, self.interrupted or bool(self.failure)]
        progress.seconds, told_to_stop = self.cluster.highest(own)
        is_last = self.share_done == 1
        stopping = is_last or bool(told_to_stop)
        try:
            if is_last or progress.step % self.config.steps_per_epoch == 0:
                self._end_epoch(is_last)
            due = time.monotonic() - self._saved_at >= self.checkpoint_seconds
            if self.recorder and (stopping or due) and not self.failure:
                self.recorder.save_checkpoint(self.model, progress)
                self._saved_at = time.monotonic()
        except (Tfs2fError, OSError) as error:
            self.failure = error  # every worker hears of it at the next step
        self._bar.update(self.share_done - self._bar.n)
        if stopping:
            self.model.stop_training = True

    def _end_epoch(self, is_last: bool) -> None:
        progress = self.progress
        epoch = math.ceil(progress.step / self.config.steps_per_epoch)
        row = {name: total / progress.epoch_steps for name, total in progress.epoch_sums.items()}
        row |= {
            "epoch": epoch,
            "images": progress.step * self.config.recipe.batch_size,
            "minutes": progress.seconds / 60,
        }
        # A run that ended within an epoch, and was then made longer, has a row for it already.
        progress.history = [*(old for old in progress.history if old["epoch"] < epoch), row]
        if progress.step % self.config.steps_per_epoch == 0:
            progress.epoch_sums, progress.epoch_steps = {}, 0
        if self.recorder:
            self.recorder.record_epoch(self.model, progress, is_last)
        fids = [f", FID {old['fid']:.1f}" for old in progress.history if "fid" in old]
        status = f"epoch {epoch}, L1 {row['l1']:.3f}" + "".join(fids[-1:])
        self._bar.set_postfix_str(status, refresh=False)

    def _interrupt(self, *_: object) -> None:
        self.interrupted = True
        self._restore_handlers()

    def _restore_handlers(self) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
