"""What a served model answers to: `serving_default`, `describe` and `tensors`."""

import keras
import numpy as np
import tensorflow as tf

from tfs2f import description
from tfs2f.converters.chunks import in_chunks
from tfs2f.converters.decoding import read_pages, to_bytes
from tfs2f.converters.serving_generator import for_serving
from tfs2f.description import FEATURES, MOST_SEED, UNKNOWN, Description
from tfs2f.errors import NoFaceError
from tfs2f.frame import LEAST_CONFIDENCE, PAGE_SIDE, SKETCH_SIDE
from tfs2f.images import Size
from tfs2f.networks.aligner import Aligner
from tfs2f.networks.generators import is_described
from tfs2f.provenance import PNG_HEADER_LENGTH, png_mark

Tensors = dict[str, tf.Tensor]

_PAGES_AT_ONCE = 16  # each takes several megabytes on its way
_ALIGNED = (tf.TensorSpec((SKETCH_SIDE, SKETCH_SIDE, 1), tf.uint8), tf.TensorSpec((), tf.float32))


class Signatures:
    def __init__(self, generator: keras.Model, aligner: Aligner | None, frame: Size) -> None:
        self.generator, self.aligner, self.frame = generator, aligner, frame
        self.side = generator.inputs[0].shape[1]
        self._photos = for_serving(generator)

    def archive(self) -> keras.export.ExportArchive:
        """Keras's archive, since `tf.saved_model.save` loses variables in the C++ loader."""
        archive = keras.export.ExportArchive()
        for model in filter(None, (self.generator, self.aligner)):
            archive.track(model)
        files, *colours = (
            tf.TensorSpec([None], tf.string, name) for name in ("sketch_bytes", *FEATURES)
        )
        archive.add_endpoint("serving_default", self.serving_default, [files])
        archive.add_endpoint(
            "describe", self.describe, [files, *colours, tf.TensorSpec([None], tf.int64, "seed")]
        )
        archive.add_endpoint(
            "tensors",
            self.tensors,
            [
                tf.TensorSpec((None, self.side, self.side, 1), tf.uint8, "sketch"),
                tf.TensorSpec((None, 9), tf.float32, "description"),
            ],
        )
        return archive

    def tensors(self, sketch: tf.Tensor, description: tf.Tensor) -> Tensors:
        return {"photo": self._photos(sketch, description)}

    def serving_default(self, sketch_bytes: tf.Tensor) -> Tensors:
        unknown = tf.fill((tf.size(sketch_bytes), 9), UNKNOWN)
        return self._translate(sketch_bytes, unknown, tf.fill(tf.shape(sketch_bytes), ""))

    def describe(
        self,
        sketch_bytes: tf.Tensor,
        skin: tf.Tensor,
        hair: tf.Tensor,
        eyes: tf.Tensor,
        seed: tf.Tensor,
    ) -> Tensors:
        errors = tf.where(
            (seed < 0) | (seed > MOST_SEED), f"the seed must be from 0 to {MOST_SEED}", ""
        )
        colours, guessed = [], []
        for feature, text in zip(FEATURES, (skin, hair, eyes), strict=True):
            colour, is_given, error = _colour(feature, text, seed)
            if not is_described(self.generator):
                error = tf.where(is_given | (seed != 0), "this model takes no colours or seed", "")
            errors = _first(errors, error)
            colours.append(colour)
            guessed.append(tf.where(is_given, "", f"{feature} "))
        outputs = self._translate(sketch_bytes, tf.concat(colours, 1), errors)
        return outputs | {"guessed": tf.strings.strip(tf.strings.join(guessed))}

    def _translate(self, files: tf.Tensor, colours: tf.Tensor, errors: tf.Tensor) -> Tensors:
        pages, unreadable = read_pages(
            files, (PAGE_SIDE, PAGE_SIDE) if self.aligner else self.frame
        )
        sketches, confidence = pages, tf.ones(tf.shape(files))
        if self.aligner:
            sketches, confidence = in_chunks(self._align, _PAGES_AT_ONCE, [pages], _ALIGNED)
        faceless = tf.where(
            confidence >= LEAST_CONFIDENCE, "", f"no face found; {NoFaceError.ADVICE}"
        )
        errors = _first(_first(unreadable, errors), faceless)

        photos = self.tensors(_resized(sketches, (self.side, self.side)), colours)["photo"]
        png = tf.io.encode_png(_resized(photos, self.frame), compression=1)
        header, rest = (
            tf.strings.substr(png, 0, PNG_HEADER_LENGTH),
            tf.strings.substr(png, PNG_HEADER_LENGTH, 2**31 - 1),
        )
        return {
            "photo_bytes": tf.where(errors == "", tf.strings.join([header, png_mark(), rest]), ""),
            "confidence": tf.where(unreadable == "", confidence, 0.0),
            "error": errors,
        }

    def _align(self, pages: tf.Tensor) -> list[tf.Tensor]:
        def one(page: tf.Tensor) -> list[tf.Tensor]:
            assert self.aligner
            found = self.aligner.call(page[None])
            return [found["sketch"][0], found["confidence"][0]]

        # The aligner is written for one page. Its batched form is faster only for several.
        return tf.cond(
            tf.shape(pages)[0] == 1,
            lambda: [tensor[None] for tensor in one(pages[0])],
            lambda: tf.vectorized_map(one, pages, warn=False),
        )


def _resized(images: tf.Tensor, size: Size) -> tf.Tensor:
    if tuple(images.shape[1:3]) == size[::-1]:
        return images
    return to_bytes(tf.image.resize(images, size[::-1], "lanczos3", antialias=True))


def _first(errors: tf.Tensor, others: tf.Tensor) -> tf.Tensor:
    return tf.where(errors == "", others, errors)


def _colour(
    feature: str, text: tf.Tensor, seed: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """`Description.parse`, `filled` and `to_array` for one feature, from tables that they fill."""

    def table(descriptions: list[Description]) -> np.ndarray:
        return np.array(
            [one.to_array().reshape(3, 3)[FEATURES.index(feature)] for one in descriptions]
        )

    word = tf.strings.regex_replace(tf.strings.lower(tf.strings.strip(text)), r"[\s_]+", "-")
    known = description.WORDS[feature]
    words = [*known, *(other for other, usual in description.SPELLINGS.items() if usual in known)]
    matches = word[:, None] == words
    by_word = tf.cast(matches, tf.float32) @ table(
        [Description.parse(**{feature: one}) for one in words]
    )

    is_code = tf.strings.regex_full_match(word, "#[0-9a-f]{6}")
    characters = tf.cast(
        tf.io.decode_raw(tf.where(is_code, word, "#000000"), tf.uint8, fixed_length=7), tf.float32
    )
    digits = tf.where(characters >= ord("a"), characters - ord("a") + 10, characters - ord("0"))
    by_code = (16 * digits[:, 1::2] + digits[:, 2::2]) / 255

    period = len(description.GUESSES[feature])
    picks = table([Description().filled(one) for one in range(period + 1)])
    by_seed = tf.gather(picks, tf.where(seed > 0, (seed - 1) % period + 1, 0))

    is_given = word != ""
    is_wrong = is_given & ~is_code & ~tf.reduce_any(matches, 1)
    error = tf.where(is_wrong, f"{feature} must be #rrggbb or one of {', '.join(known)}", "")
    return tf.where(is_given[:, None], by_word + by_code, by_seed), is_given, error
