"""Reading uploads inside a TensorFlow graph, where one bad image must not fail its batch."""

import numpy as np
import tensorflow as tf

from tfs2f.images import LUMA, Size

MOST_PIXELS = 64_000_000
_PNG, _JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff"
_UNREADABLE = "cannot read the image: it is damaged, or not a PNG or JPEG file"
_OVERSIZED = f"the image has more than {MOST_PIXELS // 10**6} megapixels"
# EXIF's orientation entry, big-endian and little-endian, and where in it the value lies.
_ORIENTATION_ENTRIES = ((b"\x01\x12\0\x03\0\0\0\x01\0", 9), (b"\x12\x01\x03\0\x01\0\0\0", 8))
_EXIF_BYTES = 4096
_DECODERS = 2


def read_pages(files: tf.Tensor, size: Size) -> tuple[tf.Tensor, tf.Tensor]:
    """Each image in grey, fitted on white paper of `size`; and an error for each, or ""."""
    count = tf.shape(files, tf.int64)[0]
    blank = tf.fill((size[1], size[0], 1), tf.constant(255, tf.uint8))

    def read(index: tf.Tensor, file: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        is_png = tf.strings.substr(file, 0, len(_PNG)) == _PNG
        known = tf.debugging.Assert(
            is_png | (tf.strings.substr(file, 0, len(_JPEG)) == _JPEG), [_UNREADABLE]
        )
        with tf.control_dependencies([known]):
            sides = tf.cond(is_png, lambda: _png_sides(file), lambda: _jpeg_sides(file))
        fits = tf.reduce_prod(tf.cast(sides, tf.float64)) <= MOST_PIXELS

        def decode() -> tf.Tensor:
            grey = tf.cond(is_png, lambda: _png(file), lambda: _jpeg(file, sides, max(size)))
            return _fitted(_upright(grey, file), size)

        page = tf.ensure_shape(tf.cond(fits, decode, lambda: blank), blank.shape)
        return index, page, tf.where(fits, "", _OVERSIZED)

    # A graph cannot catch an error, but a data set can drop the element that raised it.
    numbered = tf.data.Dataset.from_tensor_slices(files).enumerate()
    readable = numbered.map(read, num_parallel_calls=_DECODERS).ignore_errors()
    failure = tf.data.Dataset.from_tensors((count, blank, _UNREADABLE))
    indices, pages, errors = readable.concatenate(failure).batch(count + 1).get_single_element()
    places = tf.searchsorted(indices, tf.range(count))
    places = tf.where(tf.gather(indices, places) == tf.range(count), places, tf.size(indices) - 1)
    return tf.gather(pages, places), tf.gather(errors, places)


def _png_sides(file: tf.Tensor) -> tf.Tensor:
    # Only where IHDR comes first, as it must, are these the sides that the decoder would use.
    with tf.control_dependencies(
        [tf.debugging.Assert(tf.strings.substr(file, 12, 4) == b"IHDR", [_UNREADABLE])]
    ):
        return tf.io.decode_raw(tf.strings.substr(file, 16, 8), tf.int32, little_endian=False)


def _jpeg_sides(file: tf.Tensor) -> tf.Tensor:
    return tf.image.extract_jpeg_shape(file)[:2]


def _png(file: tf.Tensor) -> tf.Tensor:
    rgba = tf.io.decode_png(file, channels=4)
    return 255 - (255 - _grey(rgba)) * (tf.cast(rgba[..., 3:], tf.float32) / 255)


def _jpeg(file: tf.Tensor, sides: tf.Tensor, least: int) -> tf.Tensor:
    """Decoded only as large as needed, and in colour, because TensorFlow refuses CMYK in grey."""
    halvings = tf.reduce_sum(
        tf.cast(tf.reduce_max(sides) >= least * np.array([2, 4, 8], np.int32), tf.int32)
    )
    decoders = [
        lambda ratio=ratio: tf.io.decode_jpeg(file, 3, ratio, dct_method="INTEGER_ACCURATE")
        for ratio in (1, 2, 4, 8)
    ]
    return _grey(tf.switch_case(halvings, decoders))


def _grey(colours: tf.Tensor) -> tf.Tensor:
    return tf.round(sum(tf.cast(colours[..., i : i + 1], tf.float32) * LUMA[i] for i in range(3)))


def _upright(grey: tf.Tensor, file: tf.Tensor) -> tf.Tensor:
    """TensorFlow's decoders ignore EXIF."""
    head = tf.io.decode_raw(
        tf.strings.substr(file, 0, _EXIF_BYTES), tf.uint8, fixed_length=_EXIF_BYTES
    )
    windows = tf.signal.frame(tf.cast(head, tf.int32), 10, 1)
    found = [
        tf.boolean_mask(
            windows[:, place], tf.reduce_all(windows[:, : len(entry)] == list(entry), 1)
        )
        for entry, place in _ORIENTATION_ENTRIES
    ]
    orientation = tf.concat([*found, [1]], 0)[0]

    def is_one_of(*orientations: int) -> tf.Tensor:
        return tf.reduce_any(orientation == orientations)

    turned = tf.cond(is_one_of(5, 6, 7, 8), lambda: tf.transpose(grey, (1, 0, 2)), lambda: grey)
    mirrored = tf.cond(is_one_of(2, 3, 6, 7), lambda: turned[:, ::-1], lambda: turned)
    return tf.cond(is_one_of(3, 4, 7, 8), lambda: mirrored[::-1], lambda: mirrored)


def _fitted(grey: tf.Tensor, size: Size) -> tf.Tensor:
    paper, sides = size[::-1], tf.cast(tf.shape(grey)[:2], tf.float32)
    fitted = tf.cast(tf.maximum(1.0, tf.round(sides * tf.reduce_min(paper / sides))), tf.int32)
    # Both ways enlarge alike, and the one that cannot antialias is three times as fast.
    grey = tf.cond(
        tf.reduce_all(fitted >= tf.shape(grey)[:2]),
        lambda: tf.image.resize(grey, fitted, "bicubic"),
        lambda: tf.image.resize(grey, fitted, "bicubic", antialias=True),
    )
    before = (paper - fitted) // 2
    margins = tf.concat([tf.stack([before, paper - fitted - before], 1), [[0, 0]]], 0)
    return to_bytes(tf.pad(grey, margins, constant_values=255))


def to_bytes(values: tf.Tensor) -> tf.Tensor:
    return tf.saturate_cast(values + 0.5, tf.uint8)
