"""Train a model on sketch and photo pairs."""

import argparse
import os
from pathlib import Path

from tfs2f.cli import libraries
from tfs2f.cli.arguments import between


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="a data set of pairs, as downloaded")
    add("-o", "--output", required=True, type=Path, metavar="RUN", help="the run folder")
    add(
        "--preset",
        metavar="NAME|FILE",
        help="mobile (the default), general, polish, artist, paper, or a JSON recipe",
    )
    length = parser.add_mutually_exclusive_group().add_argument
    length("--epochs", type=between(int, 0), metavar="N", help="default: the preset's length")
    length("--minutes", type=between(float, 0), metavar="M", help="fit the run into this time")
    add("--init", metavar="NAME|PATH", help="start from a shipped model, a run or an export")
    add(
        "--artist",
        action="append",
        metavar="RUN",
        help="a run of the artist preset, to redraw the photos",
    )
    add(
        "--aligned", action="store_true", help="take the pairs as they lie, in a frame of their own"
    )
    add("--resume", action="store_true", help="continue RUN from its checkpoint")
    add("--batch-size", type=between(int, 0), metavar="N", help="across all devices")
    add("--seed", type=between(int, -1, 2**31), metavar="N", help="default: 0")
    add(
        "--validation",
        type=between(float, 0, 1),
        metavar="SHARE",
        help="hold out this share of the training pairs, and follow it instead of the test pairs",
    )
    add(
        "--precision",
        choices=["auto", "float32", "mixed_bfloat16", "mixed_float16"],
        help="default: auto, which is bfloat16 where the hardware computes it",
    )
    add(
        "--backend",
        choices=["tensorflow", "jax"],
        default="jax" if os.environ.get("KERAS_BACKEND") == "jax" else "tensorflow",
        help="default: %(default)s",
    )
    add(
        "--checkpoint-seconds",
        type=between(float, 0),
        default=60,
        metavar="S",
        help="time between checkpoints (default: %(default)s)",
    )
    add("--no-scores", action="store_true", help="leave out FID and realism, and InceptionV3")
    add("--tensorboard", action="store_true", help="also log to RUN/tensorboard")


def run(options: argparse.Namespace) -> None:
    libraries.require_train_extra("train", options.backend)
    from tfs2f.training.request import Request, check

    request = Request(**{name: getattr(options, name) for name in Request.__dataclass_fields__})
    splits = check(request)
    libraries.import_keras()
    from tfs2f.training.trainer import train

    train(request, splits)
    print(options.output)
