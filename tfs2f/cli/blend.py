"""Take more or less of what one model learned after another, as a float32 bundle."""

import argparse
from pathlib import Path

from tfs2f.bundle import locate
from tfs2f.cli import libraries
from tfs2f.cli.arguments import between
from tfs2f.files import folder_made_whole, require_unused


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("first", metavar="FIRST", help="a shipped name, a run folder or a float TFLite export")
    add("second", metavar="SECOND", help="likewise, trained on from FIRST")
    add("-o", "--output", required=True, type=Path, metavar="DIR", help="a new or empty folder")
    add(
        "--share",
        type=between(float, 0, 2),
        default=0.5,
        help="of the way from FIRST to SECOND; above 1 goes beyond it; default: %(default)s",
    )


def run(options: argparse.Namespace) -> None:
    libraries.require_train_extra("blend")
    first, second = locate(options.first), locate(options.second)
    require_unused(options.output)
    libraries.import_keras()
    from tfs2f.converters.bundles import export_blended

    with folder_made_whole(options.output) as partial:
        export_blended(first, second, partial, options.share, options.output.resolve().name)
    print(options.output)
