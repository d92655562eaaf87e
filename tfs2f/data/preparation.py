"""Aligning whole data sets into a folder, with contact sheets and a list of doubts."""

import io
import itertools
import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageDraw

from tfs2f.aligning import Aligner
from tfs2f.data.framing import Framed, frame_pair, framing_of
from tfs2f.data.labelling import require_models
from tfs2f.data.pairs import Pair
from tfs2f.data.prepared import Entry, write_listing
from tfs2f.data.splits import load_splits
from tfs2f.errors import NoFaceError, Tfs2fError, UsageError
from tfs2f.files import folder_made_whole, require_unused, write_atomically
from tfs2f.images import contact_sheet, resize
from tfs2f.parallel import in_threads

log = logging.getLogger(__name__)

DOUBTS = "doubts.txt"
_CELL = (100, 125)
_SHEET_COLUMNS, _SHEET_ROWS = 8, 12  # of pairs


def prepare(
    jobs: Sequence[tuple[Pair, Aligner | None]], folder: Path, labelled: bool
) -> list[Entry]:
    """Each pair comes with the aligner that it needs, if any. One without a face is left out."""
    if labelled:
        require_models()  # now, or a failed download would count against single pairs
    entries, doubts = [], []

    def one(job: tuple[Pair, Aligner | None]) -> tuple[Entry | None, list[str], list[Image.Image]]:
        pair, aligner = job
        try:
            framed = frame_pair(pair, aligner, labelled)
        except Tfs2fError as error:
            level = logging.WARNING if isinstance(error, NoFaceError) else logging.ERROR
            log.log(level, "Left out %s. %s", pair.name, error)
            return None, [f"{pair.name}: left out. {error}"], []
        notes = [f"{pair.name}: {'; '.join(framed.doubts)}."] if framed.doubts else []
        return _save(framed, pair, folder), notes, _thumbnails(framed, pair.name)

    def shown() -> Iterator[list[Image.Image]]:
        for entry, notes, thumbnails in in_threads(one, jobs):
            doubts.extend(notes)
            if entry:
                entries.append(entry)
                yield thumbnails

    folder.mkdir(parents=True, exist_ok=True)
    pairs = shown()
    for number in itertools.count(1):
        rows = [
            list(itertools.chain(*itertools.islice(pairs, _SHEET_COLUMNS)))
            for _ in range(_SHEET_ROWS)
        ]
        if not rows[0]:
            break
        _write(
            contact_sheet(list(filter(None, rows)), _CELL), folder / f"contact-sheet-{number}.jpg"
        )
    write_atomically(
        folder / DOUBTS, "".join(f"{line}\n" for line in doubts).encode(errors="replace")
    )
    if not entries:
        raise Tfs2fError("No pair has a face in both its sketch and its photo.")
    write_listing(folder, entries)
    log.info("Prepared %d of %d pairs; %s lists %d.", len(entries), len(jobs), DOUBTS, len(doubts))
    return entries


def _save(framed: Framed, pair: Pair, folder: Path) -> Entry:
    def stored(image: Image.Image, kind: str) -> str:
        path = f"{pair.split}/{kind}/{pair.name}.png"
        _write(image, folder / path)
        return path

    assert pair.split
    entry = Entry(
        pair.name, pair.split, stored(framed.sketch, "sketches"), stored(framed.photo, "photos")
    )
    return replace(
        entry,
        labels=stored(framed.labels, "labels") if framed.labels else None,
        landmarks=None if framed.landmarks is None else framed.landmarks.round(2).tolist(),
    )


def _thumbnails(framed: Framed, name: str) -> list[Image.Image]:
    cells = [resize(image, _CELL).convert("RGB") for image in (framed.sketch, framed.photo)]
    ImageDraw.Draw(cells[0]).text((3, 2), name[-18:], "blue", stroke_width=1, stroke_fill="white")
    for cell in cells if framed.doubts else ():
        ImageDraw.Draw(cell).rectangle((0, 0, _CELL[0] - 1, _CELL[1] - 1), outline="red", width=3)
    return cells


def _write(image: Image.Image, path: Path) -> None:
    encoded = io.BytesIO()
    image.save(encoded, Image.registered_extensions()[path.suffix], compress_level=1, quality=90)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, encoded.getvalue(), durable=False)


def jobs_for(pairs: Sequence[Pair], aligner: Aligner) -> list[tuple[Pair, Aligner | None]]:
    """A set that is in the frame already is left where its makers put it."""
    needed = None if framing_of(pairs, aligner) == "aligned" else aligner
    return [(pair, needed) for pair in pairs]


def prepare_sets(
    roots: Sequence[Path], folder: Path, labelled: bool, validation: float | None
) -> None:
    """Several sets become one, each under its folder's name."""
    require_unused(folder)
    aligner, jobs = Aligner.shipped(), []
    prefixes = [f"{root.resolve().name}/" for root in roots] if len(roots) > 1 else [""]
    if len(set(prefixes)) < len(roots):
        raise UsageError("The data sets' folders must have different names.")
    for root, prefix in zip(roots, prefixes, strict=True):
        pairs = load_splits(root).with_validation(validation).all
        jobs += jobs_for([replace(pair, name=prefix + pair.name) for pair in pairs], aligner)
    with folder_made_whole(folder) as partial:
        prepare(jobs, partial, labelled)
