"""Finding the sketch and photo pairs in a folder, by name."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from tfs2f.data import names
from tfs2f.errors import Tfs2fError
from tfs2f.parallel import in_threads
from tfs2f.reading import images_in, read_image

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Picture:
    """A file, or one half of a side-by-side file."""

    path: Path
    half: Literal["left", "right"] | None = None

    def read(self) -> Image.Image:
        image = read_image(self.path)
        if self.half is None:
            return image
        width = image.width // 2
        left = 0 if self.half == "left" else image.width - width
        return image.crop((left, 0, left + width, image.height))


@dataclass(frozen=True)
class Pair:
    name: str
    sketch: Picture
    photo: Picture
    split: names.Split | None = None
    labels: Picture | None = None  # see `regions`


def find_pairs(root: Path) -> list[Pair]:
    """Every pair under `root`. Each file that is left out is named in a warning."""
    paths = _main_copy(root, [path.relative_to(root) for path in images_in(root)])
    roles = {path: names.role_of(path) for path in paths}
    if {"sketch", "photo"} <= set(roles.values()):
        for path in (path for path in paths if roles[path] is None):
            log.warning("Left out %s: its path says neither sketch nor photo.", root / path)
        sketches = [path for path in paths if roles[path] == "sketch"]
        photos = [path for path in paths if roles[path] == "photo"]
        pairs = _pair_up(root, sketches, photos, names.folder_key)
    else:
        pairs = _twin_folders(root, paths) or _side_by_side(root, paths)
    if not pairs:
        raise Tfs2fError(
            f"Found no pairs in {root}: put the sketches in sketches/ and the photos in photos/, "
            "under the same names."
        )
    return sorted(pairs, key=lambda pair: (pair.name, pair.split or ""))


def match(
    first: Iterable[Path], second: Iterable[Path], key: Callable[[Path], Hashable]
) -> Iterator[tuple[Path, Path]]:
    """The files that have exactly one partner under `key`; the others are named in warnings."""
    groups: dict[Hashable, tuple[list[Path], list[Path]]] = defaultdict(lambda: ([], []))
    for side, paths in enumerate((first, second)):
        for path in paths:
            groups[key(path)][side].append(path)
    for ones, others in groups.values():
        if len(ones) == len(others) == 1:
            yield ones[0], others[0]
        else:
            reason = "the match is ambiguous" if ones and others else "no partner has that name"
            log.warning("Left out %s: %s.", ", ".join(map(str, ones + others)), reason)


def readable(pairs: Sequence[Pair]) -> list[Pair]:
    """The pairs that decode; the others are logged as errors now, not hours into a run."""

    def decodes(pair: Pair) -> bool:
        try:
            for picture in filter(None, (pair.sketch, pair.photo, pair.labels)):
                picture.read()
        except Tfs2fError as error:
            log.error("%s", error)
            return False
        return True

    return [pair for pair, good in zip(pairs, in_threads(decodes, pairs), strict=True) if good]


def spread[Item](items: Sequence[Item], most: int) -> list[Item]:
    """At most so many, from all along the list, since names often sort by sex or by artist."""
    count = min(most, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def _main_copy(root: Path, paths: list[Path]) -> list[Path]:
    """CUHK downloads hold the same people again, uncropped, beside the aligned pairs."""
    for main_folder in (r"^(photos|sketches)/", r"(?<!un)cropped.*/"):
        main = [path for path in paths if re.search(main_folder, path.as_posix().lower())]
        if {"sketch", "photo"} <= {names.role_of(path) for path in main}:
            for name in sorted({path.parts[0] for path in set(paths) - set(main)}):
                log.warning("Left out %s: it lies beside the folders of pairs.", root / name)
            return main
    return paths


def _pair_up(
    root: Path, sketches: list[Path], photos: list[Path], folder_key: Callable[[Path], str]
) -> list[Pair]:
    def key(path: Path) -> tuple[str, names.Split | None]:
        inside = path.relative_to(root)
        return f"{folder_key(inside)}/{names.stem_key(inside)}".lstrip("/"), names.split_of(inside)

    matches = match((root / path for path in sketches), (root / path for path in photos), key)
    return [Pair(key(one)[0], Picture(one), Picture(other), key(one)[1]) for one, other in matches]


def _twin_folders(root: Path, paths: list[Path]) -> list[Pair]:
    """Two folders of any names, such as A and B, that hold files of the same names."""
    folders = defaultdict(list)
    for path in paths:
        folders[names.role_of(path) or names.folder_key(path)].append(path)
    if len(folders) != 2:
        return []
    first, second = folders.values()
    if not set(map(names.stem_key, first)) & set(map(names.stem_key, second)):
        return []
    pairs = _pair_up(root, first, second, lambda path: "")
    return _sketch_first(root, pairs)


def _side_by_side(root: Path, paths: list[Path]) -> list[Pair]:
    """pix2pix's layout: each file holds both pictures, in either order."""
    pairs = [
        Pair(
            f"{names.folder_key(path)}/{path.stem}".lstrip("/"),
            Picture(root / path, "left"),
            Picture(root / path, "right"),
            names.split_of(path),
        )
        for path in paths
    ]
    return _sketch_first(root, pairs)


def _sketch_first(root: Path, pairs: list[Pair]) -> list[Pair]:
    """Where names do not tell, the sketches are the side that clearly shows more bare paper."""
    sample = readable(spread(pairs, 16))
    leads = np.array([_paper_share(pair.sketch) - _paper_share(pair.photo) for pair in sample])
    if not sample or max(np.mean(leads > 0.15), np.mean(leads < -0.15)) < 0.8:
        return []
    if np.median(leads) < 0:
        pairs = [Pair(pair.name, pair.photo, pair.sketch, pair.split) for pair in pairs]
    first = pairs[0].sketch
    side = f"the {first.half} halves in {root}" if first.half else first.path.parent
    log.info("Taking %s as the sketches.", side)
    return pairs


def _paper_share(picture: Picture) -> float:
    pixels = np.asarray(picture.read().convert("RGB").resize((64, 64)))
    return float(np.mean((pixels.min(-1) > 160) & (np.ptp(pixels, axis=-1) < 24)))
