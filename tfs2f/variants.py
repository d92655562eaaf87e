"""A sheet of photos that differ only in what the witness did not say."""

import math
from collections.abc import Sequence
from typing import Any

from PIL import Image, ImageOps

from tfs2f.frame import FRAME
from tfs2f.images import contact_sheet

MOST_VARIANTS = 100
_CAPTION_HEIGHT = 64


def variant_sheet(photos: Sequence[Image.Image], listed: Sequence[dict[str, Any]]) -> Image.Image:
    from PIL import ImageDraw  # with its fonts, a tenth of the time that one photo takes to start

    width, height = FRAME
    cells = []
    for photo, variant in zip(photos, listed, strict=True):
        cell = Image.new("RGB", (width + 4, height + _CAPTION_HEIGHT), "white")
        cell.paste(ImageOps.pad(photo, FRAME, color="white"), (2, 0))
        guesses = (f"{name} {colour} (guessed)" for name, colour in variant["guessed"].items())
        caption = "\n".join([f"Generated, seed {variant['seed']}", *guesses])
        ImageDraw.Draw(cell).text((4, height + 2), caption, "black", font_size=12, spacing=2)
        cells.append(cell)
    columns = math.ceil(len(cells) / math.floor(math.sqrt(len(cells) / 1.5) + 0.3))
    return contact_sheet(
        [cells[start : start + columns] for start in range(0, len(cells), columns)], cells[0].size
    )
