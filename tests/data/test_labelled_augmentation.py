import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.support import SKETCH, save
from tfs2f.data import spectacles
from tfs2f.data.augmentation import Augmentation
from tfs2f.data.lips import paler
from tfs2f.data.pairs import Pair, Picture
from tfs2f.data.pipeline import Batches
from tfs2f.data.regions import Region
from tfs2f.frame import FRAME
from tfs2f.images import sketch_to_array

SKIN, LIPSTICK = (220, 170, 140), (190, 40, 50)
MOUTH, COLLAR = (185, 128), (250, 128)  # (y, x) in the square


@pytest.fixture
def batch(tmp_path):
    """Of a blank sketch, whose photo is even skin with red lips and a red collar."""
    photo = Image.new("RGB", FRAME, SKIN)
    for box in ((80, 172, 120, 190), (60, 238, 140, 250)):
        ImageDraw.Draw(photo).rectangle(box, LIPSTICK)
    labels = Image.new("L", FRAME)
    labels.paste(1 << Region.SKIN | 1 << Region.ALL_SKIN, (60, 135, 140, 160))
    images = {"sketch": Image.new("L", FRAME, 255), "photo": photo, "labels": labels}
    files = {name: Picture(save(one, tmp_path / f"{name}.png")) for name, one in images.items()}

    def made(**settings):
        still = Augmentation(degrees=0, shift=0, flip=False, **settings)
        batches = Batches([Pair("pair", **files)], 8, still, labelled=True)
        return next(batches.dataset().as_numpy_iterator())[:2]

    return made


@pytest.mark.parametrize("strokes", [{}, {"outline": 0.999}])
def test_spectacles_are_drawn_where_the_photo_has_them(batch, strokes):
    sketches, photos = batch(spectacles=1, strokes=strokes)
    drawn, worn = 1 - sketches[..., 0], np.abs(photos * 255 - SKIN).mean(-1)
    assert drawn[:, :95].max() < 0.01 and drawn[:, 165:].max() < 0.01
    # Above the eyes only, since a head drawn alone can end anywhere below them.
    for lines, change in zip(drawn[:, :125], worn[:, :125], strict=True):
        assert np.sum(lines > 0.2) > 100
        assert change[lines > 0.2].mean() > 10 * change[lines <= 0.2].mean()


def test_a_face_with_spectacles_gets_no_second_pair():
    sketch = sketch_to_array(SKETCH, 256)
    _, drawing = spectacles.put_on(sketch.repeat(3, -1), np.random.default_rng(0))
    assert not spectacles.wears_some(sketch[..., 0])
    assert spectacles.wears_some(np.minimum(sketch, drawing)[..., 0])


def test_lipstick_comes_off_only_the_lips_and_only_beside_a_made_up_sketch(batch):
    made_up = {"filtered": 0.999}
    kept, own, bared = (
        batch(**settings)[1][0] * 255
        for settings in (
            {"strokes": made_up},
            {"bare_lips": True},
            {"bare_lips": True, "strokes": made_up},
        )
    )
    for colour in (kept[MOUTH], own[MOUTH], bared[COLLAR]):
        assert colour == pytest.approx(LIPSTICK, abs=1)
    assert bared[160, 128] == pytest.approx(SKIN, abs=1)
    red, green, _ = bared[MOUTH]
    assert SKIN[0] / SKIN[1] < red / green < 2


def test_paler_spares_shadows_and_what_is_less_red_than_skin():
    relative = np.float32([[0.4, 0.4, 0.4], [0.8, 1, 1.2], [0.9, 0.5, 0.6]])
    shadow, teeth, lips = np.asarray(paler(relative, 1))
    np.testing.assert_allclose([shadow, teeth], relative[:2])
    assert lips[0] == pytest.approx(lips[1])


def test_the_edge_of_the_sheet_stays_out_of_the_face_and_the_photo(batch):
    sketches, photos = batch(strokes={"edged": 0.999})
    assert sketches.min() < 0.8 and sketches[:, 40:, 40:-40].min() > 0.99
    np.testing.assert_array_equal(photos, batch()[1])
