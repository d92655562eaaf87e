"""What the names of files and folders say about a picture: its role, its split and its partner."""

import re
import unicodedata
from pathlib import PurePath
from typing import Literal

Role = Literal["sketch", "photo"]
Split = Literal["train", "validation", "test"]

_ROLES: dict[Role, str] = {"sketch": r"sketch(?:es)?|drawings?", "photo": r"photo(?:graph)?s?"}
_SPLITS: dict[Split, str] = {
    "train": r"train(?:ing)?",
    "validation": r"val(?:id|idation)?",
    "test": r"test(?:ing)?",
}
_ROLE_WORDS = "|".join([*_ROLES.values(), "images?"])
_SPLIT_WORDS = "|".join(_SPLITS.values())


def _plain(name: str) -> str:
    """Case and Unicode form vary between systems; `trainA` is two words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return unicodedata.normalize("NFC", spaced).casefold()


def _word(pattern: str) -> str:
    return rf"(?<![a-z])(?:{pattern})(?![a-z])"


def _without(pattern: str, name: str) -> str:
    return re.sub(_word(pattern), "", _plain(name)).strip(" _-.")


def role_of(path: PurePath) -> Role | None:
    """The nearest folder that names one role decides; failing that, the file's own name."""
    for name in [*reversed(path.parent.parts), path.stem]:
        roles = [role for role, words in _ROLES.items() if re.search(_word(words), _plain(name))]
        if len(roles) == 1:
            return roles[0]
    return None


def split_of(path: PurePath) -> Split | None:
    for name in reversed(path.parent.parts):
        found = [split for split, words in _SPLITS.items() if re.search(_word(words), _plain(name))]
        if len(found) == 1:
            return found[0]
    return None


def folder_key(path: PurePath) -> str:
    """The folders without role and split: `photo/photo1` and `sketch/sketch1` both give `1`."""
    parts = (_without(f"{_ROLE_WORDS}|{_SPLIT_WORDS}", name) for name in path.parent.parts)
    return "/".join(filter(None, parts))


def stem_key(path: PurePath) -> str:
    """The part of a file's name that a sketch and its photo share."""
    stem = unicodedata.normalize("NFC", path.stem).casefold().removesuffix("-sz1")
    # CUHK: sketch F2-005-01 shows photo f-005-01, but f1-005-01 is someone else.
    stem = re.sub(r"^([fm])2(?=-\d{3}-\d\d$)", r"\1", stem)
    return _without(_ROLE_WORDS, stem)
