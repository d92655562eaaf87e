"""One run, from a checked request to a folder with a model in it."""

import contextlib
import logging
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import filelock
import keras

from tfs2f.aligning import Aligner
from tfs2f.bundle import locate
from tfs2f.converters.restore import load_generator
from tfs2f.data.pairs import Pair, spread
from tfs2f.data.pipeline import Batches
from tfs2f.data.preparation import DOUBTS, jobs_for, prepare
from tfs2f.data.prepared import is_prepared
from tfs2f.data.splits import Splits, load_splits
from tfs2f.errors import Tfs2fError, UsageError
from tfs2f.files import folder_made_whole, json_bytes, require_unused, write_atomically
from tfs2f.networks import calibration, inception
from tfs2f.networks.generators import copy_weights
from tfs2f.networks.pretrained import weights_file
from tfs2f.quiet import native_messages_hidden
from tfs2f.runs import RunFolder
from tfs2f.training import checkpoint
from tfs2f.training.cluster import Cluster, resolve_precision
from tfs2f.training.conductor import Conductor
from tfs2f.training.config import RunConfig, fingerprint, new_config, stored_config
from tfs2f.training.gan import SketchToPhotoGAN
from tfs2f.training.monitor import MOST_PAIRS, Monitor
from tfs2f.training.recorder import Recorder
from tfs2f.training.request import Request

log = logging.getLogger(__name__)


def train(request: Request, splits: Splits) -> None:
    """Trains to the end and leaves the model in the run folder, or says why it stopped."""
    cluster, run = Cluster(), RunFolder(request.output)
    config, splits = _resolve(request, splits, cluster)
    _download_weights(config, scores=cluster.is_chief and not request.no_scores)
    started = time.monotonic()

    with _only_writer(request) if cluster.is_chief else tempfile.TemporaryDirectory() as scratch:
        gan, progress = _build(request, config, cluster)
        if cluster.is_chief:
            write_atomically(run.config, json_bytes(config.model_dump()))
        if config.data.prepared_by_run:
            splits = _prepared(
                splits, config, Path(scratch, "prepared") if scratch else run.prepared
            )
        if config.recipe.reverse:
            splits = splits.reversed()
        recorder = None
        if cluster.is_chief:
            held_out = splits.validation or splits.test
            split = "validation" if splits.validation else "test"
            monitor = Monitor(
                held_out, split, splits.train, config.data.frame, not request.no_scores
            )
            log.info("%s", monitor.method)
            recorder = Recorder(run, config, monitor, request.tensorboard)
            recorder.save_checkpoint(gan, progress)

        conductor = Conductor(
            config, progress, cluster, recorder, request.checkpoint_seconds, started
        )
        if conductor.share_done < 1:
            _fit(gan, splits.train, conductor, run)
        if recorder:
            recorder.save_results(gan, progress)
        if conductor.share_done < 1:
            raise Tfs2fError(f"Stopped at step {progress.step}: continue {run.path} with --resume.")
        if recorder and keras.backend.backend() == "tensorflow":
            from tfs2f.converters.bundles import export_bundle

            export_bundle(run.path, run.bundle)


def _resolve(request: Request, splits: Splits, cluster: Cluster) -> tuple[RunConfig, Splits]:
    stored = stored_config(request) if request.continues_a_run else None
    splits = splits.with_validation((stored or request).validation)
    precision = resolve_precision(stored.precision if stored else request.precision or "auto")
    hardware = f"{keras.backend.backend()}, {precision}, {cluster.replicas} device(s)"
    config = stored or new_config(request, splits.train, cluster.replicas, hardware)
    if config.data.fingerprint != fingerprint(splits.train):
        raise UsageError(f"{request.data} has other training pairs than the run {request.output}.")
    if config.recipe.batch_size % cluster.replicas:
        raise UsageError(f"--batch-size must be a multiple of the {cluster.replicas} devices.")
    log.info("Training %s on %d pairs (%s).", config.preset, len(splits.train), hardware)
    return config, splits


def _prepared(splits: Splits, config: RunConfig, folder: Path) -> Splits:
    if not is_prepared(folder):
        log.info("Preparing the pairs in %s.", folder)
        held_out = spread(splits.validation or splits.test, MOST_PAIRS)
        with folder_made_whole(folder) as partial:
            jobs = jobs_for([*splits.train, *held_out], Aligner.shipped())
            prepare(jobs, partial, config.recipe.generator.described)
    prepared = load_splits(folder)
    if not prepared.train:
        raise Tfs2fError(f"No training pair could be prepared: see {folder / DOUBTS}.")
    return prepared


def _download_weights(config: RunConfig, scores: bool) -> None:
    """Before the clock starts, so that a slow line does not eat into --minutes."""
    for critic in config.recipe.critics:
        weights_file(critic.backbone)
        if critic.calibrated:
            calibration.channel_weights()
    if scores:
        weights_file(inception.WEIGHTS)


@contextlib.contextmanager
def _only_writer(request: Request) -> Iterator[None]:
    """The system releases the lock when its process dies, so a killed run can be resumed."""
    request.output.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(request.output / ".lock", timeout=0):
            if not request.resume:  # another run may have begun here since the first check
                require_unused(request.output)
            yield
    except filelock.Timeout as error:
        raise UsageError(f"Another process is training in {request.output}.") from error


def _build(
    request: Request, config: RunConfig, cluster: Cluster
) -> tuple[SketchToPhotoGAN, checkpoint.Progress]:
    keras.utils.set_random_seed(config.seed)
    with cluster.building(config.precision):
        gan = SketchToPhotoGAN.from_recipe(config.recipe)
    progress, saved = checkpoint.Progress(), RunFolder(request.output).checkpoint
    if request.resume and saved.exists():
        progress = checkpoint.restore(saved, gan)
        log.info("Resuming after step %d.", progress.step)
    elif config.init:
        with native_messages_hidden():
            origin = load_generator(locate(config.init))
        copy_weights(origin, gan.generator)
        gan.average.set_weights(gan.generator.get_weights())
    if sum(cluster.highest([progress.step, -progress.step])):
        raise UsageError(f"To resume, every worker must see the same folder {request.output}.")
    return gan, progress


def _fit(gan: SketchToPhotoGAN, pairs: list[Pair], conductor: Conductor, run: RunFolder) -> None:
    recipe, seed = conductor.config.recipe, conductor.config.seed
    spec, artists = recipe.generator, [load_generator(locate(name)) for name in recipe.artists]
    batches = Batches(
        pairs, recipe.batch_size, recipe.augmentation, spec.side, seed, spec.described, artists
    )
    stream = conductor.cluster.feed(batches, conductor.progress.step)
    try:
        with conductor:
            gan.fit(
                stream, steps_per_epoch=sys.maxsize, shuffle=False, verbose=0, callbacks=[conductor]
            )
        if conductor.failure:
            raise conductor.failure
    except (Tfs2fError, OSError) as error:
        raise Tfs2fError(f"{error} The last good checkpoint is {run.checkpoint}.") from error
