import numpy as np
import pytest

from tfs2f.data.complexion import darkened, skin_colour
from tfs2f.data.regions import Region
from tfs2f.frame import BACKDROP

BROWN = np.float32([0.5, 0.33, 0.25])
CHEEK, SHADOW, HAIR = np.s_[110:150, 90:170], np.s_[160:170, 110:150], np.s_[30:60, 70:190]


def person(skin=(240, 210, 180)):
    """A square face under hair that runs from black to the skin's colour."""
    photo = np.full((256, 256, 3), BACKDROP, np.uint8)
    labels = np.full((256, 256), 1 << Region.BACKGROUND, np.uint8)
    photo[20:220, 60:200], labels[20:220, 60:200] = skin, 1 << Region.ALL_SKIN
    labels[20:70, 60:200] = 1 << Region.HAIR
    labels[CHEEK] |= 1 << Region.SKIN
    photo[SHADOW] = photo[SHADOW] * 0.8
    photo[HAIR] = np.linspace(0, skin, 120)
    return photo, labels


def test_bright_skin_takes_the_colour_with_deeper_shadows_and_the_backdrop_stays():
    photo, labels = person()
    result = darkened(photo, labels, BROWN)
    assert skin_colour(result, labels) == pytest.approx(BROWN, abs=0.015)
    assert 0.6 < result[SHADOW].mean() / result[CHEEK].mean() < 0.75
    assert np.all(result[labels == 1 << Region.BACKGROUND] == BACKDROP)


def test_a_highlight_keeps_more_of_its_light_than_the_skin_around_it():
    photo, labels = person()
    shine = np.s_[84:90, 125:135]
    photo[shine] = (250, 230, 215)
    result = darkened(photo, labels, BROWN)
    assert result[shine].mean() - result[CHEEK].mean() > photo[shine].mean() - photo[CHEEK].mean()


def test_the_whites_of_the_eyes_end_up_lighter_than_the_skin_and_the_irises_darker():
    photo, labels = person()
    eye, iris, white = np.s_[90:100, 80:110], np.s_[93:97, 92:98], np.s_[93:97, 83:88]
    photo[eye], labels[eye] = (200, 185, 170), 1 << Region.WHITES
    photo[90:100, 90:100] = 50
    result = darkened(photo, labels, BROWN)
    assert result[white].mean() > 1.3 * result[CHEEK].mean()
    assert result[iris].mean() < 25


def test_lighter_strands_of_hair_stay_lighter():
    strands = darkened(*person(), BROWN)[HAIR][15, ::8].mean(-1)
    assert np.diff(strands).min() > 4


@pytest.mark.parametrize(
    ("skin", "colour"),
    [
        ((150, 110, 90), BROWN),
        ((240, 210, 180), np.float32([1, 0.9, 0.8])),
        ((240, 210, 180), None),
    ],
)
def test_dark_skin_is_kept_and_so_is_any_for_a_bright_or_unknown_colour(skin, colour):
    photo, labels = person(skin)
    np.testing.assert_array_equal(darkened(photo, labels, colour), photo)


def test_a_photo_without_labelled_skin_is_kept():
    photo, labels = person()
    np.testing.assert_array_equal(darkened(photo, labels * 0, BROWN), photo)
