"""What is to be scored: generated photos with their true photos, read only when needed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PIL import Image

from tfs2f.data.names import stem_key
from tfs2f.data.pairs import Pair, Picture, match, readable, spread
from tfs2f.data.splits import hold_out, load_splits
from tfs2f.errors import Tfs2fError
from tfs2f.images import images_in, resize
from tfs2f.translator import Translator

FEWEST = 4  # two halves of two, for a covariance


@dataclass(frozen=True)
class Case:
    generate: Callable[[], Image.Image]
    photo: Picture
    sketch: Picture | None

    def read(self) -> tuple[Image.Image, Image.Image]:
        """The generated photo and the true one, both at the true one's size."""
        photo = self.photo.read()
        return resize(self.generate(), photo.size), photo


@dataclass(frozen=True)
class Subject:
    name: str
    cases: list[Case]
    other_photos: list[Picture]  # real photos of other people, for the real-against-real FID


def from_model(data: Path, translator: Translator, validation: float | None = None) -> Subject:
    """On the test pairs, or on the share of the training pairs that `train` would hold out."""
    splits = load_splits(data)
    train, test = (
        hold_out(readable(splits.train), validation) if validation else (splits.train, splits.test)
    )
    test = _enough(readable(test), data)

    def generate(pair: Pair) -> Image.Image:
        return translator.translate(pair.sketch.read(), aligned=True)

    return Subject(
        f"{translator.info.name} (sha256 {translator.sha256[:12]})",
        [Case(partial(generate, pair), pair.photo, pair.sketch) for pair in test],
        [pair.photo for pair in readable(spread(train, len(test)))],
    )


def from_folders(generated: Path, photos: Path, sketches: Path | None = None) -> Subject:
    def partners(folder: Path) -> dict[Path, Picture]:
        matches = match(images_in(folder), true_photos, stem_key)
        return {photo: Picture(one) for one, photo in matches}

    true_photos = images_in(photos)
    outputs, drawings = partners(generated), partners(sketches) if sketches else {}
    pairs = [Pair(photo.name, output, Picture(photo)) for photo, output in outputs.items()]
    cases = [
        Case(pair.sketch.read, pair.photo, drawings.get(pair.photo.path))
        for pair in _enough(readable(pairs), generated)
    ]
    return Subject(str(generated), cases, [])


def _enough(pairs: list[Pair], source: Path) -> list[Pair]:
    if len(pairs) < FEWEST:
        raise Tfs2fError(f"{source} gives {len(pairs)} pairs to score, and FID needs {FEWEST}.")
    return pairs
