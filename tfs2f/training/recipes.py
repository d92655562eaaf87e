"""What a recipe holds, and how it is read from `presets/` or from a user's JSON file."""

import math
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from tfs2f.data.augmentation import Augmentation
from tfs2f.errors import UsageError
from tfs2f.files import read_json
from tfs2f.networks.discriminators import PatchGANSpec
from tfs2f.networks.generators import GeneratorSpec
from tfs2f.settings import Settings, Share
from tfs2f.training.critic import CriticSpec

_PRESETS = {path.stem: path for path in sorted(Path(__file__).parent.glob("presets/*.json"))}


class LossWeights(Settings):
    adversarial: NonNegativeFloat = 1
    l1: NonNegativeFloat = 100  # the paper's λ
    ssim: NonNegativeFloat = 0
    specks: NonNegativeFloat = 0
    description: NonNegativeFloat = 2  # for a generator that takes one
    ripples: NonNegativeFloat = 0  # likewise
    recoloured: NonNegativeFloat = 0  # likewise; see recoloured.py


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
    no_stipple: bool = False  # of a compact generator; see stippling.py
    warmup_steps: int = Field(0, ge=0)
    final_rate: float = Field(1, ge=0, le=1)  # the share of both rates left at the end
    average_decay: Share = 0

    @model_validator(mode="after")
    def _last_layer_fits(self) -> Self:
        if self.no_stipple and self.generator.kind != "compact":
            raise ValueError("no_stipple is for a compact generator")
        return self

    def rate_factor(self, step: int, progress: float) -> float:
        """What both learning rates are multiplied by; `progress` runs from 0 to 1."""
        warm = min(1, (step + 1) / (self.warmup_steps + 1))
        falling = (1 + math.cos(math.pi * progress)) / 2
        return warm * (self.final_rate + (1 - self.final_rate) * falling)


def load_recipe(name: str) -> Recipe:
    """A preset, or a JSON file with the values that differ from the preset named as its `base`."""
    if name in _PRESETS:
        return Recipe.parse(_on_base(_PRESETS[name], None), name)
    if not Path(name).is_file():
        raise UsageError(f"{name} is neither a preset ({', '.join(_PRESETS)}) nor a file.")
    return Recipe.parse(_on_base(Path(name), "mobile"), name)


def _on_base(path: Path, default: str | None) -> Any:
    values = read_json(path)
    if not isinstance(values, dict) or not (default or "base" in values):
        return values
    base = values.pop("base", default)
    if base not in list(_PRESETS):
        raise UsageError(f"The base of {path} must be one of {', '.join(_PRESETS)}.")
    return _merged(_on_base(_PRESETS[base], None), values)


def _merged(base: Any, changes: Any) -> Any:
    if isinstance(base, dict) and isinstance(changes, dict):
        return base | {key: _merged(base.get(key), value) for key, value in changes.items()}
    return changes
