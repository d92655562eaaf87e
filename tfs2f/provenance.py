"""Marking a photo as generated, and the record of how it was made."""

import io
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np
import PIL
from PIL import Image, PngImagePlugin

from tfs2f.files import sha256
from tfs2f.version import __version__

RECORD_FORMAT_VERSION = 2
NOTICE = "Generated from a sketch. An illustration, not evidence of identity."
SOURCE_TYPE = "http://cv.iptc.org/newscodes/digitalsourcetype/trainedAlgorithmicMedia"
PNG_HEADER_LENGTH = 33  # the signature and IHDR, which any other chunk must follow

_XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description rdf:about="" xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"'
    f' Iptc4xmpExt:DigitalSourceType="{SOURCE_TYPE}"/>'
    "</rdf:RDF></x:xmpmeta>"
)
# Pillow ignores `xmp` for PNG, where it has to be a text chunk.
_CHUNKS = PngImagePlugin.PngInfo()
_CHUNKS.add_itxt("XML:com.adobe.xmp", _XMP)
_CHUNKS.add_text("Description", NOTICE)


class GeneratedPhoto(Image.Image):
    """A Pillow image whose `save` writes the mark into PNG, JPEG and WebP files.

    `making` holds the `alignment`, the `seed`, and what was `described` and `guessed`.
    """

    making: dict[str, Any]

    def save(
        self, fp: str | bytes | Path | IO[bytes] | Any, format: str | None = None, **params: Any
    ) -> None:
        super().save(fp, format, **{"pnginfo": _CHUNKS, "xmp": _XMP.encode()} | params)

    def to_png(self) -> bytes:
        png = io.BytesIO()
        # Runs are all that deflate finds in a photo, and looking for more takes twice as long.
        self.save(png, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
        return png.getvalue()


def mark(image: Image.Image, making: dict[str, Any]) -> GeneratedPhoto:
    image.__class__ = GeneratedPhoto  # Pillow has no public way to construct a subclass
    assert isinstance(image, GeneratedPhoto)
    image.making = making
    return image


def png_mark() -> bytes:
    """The mark as PNG chunks, for the server and the app to put in after the header."""
    chunks = io.BytesIO()
    for kind, content, _ in _CHUNKS.chunks:
        PngImagePlugin.putchunk(chunks, kind, content)
    return chunks.getvalue()


def record_head(model_name: str, model_sha256: str, aligner_sha256: str | None) -> dict[str, Any]:
    """What all the records of one model share. None holds a path, so each can travel."""
    return {
        "format_version": RECORD_FORMAT_VERSION,
        "generated": True,
        "notice": NOTICE,
        "tfs2f": __version__,
        "model": {"name": model_name, "sha256": model_sha256, "aligner_sha256": aligner_sha256},
    }


def record(
    head: dict[str, Any], sketch: dict[str, Any], png: bytes, making: dict[str, Any]
) -> dict[str, Any]:
    import ai_edge_litert

    libraries = {"litert": ai_edge_litert, "numpy": np, "pillow": PIL}
    versions = {name: library.__version__ for name, library in libraries.items()}
    return (
        head | {"libraries": versions, "sketch": sketch, "photo": {"sha256": sha256(png)}} | making
    )
