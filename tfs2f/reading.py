"""Opening pictures as people bring them: the one path that training and translating share."""

import contextlib
import io
import os
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from tfs2f.errors import Tfs2fError
from tfs2f.images import to_uint8

ImageSource = str | os.PathLike[str] | bytes | Image.Image | np.ndarray

MOST_PIXELS = 260_000_000  # above the 200 megapixels of the largest phone cameras
SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp", ".gif"),
    *(".pgm", ".ppm", ".pbm", ".heic", ".heif", ".avif", ".pdf"),
}
# Pillow opens some other formats by running Ghostscript on them.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF")
_PDF_SIDE = 1536  # pixels along a page's longer side
_pdfium = threading.Lock()  # PDFium is not thread-safe, even across documents

# Pillow warns above this setting and refuses twice as much, which would turn away those cameras.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MOST_PIXELS // 2)
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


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


def name_of(source: ImageSource) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the given image"


def read_image(source: ImageSource) -> Image.Image:
    """The first page, as a viewer shows it: upright, on white where transparent, in L or RGB."""
    with contextlib.closing(read_pages(source)) as pages:  # type: ignore[type-var]
        return next(pages)


def read_pages(source: ImageSource, grey_side: int | None = None) -> Iterator[Image.Image]:
    """With `grey_side`, a JPEG is decoded only in grey, and only as large as that needs."""
    try:
        if isinstance(source, np.ndarray):
            yield _as_viewed(_from_array(source))
        elif isinstance(source, Image.Image):
            yield _as_viewed(source)
        else:
            with io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb") as file:
                yield from _decode(file, grey_side)
    except MemoryError as error:
        raise Tfs2fError(f"Cannot read {name_of(source)}: there is not enough memory.") from error
    except Exception as error:  # decoders meet damage with errors of every kind
        raise Tfs2fError(f"Cannot read {name_of(source)}: {_reason(error)}.") from error


def _reason(error: Exception) -> str:
    if isinstance(error, UnidentifiedImageError):
        return (
            "it is damaged, or not a JPEG, PNG, HEIC, PDF, TIFF, BMP, WebP, AVIF, GIF or PNM file"
        )
    if isinstance(error, Image.DecompressionBombError):
        return f"it has more than {MOST_PIXELS // 10**6} megapixels"
    return (getattr(error, "strerror", None) or str(error) or "it is damaged").strip().rstrip(".")


def _decode(file: io.BufferedIOBase, grey_side: int | None) -> Iterator[Image.Image]:
    start = file.read(12)
    file.seek(0)
    if not start:
        raise ValueError("it is empty")
    if start.startswith(b"%PDF"):
        yield from _pdf_pages(file.read())
        return
    formats: tuple[str, ...] = _FORMATS
    if start[4:8] == b"ftyp":
        import pi_heif

        pi_heif.register_heif_opener()
        formats += ("HEIF",)
    with Image.open(file, formats=formats) as image:  # type: ignore[arg-type]
        # In other formats, further frames are an animation, a depth map or a preview.
        for page in ImageSequence.Iterator(image) if image.format == "TIFF" else [image]:
            if page.width * page.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            if grey_side:
                least = np.array(page.size) * grey_side // max(page.size)
                page.draft("L", tuple(least.clip(1).tolist()))
            yield _as_viewed(page)


def _pdf_pages(content: bytes) -> Iterator[Image.Image]:
    import pypdfium2

    with _pdfium:
        document = pypdfium2.PdfDocument(content)
        count = len(document)
    try:
        for index in range(count):
            with (
                _pdfium,
                contextlib.closing(document[index]) as page,
                contextlib.closing(page.render(_PDF_SIDE / max(page.get_size()))) as bitmap,
            ):
                image = bitmap.to_pil().convert("RGB")
            yield image
    finally:
        with _pdfium:
            document.close()


def _from_array(array: np.ndarray) -> Image.Image:
    if array.dtype == np.uint16:
        array = array / 65535
    if array.dtype.kind in "fb" and array.size and 0 <= array.min() <= array.max() <= 1:
        array = to_uint8(array)
    if array.dtype != np.uint8 or array.ndim not in (2, 3) or not array.size:
        raise ValueError(
            "an array must be height × width (× channels), in uint8, uint16 or floats from 0 to 1"
        )
    return Image.fromarray(array[..., 0] if array.shape[2:] == (1,) else array)


def _as_viewed(image: Image.Image) -> Image.Image:
    image.load()  # some formats apply their orientation themselves
    image = ImageOps.exif_transpose(image)
    if image.mode == "F" or image.mode.startswith("I"):  # convert() would clip these
        values = np.asarray(image, np.float32)
        white = 65535 if image.mode != "F" else 1 if values.max() <= 1 else 255
        image = Image.fromarray((values * (255 / white)).round().clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        image = _on_paper(image.convert("RGBA"))
    return image if image.mode in ("L", "RGB") else image.convert("RGB")


def _on_paper(canvas: Image.Image) -> Image.Image:
    paper = Image.new("RGB", canvas.size, "white")
    paper.paste(canvas, mask=canvas)
    return paper
