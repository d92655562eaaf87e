"""Holding faces in colours that no camera recorded to the look of true photos.

A darkened photo, or the rule for a wished colour, only approximates that look. The critics' heads
can ask for the rest, since they need no true photo of the same person.
"""

from keras import KerasTensor as Tensor

from tfs2f.training.colouring import WISHING
from tfs2f.training.losses import cross_entropy


def head_losses(
    on_photos: list[Tensor], on_fakes: list[Tensor], on_repainted: list[Tensor], darkened: Tensor
) -> tuple[Tensor, Tensor]:
    """From the heads' logits, what to add to the generator's loss, and the heads' own loss on
    photos and repaints. A darkened photo is no example of real."""
    generator = sum(cross_entropy(one, True, darkened) for one in on_fakes)
    generator += sum(cross_entropy(one, True) for one in on_repainted) / WISHING
    heads = sum(cross_entropy(one, False) for one in on_repainted) / WISHING
    return generator, heads + sum(cross_entropy(one, True, 1 - darkened) for one in on_photos)
