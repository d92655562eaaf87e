"""What `speed.py` measures inside one process: `probe.py KIND PATH` prints a JSON list."""

import functools
import json
import sys
import time
from pathlib import Path

import numpy as np
from common import milliseconds
from PIL import Image

from tfs2f import Translator
from tfs2f.aligning import fit_on_square
from tfs2f.bundle import ALIGNER, Bundle
from tfs2f.description import Description
from tfs2f.images import SAMPLE_SKETCH, sketch_to_array
from tfs2f.reading import read_image
from tfs2f.runtime import Graph

SAMPLE = read_image(SAMPLE_SKETCH)
SKETCH, COLOURS = sketch_to_array(SAMPLE, 256), Description().to_array()
REQUESTS: dict[str, dict[str, object]] = {
    "tensors": {"sketch": SKETCH, "description": COLOURS},
    "serving_default": {"sketch_bytes": SAMPLE_SKETCH.read_bytes()},
}


def tflite(model: str) -> list[float]:
    """Loading, and the generator alone on one and two threads."""
    Translator.load("cuhk")  # the libraries' own start is no part of it
    started = time.perf_counter()
    Translator.load(model, 1)
    figures = [1000 * (time.perf_counter() - started)]
    return figures + [_pass(model, threads) for threads in (1, 2)]


def _pass(model: str, threads: int) -> float:
    return milliseconds(functools.partial(Translator.load(model, threads).painter, SKETCH, COLOURS))


def api(model: str) -> list[float]:
    """On two threads: `translate` of a file, the aligner's graph, and 100 passes in seconds."""
    translate = milliseconds(functools.partial(Translator.load(model, 2).translate, SAMPLE_SKETCH))
    aligner = Graph(Bundle.load(model).files[ALIGNER], 2)
    return [
        translate,
        milliseconds(functools.partial(aligner, page=fit_on_square(SAMPLE)[0])),
        _pass(model, 2) / 10,
    ]


def saved_model(folder: str) -> list[float]:
    from tfs2f.converters.saved_model import LoadedModel

    started = time.perf_counter()
    with LoadedModel(Path(folder)) as served:
        figures = [1000 * (time.perf_counter() - started)]
        for signature, inputs in REQUESTS.items():
            for batch in (1, 8, 32):
                call = functools.partial(
                    served, signature, **{name: [one] * batch for name, one in inputs.items()}
                )
                figures.append(1000 * batch / milliseconds(call, max(5, 24 // batch)))
    return figures


def large_photo(path: str) -> list[float]:
    """In colour and with a sensor's noise, which is most of what a phone's JPEG holds."""
    page = np.asarray(SAMPLE.resize((6000, 8000)).convert("RGB")) // 4 * 3
    noise = np.random.default_rng(0).integers(14, size=(8000, 6000, 1), dtype=np.uint8)
    Image.fromarray(page + noise + np.array((30, 20, 0), np.uint8)).save(path, quality=90)
    print(f"The large photo has {Path(path).stat().st_size / 1e6:.0f} MB.", file=sys.stderr)
    return []


if __name__ == "__main__":
    kinds = {one.__name__: one for one in (tflite, api, saved_model, large_photo)}
    print(json.dumps(kinds[sys.argv[1]](sys.argv[2])))
