"""All that a run needs to go on, in one file that is replaced whole or not at all."""

from pathlib import Path

import keras
import numpy as np
import pydantic
import safetensors.numpy

from tfs2f.errors import Tfs2fError
from tfs2f.files import write_atomically
from tfs2f.training.gan import SketchToPhotoGAN

FORMAT_VERSION = 1


class Progress(pydantic.BaseModel):
    """How far a run has come. The step also fixes the place in the data and in the schedule."""

    step: int = 0
    seconds: float = 0
    scoring_seconds: float = 0
    history: list[dict[str, float]] = []
    epoch_sums: dict[str, float] = {}  # of the epoch under way
    epoch_steps: int = 0


def save(path: Path, gan: SketchToPhotoGAN, progress: Progress) -> None:
    arrays = {name: np.asarray(variable.numpy()) for name, variable in _variables(gan).items()}
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise Tfs2fError(f"The weights are no longer finite after step {progress.step}.")
    notes = {"format_version": str(FORMAT_VERSION), "progress": progress.model_dump_json()}
    write_atomically(path, safetensors.numpy.save(arrays, notes))


def restore(path: Path, gan: SketchToPhotoGAN) -> Progress:
    variables = _variables(gan)
    try:
        with safetensors.safe_open(path, "numpy") as file:
            notes = file.metadata() or {}
            if int(notes["format_version"]) > FORMAT_VERSION:
                raise Tfs2fError(f"{path} has a format that needs a newer tfs2f.")
            if set(file.keys()) != set(variables):
                raise ValueError("its variables are not this recipe's")
            for name, variable in variables.items():
                variable.assign(file.get_tensor(name).astype(variable.dtype))
        return Progress.model_validate_json(notes["progress"])
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise Tfs2fError(f"{path} is damaged, or not this run's.") from error


def _variables(gan: SketchToPhotoGAN) -> dict[str, keras.Variable]:
    """Frozen backbones are left out: they are loaded from their own files."""
    groups = {
        "generator": gan.generator.variables,
        "average": [] if gan.average is gan.generator else gan.average.weights,
        "discriminator": gan.discriminator.variables,
        "heads": [variable for critic in gan.critics for variable in critic.trainable_variables],
        "biases": [variable for critic in gan.critics for variable in critic.biases],
        "generator_optimizer": gan.optimizer.variables,
        "discriminator_optimizer": gan.discriminator_optimizer.variables,
    }
    return {
        f"{group}/{index}": variable
        for group, variables in groups.items()
        for index, variable in enumerate(variables)
    }
