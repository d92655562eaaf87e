"""Turn sketches into photos."""

import argparse
import logging
from pathlib import Path

from tfs2f.batch import Order, translate_files
from tfs2f.bundle import DEFAULT_MODEL
from tfs2f.description import FEATURES, WORDS, Description
from tfs2f.quiet import native_messages_hidden
from tfs2f.translator import Translator

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="INPUT", help="image files and folders")
    add("-o", "--output", required=True, type=Path, metavar="DIR", help="folder for the photos")
    add("--model", default=DEFAULT_MODEL, metavar="NAME|PATH", help="default: %(default)s")
    add("--aligned", action="store_true", help="take each sketch as framed, and keep its size")
    for feature, words in WORDS.items():
        add(f"--{feature}", metavar="C", help=f"{', '.join(words)} or #rrggbb")
    add(
        "--seed",
        type=int,
        default=0,
        metavar="N",
        help="picks the colours not given; 0 reads them from the sketch",
    )
    add("--variants", type=int, metavar="N", help="also write a sheet of N such guesses")
    add("--overwrite", action="store_true", help="replace earlier outputs that differ")


def run(options: argparse.Namespace) -> None:
    description = Description.parse(**{name: getattr(options, name) for name in FEATURES})
    order = Order(options.aligned, description, options.seed, options.variants, options.overwrite)
    # Many sketches go fastest with one core each.
    is_many = len(options.inputs) > 1 or options.inputs[0].is_dir()
    with native_messages_hidden():
        translator = Translator.load(options.model, threads=1 if is_many else None)
    photo = None
    for photo in translate_files(translator, options.inputs, options.output, order):
        print(photo)
    if photo and description.unknown:
        log.info("Guessed, not described: the colour of %s.", ", ".join(description.unknown))
