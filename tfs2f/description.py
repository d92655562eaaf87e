"""What the witness said: the colours of skin, hair and eyes."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from tfs2f.errors import UsageError
from tfs2f.images import to_uint8

# Colours as they measure in photos, which is darker and duller than they are named.
WORDS = {
    "skin": {
        "very-light": "#f2d2bf", "light": "#e6b79f", "medium": "#d39c7e", "tan": "#bb8160",
        "brown": "#9c6648", "dark": "#7c4e37", "very-dark": "#5c3a2b",
    },
    "hair": {
        "black": "#1b1615", "dark-brown": "#38281f", "brown": "#5a3f2d", "light-brown": "#846247",
        "blond": "#b8966a", "red": "#8f4c2b", "grey": "#8a8683", "white": "#cbc7c2",
    },
    "eyes": {
        "dark-brown": "#2b1c17", "brown": "#523424", "hazel": "#665234", "green": "#546648",
        "grey": "#6a6f73", "blue": "#4f6a8a",
    },
}  # fmt: skip
# Seed n > 0 takes word n - 1 of each list, going round. The lengths share no factor.
GUESSES = {
    "skin": ("light", "brown", "medium", "very-dark", "very-light", "tan", "dark"),
    "hair": ("blond", "black", "brown", "black", "red", "dark-brown", "grey", "light-brown",
             "dark-brown", "black", "white"),
    "eyes": ("blue", "dark-brown", "hazel", "brown", "green", "brown", "dark-brown", "grey"),
}  # fmt: skip
FEATURES = tuple(WORDS)
UNKNOWN = -1.0  # in a generator's input: guess this colour from the sketch
MOST_SEED = 2**31 - 1

SPELLINGS = {"gray": "grey", "blonde": "blond"}


@dataclass(frozen=True)
class Description:
    """Each colour is one of `WORDS`, `#rrggbb`, or None for unknown."""

    skin: str | None = None
    hair: str | None = None
    eyes: str | None = None

    @classmethod
    def parse(cls, **colours: str | None) -> Self:
        return cls(
            **{name: _plain(name, text) for name, text in colours.items() if text is not None}
        )

    @property
    def given(self) -> dict[str, str]:
        return {name: text for name in FEATURES if (text := getattr(self, name))}

    @property
    def unknown(self) -> list[str]:
        return [name for name in FEATURES if name not in self.given]

    def filled(self, seed: int) -> Self:
        """With the seed's words for what is unknown. Seed 0 leaves that to the generator."""
        picks = {name: words[(seed - 1) % len(words)] for name, words in GUESSES.items() if seed}
        return type(self)(**picks | self.given)

    def to_array(self) -> np.ndarray:
        """A generator's input: RGB in [0, 1] for each feature in turn."""
        codes = {name: WORDS[name].get(text, text) for name, text in self.given.items()}
        colours = [rgb(codes[name]) if name in codes else [UNKNOWN] * 3 for name in FEATURES]
        return np.array(colours, np.float32).ravel()


def rgb(code: str) -> list[float]:
    return [channel / 255 for channel in bytes.fromhex(code[1:])]


def hex_code(colour: np.ndarray) -> str:
    return "#" + bytes(to_uint8(colour)).hex()


def _plain(feature: str, text: str) -> str:
    word = re.sub(r"[\s_]+", "-", text.strip().lower())
    word = SPELLINGS.get(word, word)
    if word in WORDS[feature] or re.fullmatch(r"#[0-9a-f]{6}", word):
        return word
    raise UsageError(
        f"{text!r} is not a colour of {feature}: use #rrggbb or one of {', '.join(WORDS[feature])}."
    )
