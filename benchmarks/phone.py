"""Phone-style photos of a scanned sketch, made up by seed."""

import io

import numpy as np
from PIL import Image

from tfs2f.data import pages
from tfs2f.images import to_uint8

SIZE = (900, 1200)


def phone_photo(subject: pages.Subject, seed: int) -> tuple[Image.Image, np.ndarray]:
    """A tinted JPEG in which the face spans 1/6 to 2/3 of the width, and its landmarks."""
    random = np.random.default_rng([2027, seed])
    eyes = SIZE[0] * np.exp(random.uniform(np.log(1 / 6), np.log(2 / 3))) / 2.2
    angle = np.radians(random.normal(0, 7) + 90 * random.choice(4, p=[0.7, 0.1, 0.1, 0.1]))
    room = np.maximum(0, np.array(SIZE) / 2 - 2.5 * eyes)
    centre = np.array(SIZE) / 2 + random.uniform(-room, room)
    camera = pages.placement(centre, eyes * np.array([np.cos(angle), np.sin(angle)])) @ pages.tilt(
        random
    )
    grey = pages.photograph(subject, camera, SIZE, random)
    jpeg = io.BytesIO()
    Image.fromarray(to_uint8(grey[..., None] * random.uniform(0.82, 1, 3))).save(
        jpeg, "JPEG", quality=85
    )
    return Image.open(jpeg), pages.mapped(
        camera @ np.linalg.inv(subject.on_paper()), subject.landmarks
    )
