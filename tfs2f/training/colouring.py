"""Teaching the generator its description: each colour shows in its own region, and only there."""

import keras
from keras import KerasTensor as Tensor
from keras import ops

from tfs2f.data.lips import paler
from tfs2f.data.regions import Region
from tfs2f.networks.generators import paint
from tfs2f.networks.imaging import blurred, brightness, mean_colours
from tfs2f.training import losses

_CUT_OFF_WEIGHT = 0.25
_CONTRAST_EXPONENT = 0.45  # fitted to the skin in the training photos
_WHITES_EXPONENT = 0.4  # half of what the training photos show, dim ones included
_WISHING = 3  # one example in so many is painted again with its wish


def without_cut_off(fake: Tensor, photo: Tensor, regions: Tensor) -> Tensor:
    """Fades from the losses what the source photo did not show, which would teach flat heads.
    The trace that is left keeps that part from turning to noise."""
    hidden = regions[..., Region.CUT_OFF, None] * (1 - _CUT_OFF_WEIGHT)
    return fake + (photo - fake) * hidden


def description_loss(
    generator: keras.Model, sketch: Tensor, fake: Tensor, guess: Tensor, labels: dict[str, Tensor]
) -> Tensor:
    colours, regions = labels["colours"], labels["regions"]
    loss = _miss(mean_colours(fake, regions[..., :3]), colours) + _miss(guess, colours)

    sketch, fake, colours, regions, wish = (
        tensor[::_WISHING] for tensor in (sketch, fake, colours, regions, labels["wish"])
    )
    wished = ops.where(wish < 0, colours, wish)
    other = paint(generator, sketch, wished, training=True).photo
    loss += 1.5 * _miss(mean_colours(other, regions[..., :3]), wished)
    return loss + _spill(fake, other, regions, colours, wish) + losses.reshaping(fake, other)


def _spill(fake: Tensor, other: Tensor, regions: Tensor, colours: Tensor, wish: Tensor) -> Tensor:
    """The wish must change all of its region alike, and nothing that surely belongs elsewhere."""
    skin, hair, whites, background, irises = (
        regions[..., region, None]
        for region in (Region.ALL_SKIN, Region.HAIR, Region.WHITES, Region.BACKGROUND, Region.EYES)
    )
    is_wished = ops.cast((wish >= 0) & (colours >= 0), "float32")[:, :, None, None]
    for_skin, for_hair, for_eyes = ops.unstack(is_wished, axis=1)
    irises = ops.minimum(blurred(irises, 1.5) * 3.5, 1)
    rims = ops.minimum(blurred(whites, 2) * 4, 1)
    inner = ops.clip(blurred(whites, 1) * 4 - 2.6, 0, 1)
    whites = whites * (1 - irises)
    held = (
        background + for_skin * 3 * hair + for_hair * (6 * skin + 10 * whites)
        + for_eyes * (8 * (1 - irises) + 60 * whites)
    )  # fmt: skip
    # Lips, brows and lashes darken with the skin around them.
    face = ops.minimum(blurred(skin, 4) * 3, 1) * ops.relu(1 - whites - irises - hair - background)

    in_skin = _in_skin(fake, colours[:, 0], wish[:, 0])
    uneven = 4 * for_skin * face * (other - in_skin)
    uneven += for_hair * hair * (other - _in_hair(fake, colours[:, 1], wish[:, 1]))
    # Lids that stayed light would make the eyes glow in a dark face.
    framed = in_skin + (_beside_skin(fake, colours[:, 0], wish[:, 0]) - in_skin) * inner
    glow = 25 * for_skin * rims * (other - framed - (fake - framed) * irises * inner)
    return 2 * ops.mean(abs(other - fake) * held + abs(blurred(uneven, 1.5)) + abs(glow))


def _beside_skin(photo: Tensor, colour: Tensor, wish: Tensor) -> Tensor:
    """A skin colour includes the light, a little of which whites and teeth must share."""
    colour, wish = (brightness(ops.relu(one)[:, None, None]) + 0.04 for one in (colour, wish))
    return ops.stop_gradient(photo) * (wish / colour) ** _WHITES_EXPONENT


def _in_skin(photo: Tensor, colour: Tensor, wish: Tensor) -> Tensor:
    """Darker skin reflects as much off its surface, so its lights and shadows lie further apart.
    It shows less of the blood beneath, so lips differ less from it."""
    colour, wish = (ops.relu(one)[:, None, None] + 0.04 for one in (colour, wish))
    contrast = ops.minimum((brightness(colour) / brightness(wish)) ** _CONTRAST_EXPONENT, 2)
    relative = (ops.relu(ops.stop_gradient(photo)) + 0.04) / colour
    relative = paler(relative, ops.relu(1 - contrast**-2.5))
    shading = brightness(relative)
    gloss = ops.relu(contrast - 1) * ops.clip(shading - 1, 0, 0.3) * brightness(colour)
    return (
        ops.minimum(wish * relative * ops.minimum(shading, 1) ** (contrast - 1) + gloss, 1) - 0.04
    )


def _in_hair(photo: Tensor, colour: Tensor, wish: Tensor) -> Tensor:
    """Black hair shows too little to scale, so it mostly shifts."""
    colour, wish = (ops.relu(one)[:, None, None] + 0.4 for one in (colour, wish))
    return (photo + 0.4) * wish / colour - 0.4


def _miss(found: Tensor, wanted: Tensor) -> Tensor:
    return ops.mean(ops.where((wanted < 0) | (found <= -1), 0.0, ops.abs(found - wanted)))
