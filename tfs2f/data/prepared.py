"""The folder that `tfs2f prepare` writes, as `prepared.json` lists it."""

import logging
from dataclasses import asdict, dataclass
from pathlib import Path

from tfs2f.data.names import Split
from tfs2f.data.pairs import Pair, Picture
from tfs2f.errors import Tfs2fError
from tfs2f.files import check_format, json_bytes, read_json, write_atomically

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
LISTING = "prepared.json"


@dataclass(frozen=True)
class Entry:
    """Paths are relative to the folder."""

    name: str
    split: Split
    sketch: str
    photo: str
    labels: str | None = None
    landmarks: list[list[float]] | None = None  # model-labelled eyes and mouth, the same in both


def is_prepared(folder: Path) -> bool:
    return (folder / LISTING).is_file()


def write_listing(folder: Path, entries: list[Entry]) -> None:
    listing = {"format_version": FORMAT_VERSION, "pairs": list(map(asdict, entries))}
    write_atomically(folder / LISTING, json_bytes(listing))


def read_listing(folder: Path) -> list[Entry]:
    """Without the pairs that the user has since deleted a picture of."""
    listing = read_json(folder / LISTING)
    check_format(listing, folder / LISTING, FORMAT_VERSION)
    kept = []
    try:
        for entry in (Entry(**values) for values in listing["pairs"]):
            if (folder / entry.sketch).exists() and (folder / entry.photo).exists():
                kept.append(entry)
            else:
                log.warning("Left out %s: its sketch or photo has been deleted.", entry.name)
    except (KeyError, TypeError) as error:
        raise Tfs2fError(f"{folder / LISTING} is not a list of prepared pairs.") from error
    return kept


def prepared_pairs(folder: Path) -> list[Pair]:
    return [
        Pair(
            entry.name,
            Picture(folder / entry.sketch),
            Picture(folder / entry.photo),
            entry.split,
            Picture(folder / entry.labels) if entry.labels else None,
        )
        for entry in read_listing(folder)
    ]
