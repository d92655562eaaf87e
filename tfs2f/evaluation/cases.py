"""What is to be scored: generated photos with their true photos, read only when needed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PIL import Image

from tfs2f.data import regions
from tfs2f.data.framing import framing_of
from tfs2f.data.names import stem_key
from tfs2f.data.pairs import Pair, Picture, match, readable, spread
from tfs2f.data.preparation import jobs_for, prepare
from tfs2f.data.prepared import is_prepared
from tfs2f.data.splits import Splits, hold_out, load_splits
from tfs2f.description import Description
from tfs2f.errors import Tfs2fError
from tfs2f.images import resize, sketch_to_array
from tfs2f.reading import images_in
from tfs2f.translator import FramedSketch, Translator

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


@dataclass(frozen=True)
class Selection:
    """Which pairs to score, if not all the test pairs."""

    validation: float | None = None  # the share that `train` would hold out
    all_splits: bool = False
    every: int = 1


def pairs_to_score(
    data: Path, translator: Translator, selection: Selection, scratch: Path
) -> Splits:
    """The `test` pairs, and as many others, framed and labelled as the model's own were."""
    splits = load_splits(data)
    if selection.validation:
        others, scored = hold_out(readable(splits.train), selection.validation)
    else:
        others, scored = ([], splits.all) if selection.all_splits else (splits.train, splits.test)
    scored = _enough(readable(scored[:: selection.every]), data)
    others = readable(spread(others, len(scored)))

    lacks_labels = translator.painter.described and not all(pair.labels for pair in scored)
    aligner = translator.aligner
    if aligner and (lacks_labels or not is_prepared(data) and framing_of(scored, aligner) == "raw"):
        # Neither group counts as training pairs, whose sketches would be bent to fit the photos.
        pairs = [
            replace(pair, name=f"{pair.split}/{pair.name}", split="validation") for pair in others
        ]
        pairs += [replace(pair, name=f"{pair.split}/{pair.name}", split="test") for pair in scored]
        prepare(jobs_for(pairs, aligner), scratch, translator.painter.described)
        prepared = load_splits(scratch)
        others, scored = prepared.validation, _enough(prepared.test, data)
    return Splits(others, [], scored)


def from_model(splits: Splits, translator: Translator, described: bool = True) -> Subject:
    described &= translator.painter.described

    def generate(pair: Pair) -> Image.Image:
        sketch = pair.sketch.read()
        framed = FramedSketch(sketch_to_array(sketch, translator.painter.side), sketch.size)
        return translator.paint(framed, regions.described(pair) if described else Description())

    return Subject(
        f"{translator.info.name} (sha256 {translator.sha256[:12]})"
        + ", given the true colours" * described,
        [Case(partial(generate, pair), pair.photo, pair.sketch) for pair in splits.test],
        [pair.photo for pair in splits.train],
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
