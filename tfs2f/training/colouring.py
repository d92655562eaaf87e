"""Teaching the generator its description: each colour shows in its own region, and only there."""

import keras
from keras import KerasTensor as Tensor
from keras import ops

from tfs2f.data.complexion import WHITES_EXPONENT
from tfs2f.data.lips import paler
from tfs2f.data.regions import Region
from tfs2f.networks.generators import paint
from tfs2f.networks.imaging import blurred, brightness, mean_colours
from tfs2f.training import losses

_CUT_OFF_WEIGHT = 0.25
_PUPIL_REACH = 0.014  # from its middle to the middle of the iris, as a share of the side
# In the training photos, the skin's contrast falls in a line that would reach zero at this grey.
_NO_CONTRAST = 1.57
WISHING = 3  # one example in so many is painted again with its wish


def without_cut_off(fake: Tensor, photo: Tensor, regions: Tensor) -> Tensor:
    """Fades from the losses what the source photo did not show, which would teach flat heads.
    The trace that is left keeps that part from turning to noise."""
    hidden = regions[..., Region.CUT_OFF, None] * (1 - _CUT_OFF_WEIGHT)
    return fake + (photo - fake) * hidden


def description_loss(
    generator: keras.Model,
    sketch: Tensor,
    photo: Tensor,
    fake: Tensor,
    guess: Tensor,
    labels: dict[str, Tensor],
) -> tuple[Tensor, Tensor]:
    """The loss, and the photos that were painted again with their wishes, as critics see them."""
    colours, regions = labels["colours"], labels["regions"]
    loss = _miss(mean_colours(fake, regions[..., :3]), colours) + _miss(guess, colours)

    sketch, photo, fake, colours, regions, wish = (
        tensor[::WISHING] for tensor in (sketch, photo, fake, colours, regions, labels["wish"])
    )
    wished = ops.where(wish < 0, colours, wish)
    other = paint(generator, sketch, wished, training=True).photo
    loss += 1.5 * _miss(mean_colours(other, regions[..., :3]), wished)
    loss += _spill(fake, other, regions, colours, wish) + losses.reshaping(fake, other)
    loss += glare(fake, other, regions, colours[:, 2], wished[:, 2])
    return loss, without_cut_off(other, photo, regions)


def glare(fake: Tensor, other: Tensor, regions: Tensor, colour: Tensor, wish: Tensor) -> Tensor:
    """The easiest way to lighter irises is a bright spot on each eye. Instead the iris must change
    evenly, and the pupil and the lids stay dark."""
    irises, opening = (regions[..., one, None] for one in (Region.EYES, Region.WHITES))
    change = ops.where(colour < 0, 0.0, wish - colour)[:, None, None]
    is_wished = ops.cast(ops.any(change != 0, -1, keepdims=True), "float32")
    lids = ops.minimum(blurred(irises, 2.5) * 8, 1) * (1 - opening)
    added, pupils = other - ops.stop_gradient(fake), _pupils(irises)
    uneven = 40 * irises * (1 - pupils) * abs(added - change) + 60 * lids * abs(added)
    return 2 * ops.mean(is_wished * uneven + 200 * pupils * ops.relu(added))


def _pupils(irises: Tensor) -> Tensor:
    """The label of an iris is a U, with the pupil in its notch and just above."""
    reach = max(1, round(irises.shape[2] * _PUPIL_REACH))
    between = ops.minimum(ops.roll(irises, reach, 2), ops.roll(irises, -reach, 2))
    notch = ops.maximum(between, ops.roll(between, -1, 1)) * (1 - irises)
    return ops.minimum(3 * blurred(notch, 1), 1)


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
    # Only the broad tone: strands show more in light hair than in dark.
    uneven += blurred(for_hair * hair * (other - _in_hair(fake, colours[:, 1], wish[:, 1])), 4)
    # Lids that stayed light would make the eyes glow in a dark face.
    framed = in_skin + (_beside_skin(fake, colours[:, 0], wish[:, 0]) - in_skin) * inner
    glow = 25 * for_skin * rims * (other - framed - (fake - framed) * irises * inner)
    return 2 * ops.mean(abs(other - fake) * held + abs(blurred(uneven, 1.5)) + abs(glow))


def _beside_skin(photo: Tensor, colour: Tensor, wish: Tensor) -> Tensor:
    """A skin colour includes the light, a little of which whites and teeth must share."""
    colour, wish = (brightness(ops.relu(one)[:, None, None]) + 0.04 for one in (colour, wish))
    return ops.stop_gradient(photo) * (wish / colour) ** WHITES_EXPONENT


def _in_skin(photo: Tensor, colour: Tensor, wish: Tensor) -> Tensor:
    """Darker skin shows less of the blood beneath, so lips differ less from it."""
    colour, wish = (ops.relu(one)[:, None, None] + 0.04 for one in (colour, wish))
    contrast = _contrast_gain(brightness(colour) - 0.04, brightness(wish) - 0.04)
    relative = (ops.relu(ops.stop_gradient(photo)) + 0.04) / colour
    relative = paler(relative, ops.relu(1 - brightness(wish) / brightness(colour)))
    shading = brightness(relative)
    gloss = ops.relu(contrast - 1) * ops.clip(shading - 1, 0, 0.3) * brightness(colour)
    # Gloss is no brighter on light skin, so it must not be scaled up with the colour.
    gloss -= 0.7 * ops.relu(shading - 1) * ops.relu(brightness(wish) - brightness(colour))
    return (
        ops.minimum(wish * relative * ops.minimum(shading, 1) ** (contrast - 1) + gloss, 1) - 0.04
    )


def _contrast_gain(grey: Tensor, new_grey: Tensor) -> Tensor:
    """Darker skin reflects as much off its surface, so its lights and shadows lie further apart."""
    return (_NO_CONTRAST - new_grey) / (_NO_CONTRAST - grey)


def _in_hair(photo: Tensor, colour: Tensor, wish: Tensor) -> Tensor:
    """Black hair shows too little to scale, so it mostly shifts."""
    colour, wish = (ops.relu(one)[:, None, None] + 0.4 for one in (colour, wish))
    return (photo + 0.4) * wish / colour - 0.4


def _miss(found: Tensor, wanted: Tensor) -> Tensor:
    return ops.mean(ops.where((wanted < 0) | (found <= -1), 0.0, ops.abs(found - wanted)))
