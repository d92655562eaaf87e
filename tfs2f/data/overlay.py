"""Bending a sketch until it lies on its photo, so that a network never learns to move features."""

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.interpolate import RBFInterpolator

from tfs2f.data.labelling import Face

_GRID = 5  # pixels between the places where the bend is computed
_STIFFNESS = 400  # the mesh on a sketch is itself a pixel or two out


def overlay(sketch: Image.Image, drawn: Face, true: Face) -> Image.Image:
    width, height = sketch.size
    corners = np.array([(0, 0), (width, 0), (0, height), (width, height)])
    places = np.vstack([true.mesh[::4], true.landmarks, corners])
    sources = np.vstack([drawn.mesh[::4], drawn.landmarks, corners])
    bend = RBFInterpolator(places, sources - places, smoothing=_STIFFNESS)
    grid = (np.indices((width // _GRID, height // _GRID)).T + 0.5) * _GRID
    moves = bend(grid.reshape(-1, 2)).reshape(grid.shape).astype(np.float32)
    dx, dy = (np.asarray(Image.fromarray(moves[..., axis]).resize(sketch.size)) for axis in (0, 1))
    places = np.indices((height, width)) + np.stack([dy, dx])
    bent = ndimage.map_coordinates(np.asarray(sketch, np.float32), places, mode="nearest")
    return Image.fromarray(bent.clip(0, 255).round().astype(np.uint8))
