"""What the user asked for, and the checks that need not wait for Keras to load."""

import json
import logging
import os
from dataclasses import dataclass
from pathlib import Path

from tfs2f.bundle import locate
from tfs2f.data.pairs import readable
from tfs2f.data.splits import Splits, load_splits
from tfs2f.errors import Tfs2fError, UsageError
from tfs2f.files import require_unused
from tfs2f.runs import RunFolder

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    """The options of `tfs2f train`. None is the default, or on `resume` the run's own value."""

    data: Path
    output: Path
    preset: str | None = None
    epochs: int | None = None
    minutes: float | None = None
    init: str | None = None
    artist: list[str] | None = None
    aligned: bool = False
    resume: bool = False
    batch_size: int | None = None
    seed: int | None = None
    validation: float | None = None
    precision: str | None = None
    checkpoint_seconds: float = 60
    no_scores: bool = False
    tensorboard: bool = False

    @property
    def continues_a_run(self) -> bool:
        return self.resume and RunFolder(self.output).exists()


def check(request: Request) -> Splits:
    """Refuses what cannot work, and returns the readable pairs."""
    if not request.continues_a_run:
        if is_chief():
            require_unused(request.output, "choose a new folder, or continue a run with --resume")
        if request.resume:
            log.info("%s holds no run to resume, so a new one starts.", request.output)
        for model in filter(None, (request.init, *(request.artist or ()))):
            locate(model)
    found = load_splits(request.data)
    splits = Splits(*map(readable, (found.train, found.validation, found.test)))
    if not splits.train:
        raise Tfs2fError(f"{request.data} has no training pairs.")
    return splits


def is_chief() -> bool:
    """Whether this process writes the run: it works alone, or it is the first in TF_CONFIG."""
    if not os.environ.get("TF_CONFIG"):
        return True
    try:
        config = json.loads(os.environ["TF_CONFIG"])
        leader = "chief" if "chief" in config["cluster"] else "worker"
        return bool(config["task"]["type"] == leader and int(config["task"]["index"]) == 0)
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError("TF_CONFIG must be JSON with a cluster and a task.") from error
