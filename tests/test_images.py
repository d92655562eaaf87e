import numpy as np
from PIL import Image

from tfs2f.images import fit_on_paper


def test_fitting_pads_with_white_and_does_not_stretch():
    fitted = np.asarray(fit_on_paper(Image.new("L", (400, 200), 0), (200, 250)))
    assert fitted.shape == (500, 400)
    assert (fitted[150:350] == 0).all()
    assert (fitted[:150] == 255).all() and (fitted[350:] == 255).all()
