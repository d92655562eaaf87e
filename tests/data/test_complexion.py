import numpy as np
import pytest

from tfs2f.data.complexion import darkened, skin_tones
from tfs2f.data.regions import Region
from tfs2f.frame import BACKDROP

BROWN = (128, 84, 64)
CHEEK, SHADOW, HAIR = np.s_[110:150, 90:170], np.s_[160:185, 100:160], np.s_[30:60, 70:190]


def person(skin=(240, 210, 180), shade=0.8):
    """A square face under hair that runs from black to the skin's colour."""
    photo = np.full((256, 256, 3), BACKDROP, np.uint8)
    labels = np.full((256, 256), 1 << Region.BACKGROUND, np.uint8)
    photo[20:220, 60:200], labels[20:220, 60:200] = skin, 1 << Region.ALL_SKIN
    labels[20:70, 60:200] = 1 << Region.HAIR
    photo[SHADOW] = photo[SHADOW] * shade
    photo[HAIR] = np.linspace(0, skin, 120)
    return photo, labels


def tones(skin=BROWN, shade=0.8):
    return skin_tones(*person(skin, shade))


@pytest.mark.parametrize("shade", [0.65, 0.9])
def test_bright_skin_takes_the_others_colour_and_depth_of_shadow_and_the_backdrop_stays(shade):
    photo, labels = person()
    result = darkened(photo, labels, tones(shade=shade))
    assert result[CHEEK].mean((0, 1)) == pytest.approx(BROWN, abs=3)
    assert result[SHADOW].mean() / result[CHEEK].mean() == pytest.approx(shade, abs=0.05)
    assert np.all(result[labels == 1 << Region.BACKGROUND] == BACKDROP)


def test_a_harsh_light_in_the_other_photo_is_not_copied():
    result = darkened(*person(), tones(shade=0.1))
    assert result[SHADOW].mean() / result[CHEEK].mean() > 0.5


def test_a_highlight_keeps_more_of_its_light_than_the_skin_around_it():
    photo, labels = person()
    shine = np.s_[84:90, 125:135]
    photo[shine] = (250, 230, 215)
    result = darkened(photo, labels, tones())
    assert result[shine].mean() - result[CHEEK].mean() > photo[shine].mean() - photo[CHEEK].mean()


def test_the_whites_of_the_eyes_end_up_lighter_than_the_skin_and_the_irises_darker():
    photo, labels = person()
    eye, iris, white = np.s_[90:100, 80:110], np.s_[93:97, 92:98], np.s_[93:97, 83:88]
    photo[eye], labels[eye] = (200, 185, 170), 1 << Region.WHITES
    photo[90:100, 90:100] = 50
    result = darkened(photo, labels, tones())
    assert result[white].mean() > 1.3 * result[CHEEK].mean()
    assert result[iris].mean() < 25


def test_lighter_strands_of_hair_stay_lighter():
    strands = darkened(*person(), tones())[HAIR][15, ::8].mean(-1)
    assert np.diff(strands).min() > 4


@pytest.mark.parametrize(
    ("skin", "other"), [((150, 110, 90), BROWN), ((240, 210, 180), (255, 230, 204))]
)
def test_dark_skin_is_kept_and_so_is_any_for_bright_tones(skin, other):
    photo, labels = person(skin)
    np.testing.assert_array_equal(darkened(photo, labels, tones(other)), photo)


def test_a_photo_without_labelled_skin_is_kept():
    photo, labels = person()
    np.testing.assert_array_equal(darkened(photo, labels * 0, tones()), photo)
