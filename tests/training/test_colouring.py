import numpy as np
import pytest

from tfs2f.data.regions import Region
from tfs2f.training.colouring import glare

BROWN, BLUE = np.float32([[0.2, 0.1, 0.1]]), np.float32([[0.3, 0.4, 0.55]])
Y, X = np.indices((256, 256)) - 128
DISTANCE = np.hypot(X, Y) / 6
OPENING = (np.abs(Y) <= 5) & (np.abs(X) < 14)
IRIS = (DISTANCE > 0.3) & (DISTANCE < 0.85) & (Y > -2)
LOWER_LID = (Y > 5) & (Y < 8) & (np.abs(X) < 5)


def glare_of(painted, wish=BLUE, colour=BROWN):
    regions = np.zeros((1, 256, 256, len(Region)), np.float32)
    regions[0, ..., Region.EYES], regions[0, ..., Region.WHITES] = IRIS, OPENING
    fake = np.zeros((1, 256, 256, 3), np.float32) + BROWN
    other = fake + painted[None, ..., None].astype(np.float32) * (BLUE - BROWN)
    return float(glare(fake, other, regions, colour, wish))


@pytest.mark.parametrize(
    "painted",
    [IRIS | (DISTANCE <= 0.3), IRIS | LOWER_LID, IRIS * (1 + np.sign(X))],
    ids=["no pupil", "spilt", "uneven"],
)
def test_an_evenly_coloured_iris_costs_least(painted):
    assert glare_of(painted) > 1.3 * glare_of(IRIS)


@pytest.mark.parametrize("colour", [BLUE, -np.ones((1, 3), np.float32)])
def test_lids_may_change_when_the_eyes_are_not_what_changes(colour):
    assert glare_of(LOWER_LID, colour=colour) < glare_of(LOWER_LID) / 1000
