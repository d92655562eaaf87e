"""Writing the run folder. With several workers, only the chief has a recorder."""

import shutil
import tempfile
import time
from pathlib import Path

import keras

from tfs2f.files import write_atomically
from tfs2f.networks.generators import build_generator
from tfs2f.runs import RunFolder
from tfs2f.training import checkpoint, report
from tfs2f.training.checkpoint import Progress
from tfs2f.training.config import RunConfig
from tfs2f.training.gan import SketchToPhotoGAN
from tfs2f.training.monitor import Monitor

# Leaves room, in a tenth of a ten-minute run, for the monitor's set-up and the last epoch.
_SCORING_SHARE = 0.04


class Recorder:
    def __init__(
        self, run: RunFolder, config: RunConfig, monitor: Monitor, tensorboard: bool
    ) -> None:
        self._run = run
        self._monitor = monitor
        # Plain float32 on one device, whatever the run trains in.
        self._snapshot = build_generator(config.recipe.generator)
        self._board = None
        if tensorboard:
            from tensorboard.summary import Writer

            self._board = Writer(str(run.path / "tensorboard"))

    def record_epoch(self, gan: SketchToPhotoGAN, progress: Progress, is_last: bool) -> None:
        """Adds scores to the newest row of the history, if there is time for them."""
        row = progress.history[-1]
        if is_last or progress.scoring_seconds <= _SCORING_SHARE * progress.seconds:
            started = time.monotonic()
            sheet = self._run.samples / f"epoch-{int(row['epoch']):05}.jpg"
            row |= self._monitor.look(self._generator(gan), sheet)
            progress.scoring_seconds += time.monotonic() - started
        if self._board:
            for name in sorted(row.keys() - {"epoch"}):
                self._board.add_scalar(name, row[name], int(row["epoch"]))
            self._board.flush()

    def save_checkpoint(self, gan: SketchToPhotoGAN, progress: Progress) -> None:
        checkpoint.save(self._run.checkpoint, gan, progress)
        report.write_table(self._run, progress.history)

    def save_results(self, gan: SketchToPhotoGAN, progress: Progress) -> None:
        if self._run.bundle.exists():  # of the weights before this run was made longer
            shutil.rmtree(self._run.bundle)
        with tempfile.TemporaryDirectory() as folder:
            saved = Path(folder, self._run.generator.name)
            self._generator(gan).save(saved)
            write_atomically(self._run.generator, saved.read_bytes())
        report.write_report(self._run, progress.history, self._monitor.method)
        if self._board:
            self._board.close()

    def _generator(self, gan: SketchToPhotoGAN) -> keras.Model:
        self._snapshot.set_weights(gan.average.get_weights())
        return self._snapshot
