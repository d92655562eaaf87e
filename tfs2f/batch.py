"""Translating files and folders into a folder of photos with their records."""

import io
import itertools
import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tfs2f import provenance
from tfs2f.errors import Tfs2fError
from tfs2f.files import json_bytes, write_atomically
from tfs2f.images import images_in
from tfs2f.translator import Translator

log = logging.getLogger(__name__)


def translate_files(
    translator: Translator,
    inputs: Sequence[Path],
    folder: Path,
    aligned: bool = False,
    overwrite: bool = False,
) -> Iterator[Path]:
    """Yields each photo once it is written. An input that fails is logged, and the rest go on."""
    sketches = _gather(inputs, folder)
    protected = {sketch.resolve() for sketch in sketches}

    def translate(sketch: Path, target: Path) -> Path | None:
        try:
            if target.resolve() in protected:
                raise Tfs2fError(f"The photo would replace the input {target}: choose another -o.")
            _write(_outputs(translator, sketch, target, aligned), overwrite)
        except (Tfs2fError, OSError) as error:
            log.error("%s", error)
            return None
        return target

    # Decoding and encoding overlap with the network, which runs one sketch at a time.
    pool = ThreadPoolExecutor(3)
    try:
        yield from filter(None, pool.map(translate, sketches, _targets(sketches, folder)))
    finally:
        pool.shutdown(cancel_futures=True)


def _gather(inputs: Sequence[Path], folder: Path) -> list[Path]:
    sketches: dict[Path, Path] = {}
    output = folder.resolve()
    for path in inputs:
        try:
            found = images_in(path) if path.is_dir() else [path]
        except Tfs2fError as error:
            log.error("%s", error)
            continue
        if path.resolve() in output.parents:  # earlier photos are not sketches
            found = [one for one in found if output not in one.resolve().parents]
        sketches |= {one.resolve(): one for one in found}
    return list(sketches.values())


def _targets(sketches: Sequence[Path], folder: Path) -> Iterator[Path]:
    """`<stem>.png`; a stem that comes again gets -2, -3 and so on."""
    own_stems = {sketch.stem.casefold() for sketch in sketches}
    used: set[str] = set()
    for sketch in sketches:
        stem = sketch.stem
        for number in itertools.count(2):
            taken = stem.casefold() in used
            if not taken and (stem == sketch.stem or stem.casefold() not in own_stems):
                break
            stem = f"{sketch.stem}-{number}"
        used.add(stem.casefold())
        yield folder / f"{stem}.png"


def _outputs(
    translator: Translator, sketch: Path, target: Path, aligned: bool
) -> dict[Path, bytes]:
    png = io.BytesIO()
    translator.translate(sketch, aligned).save(png, "PNG", compress_level=1)
    record = provenance.record(
        sketch.read_bytes(), png.getvalue(), translator.info.name, translator.sha256, aligned
    )
    return {target: png.getvalue(), target.with_suffix(".json"): json_bytes(record)}


def _write(outputs: dict[Path, bytes], overwrite: bool) -> None:
    for path, content in outputs.items():
        if not overwrite and path.exists() and path.read_bytes() != content:
            raise Tfs2fError(f"{path} already exists: pass --overwrite to replace it.")
    for path, content in outputs.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content, durable=False)
