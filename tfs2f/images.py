"""Finding, reading and framing images: the one path that training and translating share."""

import io
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from tfs2f.errors import Tfs2fError

ImageSource = str | os.PathLike[str] | bytes | Image.Image
Size = tuple[int, int]  # width, height

SAMPLE_SKETCH = Path(__file__).with_name("sample-sketch.png")  # of a fictional face

# Pillow opens some other formats by running Ghostscript on them.
FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF", "PPM")
SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp", ".gif"),
    *(".pgm", ".ppm", ".pbm"),
    *(".heic", ".heif", ".avif"),  # not decoded, but reported instead of passed over
}


def images_in(folder: Path) -> list[Path]:
    """The image files at any depth, without hidden files and archivers' leftovers."""
    if not folder.is_dir():
        raise Tfs2fError(f"{folder} is not a folder.")
    found = []
    for parent, folders, files in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        paths = (Path(parent, name) for name in files if not name.startswith("."))
        found += [path for path in paths if path.suffix.lower() in SUFFIXES]
    if not found:
        raise Tfs2fError(f"{folder} holds no images.")
    return sorted(found)


def read_image(source: ImageSource) -> Image.Image:
    """The image as a viewer shows it: upright, on white where transparent, in mode L or RGB."""
    if isinstance(source, Image.Image):
        return _as_viewed(source)
    name = "the given bytes" if isinstance(source, bytes) else source
    try:
        file = io.BytesIO(source) if isinstance(source, bytes) else source
        with Image.open(file, formats=FORMATS) as image:
            return _as_viewed(image)
    except UnidentifiedImageError as error:
        raise Tfs2fError(
            f"Cannot read {name}: it is not a JPEG, PNG, TIFF, BMP, WebP, GIF or PNM image."
        ) from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise Tfs2fError(f"Cannot read {name}: {reason.rstrip('.')}.") from error


def _as_viewed(image: Image.Image) -> Image.Image:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # convert() would clip 16-bit scans to white
        image = Image.fromarray((np.asarray(image) / 257).round().clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image if image.mode in ("L", "RGB") else image.convert("RGB")


def resize(image: Image.Image, size: Size) -> Image.Image:
    return image.resize(size, Image.Resampling.LANCZOS)


def fit_on_paper(sketch: Image.Image, frame: Size) -> Image.Image:
    """The whole sketch, undistorted and centred, on white paper of the frame's proportions."""
    scale = max(sketch.width / frame[0], sketch.height / frame[1])
    # Past a few times the frame, more pixels only cost time and memory.
    scale = min(max(scale, 1), 4)
    paper = (round(frame[0] * scale), round(frame[1] * scale))
    return ImageOps.pad(sketch.convert("L"), paper, Image.Resampling.LANCZOS, color="white")


def sketch_to_array(sketch: Image.Image, side: int) -> np.ndarray:
    """A generator's input: grey, side × side × 1, in [0, 1]."""
    return np.asarray(resize(sketch.convert("L"), (side, side)), np.float32)[..., None] / 255


def array_to_photo(values: np.ndarray, size: Size) -> Image.Image:
    """A generator's output, in [0, 1], as an image of the given size."""
    return resize(Image.fromarray((values.clip(0, 1) * 255).round().astype(np.uint8)), size)


def contact_sheet(rows: Sequence[Sequence[Image.Image]], cell: Size) -> Image.Image:
    sheet = Image.new("RGB", (cell[0] * max(map(len, rows)), cell[1] * len(rows)), "white")
    for y, row in enumerate(rows):
        for x, image in enumerate(row):
            sheet.paste(resize(image, cell), (x * cell[0], y * cell[1]))
    return sheet
