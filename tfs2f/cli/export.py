"""Convert a run or a shipped model to a TFLite bundle."""

import argparse
from pathlib import Path

from tfs2f.bundle import locate
from tfs2f.cli import libraries
from tfs2f.files import require_unused


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a shipped name, a run folder or an export")
    add("--format", choices=["tflite"], default="tflite")
    add("-o", "--output", required=True, type=Path, metavar="DIR", help="a new or empty folder")
    add("--terms", metavar="TEXT", help="the terms of use to state in the manifest")


def run(options: argparse.Namespace) -> None:
    libraries.require_train_extra("export")
    model = locate(options.model)
    require_unused(options.output)
    libraries.import_keras()
    from tfs2f.converters.tflite import export_bundle

    export_bundle(model, options.output, options.terms)
    print(options.output)
