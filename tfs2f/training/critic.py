"""A frozen ImageNet network as a judge: one feature pass serves a distance and patch logits."""

from typing import Self

import keras
import numpy as np
from keras import KerasTensor as Tensor
from keras import ops
from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator

from tfs2f.data.examples import MOST_SETS
from tfs2f.networks.backbones import Backbone, build_backbone, unit_length
from tfs2f.networks.calibration import channel_weights
from tfs2f.networks.discriminators import build_feature_head
from tfs2f.networks.imaging import as_delivered
from tfs2f.settings import Settings
from tfs2f.training import losses

# Stepping by these covers a square evenly without a random state to save or share (Roberts' R2).
_STRIDES = (0.7548777, 0.5698403)
_LAP = 4096
_MEMORY = 0.99
_NEGLIGIBLE_BIAS = 0.003


class CriticSpec(Settings):
    backbone: Backbone
    distance_weights: tuple[NonNegativeFloat, ...] = Field(min_length=2, max_length=5)  # by depth
    calibrated: bool = False  # VGG16: weigh the channels as LPIPS does
    judged_depths: tuple[int, ...] = ()
    bias_weights: tuple[NonNegativeFloat, ...] = ()  # by depth; see `FeatureCritic._bias`
    size: tuple[PositiveInt, PositiveInt] | None = None  # the photos are first resized to this
    # The critic sees a window, which roams about the middle. Both are shares of each side.
    window: float = Field(1, gt=0, le=1)
    roam: NonNegativeFloat = 0.15

    @model_validator(mode="after")
    def _depths_exist(self) -> Self:
        if not set(self.judged_depths) <= set(range(len(self.distance_weights))):
            raise ValueError("each of judged_depths needs an entry in distance_weights")
        if self.calibrated and not self.backbone.startswith("vgg16"):
            raise ValueError("only VGG16 can be calibrated")
        if len(self.bias_weights) > len(self.distance_weights):
            raise ValueError("each of bias_weights needs an entry in distance_weights")
        return self


class FeatureCritic(keras.layers.Layer):
    def __init__(self, spec: CriticSpec) -> None:
        super().__init__(autocast=False)
        self.spec = spec
        self.backbone = build_backbone(spec.backbone, len(spec.distance_weights))
        maps = self.backbone.outputs
        self.heads = [build_feature_head(maps[depth].shape[-1]) for depth in spec.judged_depths]
        self.channels = channel_weights() if spec.calibrated else [1.0] * len(maps)
        self.biases = [
            self.add_weight(
                (MOST_SETS, one.shape[-1]),
                "zeros",
                trainable=False,
                autocast=False,
                aggregation="mean",
            )
            for one in maps[: len(spec.bias_weights)]
        ]
        self.built = True

    def compare(
        self, photo: Tensor, fake: Tensor, step: Tensor, sets: Tensor | None
    ) -> tuple[Tensor, list[Tensor], list[Tensor]]:
        """The weighted feature distance, and each head's logits for the photo and for the fake."""
        raw = [self._features(image, step) for image in (photo, fake)]
        real_maps, fake_maps = (list(map(unit_length, maps)) for maps in raw)
        distance = sum(
            weight * self._bias(depth, raw[0][depth], raw[1][depth], sets)
            for depth, weight in enumerate(self.spec.bias_weights)
            if weight
        )
        distance += sum(
            weight
            * losses.feature_distance(real_maps[depth], fake_maps[depth], self.channels[depth])
            for depth, weight in enumerate(self.spec.distance_weights)
            if weight
        )
        return distance, self._logits(real_maps), self._logits(fake_maps)

    def judge(self, images: Tensor, step: Tensor) -> list[Tensor]:
        """Each head's logits for images that have no true photo."""
        return self._logits(list(map(unit_length, self._features(images, step))))

    def _logits(self, maps: list[Tensor]) -> list[Tensor]:
        judges = zip(self.heads, self.spec.judged_depths, strict=True)
        return [head(maps[depth]) for head, depth in judges]

    def _bias(self, depth: int, real: Tensor, fake: Tensor, sets: Tensor | None) -> Tensor:
        """How much of a feature all generated photos have too much or too little of.

        Distances to single photos reward the safe average, which lacks pores and stray hairs. One
        batch is too small to show that, so its gap is measured along the gap of recent batches.
        Each data set has its own, or a soft camera and a sharp one would cancel out.
        """
        real, fake = (ops.mean(ops.cast(one, "float32"), (1, 2)) for one in (real, fake))
        gaps = (fake - real) / ops.norm(real, axis=1, keepdims=True)
        sets = np.eye(1, MOST_SETS, dtype=np.float32) if sets is None else sets
        gap = ops.mean(sets[..., None] * gaps[:, None], 0)
        usual = ops.copy(self.biases[depth])
        self.biases[depth].assign(_MEMORY * usual + (1 - _MEMORY) * ops.stop_gradient(gap))
        return ops.sum(gap * usual / (ops.norm(usual, axis=1, keepdims=True) + _NEGLIGIBLE_BIAS))

    def _features(self, images: Tensor, step: Tensor) -> list[Tensor]:
        """A moving window is cheaper than the whole picture, and shifts the grid of the
        backbone's strides against the generator's."""
        images = as_delivered(images, self.spec.size) if self.spec.size else images
        sides = images.shape[1:3]
        corner, sizes = [], [round(side * self.spec.window) for side in sides]
        for stride, side, size in zip(_STRIDES, sides, sizes, strict=True):
            phase = step % _LAP * stride % 1
            start = (0.5 + (2 * phase - 1) * self.spec.roam) * side - size / 2
            corner.append(ops.cast(ops.clip(start, 0, side - size), "int32"))
        window = ops.slice(images, (0, *corner, 0), (ops.shape(images)[0], *sizes, 3))
        return self.backbone(window)
