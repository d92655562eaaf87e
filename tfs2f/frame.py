"""The standard frame, which is CUHK's: where an aligned face has its eyes and mouth."""

import numpy as np

FRAME = (200, 250)  # width, height
# (x, y) of the eye on the picture's left, the other eye and the mouth; pixel corners are whole.
LANDMARKS = np.array([(75, 125), (125, 125), (100, 181)], np.float32)
EYE_DISTANCE = 50
BACKDROP = (190, 190, 190)  # replaces a labelled photo's background

PAGE_SIDE = 768  # of the white square that the aligner takes
SKETCH_SIDE = 256  # of the square that it stretches the frame to
LEAST_CONFIDENCE = 0.5  # below this there is no face


class VIEWS:
    """What the aligner's two networks look at."""

    page = 192  # pixels across the whole page
    usual_eye_distance = 0.15  # as a share of the page
    crop = 96  # pixels across the face,
    span = 180  # which cover this much of the frame,
    centre = (0.5, 0.4)  # with the point between the eyes here
