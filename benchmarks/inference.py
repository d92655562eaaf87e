"""The shipped model beside `paper` on LiteRT, and a cold `tfs2f generate` beside TensorFlow."""

import shutil
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from common import TFS2F, measure
from PIL import Image

from tfs2f import Translator
from tfs2f.bundle import DEFAULT_MODEL, Bundle
from tfs2f.images import SAMPLE_SKETCH, read_image, sketch_to_array
from tfs2f.runtime import Graph


def commands(folder: Path) -> None:
    (folder / "many").mkdir()
    for number in range(100):
        shutil.copy(SAMPLE_SKETCH, folder / "many" / f"{number}.png")
    read_image(SAMPLE_SKETCH).resize((3000, 4000), Image.Resampling.BICUBIC).convert("RGB").save(
        folder / "large.jpg"
    )
    generate = [*TFS2F, "generate", "--overwrite", "-o", folder / "out"]
    timed: dict[str, list[object]] = {
        "import tensorflow": [sys.executable, "-c", "import tensorflow"],
        "generate, one sketch": [*generate, SAMPLE_SKETCH],
        "generate, a 12-megapixel JPEG": [*generate, folder / "large.jpg"],
        "generate, 100 sketches": [*generate, folder / "many"],
    }
    for label, command in timed.items():
        runs = [measure(*command) for _ in range(5)]
        seconds, peak = median(run.seconds for run in runs), max(run.peak_mb for run in runs)
        print(f"{label}: {seconds:.2f} s, {peak:.0f} MB")


def generators() -> None:
    from tfs2f.converters.tflite import to_tflite
    from tfs2f.networks.generators import build_generator
    from tfs2f.training.recipes import load_recipe

    # Untrained, which does not change its speed.
    paper = to_tflite(build_generator(load_recipe("paper").generator))
    shipped = Bundle.load(DEFAULT_MODEL).generator
    print(f"files: paper {len(paper) / 1e6:.1f} MB, {DEFAULT_MODEL} {len(shipped) / 1e6:.1f} MB")
    sketch = sketch_to_array(read_image(SAMPLE_SKETCH), 256)
    for threads in (1, 2):
        slow, fast = (milliseconds(Graph(one, threads), sketch) for one in (paper, shipped))
        api = milliseconds(Translator.load(threads=threads).translate, SAMPLE_SKETCH)
        print(
            f"{threads} thread(s): paper {slow:.1f} ms, {DEFAULT_MODEL} {fast:.1f} ms, "
            f"{slow / fast:.1f}x; Translator.translate of a file {api:.1f} ms"
        )


def milliseconds(function: Callable[[Any], object], argument: object) -> float:
    return 1000 * median(timeit.repeat(lambda: function(argument), number=1, repeat=31))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        commands(Path(temporary))
    generators()
