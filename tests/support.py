"""Made-up data and small helpers. No test here needs a real face."""

import io
import json
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, PngImagePlugin

from tfs2f.images import SAMPLE_SKETCH

ROOT = Path(__file__).parent.parent
RELEASED = ROOT / "tests/released"  # by format version: files that those releases wrote
SKETCH = Image.open(SAMPLE_SKETCH).convert("L")
TINY_RECIPE = {
    "generator": {"widths": [8, 8, 8], "blocks": [0, 0, 1], "side": 32},
    "discriminator": {"widths": [4, 8]},
    "critics": [],
    "batch_size": 4,
    "warmup_steps": 2,
    "generator_rate": 0.003,
}


def drawn_pair(seed, size=(40, 50)):
    """An outline on paper, and the same shape filled in on a blue wall."""
    random = np.random.default_rng(seed)
    box = (np.array([0.1, 0.1, 0.6, 0.6]) + random.uniform(0, 0.3, 4)) * np.tile(size, 2)
    sketch, photo = Image.new("L", size, 250), Image.new("RGB", size, (90, 170, 220))
    ImageDraw.Draw(sketch).ellipse(box.tolist(), outline=20, width=2)
    ImageDraw.Draw(photo).ellipse(box.tolist(), fill=(230, 180, 130))
    return sketch, photo


def on_desk(image, degrees=0, scale=1, corner=(150, 100), desk=90):
    """The picture lying in a larger one."""
    turned = image.convert("RGBA").resize([round(side * scale) for side in image.size])
    turned = turned.rotate(degrees, Image.Resampling.BICUBIC, expand=True)
    page = Image.new("RGB", (800, 900), (desk,) * 3)
    page.paste(turned, corner, turned)
    return page


def encoded(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def turned_with_exif(image, orientation):
    """A JPEG whose pixels are stored turned, as a camera stores them, with a place in its EXIF."""
    ways = Image.Transpose
    undo = {2: ways.FLIP_LEFT_RIGHT, 3: ways.ROTATE_180, 4: ways.FLIP_TOP_BOTTOM, 5: ways.TRANSPOSE,
            6: ways.ROTATE_90, 7: ways.TRANSVERSE, 8: ways.ROTATE_270}  # fmt: skip
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = orientation, "SecretCamera"
    exif.get_ifd(0x8825)[0x001B] = b"SecretPlace"
    stored = image.transpose(undo[orientation]) if orientation > 1 else image
    return encoded(stored, "JPEG", quality=95, exif=exif)


def ink_on_clear_canvas(sketch):
    canvas = Image.new("RGBA", sketch.size, "black")
    canvas.putalpha(sketch.point(lambda grey: 255 - grey))
    return canvas


def png_header(width, height):
    """A PNG that claims this size, and holds almost nothing."""
    chunks = io.BytesIO()
    PngImagePlugin.putchunk(chunks, b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    PngImagePlugin.putchunk(chunks, b"IDAT", zlib.compress(bytes(1000)))
    return b"\x89PNG\r\n\x1a\n" + chunks.getvalue()


def save(image, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)
    return path


def write_pairs(root, paths):
    """`paths` holds (sketch, photo) paths, relative to `root`."""
    for seed, both in enumerate(paths):
        for image, path in zip(drawn_pair(seed), both, strict=True):
            save(image, root / path)
    return root


def write_recipe(path, **changes):
    path.write_text(json.dumps(TINY_RECIPE | changes))
    return path


def command(*arguments, before=""):
    """`tfs2f` in a new process, which first runs the Python in `before`."""
    program = f"import sys\n{before}\nfrom tfs2f.cli import main\nsys.exit(main())"
    return [sys.executable, "-c", program, *map(str, arguments)]


def run_command(*arguments, before="", **options):
    return subprocess.run(
        command(*arguments, before=before), capture_output=True, text=True, timeout=300, **options
    )


def grey_levels_apart(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()
