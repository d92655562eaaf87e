"""Is the generated photo recognised as the person drawn? A measure of the model, not a search."""

import importlib.util
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial.distance import cdist

EMBEDDER = "dlib_face_recognition_resnet_model_v1"


@dataclass(frozen=True)
class Identification:
    rank1: float
    rank5: float
    distance: float


def is_installed() -> bool:
    return all(map(importlib.util.find_spec, ("dlib", "face_recognition_models")))


class FaceEmbedder:
    def __init__(self) -> None:
        import dlib

        # Located, not imported: the package's own code needs the retired pkg_resources.
        package = importlib.util.find_spec("face_recognition_models")
        assert package and package.origin
        models = Path(package.origin).with_name("models")
        self._dlib = dlib
        self._detect = dlib.get_frontal_face_detector()
        self._landmarks = dlib.shape_predictor(str(models / "shape_predictor_5_face_landmarks.dat"))
        self._network = dlib.face_recognition_model_v1(str(models / f"{EMBEDDER}.dat"))

    def __call__(self, image: Image.Image) -> np.ndarray:
        pixels = np.array(image.convert("RGB"))
        # Where no face is found, the usual place of an aligned one is used, so that all count.
        usual = np.array([0.15, 0.35, 0.85, 0.9]) * np.tile(image.size, 2)
        faces = self._detect(pixels) or [self._dlib.rectangle(*map(int, usual))]
        landmarks = self._landmarks(pixels, max(faces, key=lambda face: face.area()))
        return np.array(self._network.compute_face_descriptor(pixels, landmarks))


def identify(probes: np.ndarray, photos: np.ndarray) -> Identification:
    """Row i of both is the same person. A tie counts against the probe."""
    distances = cdist(probes, photos)
    own = distances.diagonal()
    ranks = (distances <= own[:, None]).sum(1)
    return Identification(float(np.mean(ranks == 1)), float(np.mean(ranks <= 5)), float(own.mean()))
