"""Loading the training libraries, or saying how to get them."""

import importlib
import importlib.util
import os

from tfs2f.errors import UsageError
from tfs2f.quiet import native_messages_hidden


def require_train_extra(command: str, backend: str = "tensorflow") -> None:
    os.environ["KERAS_BACKEND"] = backend
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    needed = (backend, "keras", "pydantic", "safetensors", "scipy", "skimage", "matplotlib", "tqdm")
    require(command, "jax" if backend == "jax" else "train", needed)


def require(command: str, extra: str, needed: tuple[str, ...]) -> None:
    if missing := [name for name in needed if not importlib.util.find_spec(name)]:
        raise UsageError(
            f'`tfs2f {command}` needs {missing[0]}: run `pip install ".[{extra}]"` '
            "in a clone of tfs2f."
        )


def import_keras() -> None:
    with native_messages_hidden():
        importlib.import_module("keras")
