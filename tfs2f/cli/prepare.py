"""Align raw pairs into the standard frame, with contact sheets and a list of doubtful pairs."""

import argparse
from pathlib import Path

from tfs2f.cli import libraries
from tfs2f.cli.arguments import between


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", nargs="+", type=Path, metavar="DATA", help="data sets of pairs, as downloaded")
    add("-o", "--output", required=True, type=Path, metavar="DIR", help="a new or empty folder")
    add(
        "--label",
        action="store_true",
        help="also clear the background, and find skin, hair and eyes",
    )
    add(
        "--validation",
        type=between(float, 0, 1),
        metavar="SHARE",
        help="hold out this share of the training pairs",
    )


def run(options: argparse.Namespace) -> None:
    libraries.require("prepare", "train", ("scipy", "skimage", "huggingface_hub"))
    from tfs2f.data.preparation import prepare_sets

    prepare_sets(options.data, options.output, options.label, options.validation)
    print(options.output)
