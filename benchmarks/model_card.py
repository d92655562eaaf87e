"""The model card's tables that `tfs2f evaluate` does not give: `model_card.py PREPARED FS2K`.

PREPARED comes from `tfs2f prepare CUHK FS2K --label`.
"""

import sys
from pathlib import Path

import numpy as np
from common import row, table
from phone import phone_photo
from PIL import Image
from scipy.spatial.distance import cdist

from tfs2f import NoFaceError, Translator
from tfs2f.data import labelling, pages, regions
from tfs2f.data.pairs import Pair
from tfs2f.data.regions import Region, mask
from tfs2f.data.splits import load_splits
from tfs2f.description import FEATURES, WORDS, rgb
from tfs2f.evaluation.identity import FaceEmbedder
from tfs2f.files import read_json
from tfs2f.frame import EYE_DISTANCE, LANDMARKS
from tfs2f.images import LUMA

TRANSLATOR, EMBED = Translator.load(), FaceEmbedder()
GALLERY = 116  # as large as every ninth test pair
CHANGES = {"skin": ("light", "dark"), "hair": ("black", "blond"), "eyes": ("dark-brown", "blue")}


def generated(pair: Pair, sketch: Image.Image | None = None, **changes: str) -> Image.Image:
    colours = regions.described(pair).given | changes
    return TRANSLATOR.translate(sketch or pair.sketch.read(), aligned=not sketch, **colours)  # type: ignore[arg-type]


def by_group(test: list[Pair], fs2k: Path, outputs: np.ndarray, photos: np.ndarray) -> None:
    notes = {
        f"{one['image_name'][5]}/{one['image_name'][-4:]}": one
        for one in read_json(fs2k / "anno_test.json")
    }
    style, sex = (
        np.array([notes[pair.name[-6:]][key] for pair in test]) for key in ("style", "gender")
    )
    skin = np.array([regions.described(pair).to_array()[:3] @ LUMA[:, 0] for pair in test])
    groups = {"All": skin >= 0} | {f"Style {index + 1}": style == index for index in range(3)}
    groups |= {
        "Lighter skin": skin >= 0.66,
        "Medium skin": (skin >= 0.46) & (skin < 0.66),
        "Darker skin": skin < 0.46,
    }
    groups |= {"Men": sex == 0, "Women": sex == 1}
    sketches = np.array([EMBED(pair.sketch.read()) for pair in test])
    table("Group", "n", "Rank-1, %", "Raw sketch's, %", "Distance", "Raw sketch's")
    for label, members in groups.items():
        ranks, distances = [], []
        for probes in (outputs, sketches):
            apart = cdist(probes, photos)
            nearer = (apart < apart.diagonal()[:, None]).sum(1) / (len(test) - 1)
            ranks.append(round(100 * np.mean((1 - nearer[members]) ** (GALLERY - 1))))
            distances.append(f"{apart.diagonal()[members].mean():.3f}")
        row(label, members.sum(), *ranks, *distances)


def memory(train: list[Pair], outputs: np.ndarray, photos: np.ndarray) -> None:
    known = np.array([EMBED(pair.photo.read()) for pair in train])
    table("Distance to the nearest training photo", "Least", "5th percentile", "Median")
    for label, probes in (("Outputs", outputs), ("Real test photos", photos)):
        row(label, *np.percentile(cdist(probes, known).min(1), [0, 5, 50]))


def phones(test: list[Pair], photos: np.ndarray) -> None:
    apart = []
    for seed, (pair, photo) in enumerate(zip(test, photos, strict=True)):
        scan = pair.sketch.read()
        try:
            both = (scan, phone_photo(pages.Subject(scan, LANDMARKS), seed)[0])
            apart.append([np.linalg.norm(EMBED(generated(pair, one)) - photo) for one in both])
        except NoFaceError:
            continue
    table("Distance to the true photo", "n", "From the scan", "From a phone-style photo")
    row("", len(apart), *np.mean(apart, 0))


def colours(test: list[Pair]) -> None:
    places = (Region.SKIN, Region.HAIR, Region.EYES, Region.BACKGROUND)
    table(
        "Change, in grey levels",
        "Skin",
        "Hair",
        "Irises",
        "Backdrop",
        "Miss of the colour",
        "Mesh shift, % of eye distance",
    )
    for feature, words in CHANGES.items():
        results = []
        for pair in test:
            one, other = (generated(pair, None, **{feature: word}) for word in words)
            # Regions are found on the output, since its features lie where they were drawn.
            plain, seen = generated(pair), np.ones((250, 200), bool)
            face, *moved = map(labelling.find_face, (plain, one, other))
            if not (face and moved[0] and moved[1]):
                continue
            labels = np.asarray(
                regions.label(plain, face, labelling.find_person(plain, seen), seen)
            )
            masks = [mask(labels, place) for place in places]
            if all(one.any() for one in masks):
                change = np.abs(np.asarray(one, float) - np.asarray(other))
                reached = np.asarray(other)[masks[FEATURES.index(feature)]].mean(0)
                miss = np.abs(reached - 255 * np.array(rgb(WORDS[feature][words[1]]))).mean()
                shift = np.linalg.norm(moved[0].mesh - moved[1].mesh, axis=1).mean()
                results.append(
                    [*(change[one].mean() for one in masks), miss, 100 * shift / EYE_DISTANCE]
                )
        row(f"`--{feature}` {' to '.join(words)}", *np.mean(results, 0).round(1))


if __name__ == "__main__":
    splits = load_splits(Path(sys.argv[1]))
    test = [pair for pair in splits.test if pair.name.lower().startswith("fs2k")]
    outputs = np.array([EMBED(generated(pair)) for pair in test])
    photos = np.array([EMBED(pair.photo.read()) for pair in test])
    by_group(test, Path(sys.argv[2]), outputs, photos)
    memory(splits.train, outputs, photos)
    phones(test[::4], photos[::4])
    colours(test[::18])
