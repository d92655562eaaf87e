import numpy as np
import pytest
import skimage.data
from PIL import Image, ImageDraw, ImageOps

from tests.support import SKETCH, grey_levels_apart, on_desk
from tfs2f import NoFaceError
from tfs2f.aligning import fit_on_square
from tfs2f.frame import LANDMARKS
from tfs2f.networks.aligner import Aligner


@pytest.mark.parametrize(("scale", "degrees"), [(0.3, 0), (1, 0), (0.6, 90), (0.6, 180), (1, 270)])
def test_the_eyes_are_found_at_any_size_and_turn(translator, scale, degrees):
    eyes, (width, height) = LANDMARKS[:2] * 2 * scale, np.array(SKETCH.size) * scale
    for _ in range(degrees // 90):
        eyes, width, height = np.c_[eyes[:, 1], width - eyes[:, 0]], height, width
    found = translator.aligner(on_desk(SKETCH, degrees, scale))
    assert np.abs(found.landmarks[:2] - eyes - (150, 100)).max() < 0.05 * 100 * scale


def test_eyes_drawn_far_apart_shrink_the_head_only_half_as_much(translator):
    # The sample's face is long, and has the frame's proportions when it is a tenth wider.
    usual, wide = (translator.aligner(SKETCH.resize((width, 500))) for width in (440, 528))
    assert wide.eye_distance / usual.eye_distance == pytest.approx(1.2**0.5, abs=0.025)


def test_a_shadow_on_grey_paper_is_evened_out(translator):
    light = np.interp(np.arange(SKETCH.width), (100, 300), (0.45, 0.8))
    dim = Image.fromarray((np.asarray(SKETCH) * light).astype(np.uint8))
    clean, evened = (translator.aligner(one).sketch for one in (SKETCH, dim))
    assert grey_levels_apart(clean, evened) < 8 and np.median(evened[:15]) == 255


def test_light_lines_on_a_dark_canvas_come_out_dark_on_white(translator):
    clean, dark = (translator.aligner(one) for one in (SKETCH, ImageOps.invert(SKETCH)))
    assert np.abs(dark.landmarks - clean.landmarks).max() < 0.04 * clean.eye_distance
    assert np.mean(dark.sketch) == pytest.approx(np.mean(clean.sketch), abs=6)


def text_page():
    page = Image.new("L", (600, 800), 255)
    ImageDraw.Draw(page).text(
        (40, 40), "Statement of the witness, taken at 10:05.\n" * 22, 0, font_size=26
    )
    return page


def house():
    page = Image.new("L", (400, 400), 255)
    pen = ImageDraw.Draw(page)
    for box in (
        (90, 170, 310, 350),
        (120, 200, 165, 240),
        (235, 200, 280, 240),
        (180, 280, 220, 350),
    ):
        pen.rectangle(box, width=3, outline=0)
    pen.line((75, 170, 200, 60, 325, 170), 0, 3)
    return page


@pytest.mark.parametrize(
    "page",
    [
        text_page(),
        house(),
        Image.fromarray(skimage.data.horse()),
        Image.fromarray(skimage.data.rocket()),
        Image.new("L", (1, 1)),
        Image.new("L", (3000, 2), 255),
    ],
    ids=["text", "house", "horse", "rocket", "a dot", "a thread"],
)
def test_what_is_not_a_face_is_refused(translator, page):
    with pytest.raises(NoFaceError):
        translator.aligner(page)


def test_the_shipped_tflite_is_the_shipped_keras_aligner(translator):
    page = on_desk(SKETCH, 20)
    found = Aligner.trained()(fit_on_square(page)[0][None])
    assert grey_levels_apart(found["sketch"][0], translator.aligner(page).sketch) < 1
