"""What a recipe holds, and how it is read from `presets/` or from a user's JSON file."""

import math
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from tfs2f.data.augmentation import Augmentation
from tfs2f.errors import UsageError
from tfs2f.files import read_json
from tfs2f.networks.discriminators import PatchGANSpec
from tfs2f.networks.generators import GeneratorSpec
from tfs2f.settings import Settings, Share
from tfs2f.training.critic import CriticSpec

_PRESETS = Path(__file__).with_name("presets")


class LossWeights(Settings):
    adversarial: NonNegativeFloat = 1
    l1: NonNegativeFloat = 100  # the paper's λ
    ssim: NonNegativeFloat = 0
    specks: NonNegativeFloat = 0
    description: NonNegativeFloat = 2  # for a generator that takes one


class Length(Settings):
    unit: Literal["epochs", "images", "minutes"]
    count: PositiveFloat


class Recipe(Settings):
    reverse: bool = False  # from photos to sketches, which makes an artist
    artists: tuple[str, ...] = ()  # such runs, to redraw the training photos
    generator: GeneratorSpec
    discriminator: PatchGANSpec
    critics: tuple[CriticSpec, ...] = ()
    weights: LossWeights
    augmentation: Augmentation
    length: Length
    batch_size: PositiveInt
    generator_rate: PositiveFloat
    discriminator_rate: PositiveFloat
    betas: tuple[Share, Share]
    muon: bool = False  # for the generator's kernels, instead of Adam
    weight_decay: NonNegativeFloat = 0  # of the generator
    warmup_steps: int = Field(0, ge=0)
    final_rate: float = Field(1, ge=0, le=1)  # the share of both rates left at the end
    average_decay: Share = 0

    def rate_factor(self, step: int, progress: float) -> float:
        """What both learning rates are multiplied by; `progress` runs from 0 to 1."""
        warm = min(1, (step + 1) / (self.warmup_steps + 1))
        falling = (1 + math.cos(math.pi * progress)) / 2
        return warm * (self.final_rate + (1 - self.final_rate) * falling)


def load_recipe(name: str) -> Recipe:
    """A preset, or a JSON file with the values that differ from the preset named as its `base`."""
    presets = {path.stem: path for path in _PRESETS.glob("*.json")}
    if name in presets:
        return Recipe.parse(read_json(presets[name]), name)
    if not Path(name).is_file():
        raise UsageError(f"{name} is neither a preset ({', '.join(sorted(presets))}) nor a file.")
    changes = read_json(Path(name))
    base = changes.pop("base", "mobile") if isinstance(changes, dict) else "mobile"
    if base not in list(presets):
        raise UsageError(f"The base of {name} must be one of {', '.join(sorted(presets))}.")
    return Recipe.parse(_merged(read_json(presets[base]), changes), name)


def _merged(base: Any, changes: Any) -> Any:
    if isinstance(base, dict) and isinstance(changes, dict):
        return base | {key: _merged(base.get(key), value) for key, value in changes.items()}
    return changes
