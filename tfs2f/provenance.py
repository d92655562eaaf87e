"""Marking a photo as generated, and the record of how it was made."""

from pathlib import Path
from typing import IO, Any

from PIL import Image, PngImagePlugin

from tfs2f.files import sha256
from tfs2f.version import __version__

RECORD_FORMAT_VERSION = 1
NOTICE = "Generated from a sketch. An illustration, not evidence of identity."
SOURCE_TYPE = "http://cv.iptc.org/newscodes/digitalsourcetype/trainedAlgorithmicMedia"

_XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description rdf:about="" xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"'
    f' Iptc4xmpExt:DigitalSourceType="{SOURCE_TYPE}"/>'
    "</rdf:RDF></x:xmpmeta>"
)


class GeneratedPhoto(Image.Image):
    """A Pillow image whose `save` writes the mark into PNG, JPEG and WebP files."""

    def save(
        self, fp: str | bytes | Path | IO[bytes] | Any, format: str | None = None, **params: Any
    ) -> None:
        # Pillow ignores `xmp` for PNG, where it has to be a text chunk.
        chunks = PngImagePlugin.PngInfo()
        chunks.add_itxt("XML:com.adobe.xmp", _XMP)
        chunks.add_text("Description", NOTICE)
        super().save(fp, format, **{"pnginfo": chunks, "xmp": _XMP.encode()} | params)


def mark(image: Image.Image) -> GeneratedPhoto:
    image.__class__ = GeneratedPhoto  # Pillow has no public way to construct a subclass
    assert isinstance(image, GeneratedPhoto)
    return image


def record(
    sketch: bytes, photo: bytes, model_name: str, model_sha256: str, aligned: bool
) -> dict[str, Any]:
    """Holds hashes, and no path or name, so that it can travel with the photo."""
    return {
        "format_version": RECORD_FORMAT_VERSION,
        "generated": True,
        "notice": NOTICE,
        "tfs2f": __version__,
        "model": {"name": model_name, "sha256": model_sha256},
        "sketch": {"sha256": sha256(sketch), "aligned": aligned},
        "photo": {"sha256": sha256(photo)},
    }
