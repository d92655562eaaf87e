"""Exporting a model as the next version of a SavedModel that TF Serving takes as it is."""

import contextlib
import io
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from PIL import Image
from tensorflow_serving.apis import prediction_log_pb2

from tfs2f.aligning import fit_on_square
from tfs2f.converters import parity
from tfs2f.converters.restore import describe, load_generator
from tfs2f.converters.signatures import Signatures
from tfs2f.description import FEATURES, Description
from tfs2f.errors import Tfs2fError, UsageError
from tfs2f.files import json_bytes
from tfs2f.images import SAMPLE_SKETCH, fit_on_paper, resize, sketch_to_array
from tfs2f.networks.aligner import Aligner
from tfs2f.networks.generators import predict
from tfs2f.quiet import native_messages_hidden
from tfs2f.reading import read_image

FORMAT_VERSION = 1
WARMUP = "assets.extra/tf_serving_warmup_requests"
_LEAST_PSNR = 50
_MOST_GREY_LEVELS = 1


class LoadedModel(contextlib.AbstractContextManager["LoadedModel"]):
    """Runs an export in a C++ session, as TF Serving does. A Python reload forgives more."""

    def __init__(self, folder: Path) -> None:
        self._session = tf.compat.v1.Session(graph=tf.Graph())
        with self._session.graph.as_default():
            graph = tf.compat.v1.saved_model.load(self._session, ["serve"], str(folder))
        self.signatures = graph.signature_def

    def __call__(
        self, signature: str, run_options: dict[str, Any] | None = None, /, **inputs: Any
    ) -> dict[str, np.ndarray]:
        ends = self.signatures[signature]
        feeds = {ends.inputs[name].name: value for name, value in inputs.items()}
        fetches = {name: end.name for name, end in ends.outputs.items()}
        return dict(self._session.run(fetches, feeds, **run_options or {}))

    def __exit__(self, *_: object) -> None:
        self._session.close()


def export_saved_model(
    model: Path, base: Path, sketches: Sequence[Image.Image] = (), terms: str | None = None
) -> tuple[Path, float]:
    """Gives the new version's folder, and its PSNR against Keras."""
    if base.is_file() or not all(path.name.isdecimal() for path in base.glob("[!.]*")):
        raise UsageError(f"{base} holds more than numbered versions: choose another folder.")
    info = describe(model)
    base.mkdir(parents=True, exist_ok=True)
    # TF Serving loads any numbered folder that it sees, finished or not.
    with tempfile.TemporaryDirectory(".partial", ".", base) as hidden, native_messages_hidden():
        folder = Path(hidden, "new")
        signatures = Signatures(
            load_generator(model), Aligner.trained() if info.aligns else None, info.frame
        )
        with contextlib.redirect_stdout(io.StringIO()):
            signatures.archive().write_out(str(folder), verbose=False)
        _write_warmup(folder / WARMUP, signatures.side)
        about = {
            "format_version": FORMAT_VERSION,
            "model": asdict(replace(info, terms=terms or info.terms)),
        }
        (folder / "assets.extra" / "tfs2f.json").write_bytes(json_bytes(about))
        psnr = _check(folder, signatures, sketches)
        return _move_to_next_version(folder, base), psnr


def _write_warmup(path: Path, side: int) -> None:
    files = {"sketch_bytes": [SAMPLE_SKETCH.read_bytes()]}
    sketch, colours = parity.examples(parity.sample_sketches(), side)[0]
    requests: dict[str, dict[str, Any]] = {
        "serving_default": files,
        "describe": files | {name: [b""] for name in FEATURES} | {"seed": np.zeros(1, np.int64)},
        "tensors": {"sketch": sketch[None], "description": colours[None]},
    }
    path.parent.mkdir()
    with tf.io.TFRecordWriter(str(path)) as writer:
        for signature, inputs in requests.items():
            log = prediction_log_pb2.PredictionLog()
            log.predict_log.request.model_spec.signature_name = signature
            for name, value in inputs.items():
                log.predict_log.request.inputs[name].CopyFrom(tf.make_tensor_proto(value))
            writer.write(log.SerializeToString())


def _check(folder: Path, keras: Signatures, sketches: Sequence[Image.Image]) -> float:
    """The generator on each sketch, and the whole way from file to file on the sample."""
    page = read_image(SAMPLE_SKETCH)
    if keras.aligner:
        found = keras.aligner(fit_on_square(page)[0][None])
        framed = Image.fromarray(np.asarray(found["sketch"])[0, ..., 0])
    else:
        framed = fit_on_paper(page, keras.frame)
    pixels = predict(keras.generator, sketch_to_array(framed, keras.side), Description().to_array())
    expected = np.asarray(resize(Image.fromarray(pixels), keras.frame), float)

    with LoadedModel(folder) as served:
        answer = served("serving_default", sketch_bytes=[SAMPLE_SKETCH.read_bytes()])
        png, error = answer["photo_bytes"][0], answer["error"][0].decode()
        apart = np.inf if error else np.abs(np.asarray(read_image(png)) - expected).mean()
        if apart > _MOST_GREY_LEVELS:
            raise Tfs2fError(
                "The export's photo is not the Keras model's "
                f"({error or f'{apart:.1f} grey levels apart'}), so nothing was written."
            )

        def painter(sketch: np.ndarray, colours: np.ndarray) -> np.ndarray:
            return served("tensors", sketch=[sketch], description=[colours])["photo"]

        checked = parity.examples([*parity.sample_sketches(), *sketches], keras.side)
        return parity.require_psnr(keras.generator, painter, checked, _LEAST_PSNR)


def _move_to_next_version(folder: Path, base: Path) -> Path:
    version = 1 + max(
        (int(path.name) for path in base.iterdir() if path.name.isdecimal()), default=0
    )
    while True:
        try:
            return folder.rename(base / str(version))
        except OSError:
            if not (base / str(version)).exists():  # or else another export took that number
                raise
            version += 1
