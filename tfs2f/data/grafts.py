"""New people from few: one pair's eyes, or nose and mouth, set into another pair's face.

With a few dozen pairs, a network learns to recognise each person and recall their photo. Once
parts change owners, it has to read each part from the sketch.
"""

import functools
from collections.abc import Iterable

import numpy as np

# Centre (y, x) and half-size (height, width) in the standard frame, as shares of its sides.
PARTS = (((0.48, 0.5), (0.095, 0.25)), ((0.695, 0.5), (0.135, 0.17)))
# In grey levels. A fringe over the brows, or a face out of place, misfits by more than this.
_MOST_MISFIT = 22


def graft(host: np.ndarray, donors: Iterable[np.ndarray], part: int) -> np.ndarray:
    """The host with the part of the first donor that fits, in the host's tone; or else unchanged.
    All are uint8 grey + RGB, and any further channel holds labels, which go with the part."""
    box, mask = _mask(part, len(host))
    # The soft edge, at every fourth pixel
    seam = (mask * (1 - mask))[::4, ::4].ravel()
    seam = seam / seam.sum()
    own = host[box][::4, ::4, :4].reshape(-1, 4) + 1.0
    for donor in donors:
        given = donor[box][::4, ::4, :4].reshape(-1, 4) + 1.0
        gain = (seam @ own) / (seam @ given)
        misfit = np.sqrt(seam @ (given * gain - own) ** 2)[1:].mean()
        if misfit <= _MOST_MISFIT and np.abs(gain - 1).max() < 0.2:
            grafted = host.copy()
            pixels, labels = np.split(grafted[box], [4], -1)
            toned = donor[box][..., :4] * gain.astype(np.float32)
            pixels[:] = (toned * mask + pixels * (1 - mask)).clip(0, 255).round()
            np.copyto(labels, donor[box][..., 4:], where=mask > 0.5)
            return grafted
    return host


@functools.cache
def _mask(part: int, side: int) -> tuple[tuple[slice, ...], np.ndarray]:
    box = tuple(
        slice(round((centre - half) * side), round((centre + half) * side))
        for centre, half in zip(*PARTS[part], strict=True)
    )
    y, x = (np.linspace(-1, 1, span.stop - span.start) for span in box)
    radius = (np.abs(y[:, None]) ** 3 + np.abs(x) ** 3) ** (1 / 3)
    return box, np.clip((1 - radius) / 0.25, 0, 1).astype(np.float32)[..., None]
