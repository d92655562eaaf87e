"""The aligner on FS2K's test sketches, and on pages without a face: `aligner.py FS2K`."""

import sys
from pathlib import Path

import numpy as np
import skimage.data
from common import row, table
from phone import phone_photo
from PIL import Image

from tfs2f.aligning import Aligner
from tfs2f.data import doodles, labelling, pages
from tfs2f.data.pairs import Pair
from tfs2f.data.scenes import traced
from tfs2f.data.splits import load_splits
from tfs2f.frame import LEAST_CONFIDENCE
from tfs2f.parallel import in_threads

ALIGNER = Aligner.shipped()
UNSEEN = (
    "rocket",
    "horse",
    "clock",
    "text",
    "retina",
    "logo",
    "colorwheel",
    "cell",
    "hubble_deep_field",
    "checkerboard",
)


def errors(job: tuple[int, Pair]) -> list[float]:
    """For the scan and a phone-style photo: the eyes' error, or infinity for a refusal.

    The truth is MediaPipe's, on the scan. Where it finds no face, the error is unknown.
    """
    sketch = job[1].sketch.read().convert("L")
    found = ALIGNER.best_guess(sketch)
    face = labelling.find_face(found.frame(sketch))
    truth = np.c_[face.landmarks, np.ones(3)] @ found.transform.T if face else found.landmarks
    photo, moved = phone_photo(pages.Subject(sketch, truth), job[0])
    results = []
    for alignment, eyes in ((found, truth[:2]), (ALIGNER.best_guess(photo), moved[:2])):
        error = np.linalg.norm(alignment.landmarks[:2] - eyes, axis=1).mean() / np.linalg.norm(
            eyes[0] - eyes[1]
        )
        results.append(
            np.inf if alignment.confidence < LEAST_CONFIDENCE else error if face else np.nan
        )
    return results


if __name__ == "__main__":
    measured = np.array(list(in_threads(errors, enumerate(load_splits(Path(sys.argv[1])).test))))
    table(f"{len(measured)} sketches", "Found, %", "Median eye error, %", "95th percentile, %")
    for label, column in zip(("Scans", "Phone-style photos"), measured.T, strict=True):
        row(
            label,
            f"{100 * np.mean(~(column > 0.25)):.1f}",
            *(100 * np.percentile(column[np.isfinite(column)], [50, 95])),
        )

    seeds = [np.random.default_rng([2027, seed]) for seed in range(300)]
    pictures = [Image.fromarray(getattr(skimage.data, name)()).convert("L") for name in UNSEEN]
    blank = pages.Subject(
        Image.new("L", (200, 250), 255), np.array([(75, 125), (125, 125), (100, 181)])
    )
    faceless = {
        "Blank pages on desks": [phone_photo(blank, seed)[0] for seed in range(100)],
        "Text": [doodles.writing(random, 40) for random in seeds[:100]],
        "Doodles of things": [doodles.thing(random) for random in seeds],
        "Pictures of kinds not trained on, and their tracings": [
            *pictures,
            *(traced(one, 3) for one in pictures),
        ],
    }
    table("Without a face", "Refused")
    for label, images in faceless.items():
        refused = sum(ALIGNER.best_guess(one).confidence < LEAST_CONFIDENCE for one in images)
        row(
            label,
            f"{refused} of {len(images)}",
        )
