"""Dividing pairs into training, validation and test."""

import logging
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from tfs2f.data import names
from tfs2f.data.pairs import Pair, find_pairs
from tfs2f.data.prepared import is_prepared, prepared_pairs
from tfs2f.errors import Tfs2fError
from tfs2f.files import read_json, sha256

log = logging.getLogger(__name__)

# FS2K's own split puts near-copies of these photo3 pictures on both sides.
_FS2K_NEAR_COPIES = frozenset(
    f"3/{number:04}" for number in (44, 359, 60, 382, 116, 158, 119, 449, 120, 206, 199, 444)
)


@dataclass(frozen=True)
class Splits:
    train: list[Pair]
    validation: list[Pair]
    test: list[Pair]

    @property
    def all(self) -> list[Pair]:
        return list(dict.fromkeys([*self.train, *self.validation, *self.test]))

    def with_validation(self, share: float | None) -> Self:
        """That share of the training pairs takes the place of the set's own validation split."""
        if not share:
            return self
        train, held = hold_out(self.train, share)
        test = [replace(pair, split="test") for pair in self.test]
        return type(self)(train, [replace(pair, split="validation") for pair in held], test)

    def reversed(self) -> Self:
        """Each photo in its sketch's place, and the other way round."""
        groups = (self.train, self.validation, self.test)
        return type(self)(
            *([Pair(p.name, p.photo, p.sketch, p.split) for p in group] for group in groups)
        )


def load_splits(root: Path) -> Splits:
    """The set's own split where it has one; otherwise 80/20 by person, the same on every call."""
    if is_prepared(root):
        return by_split(prepared_pairs(root))
    pairs = find_pairs(root)
    pairs = _by_annotations(root, pairs) or _by_cuhk_names(pairs) or pairs
    if not any(pair.split in ("validation", "test") for pair in pairs):
        train, test = hold_out(pairs, 0.2)
        pairs = [replace(pair, split="train") for pair in train]
        pairs += [replace(pair, split="test") for pair in test]
    return by_split(pairs)


def by_split(pairs: list[Pair]) -> Splits:
    for pair in (pair for pair in pairs if pair.split is None):
        log.warning("Left out %s: it is in none of the set's splits.", pair.sketch.path)
    train, validation, test = (
        [pair for pair in pairs if pair.split == split] for split in ("train", "validation", "test")
    )
    return Splits(train, validation, test or validation)


def hold_out(pairs: list[Pair], share: float) -> tuple[list[Pair], list[Pair]]:
    """The rest, and about `share` of the pairs, with no person in both."""
    person_of = _person_rule(pairs)
    counts = Counter(map(person_of, pairs))
    # A seeded hash, unlike a shuffle, keeps most people on their side when the set grows.
    people = sorted(counts, key=lambda person: sha256(f"0:{person}".encode(errors="replace")))
    held, size = set(), 0
    for person in people[:-1]:
        if size >= max(1, round(share * len(pairs))):
            break
        held.add(person)
        size += counts[person]
    return (
        [pair for pair in pairs if person_of(pair) not in held],
        [pair for pair in pairs if person_of(pair) in held],
    )


def _person_rule(pairs: list[Pair]) -> Callable[[Pair], str]:
    """`ana/1` and `ana/2`, or `ana_1` and `ana_2`, are one person; `img_1` to `img_90` are not."""
    rules: list[Callable[[Pair], str]] = [
        lambda pair: pair.name.rpartition("/")[0],
        lambda pair: re.sub(r"[-_ ]+\(?\d+\)?$", "", pair.name),
    ]
    for rule in rules:
        if max(Counter(map(rule, pairs)).values(), default=0) <= len(pairs) / 3:
            return rule
    return lambda pair: pair.name


def _by_annotations(root: Path, pairs: list[Pair]) -> list[Pair]:
    """FS2K lists each split's photos in a JSON file."""
    split_by_name: dict[str, names.Split] = {}
    splits: tuple[names.Split, ...] = ("train", "test")
    for split in splits:
        for path in [*root.glob(f"anno_{split}.json"), *root.glob(f"*/anno_{split}.json")]:
            try:
                photos = [path.parent / entry["image_name"] for entry in read_json(path)]
            except (KeyError, TypeError) as error:
                raise Tfs2fError(f"{path} is not a list of entries with an image_name.") from error
            for photo in photos:
                inside = photo.relative_to(root)
                split_by_name[f"{names.folder_key(inside)}/{names.stem_key(inside)}"] = split
    if not split_by_name:
        return []
    if missing := sorted(set(split_by_name) - {pair.name for pair in pairs}):
        log.warning("The annotations list pairs that %s lacks: %s.", root, ", ".join(missing))
    labelled = []
    for pair in pairs:
        listed = split_by_name.get(pair.name)
        if listed == "test" and "/".join(pair.name.split("/")[-2:]) in _FS2K_NEAR_COPIES:
            log.warning("Left out %s: a near-copy is in the training split.", pair.photo.path)
        else:
            labelled.append(replace(pair, split=listed))
    return labelled


def _by_cuhk_names(pairs: list[Pair]) -> list[Pair]:
    """Copies of CUHK that merge its splits still show them: F2- and M2- sketches are training."""
    found = [re.fullmatch(r"[fm]([12]?)-\d{3}-01-sz1", p.sketch.path.stem.lower()) for p in pairs]
    if not all(found) or any(pair.split for pair in pairs):
        return []
    splits: list[names.Split] = ["train" if name and name[1] == "2" else "test" for name in found]
    if len(set(splits)) < 2:
        return []
    return [replace(pair, split=split) for pair, split in zip(pairs, splits, strict=True)]
