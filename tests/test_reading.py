import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from tests.support import (
    ROOT,
    SKETCH,
    encoded,
    grey_levels_apart,
    ink_on_clear_canvas,
    png_header,
    save,
    turned_with_exif,
)
from tfs2f import Tfs2fError
from tfs2f.data.framing import frame_pair
from tfs2f.data.pairs import Pair, Picture
from tfs2f.reading import images_in, read_image

PIXELS = np.asarray(SKETCH)
DEEP = Image.fromarray(PIXELS.astype(np.uint16) * 257)
FILES = {
    **{f"exif-{way}": lambda way=way: turned_with_exif(SKETCH, way) for way in range(1, 9)},
    "on its side": lambda: encoded(SKETCH.rotate(90, expand=True)),
    "on its other side": lambda: encoded(SKETCH.rotate(270, expand=True)),
    "upside down": lambda: encoded(SKETCH.rotate(180)),
    "transparent": lambda: encoded(ink_on_clear_canvas(SKETCH)),
    "transparent webp": lambda: encoded(ink_on_clear_canvas(SKETCH), "WEBP", lossless=True),
    "palette": lambda: encoded(SKETCH.convert("RGB").quantize(64)),
    "gif": lambda: encoded(SKETCH, "GIF"),
    "cmyk jpeg": lambda: encoded(SKETCH.convert("CMYK"), "JPEG", quality=92),
    "cmyk tiff": lambda: encoded(SKETCH.convert("CMYK"), "TIFF"),
    "1-bit": lambda: encoded(
        SKETCH.resize((2000, 2500)).convert("1"), "TIFF", compression="group4"
    ),
    "16-bit png": lambda: encoded(DEEP),
    "16-bit tiff": lambda: encoded(DEEP, "TIFF"),
    "float tiff": lambda: encoded(Image.fromarray(PIXELS / np.float32(255)), "TIFF"),
    "bmp": lambda: encoded(SKETCH, "BMP"),
    "webp": lambda: encoded(SKETCH, "WEBP", quality=90),
    "avif": lambda: encoded(SKETCH, "AVIF", quality=90),
    "heic": lambda: (ROOT / "tests/sample-sketch.heic").read_bytes(),
    "pdf": lambda: encoded(SKETCH, "PDF", quality=92),
    "48 megapixels": lambda: encoded(SKETCH.resize((6200, 7750)), "JPEG"),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_file_as_people_bring_it_gives_the_clean_ones_photo(translator, kind, tmp_path):
    path = tmp_path / "wrong-extension.JPG"
    path.write_bytes(FILES[kind]())
    assert grey_levels_apart(translator.translate(path), translator.translate(SKETCH)) < 4

    # What training would get from it.
    clean = Picture(save(SKETCH, tmp_path / "clean.png"))
    framed = [
        frame_pair(Pair("", one, clean), translator.aligner, False)
        for one in (Picture(path), clean)
    ]
    assert grey_levels_apart(*(translator.translate(one.sketch, True) for one in framed)) < 4


@pytest.mark.parametrize(
    "array",
    [
        PIXELS,
        PIXELS[..., None],
        np.dstack([PIXELS] * 3),
        PIXELS / 255,
        PIXELS.astype(np.uint16) * 257,
    ],
    ids=["grey", "one channel", "rgb", "float", "uint16"],
)
def test_an_array_reads_like_its_file(array):
    assert grey_levels_apart(read_image(array).convert("L"), SKETCH) == 0


@pytest.mark.parametrize(
    "array",
    [PIXELS * 1.0, PIXELS.ravel(), np.zeros((0, 4), np.uint8), np.zeros((4, 4, 7), np.uint8)],
)
def test_an_array_that_is_no_picture_is_refused(array):
    with pytest.raises(Tfs2fError, match="Cannot read the given image"):
        read_image(array)


def test_the_limit_lies_above_the_largest_cameras():
    with pytest.raises(Tfs2fError, match="truncated"):
        read_image(png_header(16320, 12240))
    with pytest.raises(Tfs2fError, match="more than 260 megapixels"):
        read_image(png_header(17000, 16000))


@given(
    arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=9)),
    st.sampled_from(["L", "RGB", "RGBA", "LA", "P"]),
    st.sampled_from(["PNG", "TIFF"]),
)
def test_lossless_files_come_back_whole(pixels, mode, kind):
    file = encoded(Image.fromarray(pixels).convert(mode), kind)
    np.testing.assert_array_equal(read_image(file).convert("L"), pixels)


@pytest.mark.filterwarnings("ignore")
@given(st.sampled_from(["PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "PDF"]), st.data())
def test_a_damaged_file_gives_a_picture_or_one_sentence(kind, data):
    file = bytearray(encoded(SKETCH.resize((24, 30)), kind))
    file[data.draw(st.integers(0, len(file) - 1))] = data.draw(st.integers(0, 255))
    try:
        assert read_image(bytes(file[: data.draw(st.integers(0, 2 * len(file)))])).mode in (
            "L",
            "RGB",
        )
    except Tfs2fError as error:
        assert str(error).startswith("Cannot read the given image: ") and "\n" not in str(error)


def test_listing_passes_over_leftovers(tmp_path):
    wanted = [save(SKETCH, tmp_path / name) for name in ("a.JPG", "inner/b.png")]
    for name in ("._a.jpg", "__MACOSX/a.jpg", ".cache/a.jpg"):
        save(SKETCH, tmp_path / name)
    (tmp_path / "Thumbs.db").touch()
    assert images_in(tmp_path) == wanted
