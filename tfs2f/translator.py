"""Sketch in, photo out, on LiteRT."""

from typing import Self

from PIL import Image

from tfs2f.bundle import DEFAULT_MODEL, Bundle, ModelName
from tfs2f.files import sha256
from tfs2f.images import ImageSource, array_to_photo, fit_on_paper, read_image, sketch_to_array
from tfs2f.provenance import GeneratedPhoto, mark
from tfs2f.runtime import Graph


class Translator:
    """A loaded model. One instance can serve several threads."""

    def __init__(self, bundle: Bundle, threads: int | None = None) -> None:
        self.info = bundle.info
        self.sha256 = sha256(bundle.generator)
        self._generator = Graph(bundle.generator, threads)

    @classmethod
    def load(cls, model: ModelName = DEFAULT_MODEL, threads: int | None = None) -> Self:
        """`model` is a shipped name, a run folder or an export."""
        return cls(Bundle.load(model), threads)

    def translate(self, sketch: ImageSource, aligned: bool = False) -> GeneratedPhoto:
        """The photo for a sketch given as a path, encoded bytes or a Pillow image.

        The sketch is fitted, undistorted, into the model's frame, and the photo has the frame's
        size. With `aligned` the sketch is that frame already, and the photo has the sketch's size.
        """
        page: Image.Image = read_image(sketch)
        size = page.size if aligned else self.info.frame
        framed = page if aligned else fit_on_paper(page, size)
        values = self._generator(sketch_to_array(framed, self._generator.side))
        return mark(array_to_photo(values, size))
