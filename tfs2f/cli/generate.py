"""Turn sketches into photos."""

import argparse
from pathlib import Path

from tfs2f.batch import translate_files
from tfs2f.bundle import DEFAULT_MODEL
from tfs2f.quiet import native_messages_hidden
from tfs2f.translator import Translator


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="image files and folders")
    add("-o", "--output", required=True, type=Path, metavar="DIR", help="folder for the photos")
    add("--model", default=DEFAULT_MODEL, metavar="NAME|PATH", help="default: %(default)s")
    add("--aligned", action="store_true", help="take each sketch as framed, and keep its size")
    add("--overwrite", action="store_true", help="replace earlier outputs that differ")


def run(options: argparse.Namespace) -> None:
    with native_messages_hidden():
        translator = Translator.load(options.model)
    for photo in translate_files(
        translator, options.inputs, options.output, options.aligned, options.overwrite
    ):
        print(photo)
