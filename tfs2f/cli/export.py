"""Convert a run or a shipped model to a TFLite bundle, or to a SavedModel for TF Serving."""

import argparse
import logging
from pathlib import Path

from tfs2f.bundle import locate
from tfs2f.cli import libraries
from tfs2f.errors import UsageError
from tfs2f.files import folder_made_whole, require_unused

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a shipped name, a run folder or a TFLite export")
    add("--format", choices=["tflite", "saved_model"], default="tflite")
    add(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="DIR",
        help="tflite: a new or empty folder; saved_model: gets the next version",
    )
    add("--precision", choices=["float32", "float16", "int8"], help="tflite; default: float16")
    add(
        "--sketches",
        type=Path,
        metavar="DIR",
        help="real sketches or a data set, to check on; int8 needs them to calibrate",
    )
    add("--terms", metavar="TEXT", help="the terms of use to state in the export")


def run(options: argparse.Namespace) -> None:
    libraries.require_train_extra("export")
    model = locate(options.model)
    if options.format == "tflite":
        require_unused(options.output)
    elif options.precision not in (None, "float32"):
        raise UsageError("A SavedModel is float32; --precision is for tflite.")
    if options.precision == "int8" and not options.sketches:
        raise UsageError("int8 is calibrated on real sketches: name some with --sketches.")
    libraries.import_keras()
    from tfs2f.converters.parity import framed_sketches

    sketches = framed_sketches(options.sketches, model) if options.sketches else []
    if options.format == "tflite":
        from tfs2f.converters.bundles import export_bundle

        with folder_made_whole(options.output) as partial:
            psnr = export_bundle(
                model, partial, options.precision or "float16", sketches, options.terms
            )
        result = options.output
    else:
        from tfs2f.converters.saved_model import export_saved_model

        result, psnr = export_saved_model(model, options.output, sketches, options.terms)
    log.info("Against Keras, the PSNR is %.1f dB.", psnr)
    print(result)
