"""Translating files and folders into a folder of photos with their records."""

import itertools
import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from tfs2f import provenance
from tfs2f.description import Description
from tfs2f.errors import Tfs2fError
from tfs2f.files import file_sha256, json_bytes, write_atomically
from tfs2f.parallel import in_threads
from tfs2f.reading import images_in
from tfs2f.translator import Translator

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Order:
    """What is asked for each sketch."""

    aligned: bool = False
    description: Description = field(default_factory=Description)
    seed: int = 0
    variants: int | None = None
    overwrite: bool = False


def translate_files(
    translator: Translator, inputs: Sequence[Path], folder: Path, order: Order
) -> Iterator[Path]:
    """Yields each photo once it is written. An input that fails is logged, and the rest go on."""
    translator.check(order.description, order.seed, order.variants)
    sketches = _gather(inputs, folder)
    stems = list(_stems(sketches))
    taken, protected = {stem.casefold() for stem in stems}, set(map(_identity, sketches)) - {None}
    head = provenance.record_head(
        translator.info.name, translator.sha256, translator.aligner_sha256
    )

    def one_page(
        sketch: Path, stem: str, checksum: str, page: Image.Image, number: int
    ) -> Iterator[Path]:
        name = f"page {number} of {sketch}" if number > 1 else str(sketch)
        framed = translator.frame(page, order.aligned, name)
        source = {"sha256": checksum, "page": number, "aligned": order.aligned}
        for variants in dict.fromkeys((None, order.variants)):
            suffix = f".page{number}" * (number > 1) + ".variants" * bool(variants)
            target = folder / f"{stem}{suffix}.png"
            if suffix and target.stem.casefold() in taken:
                raise Tfs2fError(f"{target} is another sketch's photo: rename that sketch.")
            photo = translator.paint(framed, order.description, order.seed, variants)
            png = photo.to_png()
            record = json_bytes(provenance.record(head, source, png, photo.making))
            _write({target.with_suffix(".json"): record, target: png}, protected, order.overwrite)
            yield target

    def one_file(job: tuple[Path, str]) -> list[Path]:
        written: list[Path] = []
        try:
            checksum = file_sha256(job[0])
            for number, page in enumerate(translator.pages(job[0], order.aligned), 1):
                try:
                    written += one_page(*job, checksum, page, number)
                except (Tfs2fError, OSError) as error:
                    log.error("%s", error)
        except Tfs2fError as error:
            log.error("%s", error)
        return written

    return itertools.chain.from_iterable(in_threads(one_file, zip(sketches, stems, strict=True)))


def _gather(inputs: Sequence[Path], folder: Path) -> list[Path]:
    sketches: dict[object, Path] = {}
    output = folder.resolve()
    for path in inputs:
        try:
            found = images_in(path) if path.is_dir() else [path]
        except Tfs2fError as error:
            log.error("%s", error)
            continue
        if path.resolve() in output.parents:  # earlier photos are not sketches
            found = [one for one in found if output not in one.resolve().parents]
        sketches |= {os.path.abspath(one): one for one in found}
    return list(sketches.values())


def _identity(path: Path) -> tuple[int, int] | None:
    """The same through links, and where the file system ignores case."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _stems(sketches: Sequence[Path]) -> Iterator[str]:
    """A stem that comes again gets -2, -3 and so on."""
    own_stems = {sketch.stem.casefold() for sketch in sketches}
    numbers: dict[str, Iterator[int]] = {}
    for sketch in sketches:
        key = sketch.stem.casefold()
        if key in numbers:
            yield f"{sketch.stem}-{next(n for n in numbers[key] if f'{key}-{n}' not in own_stems)}"
        else:
            numbers[key] = itertools.count(2)
            yield sketch.stem


def _write(
    outputs: dict[Path, bytes], protected: set[tuple[int, int] | None], overwrite: bool
) -> None:
    for path, content in reversed(outputs.items()):
        if existing := _identity(path):
            if existing in protected:
                raise Tfs2fError(f"The photo would replace the input {path}: choose another -o.")
            if not overwrite and path.read_bytes() != content:
                raise Tfs2fError(f"{path} already exists: pass --overwrite to replace it.")
    for path, content in outputs.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content, durable=False)
