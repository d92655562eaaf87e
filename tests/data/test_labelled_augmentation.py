import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.support import SKETCH, save
from tfs2f.data import spectacles
from tfs2f.data.augmentation import Augmentation
from tfs2f.data.examples import Examples
from tfs2f.data.lips import paler
from tfs2f.data.pairs import Pair, Picture
from tfs2f.data.pipeline import Batches
from tfs2f.data.regions import Region
from tfs2f.frame import FRAME
from tfs2f.images import sketch_to_array

SKIN, LIPSTICK = (220, 170, 140), (190, 40, 50)
BRIGHT, DARK = (240, 210, 180), (120, 80, 60)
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


@pytest.fixture
def joined(tmp_path):
    """A batch from one bright pair and nine dark ones of another set. Each sketch has one line."""
    sketch = Image.new("L", FRAME, 255)
    sketch.paste(60, (0, 120, 200, 130))
    labels = Image.new("L", FRAME, 1 << Region.SKIN | 1 << Region.ALL_SKIN)
    images = (sketch, labels, *(Image.new("RGB", FRAME, one) for one in (BRIGHT, DARK)))
    sketch, labels, bright, dark = (
        Picture(save(one, tmp_path / f"{index}.png")) for index, one in enumerate(images)
    )
    pairs = [Pair(f"wild/{index}", sketch, dark, labels=labels) for index in range(9)]
    pairs.append(Pair("studio/0", sketch, bright, labels=labels))

    def made(count, **settings):
        still = Augmentation(degrees=0, shift=0, flip=False, **settings)
        batches = Batches(pairs, count, still, 64, 0, True, [lambda grey: grey * 0 + 0.5])
        return next(batches.dataset().as_numpy_iterator())

    return made


def test_a_small_set_is_repeated_and_made_up_sketches_count_apart(joined):
    assert joined(10)[2]["set"].sum(0).tolist() == [1, 9, 0, 0]
    assert joined(12, least_set_share=0.3)[2]["set"].sum(0).tolist() == [3, 9, 0, 0]
    assert joined(13, least_set_share=0.9)[2]["set"].sum(0).tolist() == [4, 9, 0, 0]
    assert joined(10, strokes={"filtered": 0.999})[2]["set"].sum(0).tolist() == [0, 0, 0, 10]


def test_a_darkened_photo_is_marked_and_described_by_its_new_colour(joined):
    for chance, expected in ((0, BRIGHT), (1, DARK)):
        labels = joined(26, least_set_share=0.9, darkened=chance)[2]
        skins = labels["colours"][labels["set"][:, 0] == 1, 0] * 255
        assert np.median(skins, 0) == pytest.approx(expected, abs=3)
        assert labels["darkened"][labels["set"][:, 0] == 1].tolist() == list(skins[:, 0] < 200)
        assert not labels["darkened"][labels["set"][:, 1] == 1].any()


def test_a_pair_without_labelled_skin_gives_no_tones(tmp_path):
    images = [Image.new("RGB", FRAME, one) for one in (BRIGHT, DARK)]
    images += [Image.new("L", FRAME, one) for one in (1 << Region.ALL_SKIN, 0)]
    bright, dark, skin, nothing = (
        Picture(save(one, tmp_path / f"{index}.png")) for index, one in enumerate(images)
    )
    pairs = [Pair("0", bright, bright, labels=skin), Pair("1", dark, dark, labels=nothing)]
    pixels = Examples(pairs, 16, Augmentation(darkened=1), 64, 0, True, 0)(0)["pixels"]
    assert sorted(map(tuple, pixels[:, 32, 32, 1:4])) == [DARK] * 8 + [BRIGHT] * 8


def test_a_lined_redrawing_has_the_pairs_own_lines_and_less_of_the_artists_shade(joined):
    plain, lined = (
        np.median(joined(10, strokes={"redrawn": 0.999, "lined": share})[0], 0)[[20, 32], 32, 0]
        for share in (0, 0.999)
    )
    assert plain[0] == pytest.approx(plain[1], abs=0.01)
    assert lined[0] > plain[0] + 0.1 and lined[1] < lined[0] / 2
