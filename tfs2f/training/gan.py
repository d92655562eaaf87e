"""The conditional GAN as a Keras model: `compile` it, then `fit` it on (sketch, photo) batches."""

from collections.abc import Sequence
from typing import Any, Self

import keras
from keras import KerasTensor as Tensor
from keras import ops

from tfs2f.networks.discriminators import build_patchgan
from tfs2f.networks.generators import build_generator, is_described, paint
from tfs2f.training import colouring, losses, recoloured
from tfs2f.training.critic import CriticSpec, FeatureCritic
from tfs2f.training.muon import ConvMuon
from tfs2f.training.recipes import LossWeights, Recipe
from tfs2f.training.stippling import Backdrop, NoStipple, finished

if keras.backend.backend() == "jax":
    from tfs2f.training.descent_jax import TwoPlayerModel
else:
    from tfs2f.training.descent_tensorflow import TwoPlayerModel

LOGGED = ("generator_loss", "discriminator_loss", "l1")


@keras.saving.register_keras_serializable("tfs2f")
class SketchToPhotoGAN(TwoPlayerModel):
    """Sketches are (n, side, side, 1) and photos (n, side, side, 3), both in [0, 1].

    `average` is a second generator whose weights follow the first as a moving average. Calling
    the model translates with it, or with the generator itself if there is none.
    """

    def __init__(
        self,
        generator: keras.Model,
        discriminator: keras.Model,
        weights: LossWeights | None = None,
        critics: Sequence[FeatureCritic] = (),
        average: keras.Model | None = None,
        average_decay: float = 0.999,
    ) -> None:
        super().__init__(name="sketch_to_photo_gan", autocast=False)
        self.generator = generator
        self.discriminator = discriminator
        self.objective = weights or LossWeights()
        self.critics = list(critics)
        self.average_decay = average_decay
        self.average = generator if average is None else average
        if average is not None:
            self.average.set_weights(generator.get_weights())
            self.average.trainable = False
        self.trackers = [keras.metrics.Mean(name) for name in LOGGED]
        self.built = True

    @classmethod
    def from_recipe(cls, recipe: Recipe) -> Self:
        """Built and compiled, under the current precision policy and distribution strategy."""
        has_average = recipe.average_decay or recipe.generator.smooth_colour or recipe.no_stipple
        gan = cls(
            build_generator(recipe.generator, for_training=True),
            build_patchgan(recipe.discriminator, recipe.generator.side),
            recipe.weights,
            [FeatureCritic(spec) for spec in recipe.critics],
            build_generator(recipe.generator) if has_average else None,
            recipe.average_decay,
        )
        if recipe.no_stipple:
            last = gan.generator.get_layer("paint")
            last.kernel_constraint = last.kernel.constraint = NoStipple()
            last.bias_constraint = last.bias.constraint = Backdrop()
        kind = ConvMuon if recipe.muon else keras.optimizers.Adam
        mover = kind(recipe.generator_rate, *recipe.betas, weight_decay=recipe.weight_decay or None)
        if recipe.generator.described:  # decay would fade the colours and the backdrop
            variables = gan.generator.weights
            mover.exclude_from_weight_decay([v for v in variables if v.ndim == 1 or 9 in v.shape])
        gan.compile(mover, keras.optimizers.Adam(recipe.discriminator_rate, *recipe.betas))
        return gan

    def compile(
        self,
        optimizer: keras.Optimizer | None = None,
        discriminator_optimizer: keras.Optimizer | None = None,
        **options: Any,
    ) -> None:
        """`optimizer` moves the generator. Each defaults to pix2pix's Adam."""
        optimizers = [
            given or keras.optimizers.Adam(2e-4, beta_1=0.5)
            for given in (optimizer, discriminator_optimizer)
        ]
        scaled = keras.optimizers.LossScaleOptimizer
        if self.generator.compute_dtype == "float16":
            optimizers = [one if isinstance(one, scaled) else scaled(one) for one in optimizers]
        super().compile(optimizers[0], auto_scale_loss=False, **options)
        self.discriminator_optimizer = optimizers[1]
        # Built now, or a checkpoint would have nowhere to put their state.
        for player, variables in self.players():
            if not player.built:
                player.build(variables)

    def players(self) -> list[tuple[keras.Optimizer, list[keras.Variable]]]:
        judges = [self.discriminator, *self.critics]
        return [
            (self.optimizer, self.generator.trainable_variables),
            (self.discriminator_optimizer, [v for j in judges for v in j.trainable_variables]),
        ]

    @property
    def metrics(self) -> list[keras.Metric]:
        return list(self.trackers)

    def call(self, sketch: Tensor) -> Tensor:
        return paint(self.average, sketch).photo

    def train_step(self, data: tuple[Any, ...]) -> dict[str, Tensor]:
        sketch, photo = data[:2]
        labels = data[2] if is_described(self.generator) else {}
        weights = self.objective
        step = ops.cast(self.optimizer.iterations, "float32")

        def objectives() -> tuple[Tensor, Tensor, Tensor]:
            fake, guess, features = paint(
                self.generator, sketch, labels.get("colours"), training=True
            )
            added = 0
            if labels:
                lesson, repainted = colouring.description_loss(
                    self.generator, sketch, photo, fake, guess, labels
                )
                added += weights.description * lesson
                added += weights.ripples * losses.ripples(features, fake) if weights.ripples else 0
                fake = colouring.without_cut_off(fake, photo, labels["regions"])

            real_logits = [self.discriminator([sketch, photo], training=True)]
            fake_logits = [self.discriminator([sketch, fake], training=True)]

            # What the other presets add to the paper's objective; `paper` has none of it.
            added += weights.ssim * losses.dissimilarity(photo, fake) if weights.ssim else 0
            added += weights.specks * losses.colour_specks(photo, fake) if weights.specks else 0
            for critic in self.critics:
                distance, on_real, on_fake = critic.compare(photo, fake, step, labels.get("set"))
                added += distance
                real_logits += on_real
                fake_logits += on_fake

            l1 = losses.l1(photo, fake)
            adversarial = sum(losses.cross_entropy(logits, real=True) for logits in fake_logits)
            generator_loss = weights.adversarial * adversarial + weights.l1 * l1 + added
            discriminator_loss = losses.cross_entropy(real_logits[0], real=True)
            discriminator_loss += sum(losses.cross_entropy(one, real=False) for one in fake_logits)
            if labels and weights.recoloured and self.critics:
                on_repainted = self.critics[0].judge(repainted, step)
                for_generator, for_heads = recoloured.head_losses(
                    real_logits[1:], fake_logits[1:], on_repainted, labels["darkened"]
                )
                generator_loss += weights.recoloured * for_generator
            else:
                for_heads = sum(losses.cross_entropy(one, real=True) for one in real_logits[1:])
            discriminator_loss += for_heads
            return generator_loss, discriminator_loss, l1 / 2  # L1 is reported on [0, 1]

        values = self.descend(objectives)
        if self.average is not self.generator:
            self._update_average(step)
        for tracker, value in zip(self.trackers, values, strict=True):
            tracker.update_state(value)
        return dict(zip(LOGGED, values, strict=True))

    def compute_metrics(
        self, x: Tensor, y: Tensor, y_pred: Tensor, sample_weight: Tensor | None = None
    ) -> dict[str, Tensor]:
        """What `evaluate` and `validation_data` report."""
        self.trackers[-1].update_state(self.compute_loss(x, y, y_pred))
        return {"l1": self.trackers[-1].result()}

    def compute_loss(self, x: Tensor, y: Tensor, y_pred: Tensor, *_: Any, **__: Any) -> Tensor:
        return losses.l1(y, y_pred) / 2

    def get_config(self) -> dict[str, Any]:
        """With the next three methods, this lets Keras's own `save` and `load_model` work."""
        average = None if self.average is self.generator else self.average
        return {
            "generator": self.generator,
            "discriminator": self.discriminator,
            "weights": self.objective.model_dump(),
            "critics": [critic.spec.model_dump() for critic in self.critics],
            "average": average,
            "average_decay": self.average_decay,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        parts = keras.saving.deserialize_keras_object(config)
        critics = [FeatureCritic(CriticSpec(**spec)) for spec in parts["critics"]]
        return cls(**parts | {"weights": LossWeights(**parts["weights"]), "critics": critics})

    def get_compile_config(self) -> Any:
        if not self.compiled:
            return None
        return {
            "optimizer": keras.optimizers.serialize(self.optimizer),
            "discriminator_optimizer": keras.optimizers.serialize(self.discriminator_optimizer),
        }

    def compile_from_config(self, config: Any) -> None:
        self.compile(**keras.saving.deserialize_keras_object(config))

    def _update_average(self, step: Tensor) -> None:
        # A short memory at first, so that the random start is soon forgotten.
        decay = ops.minimum(self.average_decay, (1 + step) / (10 + step))
        for mean, current in zip(self.average.weights, self.generator.weights, strict=True):
            target = finished(current) if isinstance(current.constraint, NoStipple) else current
            mean.assign(decay * mean + (1 - decay) * target)
