"""A generator on the line through two others' weights: between them, or beyond the second."""

from dataclasses import replace

import keras
import numpy as np

from tfs2f.bundle import ModelInfo
from tfs2f.errors import UsageError
from tfs2f.networks.generators import GeneratorSpec

_LEAST_COSINE = 0.5  # between the kernels; models from different random starts have about 0


def joint_info(first: ModelInfo, second: ModelInfo) -> ModelInfo:
    """A blend holds what both models learned, so it names the data and the terms of both."""
    forms = [
        (GeneratorSpec.parse(one.architecture, one.name), one.frame, one.aligns)
        for one in (first, second)
    ]
    if forms[0] != forms[1]:
        raise UsageError(f"{first.name} and {second.name} differ in their networks or frames.")
    if forms[0][0].kind != "compact":  # BatchNorm's statistics would no longer fit
        raise UsageError("Only compact generators can be blended, which `paper`'s is not.")
    return replace(
        second,
        training_data=" and ".join(dict.fromkeys((first.training_data, second.training_data))),
        terms=" ".join(dict.fromkeys((first.terms, second.terms))),
    )


def move_towards(generator: keras.Model, other: keras.Model, share: float) -> None:
    pairs = list(zip(generator.get_weights(), other.get_weights(), strict=True))
    cosines = [
        np.vdot(own, theirs) / (np.linalg.norm(own) * np.linalg.norm(theirs) + 1e-12)
        for own, theirs in pairs
        if own.ndim == 4
    ]
    if np.median(cosines) < _LEAST_COSINE:
        raise UsageError(
            "These models' weights are unrelated, so a blend would paint noise. "
            "Train one from the other with --init."
        )
    generator.set_weights([own + share * (theirs - own) for own, theirs in pairs])
