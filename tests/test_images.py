import io

import numpy as np
import pytest
from PIL import Image, ImageOps

from tests.support import grey_levels_apart, save
from tfs2f import Tfs2fError
from tfs2f.images import SAMPLE_SKETCH, fit_on_paper, images_in, read_image, sketch_to_array

SKETCH = Image.open(SAMPLE_SKETCH).convert("L")


def ink_on_clear_canvas():
    canvas = Image.new("RGBA", SKETCH.size, "black")
    canvas.putalpha(ImageOps.invert(SKETCH))
    return canvas


def sideways_exif():
    exif = Image.Exif()
    exif[0x0112] = 6
    return exif


@pytest.mark.parametrize(
    ("image", "options"),
    [
        (ink_on_clear_canvas(), {"format": "PNG"}),
        (Image.fromarray(np.asarray(SKETCH).astype(np.uint16) * 257), {"format": "PNG"}),
        (SKETCH.convert("CMYK"), {"format": "TIFF"}),
        (SKETCH.convert("P"), {"format": "GIF"}),
        (
            SKETCH.rotate(90, expand=True),
            {"format": "JPEG", "quality": 98, "exif": sideways_exif()},
        ),
    ],
    ids=["transparent", "16-bit", "cmyk", "palette", "exif"],
)
def test_files_as_people_save_them_read_like_the_clean_one(image, options):
    file = io.BytesIO()
    image.save(file, **options)
    assert grey_levels_apart(read_image(file.getvalue()).convert("L"), SKETCH) < 1


@pytest.mark.parametrize("content", [b"", b"words", SAMPLE_SKETCH.read_bytes()[:2000]])
def test_an_unreadable_file_is_named(tmp_path, content):
    (tmp_path / "bad.png").write_bytes(content)
    with pytest.raises(Tfs2fError, match="bad.png"):
        read_image(tmp_path / "bad.png")


def test_listing_passes_over_leftovers(tmp_path):
    wanted = [save(SKETCH, tmp_path / name) for name in ("a.JPG", "inner/b.png")]
    for name in ("._a.jpg", "__MACOSX/a.jpg", ".cache/a.jpg"):
        save(SKETCH, tmp_path / name)
    (tmp_path / "Thumbs.db").touch()
    assert images_in(tmp_path) == wanted


def test_fitting_pads_with_white_and_does_not_stretch():
    fitted = np.asarray(fit_on_paper(Image.new("L", (400, 200), 0), (200, 250)))
    assert fitted.shape == (500, 400)
    assert (fitted[150:350] == 0).all()
    assert (fitted[:150] == 255).all() and (fitted[350:] == 255).all()


def test_a_generators_input_is_grey_and_within_0_and_1():
    values = sketch_to_array(SKETCH.convert("RGB"), 256)
    assert values.shape == (256, 256, 1) and values.dtype == np.float32
    assert 0 <= values.min() < 0.2 and 0.95 < values.max() <= 1
