import numpy as np

from tfs2f.data.grafts import graft

NOSE_AND_MOUTH = 1


def face(tone, mouth):
    pixels = np.full((200, 200, 4), tone, np.uint8)
    pixels[148:152, 90:110] = mouth
    return pixels


def test_a_part_moves_in_sketch_and_photo_and_takes_the_hosts_tone():
    host = face(200, 200)
    grafted = graft(host, [face(180, 90)], NOSE_AND_MOUTH)
    np.testing.assert_allclose(grafted, face(200, 100), atol=1)
    assert (host == 200).all()


def test_a_donor_that_misfits_is_passed_over():
    bearded = face(200, 10)
    bearded[155:, 95:105] = bearded[130:150, :75] = 0
    host = face(200, 200)
    assert graft(host, [bearded], NOSE_AND_MOUTH) is host
    assert (graft(host, [bearded, face(200, 50)], NOSE_AND_MOUTH)[150, 100] == 50).all()


def test_labels_go_with_the_part_and_are_never_blended():
    host, donor = (
        np.dstack([face(tone, 90), np.full((200, 200), label, np.uint8)])
        for tone, label in ((200, 1), (180, 64))
    )
    labels = graft(host, [donor], NOSE_AND_MOUTH)[..., 4]
    assert (labels[150, 100], labels[20, 100]) == (64, 1)
    assert set(labels.ravel()) == {1, 64}
