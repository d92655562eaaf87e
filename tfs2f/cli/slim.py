"""Make a generator with less arithmetic that paints nearly the same photos, as a float32 bundle."""

import argparse
import logging
from pathlib import Path

from tfs2f.bundle import locate
from tfs2f.cli import libraries
from tfs2f.cli.arguments import between
from tfs2f.files import folder_made_whole, require_unused

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a shipped name, a run folder or a float TFLite export")
    add("-o", "--output", required=True, type=Path, metavar="DIR", help="a new or empty folder")
    add(
        "--sketches",
        required=True,
        type=Path,
        metavar="DIR",
        help="real sketches or a data set, which show what the photos depend on",
    )
    add(
        "--share",
        type=between(float, 0, 1),
        default=0.45,
        help="of the arithmetic to keep; default: %(default)s",
    )


def run(options: argparse.Namespace) -> None:
    libraries.require_train_extra("slim")
    model = locate(options.model)
    require_unused(options.output)
    libraries.import_keras()
    from tfs2f.converters.bundles import export_slimmed
    from tfs2f.converters.parity import framed_sketches

    sketches = framed_sketches(options.sketches, model)
    with folder_made_whole(options.output) as partial:
        psnr = export_slimmed(model, partial, sketches, options.share)
    log.info("Against %s, the PSNR is %.1f dB.", options.model, psnr)
    print(options.output)
