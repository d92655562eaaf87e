"""MediaPipe's face mesh, iris and selfie models, run on LiteRT to label aligned pictures."""

import functools
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from tfs2f.downloads import Wheel
from tfs2f.frame import BACKDROP
from tfs2f.runtime import Graph

_CHECKSUMS = {
    "face_landmark": "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
    "iris_landmark": "d1744d2a09c25f501d39eba4faff47e53ecca8852c5ce19bce8eeac39357521f",
    "selfie_segmentation": "9ee168ec7c8f2a16c56fe8e1cfbc514974cbbb7e434051b455635f1bd1462f5c",
}
MEDIAPIPE = Wheel(
    "mediapipe==0.10.21",
    {
        f"{name}.tflite": (f"mediapipe/modules/{name}/{name}.tflite", checksum)
        for name, checksum in _CHECKSUMS.items()
    },
)

# Places in the mesh. An eye runs along its lower lid and back along the upper.
EYES = (
    (33, 7, 163, 144, 145, 153, 154, 155, 133, 173, 157, 158, 159, 160, 161, 246),
    (263, 249, 390, 373, 374, 380, 381, 382, 362, 398, 384, 385, 386, 387, 388, 466),
)
_LIDS = (*range(9), *range(15, 8, -1))  # the same points in the iris model's output
_INNER_LIPS = (13, 14)


@dataclass(frozen=True)
class Face:
    """Points are (x, y) in the frame."""

    mesh: np.ndarray
    irises: np.ndarray  # for each eye: x, y and the radius

    @property
    def landmarks(self) -> np.ndarray:
        return np.vstack([self.irises[:, :2], self.mesh[list(_INNER_LIPS)].mean(0)])


def require_models() -> None:
    for name in MEDIAPIPE.files:
        MEDIAPIPE.read(name)


def find_face(framed: Image.Image) -> Face | None:
    """For a sketch or a photo that the aligner has framed."""
    framed = framed.convert("RGB")
    centre, span = np.array([100.0, 145.0]), 190.0
    for _ in range(2):
        points, (presence,) = _run("face_landmark", framed, centre, span)
        mesh = centre + (points.reshape(-1, 3)[:, :2] / 192 - 0.5) * span
        centre = (mesh.min(0) + mesh.max(0)) / 2
        span = float(np.clip(1.5 * np.ptp(mesh, axis=0).max(), 100, 300))
    if presence < 0:
        return None
    irises = []
    for eye, mirrored in zip(EYES, (False, True), strict=True):
        corners = mesh[[eye[0], eye[8]]]
        centre, span = (
            corners.mean(0),
            max(20.0, 2.3 * float(np.linalg.norm(np.diff(corners, axis=0)))),
        )
        lids, iris = (
            centre + (points.reshape(-1, 3)[:, :2] / 64 - 0.5) * span * (-1 if mirrored else 1, 1)
            for points in _run("iris_landmark", framed, centre, span, mirrored)
        )
        mesh[list(eye)] = lids[list(_LIDS)]
        irises.append([*iris[0], np.linalg.norm(iris[1:] - iris[0], axis=1).mean()])
    return Face(mesh, np.array(irises))


def find_person(photo: Image.Image, shown: np.ndarray) -> np.ndarray:
    """How much of each pixel is the person, from 0 to 1. Only what is `shown` counts."""
    width, height = photo.size
    centre, votes = np.array(photo.size) / 2, []
    # The model expects a head with room around it, and errs differently in each view.
    for span in (height, round(height * 1.3), round(height * 1.6)):
        for mirrored in (False, True):
            (chances,) = _run("selfie_segmentation", photo, centre, span, mirrored)
            view = Image.fromarray(chances.reshape(256, 256)[:, :: -1 if mirrored else 1].copy())
            box = np.concatenate([-centre, centre]) / span * 256 + 128
            votes.append(view.resize((width, height), Image.Resampling.BILINEAR, tuple(box)))
    person = _snapped_to_edges(np.array(votes).mean(0), np.asarray(photo, np.float32) / 255)
    solid = ndimage.binary_opening(np.pad((person > 0.5) & shown, 8, "edge"), iterations=3)[
        8:-8, 8:-8
    ]
    parts, _ = ndimage.label(solid)
    largest = parts == np.bincount(parts[solid], minlength=1).argmax()
    near = ndimage.binary_dilation(largest, iterations=5)
    soft = np.clip((person - 0.35) / 0.4, 0, 1) * near
    return np.asarray(np.maximum(soft, ndimage.binary_erosion(largest, iterations=5)))


def _snapped_to_edges(mask: np.ndarray, colours: np.ndarray, window: int = 13) -> np.ndarray:
    """The guided filter of He et al. (2010)."""

    def mean(values: np.ndarray) -> np.ndarray:
        return np.asarray(ndimage.uniform_filter(values, window, axes=(0, 1)))

    usual, share = mean(colours), mean(mask)
    spread = (
        mean(colours[..., None] * colours[..., None, :]) - usual[..., None] * usual[..., None, :]
    )
    together = mean(colours * mask[..., None]) - usual * share[..., None]
    slope = np.linalg.solve(spread + 1e-3 * np.eye(3), together[..., None])[..., 0]
    return np.asarray((mean(slope) * colours).sum(-1) + mean(share - (slope * usual).sum(-1)))


@functools.cache
def _graph(name: str) -> Graph:
    return Graph(MEDIAPIPE.read(f"{name}.tflite"), threads=1)


def _run(
    name: str, image: Image.Image, centre: np.ndarray, span: float, mirrored: bool = False
) -> list[np.ndarray]:
    graph = _graph(name)
    ((tensor, details),) = graph.inputs.items()
    box = (*(centre - span / 2), *(centre + span / 2))
    crop = image.transform(
        tuple(details["shape"][1:3]),
        Image.Transform.EXTENT,
        box,
        Image.Resampling.BILINEAR,
        fillcolor=BACKDROP,
    )
    pixels = np.asarray(crop, np.float32)[:, :: -1 if mirrored else 1] / 255
    return [output.ravel() for output in graph(**{tensor: pixels}).values()]
