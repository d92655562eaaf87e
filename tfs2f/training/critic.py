"""A frozen ImageNet network as a judge: one feature pass serves a distance and patch logits."""

from typing import Self

import keras
from keras import KerasTensor as Tensor
from keras import ops
from pydantic import Field, NonNegativeFloat, model_validator

from tfs2f.networks.backbones import Backbone, build_backbone, unit_length
from tfs2f.networks.discriminators import build_feature_head
from tfs2f.settings import Settings
from tfs2f.training import losses

# Stepping by these covers a square evenly without a random state to save or share (Roberts' R2).
_STRIDES = (0.7548777, 0.5698403)
_LAP = 4096


class CriticSpec(Settings):
    backbone: Backbone
    distance_weights: tuple[NonNegativeFloat, ...] = Field(min_length=2, max_length=5)  # by depth
    judged_depths: tuple[int, ...] = ()
    # The critic sees a square window, which roams about the middle. Both are shares of the side.
    window: float = Field(1, gt=0, le=1)
    roam: NonNegativeFloat = 0.15

    @model_validator(mode="after")
    def _depths_exist(self) -> Self:
        if not set(self.judged_depths) <= set(range(len(self.distance_weights))):
            raise ValueError("each of judged_depths needs an entry in distance_weights")
        return self


class FeatureCritic(keras.layers.Layer):
    def __init__(self, spec: CriticSpec) -> None:
        super().__init__(autocast=False)
        self.spec = spec
        self.backbone = build_backbone(spec.backbone, len(spec.distance_weights))
        maps = self.backbone.outputs
        self.heads = [build_feature_head(maps[depth].shape[-1]) for depth in spec.judged_depths]
        self.built = True

    def compare(
        self, photo: Tensor, fake: Tensor, step: Tensor
    ) -> tuple[Tensor, list[Tensor], list[Tensor]]:
        """The weighted feature distance, and each head's logits for the photo and for the fake."""
        real_maps, fake_maps = (self._features(image, step) for image in (photo, fake))
        distance = sum(
            weight * losses.feature_distance(real_maps[depth], fake_maps[depth])
            for depth, weight in enumerate(self.spec.distance_weights)
            if weight
        )
        judges = list(zip(self.heads, self.spec.judged_depths, strict=True))
        return (
            distance,
            [head(real_maps[depth]) for head, depth in judges],
            [head(fake_maps[depth]) for head, depth in judges],
        )

    def _features(self, images: Tensor, step: Tensor) -> list[Tensor]:
        """A moving window is cheaper than the whole picture, and shifts the grid of the
        backbone's strides against the generator's."""
        side = images.shape[1]
        size = round(side * self.spec.window)
        corner = []
        for stride in _STRIDES:
            phase = step % _LAP * stride % 1
            start = (0.5 + (2 * phase - 1) * self.spec.roam) * side - size / 2
            corner.append(ops.cast(ops.clip(start, 0, side - size), "int32"))
        window = ops.slice(images, (0, *corner, 0), (ops.shape(images)[0], size, size, 3))
        return [unit_length(features) for features in self.backbone(window)]
