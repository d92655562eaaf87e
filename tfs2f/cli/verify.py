"""Check a photo against its record and, given its sketch, make it again."""

import argparse
from pathlib import Path

from tfs2f.quiet import native_messages_hidden
from tfs2f.verification import verify


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("photo", type=Path, metavar="PHOTO")
    add("--record", type=Path, metavar="FILE", help="default: the .json beside the photo")
    add("--sketch", type=Path, metavar="FILE", help="make the photo again from this sketch")
    add("--model", metavar="NAME|PATH", help="default: the shipped model that the record names")


def run(options: argparse.Namespace) -> None:
    record = options.record or options.photo.with_suffix(".json")
    with native_messages_hidden():
        for finding in verify(options.photo, record, options.sketch, options.model):
            print(finding)
