import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from tests.support import SKETCH, grey_levels_apart, on_desk
from tfs2f import NoFaceError, Translator
from tfs2f.description import WORDS, rgb
from tfs2f.images import SAMPLE_SKETCH

# Places on the sample's photo.
CHEEK, HAIR, IRIS = np.s_[143:153, 68:80], np.s_[48:62, 65:90], np.s_[125:128, 72:79]
BACKDROP = np.s_[:20, :30]


def pixels(translator, **options):
    return np.asarray(translator.translate(SKETCH, **options), float)


def test_cuhk_gives_the_sample_dark_hair_and_a_blue_wall():
    photo = np.asarray(Translator.load("cuhk").translate(on_desk(SKETCH, 10)), int)
    assert photo.shape == (250, 200, 3)
    cheek, hair, wall = photo[155, 70], photo[60, 70], photo[10, 10]
    assert cheek[0] > cheek[2] + 30 and hair.max() < 100 and wall[2] > wall[0] + 50


def test_a_path_bytes_an_image_and_an_array_give_the_same_photo(translator):
    sources = (str(SAMPLE_SKETCH), SAMPLE_SKETCH.read_bytes(), SKETCH, np.asarray(SKETCH))
    assert len({translator.translate(source).tobytes() for source in sources}) == 1


def test_only_an_aligned_sketch_keeps_its_size(translator):
    assert translator.translate(SKETCH, aligned=True).size == SKETCH.size
    assert translator.translate(SKETCH).size == (200, 250)


@pytest.mark.parametrize("aligned", [False, True])
def test_a_blank_page_never_becomes_a_person(translator, aligned):
    with pytest.raises(NoFaceError, match="no face found"):
        translator.translate(Image.new("L", (200, 250), 250), aligned)


@pytest.mark.parametrize("threads", [1, 2])
def test_threads_do_not_mix_up_photos(threads):
    translator = Translator.load(threads=threads)
    sketches = [on_desk(SKETCH, degrees) for degrees in range(12)]
    with ThreadPoolExecutor(4) as pool:
        together = [photo.tobytes() for photo in pool.map(translator.translate, sketches)]
    assert together == [translator.translate(sketch).tobytes() for sketch in sketches]


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP"])
def test_a_saved_photo_is_marked_as_generated(translator, kind):
    file = io.BytesIO()
    translator.translate(SAMPLE_SKETCH).save(file, kind)
    assert b"trainedAlgorithmicMedia" in Image.open(file).info["xmp"]


def test_the_skin_takes_each_tone(translator):
    for word, code in WORDS["skin"].items():
        cheek = pixels(translator, skin=word)[CHEEK].mean((0, 1))
        assert cheek == pytest.approx(np.array(rgb(code)) * 255, abs=22)


def test_guessed_eyes_are_much_darker_than_the_darkest_skin(translator):
    photo = pixels(translator, skin="very-dark")
    assert photo[IRIS].mean() < 0.6 * photo[CHEEK].mean()


@pytest.mark.parametrize(
    ("feature", "words", "own", "others"),
    [
        ("skin", ("light", "dark"), CHEEK, (HAIR, BACKDROP)),
        ("hair", ("black", "blond"), HAIR, (CHEEK, BACKDROP)),
        ("eyes", ("dark-brown", "blue"), IRIS, (CHEEK, HAIR, BACKDROP)),
    ],
)
def test_a_colour_changes_its_own_region(translator, feature, words, own, others):
    one, other = (pixels(translator, **{feature: word}) for word in words)
    change = np.abs(one - other)
    assert change[own].mean() > 30
    assert max(change[region].mean() for region in others) < change[own].mean() / 6


def test_a_seed_changes_only_what_is_unknown(translator):
    one, again, other = (pixels(translator, skin="tan", seed=seed) for seed in (1, 1, 2))
    assert grey_levels_apart(one, again) == 0
    assert (
        grey_levels_apart(one[CHEEK], other[CHEEK])
        < 12
        < 50
        < grey_levels_apart(one[HAIR], other[HAIR])
    )
    given = {"skin": "tan", "hair": "red", "eyes": "grey"}
    assert grey_levels_apart(*(pixels(translator, **given, seed=seed) for seed in (0, 9))) == 0


def test_describing_the_models_own_guess_gives_the_same_photo(translator):
    guessed = translator.translate(SKETCH)
    assert grey_levels_apart(guessed, pixels(translator, **guessed.making["guessed"])) < 0.5
