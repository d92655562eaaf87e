import io
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from tests.support import drawn_pair
from tfs2f import Tfs2fError, Translator
from tfs2f.bundle import shipped_models
from tfs2f.images import SAMPLE_SKETCH


@pytest.fixture(scope="module")
def translator():
    return Translator.load()


@pytest.fixture
def bundle(tmp_path):
    return shutil.copytree(shipped_models()["cuhk"], tmp_path / "copy")


def test_the_sample_becomes_a_face_with_dark_hair_before_a_blue_wall(translator):
    photo = np.asarray(translator.translate(SAMPLE_SKETCH), int)
    assert photo.shape == (250, 200, 3)
    cheek, hair, wall = photo[155, 70], photo[60, 70], photo[10, 10]
    assert cheek[0] > cheek[2] + 30 and hair.max() < 100 and wall[2] > wall[0] + 50


def test_a_path_bytes_and_an_image_give_the_same_photo(translator):
    sources = (str(SAMPLE_SKETCH), SAMPLE_SKETCH.read_bytes(), Image.open(SAMPLE_SKETCH))
    assert len({translator.translate(source).tobytes() for source in sources}) == 1


def test_only_an_aligned_sketch_keeps_its_size(translator):
    sketch, _ = drawn_pair(0, (310, 120))
    assert translator.translate(sketch, aligned=True).size == (310, 120)
    assert translator.translate(sketch).size == (200, 250)


def test_threads_do_not_mix_up_photos(translator):
    sketches = [drawn_pair(seed)[0] for seed in range(12)]
    with ThreadPoolExecutor(4) as pool:
        together = [photo.tobytes() for photo in pool.map(translator.translate, sketches)]
    assert together == [translator.translate(sketch).tobytes() for sketch in sketches]


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP"])
def test_a_saved_photo_is_marked_as_generated(translator, kind):
    file = io.BytesIO()
    translator.translate(SAMPLE_SKETCH).save(file, kind)
    assert b"trainedAlgorithmicMedia" in Image.open(file).info["xmp"]


def test_a_damaged_bundle_is_refused(bundle):
    (bundle / "generator.tflite").write_bytes(b"TFL3")
    with pytest.raises(Tfs2fError, match="generator.tflite is damaged"):
        Translator.load(bundle)


def test_a_newer_bundle_is_refused(bundle):
    (bundle / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(Tfs2fError, match="newer tfs2f"):
        Translator.load(bundle)


def test_an_unknown_model_lists_the_shipped_ones():
    with pytest.raises(Tfs2fError, match=r"nope is not a shipped model \(cuhk\)"):
        Translator.load("nope")
